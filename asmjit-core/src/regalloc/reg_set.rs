//! Physical registers, which are numbered across all banks, and sets of them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Index, IndexMut, Sub, SubAssign};

/// How many registers a machine may have, in all banks together.
pub(super) const MAX_REGS: u8 = 64;

const _: () = assert!(
    MAX_REGS as usize == 8 * size_of::<RegSet>(),
    "a set has one bit for each register"
);

/// The absent register.
pub(crate) const NO_REG: u8 = 0xFF;

/// A set of registers. It iterates from the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegSet(pub u64);

impl RegSet {
    pub const EMPTY: Self = Self(0);

    /// The set of `reg`, which is empty for what is not a register.
    #[inline]
    pub const fn of(reg: u8) -> Self {
        Self(((reg < MAX_REGS) as u64) << (reg % MAX_REGS))
    }

    /// The same, a little faster, for what is known to be a register.
    #[inline]
    pub const fn single(reg: u8) -> Self {
        debug_assert!(reg < MAX_REGS);
        Self(1 << (reg % MAX_REGS))
    }

    #[inline]
    pub const fn has(self, reg: u8) -> bool {
        reg < MAX_REGS && self.0 >> reg & 1 != 0
    }

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub fn first(self) -> Option<u8> {
        (self.0 != 0).then(|| self.0.trailing_zeros() as u8)
    }

    /// The first member of a set that has one.
    #[inline]
    pub fn lowest(self) -> u8 {
        debug_assert!(!self.is_empty());
        self.0.trailing_zeros() as u8
    }

    /// The members that pass `test`.
    #[inline]
    pub fn those(self, test: impl Fn(u8) -> bool) -> Self {
        self.fold(Self::EMPTY, |set, reg| {
            set | Self::of(reg).only_if(test(reg))
        })
    }

    /// The set if `condition` holds, else the empty one, without a branch.
    #[inline]
    pub fn only_if(self, condition: bool) -> Self {
        Self(self.0 & u64::from(condition).wrapping_neg())
    }

    /// The members that are also in `preferred`, or all of them if there are none.
    #[inline]
    pub fn prefer(self, preferred: Self) -> Self {
        let both = self & preferred;
        if both.is_empty() { self } else { both }
    }

    /// The members that are not in `avoided`, or all of them if there are none.
    #[inline]
    pub fn avoid(self, avoided: Self) -> Self {
        self.prefer(Self(!avoided.0))
    }
}

impl Iterator for RegSet {
    type Item = u8;

    #[inline]
    fn next(&mut self) -> Option<u8> {
        let first = self.first()?;
        self.0 &= self.0 - 1;
        Some(first)
    }
}

impl DoubleEndedIterator for RegSet {
    #[inline]
    fn next_back(&mut self) -> Option<u8> {
        let last = self.0.checked_ilog2()? as u8;
        *self -= Self::of(last);
        Some(last)
    }
}

impl BitOr for RegSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for RegSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOrAssign for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl SubAssign for RegSet {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// A value for each register. An index wraps around, which spares a bounds check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct PerReg<T>([T; MAX_REGS as usize]);

impl<T: Copy> PerReg<T> {
    pub fn filled(value: T) -> Self {
        Self([value; _])
    }
}

impl<T> Index<u8> for PerReg<T> {
    type Output = T;

    #[inline]
    fn index(&self, reg: u8) -> &T {
        &self.0[usize::from(reg % MAX_REGS)]
    }
}

impl<T> IndexMut<u8> for PerReg<T> {
    #[inline]
    fn index_mut(&mut self, reg: u8) -> &mut T {
        &mut self.0[usize::from(reg % MAX_REGS)]
    }
}
