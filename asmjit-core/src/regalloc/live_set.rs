//! Answers questions about liveness at one block.

use super::batch::Batch;
use super::ids::{BATCH_SIZE, BatchId};
use super::liveness::{Entry, EntryId, Liveness};
use super::{BlockId, IdVec, NonlocalId, Span, Use, Var};

/// The variables that are live at one end of one block, unpacked for constant-time questions.
#[derive(Default)]
pub(super) struct LiveSet {
    /// Those of the first batch.
    first: u64,
    /// By batch, if there are several. The word of the first is not used.
    words: IdVec<BatchId, u64>,
    /// The first of the entries that are in `words`.
    loaded: EntryId,
    /// Its batch, if it is the only one; else `NONE`.
    only: BatchId,
}

impl LiveSet {
    #[inline]
    pub fn reset(&mut self, liveness: &Liveness) {
        self.words.clear();
        (self.first, self.loaded, self.only) = (0, EntryId::NONE, BatchId::NONE);
        if liveness.batch_count > 1 {
            self.add_words(liveness.batches());
        }
    }

    #[inline(never)]
    fn add_words(&mut self, batches: &[Batch]) {
        let assumed = |batch: &Batch| if batch.assumed_live { u64::MAX } else { 0 };
        self.words.extend(batches.iter().map(assumed));
    }

    /// Takes what is live at one `end` of `block`.
    #[inline(always)]
    pub fn load(&mut self, liveness: &Liveness, block: BlockId, end: impl Fn(&Entry) -> u64) {
        let first = liveness.first_at(block);
        self.first = end(first);
        if self.words.is_empty() {
            return;
        }
        // Neighbours most often have the same one later batch.
        if let Some(only) = liveness.only_after(first)
            && only.batch == self.only
        {
            (self.words[only.batch], self.loaded) = (end(only), first.next);
        } else {
            self.load_others(liveness, block, end);
        }
    }

    #[inline(never)]
    fn load_others(&mut self, liveness: &Liveness, block: BlockId, end: impl Fn(&Entry) -> u64) {
        let (words, first) = (self.words.as_mut_slice(), liveness.first_at(block));
        self.only = (liveness.only_after(first)).map_or(BatchId::NONE, |entry| entry.batch);
        for entry in liveness.from(std::mem::replace(&mut self.loaded, first.next)) {
            words[entry.batch.index()] = 0;
        }
        for entry in liveness.after(first) {
            words[entry.batch.index()] = end(entry);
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

    /// Those that it has and `other` lacks, if it was loaded from the end of a block.
    #[inline(always)]
    pub fn beyond(&self, other: &Self, liveness: &Liveness) -> impl Iterator<Item = NonlocalId> {
        let (mut batch, mut mask) = (BatchId::FIRST, self.first & !other.first);
        let mut later = liveness.from(self.loaded);
        std::iter::from_fn(move || {
            while mask == 0 {
                let entry = later.next()?;
                (batch, mask) = (entry.batch, entry.live_out & !other.words[entry.batch]);
            }
            let lowest = batch.nonlocals(mask).next();
            mask &= mask - 1;
            lowest
        })
    }

    /// Those of the first batch that it has, and that any of `blocks` uses.
    #[inline]
    pub fn first_used_in(
        &self,
        liveness: &Liveness,
        blocks: Span<BlockId>,
    ) -> impl Iterator<Item = NonlocalId> {
        BatchId::FIRST.nonlocals(self.first & liveness.first_used_in(blocks))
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
