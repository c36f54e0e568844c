//! Function types, and the signatures that they stand for.

use super::{Return, Scalar, Signature, for_each_convention, sealed};

macro_rules! declare_pointer_type {
    ($name:ident, $($_rest:tt)*) => {
        #[doc(hidden)]
        type $name: Copy;
    };
}

/// A plain `fn(A, B, ..) -> R` of up to 16 [`Scalar`]s: the first parameter of `Func` and `JitFn`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the type of a generated function",
    label = "expected a plain `fn(..) -> R`",
    note = "it takes up to 16 integers, floats, raw pointers or `extern` function pointers"
)]
pub trait FnType: Copy + sealed::FnType {
    /// The parameters, as a tuple.
    type Params;
    /// The result.
    type Output: Return;
    /// The same type as a value, with the C convention.
    const SIGNATURE: Signature;

    // The pointer types that `Abi::Pointer` chooses from.
    #[doc(hidden)]
    type C: Copy;
    for_each_convention!(declare_pointer_type);
}

/// Runs `$each!(a: A, b: B, ..)` for every count of parameters from 0 to 16.
macro_rules! for_each_arity {
    ($each:ident) => {
        $crate::abi::for_each_arity!($each []
            a0: A0, a1: A1, a2: A2, a3: A3, a4: A4, a5: A5, a6: A6, a7: A7,
            a8: A8, a9: A9, a10: A10, a11: A11, a12: A12, a13: A13, a14: A14, a15: A15,
        );
    };
    ($each:ident [$($done:tt)*]) => {
        $each!($($done)*);
    };
    ($each:ident [$($done:tt)*] $name:ident: $type:ident, $($rest:tt)*) => {
        $each!($($done)*);
        $crate::abi::for_each_arity!($each [$($done)* $name: $type,] $($rest)*);
    };
}
pub(crate) use for_each_arity;

/// Defines the pointer type `$name`, falling back to C on the architectures that lack `$abi`.
macro_rules! pointer_type {
    ($name:ident, $arch:literal, $abi:literal, $_arity:ident, $($A:ident)*) => {
        #[cfg(target_arch = $arch)]
        type $name = unsafe extern $abi fn($($A),*) -> R;
        #[cfg(not(target_arch = $arch))]
        type $name = Self::C;
    };
}

macro_rules! fn_type {
    ($($_a:ident: $A:ident,)*) => {
        impl<R, $($A),*> sealed::FnType for fn($($A),*) -> R {}

        impl<R: Return, $($A: Scalar),*> FnType for fn($($A),*) -> R {
            type Params = ($($A,)*);
            type Output = R;
            const SIGNATURE: Signature = Signature::new(&[$($A::TYPE),*], R::RESULT);

            type C = unsafe extern "C" fn($($A),*) -> R;
            for_each_convention!(pointer_type $($A)*);
        }
    };
}
for_each_arity!(fn_type);
