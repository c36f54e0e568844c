//! Answers questions about liveness at one block.

use super::batch::Batch;
use super::ids::{BATCH_SIZE, BatchId};
use super::liveness::{Entry, Liveness};
use super::{BlockId, IdVec, Use, Var};

/// The variables that are live at one end of one block, unpacked for constant-time questions.
#[derive(Default)]
pub(super) struct LiveSet {
    /// Those of the first batch.
    first: u64,
    /// By batch, if there are several. The word of the first is not used.
    words: IdVec<BatchId, u64>,
    /// The block whose entries are in `words`.
    loaded: Option<BlockId>,
}

impl LiveSet {
    #[inline]
    pub fn reset(&mut self, liveness: &Liveness) {
        self.words.clear();
        (self.first, self.loaded) = (0, None);
        if let batches @ [_, _, ..] = liveness.batches() {
            let assumed = |batch: &Batch| if batch.assumed_live { u64::MAX } else { 0 };
            self.words.extend(batches.iter().map(assumed));
        }
    }

    #[inline(always)]
    pub fn load(&mut self, liveness: &Liveness, block: BlockId, end: fn(&Entry) -> u64) {
        self.first = end(liveness.first_at(block));
        if !self.words.is_empty() {
            self.load_others(liveness, block, end);
        }
    }

    #[inline(never)]
    fn load_others(&mut self, liveness: &Liveness, block: BlockId, end: fn(&Entry) -> u64) {
        if let Some(old) = self.loaded.replace(block) {
            for entry in liveness.after(liveness.first_at(old)) {
                self.words[entry.batch] = 0;
            }
        }
        for entry in liveness.after(liveness.first_at(block)) {
            self.words[entry.batch] = end(entry);
        }
    }

    /// Takes all that is live at the start of any of `blocks`.
    pub fn unite(&mut self, liveness: &Liveness, blocks: impl Iterator<Item = BlockId>) {
        self.reset(liveness);
        for first in blocks.map(|block| liveness.first_at(block)) {
            self.first |= first.live_in;
            for entry in liveness.after(first) {
                self.words[entry.batch] |= entry.live_in;
            }
        }
    }

    /// Whether it has all that is live at the end of `block`.
    #[inline]
    pub fn covers_end_of(&self, liveness: &Liveness, block: BlockId) -> bool {
        let first = liveness.first_at(block);
        first.live_out & !self.first == 0
            && (self.words.is_empty() || self.covers_others(liveness, first))
    }

    #[inline(never)]
    fn covers_others(&self, liveness: &Liveness, first: &Entry) -> bool {
        (liveness.after(first)).all(|entry| entry.live_out & !self.words[entry.batch] == 0)
    }

    /// How many it has, if there is only one batch.
    #[inline]
    pub fn len_of_one_batch(&self) -> usize {
        debug_assert!(self.words.is_empty());
        self.first.count_ones() as usize
    }

    #[inline(always)]
    pub fn has(&self, var: &Var) -> bool {
        if var.nonlocal.index() < BATCH_SIZE {
            return self.first & var.nonlocal.bit() != 0;
        }
        let word = self.words.get(var.nonlocal.batch());
        word.is_some_and(|word| word & var.nonlocal.bit() != 0)
    }

    /// Whether the value of `var` is needed after `used`, if this is the end of that use's block.
    #[inline(always)]
    pub fn outlives(&self, used: Use, var: &Var) -> bool {
        used.is(Use::READ_AGAIN) || (used.is(Use::LAST_IN_BLOCK) && self.has(var))
    }
}
