//! Some uses of the current instruction.

use crate::regalloc::{Span, Use, UseId};

/// Unlike a `Span`, it keeps its count. Where that is a constant, loops over it are unrolled.
#[derive(Clone, Copy)]
pub(super) struct Own {
    pub start: UseId,
    pub count: usize,
}

impl Own {
    #[inline(always)]
    pub fn counted(start: UseId, count: usize) -> Self {
        Self { start, count }
    }

    /// The `count` uses that follow these.
    #[inline(always)]
    pub fn after(self, count: usize) -> Self {
        Self::counted(self.span().end, count)
    }

    #[inline(always)]
    pub fn span(self) -> Span<UseId> {
        Span::counted(self.start, self.count)
    }

    #[inline(always)]
    pub fn positions(self) -> impl Iterator<Item = UseId> {
        (0..self.count).map(move |place| UseId::new(self.start.index() + place))
    }

    #[inline(always)]
    pub fn of(self, all: &[Use]) -> &[Use] {
        &all[self.start.index()..self.start.index() + self.count]
    }

    #[inline(always)]
    pub fn of_mut(self, all: &mut [Use]) -> &mut [Use] {
        &mut all[self.start.index()..self.start.index() + self.count]
    }
}
