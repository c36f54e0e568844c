//! Sums up what each block does with each batch of nonlocals: the input of liveness.

use super::ids::{BATCH_SIZE, BatchId};
use super::{BlockId, Function, IdVec, Use, Var, VarId};

/// What one block does with the nonlocals of one batch.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub block: BlockId,
    /// Those whose value from before the block it reads.
    pub exposed: u64,
    /// All that it uses. It writes the others before it reads them.
    pub used: u64,
}

/// `BATCH_SIZE` nonlocals, of which each has a bit in every mask.
#[derive(Default)]
pub(super) struct Batch {
    /// By descending block. The first batch has none.
    pub mentions: Vec<Mention>,
    /// Those of its nonlocals that are unspillable.
    pub unspillable: u64,
    /// It exceeded the budget.
    pub assumed_live: bool,
}

impl Batch {
    #[inline]
    fn mention(&mut self, new: Mention) {
        match self.mentions.last_mut() {
            Some(last) if last.block == new.block => {
                last.exposed |= new.exposed;
                last.used |= new.used;
            }
            _ => self.mentions.push(new),
        }
    }
}

/// Empties as many of `batches` as the nonlocals of `function` need.
pub(super) fn reset_all(batches: &mut IdVec<BatchId, Batch>, function: &Function) {
    let is_unspillable = |id: VarId| function.vars[id].is_unspillable();
    for (batch, nonlocals) in (batches.iter_mut()).zip(function.nonlocals.chunks(BATCH_SIZE)) {
        batch.mentions.clear();
        (batch.assumed_live, batch.unspillable) = (false, 0);
        if function.has_priorities {
            batch.unspillable = mask_of(nonlocals, is_unspillable);
        }
    }
}

/// Returns what `block`, which has these `uses`, does with the first batch, and tells the others.
#[inline(always)]
pub(super) fn scan(
    batches: &mut IdVec<BatchId, Batch>,
    vars: &[Var],
    block: BlockId,
    uses: &[Use],
) -> Mention {
    let (mut exposed, mut all, mut others) = (0, 0, u32::MAX);
    for used in uses {
        let nonlocal = vars[used.var.index()].nonlocal;
        if nonlocal.index() < BATCH_SIZE {
            exposed |= u64::from(used.is(Use::EXPOSED)) << nonlocal.index();
            all |= nonlocal.bit();
        } else {
            others &= nonlocal.number();
        }
    }
    // `NONE` has all bits.
    if others != u32::MAX {
        scan_others(batches, vars, block, uses);
    }
    Mention {
        block,
        exposed,
        used: all,
    }
}

#[inline(never)]
fn scan_others(batches: &mut IdVec<BatchId, Batch>, vars: &[Var], block: BlockId, uses: &[Use]) {
    for used in uses {
        let nonlocal = vars[used.var.index()].nonlocal;
        if nonlocal.index() >= BATCH_SIZE && nonlocal.is_some() {
            batches[nonlocal.batch()].mention(Mention {
                block,
                exposed: nonlocal.bit() * u64::from(used.is(Use::EXPOSED)),
                used: nonlocal.bit(),
            });
        }
    }
}

/// The bits of those of a batch's `nonlocals` that pass `test`.
fn mask_of(nonlocals: &[VarId], test: impl Fn(VarId) -> bool) -> u64 {
    let bits = nonlocals.iter().enumerate();
    bits.fold(0, |mask, (bit, &id)| mask | u64::from(test(id)) << bit)
}
