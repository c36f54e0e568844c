//! The widths at which a variable can be seen, and the bank of registers that each lives in.

use crate::abi::Type;

/// The bank of integers and pointers.
pub(crate) const GENERAL: u8 = 0;
/// The bank of masks, which select the elements of a vector.
pub(crate) const MASK: u8 = 1;
/// A second, narrow bank of vectors, where an architecture has one.
pub(crate) const AUXILIARY: u8 = 2;
/// The bank of floats and vectors.
pub(crate) const VECTOR: u8 = 3;

/// The bank and width that a variable is declared with, or seen as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum View {
    R8,
    R16,
    R32,
    R64,
    /// A pointer, `isize` or `usize`.
    Native,
    F32,
    F64,
    V128,
    V256,
    V512,
    /// All of a register of the auxiliary bank.
    Aux64,
    Mask,
}

impl View {
    /// That of a variable of type `ty`.
    #[inline]
    pub(crate) const fn of(ty: Type) -> Self {
        match ty {
            Type::I8 | Type::U8 => Self::R8,
            Type::I16 | Type::U16 => Self::R16,
            Type::I32 | Type::U32 => Self::R32,
            Type::I64 | Type::U64 => Self::R64,
            Type::Isize | Type::Usize | Type::Ptr => Self::Native,
            Type::F32 => Self::F32,
            Type::F64 => Self::F64,
        }
    }

    #[inline]
    pub(crate) fn bytes(self, is_64_bit: bool) -> u8 {
        match self {
            Self::R8 => 1,
            Self::R16 => 2,
            Self::R32 | Self::F32 => 4,
            Self::Native => 4 << u8::from(is_64_bit),
            Self::R64 | Self::F64 | Self::Aux64 | Self::Mask => 8,
            Self::V128 => 16,
            Self::V256 => 32,
            Self::V512 => 64,
        }
    }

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
    pub(crate) fn bank(self) -> u8 {
        match self {
            Self::R8 | Self::R16 | Self::R32 | Self::R64 | Self::Native => GENERAL,
            Self::F32 | Self::F64 | Self::V128 | Self::V256 | Self::V512 => VECTOR,
            Self::Aux64 => AUXILIARY,
            Self::Mask => MASK,
        }
    }
}
