//! The banks of registers, and which each view lives in.

use crate::regalloc::Bank;
use crate::view::View;

/// The bank of integers and pointers.
pub(crate) const GENERAL: Bank = Bank::new(0);
/// The bank of masks, which select the elements of a vector.
pub(crate) const MASK: Bank = Bank::new(1);
/// A second, narrow bank of vectors, where an architecture has one.
pub(crate) const AUXILIARY: Bank = Bank::new(2);
/// The bank of floats and vectors.
pub(crate) const VECTOR: Bank = Bank::new(3);

impl View {
    /// The view of the same register that has `bytes`, which is more than this one has.
    pub(crate) fn widened(self, bytes: u8) -> Self {
        match (self.bank(), bytes) {
            (GENERAL, 2) => Self::R16,
            (GENERAL, 4) => Self::R32,
            (GENERAL, _) => Self::R64,
            (_, 8) => Self::F64,
            (_, 16) => Self::V128,
            (_, 32) => Self::V256,
            _ => Self::V512,
        }
    }

    #[inline]
    pub(crate) fn bank(self) -> Bank {
        match self {
            Self::R8 | Self::R16 | Self::R32 | Self::R64 | Self::Native => GENERAL,
            Self::F32 | Self::F64 | Self::V128 | Self::V256 | Self::V512 => VECTOR,
            Self::Aux64 => AUXILIARY,
            Self::Mask => MASK,
        }
    }
}
