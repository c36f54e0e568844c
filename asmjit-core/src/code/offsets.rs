//! The offsets of the labels of finished code.

use std::ops::{Deref, DerefMut};

/// Most code has no more labels than this, and then their offsets need no allocation.
const FEW: usize = 5;

/// By the labels' indices. There may be more of them, which are `u32::MAX`.
#[derive(Clone)]
pub(crate) enum Offsets {
    Few([u32; FEW]),
    Many(Box<[u32]>),
}

impl Default for Offsets {
    #[inline]
    fn default() -> Self {
        Self::Few([u32::MAX; FEW])
    }
}

impl Offsets {
    #[inline]
    pub fn new(offsets: impl ExactSizeIterator<Item = u32>) -> Self {
        let mut few = [u32::MAX; FEW];
        if offsets.len() > FEW {
            return Self::many(offsets);
        }
        few.iter_mut()
            .zip(offsets)
            .for_each(|(place, offset)| *place = offset);
        Self::Few(few)
    }

    #[inline(never)]
    fn many(offsets: impl Iterator<Item = u32>) -> Self {
        Self::Many(offsets.collect())
    }
}

impl Deref for Offsets {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        match self {
            Self::Few(offsets) => offsets,
            Self::Many(offsets) => offsets,
        }
    }
}

impl DerefMut for Offsets {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u32] {
        match self {
            Self::Few(offsets) => offsets,
            Self::Many(offsets) => offsets,
        }
    }
}
