//! The Rust types of results.

use super::arity::for_each_arity;
use super::layout::ValueType;
use super::param::{Param, Scalar};
use super::{Type, sealed};

/// What stands after a function's `->`: a [`Param`], `()`, `!`, or a tuple of several results.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a result in generated code",
    label = "not a number, a `bool`, a thin pointer, a vector, a `CStruct` or a tuple of these",
    note = "give a `#[repr(C)]` struct `#[derive(asmjit::CStruct)]`, and return anything else through a raw pointer"
)]
pub trait Results: sealed::Results {
    /// The same types as values.
    const VALUE_TYPES: &'static [ValueType];
    /// Whether it is `!`.
    #[doc(hidden)]
    const DIVERGES: bool = false;
    /// What generated code sees of it.
    #[doc(hidden)]
    type Seen;
    /// What Rust gets for it.
    #[doc(hidden)]
    type Rust;
}

/// The type of a simple result: a [`Scalar`], or `()`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a result in generated code",
    label = "not `()`, an integer, a float, a raw pointer or an `extern` function pointer",
    note = "return anything else through a raw pointer"
)]
pub trait Return: Copy + Results<Seen = Self, Rust = Self> + sealed::Return {
    /// The same type as a value; `None` for `()`.
    const RESULT: Option<Type>;
}

impl sealed::Return for () {}

impl Return for () {
    const RESULT: Option<Type> = None;
}

impl<T: Scalar> sealed::Return for T {}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Return for T {
    const RESULT: Option<Type> = Some(T::TYPE);
}

impl<T: Param> sealed::Results for T {}

#[diagnostic::do_not_recommend]
impl<T: Param> Results for T {
    const VALUE_TYPES: &'static [ValueType] = &[T::VALUE_TYPE];
    type Seen = T::Seen;
    type Rust = T::Rust;
}

macro_rules! tuple {
    ($($_a:ident: $A:ident,)*) => {
        impl<$($A),*> sealed::Results for ($($A,)*) {}

        #[diagnostic::do_not_recommend]
        impl<$($A: Param),*> Results for ($($A,)*) {
            const VALUE_TYPES: &'static [ValueType] = &[$($A::VALUE_TYPE),*];
            type Seen = ($($A::Seen,)*);
            type Rust = ($($A::Rust,)*);
        }
    };
}
for_each_arity!(tuple);

/// The result of a function pointer. Stable Rust has no other way to name `!`.
pub trait HasOutput {
    type Output;
}

impl<R> HasOutput for fn() -> R {
    type Output = R;
}

/// The type `!`.
pub type Never = <fn() -> ! as HasOutput>::Output;

impl sealed::Results for Never {}

#[diagnostic::do_not_recommend]
impl Results for Never {
    const VALUE_TYPES: &'static [ValueType] = &[];
    const DIVERGES: bool = true;
    type Seen = ();
    type Rust = Self;
}
