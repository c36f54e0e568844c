//! Runs of consecutive ids.

use super::index::Id;

/// The ids from `start` up to, but without, `end`. Unlike a `Range` of them, it iterates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span<I> {
    pub start: I,
    pub end: I,
}

impl<I: Id> Span<I> {
    #[inline]
    pub fn new(start: I, end: I) -> Self {
        debug_assert!(start <= end);
        Self { start, end }
    }

    #[inline]
    pub fn counted(start: I, count: usize) -> Self {
        Self::new(start, I::new(start.index() + count))
    }

    #[inline]
    pub fn len(self) -> usize {
        self.end.index() - self.start.index()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    #[inline]
    pub fn contains(self, id: I) -> bool {
        self.start <= id && id < self.end
    }

    /// The first `count` ids, and the others.
    #[inline]
    pub fn split(self, count: usize) -> (Self, Self) {
        let first = Self::counted(self.start, count);
        (first, Self::new(first.end, self.end))
    }
}

impl<I: Id> Iterator for Span<I> {
    type Item = I;

    #[inline]
    fn next(&mut self) -> Option<I> {
        let first = (!self.is_empty()).then_some(self.start)?;
        self.start = I::new(first.index() + 1);
        Some(first)
    }
}

impl<I: Id> DoubleEndedIterator for Span<I> {
    #[inline]
    fn next_back(&mut self) -> Option<I> {
        self.end = (!self.is_empty()).then(|| I::new(self.end.index() - 1))?;
        Some(self.end)
    }
}
