//! The function pointers that generated code can call or be given.

use super::{
    Abi, FnType, Return, Scalar, Signature, Type, for_each_arity, for_each_convention, sealed,
};

/// An `extern` function pointer that generated code can call: safe or unsafe, variadic or not.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a function pointer that generated code can call",
    label = "expected an `extern` function pointer",
    note = "cast a function's name to its type: `sin as unsafe extern \"C\" fn(f64) -> f64`",
    note = "it takes up to 16 integers, floats, raw pointers or `extern` function pointers"
)]
pub trait ExternFn: Copy + sealed::ExternFn {
    /// The named parameters and the result, as a plain `fn`.
    type Fn: FnType;
    /// The convention.
    type Abi: Abi;
    /// `Variadic` if the parameters end in `...`, else `Fixed`.
    #[doc(hidden)]
    type Arity;
    /// The same type as a value.
    const SIGNATURE: Signature;

    /// Where the function is.
    #[doc(hidden)]
    fn address(self) -> usize;
}

/// Takes its named parameters and no more.
pub enum Fixed {}

/// Takes further arguments after its named parameters.
pub enum Variadic {}

impl<F: ExternFn> sealed::Scalar for F {}

#[diagnostic::do_not_recommend]
impl<F: ExternFn> Scalar for F {
    const TYPE: Type = Type::Ptr;
}

macro_rules! extern_fn {
    ($marker:ident, $abi:literal, Fixed, $($A:ident)*) => {
        extern_fn!(@ $marker, Fixed, extern $abi fn($($A),*) -> R, [$($A)*]);
        extern_fn!(@ $marker, Fixed, unsafe extern $abi fn($($A),*) -> R, [$($A)*]);
    };
    ($marker:ident, $abi:literal, Variadic, $($A:ident)*) => {
        extern_fn!($marker, $abi, Fixed, $($A)*);
        extern_fn!(@ $marker, Variadic, extern $abi fn($($A,)* ...) -> R, [$($A)*] variadic);
        extern_fn!(@ $marker, Variadic, unsafe extern $abi fn($($A,)* ...) -> R, [$($A)*] variadic);
    };
    (@ $marker:ident, $arity:ident, $pointer:ty, [$($A:ident)*] $($variadic:ident)?) => {
        impl<R, $($A),*> sealed::ExternFn for $pointer {}

        impl<R: Return, $($A: Scalar),*> ExternFn for $pointer {
            type Fn = fn($($A),*) -> R;
            type Abi = super::$marker;
            type Arity = $arity;
            const SIGNATURE: Signature =
                <Self::Fn>::SIGNATURE.with_convention(<Self::Abi>::CONVENTION)$(.$variadic())?;

            #[inline]
            fn address(self) -> usize {
                self as usize
            }
        }
    };
}

macro_rules! extern_fn_on_host {
    ($marker:ident, $arch:literal, $abi:literal, $arity:ident, $($A:ident)*) => {
        #[cfg(target_arch = $arch)]
        extern_fn!($marker, $abi, $arity, $($A)*);
    };
}

macro_rules! extern_fns {
    ($($_a:ident: $A:ident,)*) => {
        extern_fn!(C, "C", Variadic, $($A)*);
        for_each_convention!(extern_fn_on_host $($A)*);
    };
}
for_each_arity!(extern_fns);
