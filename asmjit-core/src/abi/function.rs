//! Function types, and the signatures that they stand for.

use super::{Param, Prototype, Results, Signature, for_each_arity, for_each_convention, sealed};

macro_rules! declare_pointer_type {
    ($name:ident, $($_rest:tt)*) => {
        #[doc(hidden)]
        type $name: Copy;
    };
}

/// A plain `fn(A, B, ..) -> R` of up to 16 [`Param`]s: the first parameter of `Func` and `JitFn`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the type of a generated function",
    label = "expected a plain `fn(..) -> R`",
    note = "it takes up to 16 numbers, `bool`s, raw pointers, `extern` function pointers, vectors or `CStruct`s"
)]
pub trait FnType: Copy + sealed::FnType {
    /// The parameters as generated code sees them, in a tuple.
    type Params;
    /// The result as generated code sees it.
    type Output;
    /// The same type as a value, with the C convention.
    const PROTOTYPE: Prototype;
    /// The same, if it has no struct and one result at most.
    const SIGNATURE: Signature = Signature::of(const { &Self::PROTOTYPE });

    // The pointer types that `Abi::Pointer` chooses from.
    #[doc(hidden)]
    type C: Copy;
    for_each_convention!(declare_pointer_type);
}

/// Defines the pointer type `$name`, falling back to C on the architectures that lack `$abi`.
macro_rules! pointer_type {
    ($name:ident, $arch:literal, $abi:literal, $_unwind:literal, $_arity:ident, $($A:ident)*) => {
        #[cfg(target_arch = $arch)]
        type $name = unsafe extern $abi fn($($A::Rust),*) -> R::Rust;
        #[cfg(not(target_arch = $arch))]
        type $name = Self::C;
    };
}

macro_rules! fn_type {
    ($($_a:ident: $A:ident,)*) => {
        impl<R, $($A),*> sealed::FnType for fn($($A),*) -> R {}

        impl<R: Results, $($A: Param),*> FnType for fn($($A),*) -> R {
            type Params = ($($A::Seen,)*);
            type Output = R::Seen;
            const PROTOTYPE: Prototype =
                Prototype::fixed(&[$($A::VALUE_TYPE),*], R::VALUE_TYPES, R::DIVERGES);

            type C = unsafe extern "C" fn($($A::Rust),*) -> R::Rust;
            for_each_convention!(pointer_type $($A)*);
        }
    };
}
for_each_arity!(fn_type);
