//! The Rust types that a signature may hold.

use super::{Type, sealed};

/// The type of a parameter: an integer, a float, a thin raw pointer or an `extern` function pointer.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to or from generated code",
    label = "not an integer, a float, a raw pointer or an `extern` function pointer",
    note = "pass anything else behind a raw pointer"
)]
pub trait Scalar: Copy + sealed::Scalar {
    /// The same type as a value.
    const TYPE: Type;
}

/// The type of a result: a [`Scalar`], or `()`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a result in generated code",
    label = "not `()`, an integer, a float, a raw pointer or an `extern` function pointer",
    note = "return anything else through a raw pointer"
)]
pub trait Return: Copy + sealed::Return {
    /// The same type as a value; `None` for `()`.
    const RESULT: Option<Type>;
}

macro_rules! scalars {
    ($($(<$generic:ident>)? [$rust:ty] => $type:ident,)*) => {$(
        impl$(<$generic>)? sealed::Scalar for $rust {}

        #[diagnostic::do_not_recommend]
        impl$(<$generic>)? Scalar for $rust {
            const TYPE: Type = Type::$type;
        }
    )*};
}

scalars! {
    [bool] => Bool,
    [i8] => I8,
    [u8] => U8,
    [i16] => I16,
    [u16] => U16,
    [i32] => I32,
    [u32] => U32,
    [i64] => I64,
    [u64] => U64,
    [isize] => Isize,
    [usize] => Usize,
    [f32] => F32,
    [f64] => F64,
    <T> [*const T] => Ptr,
    <T> [*mut T] => Ptr,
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
