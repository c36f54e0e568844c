//! The types that a variable may have.

use crate::abi::{ExternFn, Type};
use crate::view::View;

/// The type of a variable, on any architecture that has it.
#[diagnostic::on_unimplemented(
    message = "a variable cannot have the type `{Self}`",
    label = "not a variable type"
)]
pub trait Variable: Copy {
    /// One type that stands for all of this class and width.
    type Shape;
    const VIEW: View = View::of(Self::VAR_TYPE);
    const VAR_TYPE: Type;
}

/// Stands for a type that is known only while code is generated.
pub enum Dynamic {}

/// The type of a variable that the architecture `A` has.
#[diagnostic::on_unimplemented(
    message = "a variable cannot have the type `{Self}`",
    label = "not a variable type",
    note = "variables are integers of up to 64 bits, floats, raw pointers, `extern` function pointers, or the vectors and masks of `{A}`"
)]
pub trait VariableOf<A>: Variable {}

/// Implements `Variable` for each type, with its `Type` and its shape.
macro_rules! variables {
    ($([$($generics:tt)*] $type:ty: $value:ident $shape:ident,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Variable for $type {
            type Shape = $shape;
            const VAR_TYPE: $crate::abi::Type = $crate::abi::Type::$value;
        }
    )*};
}
pub(crate) use variables;

variables! {
    [] bool: Bool u8,
    [] i8: I8 u8,
    [] u8: U8 u8,
    [] i16: I16 u16,
    [] u16: U16 u16,
    [] i32: I32 u32,
    [] u32: U32 u32,
    [] i64: I64 u64,
    [] u64: U64 u64,
    [] isize: Isize u64,
    [] usize: Usize u64,
    [T] *const T: Ptr u64,
    [T] *mut T: Ptr u64,
    [F: ExternFn] F: Ptr u64,
    [] f32: F32 f32,
    [] f64: F64 f64,
}

/// A type of the same class and width as `T`.
#[diagnostic::on_unimplemented(
    message = "cannot cast a variable of type `{T}` to `{Self}`",
    label = "another class or width",
    note = "a view changes the width, and an instruction extends or converts the value"
)]
pub trait SameShape<T>: Variable {}

#[diagnostic::do_not_recommend]
impl<T: Variable, U: Variable> SameShape<T> for U where U::Shape: Is<T::Shape> {}

/// Equality of types as a trait, whose failure keeps the message of the bound that needs it.
pub trait Is<T> {}

impl<T> Is<T> for T {}
