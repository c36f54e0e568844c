//! A set of blocks that yields them in sweeps towards the entry, which suits a backward analysis.

use std::collections::BinaryHeap;

use super::BlockId;

const WORD: usize = u64::BITS as usize;

/// A bit for each block, and a list of the words that have one, so that no sweep crosses the rest.
///
/// Each such word but `current` is in either `this_sweep` or `next_sweep`, once.
#[derive(Default)]
pub(super) struct Worklist {
    words: Vec<u64>,
    current: usize,
    /// The bits of `current` that the sweep has yet to pass.
    ahead: u64,
    this_sweep: BinaryHeap<usize>,
    next_sweep: Vec<usize>,
}

impl Worklist {
    /// Lets an empty list take so many blocks, from the entry on.
    pub fn make_room(&mut self, block_count: usize) {
        debug_assert!(self.words.iter().all(|&word| word == 0));
        self.words.resize(block_count.div_ceil(WORD), 0);
        (self.current, self.ahead) = (0, 0);
    }

    #[inline]
    pub fn push(&mut self, block: BlockId) {
        let index = block.index() / WORD;
        let word = &mut self.words[index];
        if std::mem::replace(word, *word | 1 << (block.index() % WORD)) == 0 {
            self.schedule(index);
        }
    }

    #[inline]
    pub fn has(&self, block: BlockId) -> bool {
        self.words[block.index() / WORD] >> (block.index() % WORD) & 1 != 0
    }

    #[inline(never)]
    fn schedule(&mut self, index: usize) {
        if index < self.current {
            self.this_sweep.push(index);
        } else if index > self.current {
            self.next_sweep.push(index);
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<BlockId> {
        if self.words[self.current] & self.ahead == 0 {
            self.next_word()?;
        }
        let word = &mut self.words[self.current];
        let bit = (*word & self.ahead).ilog2();
        *word ^= 1 << bit;
        self.ahead = (1 << bit) - 1;
        Some(BlockId::new(self.current * WORD + bit as usize))
    }

    #[inline(never)]
    fn next_word(&mut self) -> Option<()> {
        if self.words[self.current] != 0 {
            self.next_sweep.push(self.current);
        }
        if self.this_sweep.is_empty() {
            while let Some(index) = self.next_sweep.pop() {
                self.this_sweep.push(index);
            }
        }
        (self.current, self.ahead) = (0, 0);
        (self.current, self.ahead) = (self.this_sweep.pop()?, u64::MAX);
        Some(())
    }

    pub fn clear(&mut self) {
        while self.pop().is_some() {}
    }
}
