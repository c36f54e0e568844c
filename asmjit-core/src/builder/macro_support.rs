//! What `jit_fn!` and `jit!` expand to on a `Compiler`, beyond the public builder.

use super::dialect::Dialect;
use super::var::Var;
use super::var_type::Variable;
use crate::abi::{AnyAbi, FnType, Param, Results};
use crate::compiler::Compiler;
use crate::runtime::load_function;
use crate::{Error, Func, JitFn};

/// No type has it.
pub trait Impossible {}

/// Traits whose `Itself` is the type if it has the bound, and else stays unknown, so that the uses
/// of a wrong type add no errors.
///
/// rustc takes the `Itself` of a lone impl without looking at its bounds. So each trait has a
/// second, and the macro leaves the parameter that tells them apart to be inferred.
macro_rules! signature_roles {
    ($($(#[$about:meta])* $role:ident: $bound:ident;)*) => {$(
        $(#[$about])*
        pub trait $role<Impl> {
            /// The same type.
            type Itself;
        }

        #[diagnostic::do_not_recommend]
        impl<T: $bound> $role<()> for T {
            type Itself = T;
        }

        #[diagnostic::do_not_recommend]
        impl<T: Impossible> $role<bool> for T {
            type Itself = T;
        }
    )*};
}

signature_roles! {
    /// The type of a parameter.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be the parameter of a generated function",
        label = "not a number, a `bool`, a thin pointer, a vector or a `CStruct`",
        note = "pass a pointer to it, `*const {Self}`, or give a `#[repr(C)]` struct `#[derive(asmjit::CStruct)]`"
    )]
    Parameter: Param;
    /// The type of a result.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be the result of a generated function",
        label = "not a number, a `bool`, a thin pointer, a vector or a `CStruct`",
        note = "store it through a parameter of type `*mut {Self}`, or give a `#[repr(C)]` struct `#[derive(asmjit::CStruct)]`"
    )]
    Outcome: Results;
}

/// The alias in `let t: Alias = x;`, where `x` is a variable.
#[diagnostic::on_unimplemented(
    message = "this type is not spelled as a variable type, so the `let` makes no JIT variable",
    label = "the macro does not see that this is `{Self}`",
    note = "spell the type out; for an alias or a type parameter, write `let t = with(|c| c.var::<{Self}>());` and copy to it"
)]
pub trait VarAlias {
    /// The same type.
    type Itself;
}

#[diagnostic::do_not_recommend]
impl<T: Variable> VarAlias for Var<T> {
    type Itself = Self;
}

#[diagnostic::on_unimplemented(
    message = "a pattern of `jit match` is an integer, and this is of type `{Self}`",
    label = "expected an integer of up to 64 bits",
    note = "give an enum's variant a constant: `const ADD: u8 = Op::Add as u8;`"
)]
pub trait Pattern {
    fn value(self) -> i128;
}

macro_rules! patterns {
    ($($int:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Pattern for $int {
            #[inline]
            fn value(self) -> i128 {
                self as i128
            }
        }
    )*};
}
patterns!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize);

/// A constant in a pattern of `jit match`, less `past`, which is 1 at the end of `a..b`.
#[inline]
pub fn case(constant: impl Pattern, past: i128) -> i128 {
    constant.value() - past
}

#[diagnostic::on_unimplemented(
    message = "a generated function gives its result with `return`",
    label = "the result of this call is dropped",
    note = "write `return invoke(..);`"
)]
pub trait NoResult {}

#[diagnostic::do_not_recommend]
impl NoResult for () {}

/// Takes the value of an `invoke` that ends a function with a result. It may never return.
#[inline]
pub fn no_result(_: impl NoResult) {}

/// The end of `jit_fn!`'s first form.
#[inline]
#[track_caller]
pub fn finish_and_load<A: Dialect, F: FnType, Conv: AnyAbi>(
    compiler: &mut Compiler<A>,
    function: Func<F, Conv>,
) -> Result<JitFn<F, Conv>, Error> {
    load_function(compiler.finish()?, function)
}
