//! Sums up what each block does with each batch of globals: the input of liveness.

use super::ids::{BATCH_SIZE, BatchId};
use super::{BlockId, Function, IdVec, Use, VarId};

/// What one block does with the globals of one batch.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub block: BlockId,
    /// Those whose value from before the block it reads.
    pub exposed: u64,
    /// All that it uses. It writes the others before it reads them.
    pub used: u64,
}

/// `BATCH_SIZE` globals, of which each has a bit in every mask.
#[derive(Default)]
pub(super) struct Batch {
    /// By ascending block.
    pub mentions: Vec<Mention>,
    /// Those of its globals that are unspillable.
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

/// Overwrites as many of `batches` as the globals of `function` need.
#[inline]
pub(super) fn fill_batches(batches: &mut IdVec<BatchId, Batch>, function: &Function) {
    for (batch, globals) in batches.iter_mut().zip(function.globals.chunks(BATCH_SIZE)) {
        batch.mentions.clear();
        batch.assumed_live = false;
        batch.unspillable = mask_of(globals, |id| function.vars[id].is_unspillable());
    }
    for block in function.block_ids() {
        let (mut batch, mut exposed, mut seen) = (BatchId::FIRST, 0, 0);
        for used in &function.uses[function.uses_of(block)] {
            let global = function.vars[used.var].global;
            if global.batch() != batch {
                if global.is_none() {
                    continue;
                }
                batches[batch].mention(block, exposed, seen);
                (batch, exposed, seen) = (global.batch(), 0, 0);
            }
            exposed |= global.bit() * u64::from(used.is(Use::EXPOSED));
            seen |= global.bit();
        }
        batches[batch].mention(block, exposed, seen);
    }
}

/// The bits of those of a batch's `globals` that pass `test`.
fn mask_of(globals: &[VarId], test: impl Fn(VarId) -> bool) -> u64 {
    let bits = globals.iter().enumerate();
    bits.fold(0, |mask, (bit, &id)| mask | u64::from(test(id)) << bit)
}
