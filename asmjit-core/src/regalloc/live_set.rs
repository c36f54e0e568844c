//! Answers questions about liveness at one block.

use super::batch::Batch;
use super::ids::BatchId;
use super::liveness::{Entry, Liveness};
use super::{BlockId, IdVec, Use, Var};

/// The variables that are live at one end of one block, unpacked for constant-time questions.
#[derive(Default)]
pub(super) struct LiveSet {
    words: IdVec<BatchId, u64>,
    /// The block whose entries are in `words`.
    loaded: Option<BlockId>,
}

impl LiveSet {
    pub fn reset(&mut self, liveness: &Liveness) {
        let assumed = |batch: &Batch| if batch.assumed_live { u64::MAX } else { 0 };
        self.words.clear();
        self.words.extend(liveness.batches().iter().map(assumed));
        self.loaded = None;
    }

    #[inline]
    pub fn load(&mut self, liveness: &Liveness, block: BlockId, end: impl Fn(&Entry) -> u64) {
        if let Some(old) = self.loaded.replace(block) {
            for entry in liveness.at(old) {
                self.words[entry.batch] = 0;
            }
        }
        for entry in liveness.at(block) {
            self.words[entry.batch] = end(entry);
        }
    }

    /// Takes all that is live at the start of any of `blocks`.
    pub fn unite(&mut self, liveness: &Liveness, blocks: impl Iterator<Item = BlockId>) {
        self.reset(liveness);
        for entry in blocks.flat_map(|block| liveness.at(block)) {
            self.words[entry.batch] |= entry.live_in;
        }
    }

    /// Whether it has all that is live at the end of `block`.
    #[inline]
    pub fn covers_end_of(&self, liveness: &Liveness, block: BlockId) -> bool {
        let covered = |entry: &Entry| entry.live_out & !self.words[entry.batch] == 0;
        liveness.at(block).all(covered)
    }

    #[inline]
    pub fn has(&self, var: &Var) -> bool {
        let word = self.words.get(var.nonlocal.batch());
        word.is_some_and(|word| word & var.nonlocal.bit() != 0)
    }

    /// Whether the value of `var` is needed after `used`, if this is the end of that use's block.
    #[inline(always)]
    pub fn outlives(&self, used: Use, var: &Var) -> bool {
        used.is(Use::READ_AGAIN) || (used.is(Use::LAST_IN_BLOCK) && self.has(var))
    }
}
