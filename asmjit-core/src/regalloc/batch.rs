//! Sums up what each block does with each batch of nonlocals: the input of liveness.

use super::ids::{BATCH_SIZE, BatchId};
use super::{BlockId, Function, IdVec, Use, VarId};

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
    /// By ascending block.
    pub mentions: Vec<Mention>,
    /// Those of its nonlocals that are unspillable.
    pub unspillable: u64,
    /// It exceeded the budget.
    pub assumed_live: bool,
}

impl Batch {
    #[inline]
    fn mention(&mut self, block: BlockId, exposed: u64, used: u64) {
        match self.mentions.last_mut() {
            Some(last) if last.block == block => {
                last.exposed |= exposed;
                last.used |= used;
            }
            _ if used == 0 => {}
            _ => self.mentions.push(Mention {
                block,
                exposed,
                used,
            }),
        }
    }
}

/// Overwrites as many of `batches` as the nonlocals of `function` need.
#[inline]
pub(super) fn fill_batches(batches: &mut IdVec<BatchId, Batch>, function: &Function) {
    for (batch, nonlocals) in batches
        .iter_mut()
        .zip(function.nonlocals.chunks(BATCH_SIZE))
    {
        batch.mentions.clear();
        batch.assumed_live = false;
        batch.unspillable = mask_of(nonlocals, |id| function.vars[id].is_unspillable());
    }
    for block in function.block_ids() {
        let (mut batch, mut exposed, mut seen) = (BatchId::FIRST, 0, 0);
        for used in &function.uses[function.uses_of(block)] {
            let nonlocal = function.vars[used.var].nonlocal;
            if nonlocal.batch() != batch {
                if nonlocal.is_none() {
                    continue;
                }
                batches[batch].mention(block, exposed, seen);
                (batch, exposed, seen) = (nonlocal.batch(), 0, 0);
            }
            exposed |= nonlocal.bit() * u64::from(used.is(Use::EXPOSED));
            seen |= nonlocal.bit();
        }
        batches[batch].mention(block, exposed, seen);
    }
}

/// The bits of those of a batch's `nonlocals` that pass `test`.
fn mask_of(nonlocals: &[VarId], test: impl Fn(VarId) -> bool) -> u64 {
    let bits = nonlocals.iter().enumerate();
    bits.fold(0, |mask, (bit, &id)| mask | u64::from(test(id)) << bit)
}
