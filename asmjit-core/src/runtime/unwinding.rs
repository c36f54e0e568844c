//! The pointers through which a panic may come.

use crate::abi::{self, Param, Results, for_each_arity, for_each_convention};

/// A plain `fn` type, for a host that has the convention `Abi`.
pub trait Unwinding<Abi> {
    /// The `unsafe extern "C-unwind"` pointer to it, or the like.
    type Pointer: Copy;
}

macro_rules! in_convention {
    ($marker:ident, $unwind:literal, $($A:ident)*) => {
        impl<R: Results, $($A: Param),*> Unwinding<abi::$marker> for fn($($A),*) -> R {
            type Pointer = unsafe extern $unwind fn($($A::Rust),*) -> R::Rust;
        }
    };
}

macro_rules! on_host {
    ($marker:ident, $arch:literal, $_abi:literal, $unwind:literal, $_arity:ident, $($A:ident)*) => {
        #[cfg(target_arch = $arch)]
        in_convention!($marker, $unwind, $($A)*);
    };
}

macro_rules! in_each_convention {
    ($($_a:ident: $A:ident,)*) => {
        in_convention!(C, "C-unwind", $($A)*);
        for_each_convention!(on_host $($A)*);
    };
}
for_each_arity!(in_each_convention);
