//! Numbers that have a type.

/// What the containers need of a type that `define_ids!` has made.
pub(crate) trait Id: Copy + Ord {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Defines types that number things from `FIRST`, their default. The largest number is `NONE`, which
/// costs less than an `Option`: it takes no room, sorts last, and fails any bounds check.
macro_rules! define_ids {
    ($($(#[$doc:meta])* $visibility:vis struct $name:ident($number:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name($number);

        #[allow(dead_code, reason = "no one type needs every method")]
        impl $name {
            pub const FIRST: Self = Self(0);
            pub const NONE: Self = Self(<$number>::MAX);

            #[inline(always)]
            pub const fn new(index: usize) -> Self {
                debug_assert!(index < Self::NONE.index());
                Self(index as $number)
            }

            #[inline(always)]
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            /// The index, in as few bits as it is kept.
            #[inline(always)]
            pub const fn number(self) -> $number {
                self.0
            }

            #[inline(always)]
            pub const fn is_none(self) -> bool {
                self.0 == Self::NONE.0
            }

            #[inline(always)]
            pub const fn is_some(self) -> bool {
                !self.is_none()
            }

            #[inline(always)]
            pub const fn next(self) -> Self {
                Self(self.0 + 1)
            }

            #[inline(always)]
            pub const fn previous(self) -> Self {
                Self(self.0 - 1)
            }

            /// How far it lies beyond `earlier`. `NONE` is further than any other.
            #[inline(always)]
            pub const fn since(self, earlier: Self) -> $number {
                self.0.wrapping_sub(earlier.0)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(&self.0, f)
            }
        }

        impl $crate::regalloc::Id for $name {
            #[inline(always)]
            fn new(index: usize) -> Self {
                Self::new(index)
            }

            #[inline(always)]
            fn index(self) -> usize {
                self.index()
            }
        }
    )*};
}
pub(crate) use define_ids;
