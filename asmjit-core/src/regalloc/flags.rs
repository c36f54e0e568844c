//! Sets of flags that know whose they are.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr, BitOrAssign, BitXorAssign, Sub, SubAssign};

/// A set of the flags that `Owner` defines as constants, such as `Use::READ`.
pub(crate) struct Flags<Owner>(u8, PhantomData<fn() -> Owner>);

impl<Owner> Flags<Owner> {
    pub const EMPTY: Self = Self::from_bits(0);

    pub const fn bit(number: u8) -> Self {
        Self::from_bits(1 << number)
    }

    /// For tables, which pack flags.
    #[inline(always)]
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits, PhantomData)
    }

    #[inline(always)]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether it has any of `flags`.
    #[inline(always)]
    pub const fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    /// `|`, for constants.
    #[inline(always)]
    pub const fn with(self, flags: Self) -> Self {
        Self::from_bits(self.0 | flags.0)
    }

    /// The set if `condition` holds, else the empty one, without a branch.
    #[inline(always)]
    pub const fn only_if(self, condition: bool) -> Self {
        Self::from_bits(self.0 * condition as u8)
    }
}

impl<Owner> BitOr for Flags<Owner> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl<Owner> BitAnd for Flags<Owner> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self::from_bits(self.0 & other.0)
    }
}

impl<Owner> Sub for Flags<Owner> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::from_bits(self.0 & !other.0)
    }
}

impl<Owner> BitOrAssign for Flags<Owner> {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl<Owner> BitXorAssign for Flags<Owner> {
    #[inline(always)]
    fn bitxor_assign(&mut self, other: Self) {
        self.0 ^= other.0;
    }
}

impl<Owner> SubAssign for Flags<Owner> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

// To derive these would ask the same of `Owner`.
impl<Owner> Copy for Flags<Owner> {}

impl<Owner> Clone for Flags<Owner> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<Owner> Eq for Flags<Owner> {}

impl<Owner> PartialEq for Flags<Owner> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<Owner> fmt::Debug for Flags<Owner> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010b}", self.0)
    }
}
