//! The types that a variable may have.

use crate::abi::ExternFn;
use crate::view::View;

/// The type of a variable, on any architecture that has it.
#[diagnostic::on_unimplemented(
    message = "a variable cannot have the type `{Self}`",
    label = "not a variable type"
)]
pub trait Variable: Copy {
    /// One type that stands for all of this class and width.
    type Shape;
    const VIEW: View;
}

/// The type of a variable that the architecture `A` has.
#[diagnostic::on_unimplemented(
    message = "a variable cannot have the type `{Self}`",
    label = "not a variable type",
    note = "variables are integers of up to 64 bits, floats, raw pointers, `extern` function pointers, or the vectors and masks of `{A}`"
)]
pub trait VariableOf<A>: Variable {}

/// Implements `Variable` for each type, with its view and its shape.
macro_rules! variables {
    ($([$($generics:tt)*] $type:ty: $view:ident $shape:ident,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Variable for $type {
            type Shape = $shape;
            const VIEW: View = View::$view;
        }
    )*};
}
pub(crate) use variables;

variables! {
    [] i8: R8 u8,
    [] u8: R8 u8,
    [] i16: R16 u16,
    [] u16: R16 u16,
    [] i32: R32 u32,
    [] u32: R32 u32,
    [] i64: R64 u64,
    [] u64: R64 u64,
    [] isize: Native u64,
    [] usize: Native u64,
    [T] *const T: Native u64,
    [T] *mut T: Native u64,
    [F: ExternFn] F: Native u64,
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
