//! What `jit_fn!` and `jit!` expand to on a `Compiler`, beyond the public builder.

use super::branches::Comparable;
use super::value::Source;
use crate::abi::{Abi, FnType, Return, Scalar};
use crate::runtime::load_function;
use crate::x86::{Comparison, Compiler, Emitter, Var, VarType};
use crate::{Error, Func, JitFn, Label};

/// Every emitter has these methods, so that the wrong one gets the error of `IsCompiler`.
pub trait ReachCompiler: Emitter {
    /// The emitter, for a statement that only a `Compiler` has.
    #[inline]
    fn __compiler(&mut self) -> &mut Compiler
    where
        Self: IsCompiler,
    {
        self.as_compiler()
    }

    /// Jumps if the comparison is `when`. A `jit while` calls it twice, and rustc reports a
    /// mistake once only if both calls are to one method.
    #[inline]
    #[track_caller]
    fn __compare<V: LeftSide<Type: Comparable>>(
        &mut self,
        left: V,
        right: impl Source<V::Type>,
        comparison: Comparison,
        when: bool,
        label: Label,
    ) where
        Self: IsCompiler,
    {
        let left = left.variable();
        if when {
            self.as_compiler().jump_if(left, comparison, right, label);
        } else {
            self.as_compiler()
                .jump_unless(left, comparison, right, label);
        }
    }
}

impl<E: Emitter + ?Sized> ReachCompiler for E {}

#[diagnostic::on_unimplemented(
    message = "this statement needs a `Compiler`, and the emitter is `{Self}`",
    label = "only a `Compiler` has this",
    note = "variables, `stack`, `return`, `invoke`, `jmp_table`, `jit if` and `jit while` belong to a function whose registers are allocated"
)]
pub trait IsCompiler {
    fn as_compiler(&mut self) -> &mut Compiler;
}

#[diagnostic::do_not_recommend]
impl IsCompiler for Compiler {
    #[inline]
    fn as_compiler(&mut self) -> &mut Compiler {
        self
    }
}

#[diagnostic::on_unimplemented(
    message = "a comparison starts with a JIT variable, and this is a Rust value of type `{Self}`",
    label = "known while the code is generated",
    note = "to compare Rust values while generating, drop the `jit`; to compare a variable with this, swap the two sides"
)]
pub trait LeftSide {
    type Type: VarType;

    fn variable(self) -> Var<Self::Type>;
}

#[diagnostic::do_not_recommend]
impl<T: VarType> LeftSide for Var<T> {
    type Type = T;

    #[inline]
    fn variable(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<V: LeftSide + Copy> LeftSide for &V {
    type Type = V::Type;

    #[inline]
    fn variable(self) -> Var<V::Type> {
        (*self).variable()
    }
}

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
        label = "not an integer, a float, a raw pointer or an `extern` function pointer",
        note = "pass a pointer to it, `*const {Self}`, or its fields one by one"
    )]
    Parameter: Scalar;
    /// The type of a result.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be the result of a generated function",
        label = "not an integer, a float, a raw pointer or an `extern` function pointer",
        note = "store it through a parameter of type `*mut {Self}`"
    )]
    Outcome: Return;
}

/// The alias in `let t: Alias = x;`, where `x` is a variable.
#[diagnostic::on_unimplemented(
    message = "this type is not spelled as a variable type, so the `let` makes no JIT variable",
    label = "the macro does not see that this is `{Self}`",
    note = "spell the type out; for an alias or a type parameter, write `let t = with(|c| c.var::<{Self}>());` and copy to it with `mov`"
)]
pub trait VarAlias {
    /// The same type.
    type Itself;
}

#[diagnostic::do_not_recommend]
impl<T: VarType> VarAlias for Var<T> {
    type Itself = Self;
}

/// The end of `jit_fn!`'s first form.
#[inline]
#[track_caller]
pub fn finish_and_load<F: FnType, A: Abi>(
    compiler: &mut Compiler,
    function: Func<F, A>,
) -> Result<JitFn<F, A>, Error> {
    load_function(compiler.finish()?, function)
}
