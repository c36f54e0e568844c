//! Checks a tuple of arguments against a tuple of parameters, with any error at the argument.

use super::dyn_var::DynVar;
use super::value::{AsValue, Half};
use super::var::Var;
use super::var_type::Variable;
use crate::Func;
use crate::abi::{ExternFn, Fixed, Scalar, Type, Variadic, for_each_arity};
use crate::arch::Arch;
use crate::compiler::request::Value;

/// An argument for a parameter of type `P`.
#[diagnostic::on_unimplemented(
    message = "cannot pass `{Self}` for a parameter of type `{P}`",
    label = "expected `{P}`",
    note = "an argument is a variable or a Rust value of exactly the parameter's type; `.cast()` changes a variable's signedness or pointee"
)]
pub trait Argument<P, A: Arch>: AsValue<A> {
    /// What it travels as, if it has no parameter and is no struct.
    fn ty(&self) -> Type;
}

/// Stands for each parameter after the last, where there is no `...`.
pub enum NoSuchParameter {}

/// Stands for each parameter of a `...`.
pub enum AnyScalar {}

macro_rules! arguments {
    ($([$($generics:tt)*] $argument:ty => $parameter:ty, |$this:pat_param| $type:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<A: Arch, $($generics)*> Argument<$parameter, A> for $argument where Self: AsValue<A> {
            #[inline]
            fn ty(&self) -> Type {
                let $this = self;
                $type
            }
        }
    )*};
}

arguments! {
    [T: Scalar] T => T, |_| T::TYPE;
    [T: Scalar] &T => T, |_| T::TYPE;
    [T: Variable] Var<T> => T, |_| T::VAR_TYPE;
    [T: Variable] &Var<T> => T, |_| T::VAR_TYPE;
    [T: Variable] DynVar => T, |_| T::VAR_TYPE;
    [T: Variable] &DynVar => T, |_| T::VAR_TYPE;
    [T] *mut T => *const T, |_| Type::Ptr;
    [T] &Var<*mut T> => *const T, |_| Type::Ptr;
    [L: Half, H: Half] (Var<L>, Var<H>) => i64, |_| Type::I64;
    [L: Half, H: Half] (Var<L>, Var<H>) => u64, |_| Type::U64;
    [P: ExternFn<Fn = F, Abi = Conv>, F, Conv] Func<F, Conv> => P, |_| Type::Ptr;
    [T: Scalar] T => AnyScalar, |_| T::TYPE;
    [T: Variable] Var<T> => AnyScalar, |_| T::VAR_TYPE;
    [T: Variable] &Var<T> => AnyScalar, |_| T::VAR_TYPE;
    [] DynVar => AnyScalar, |var| DynVar::ty(*var);
    [] &DynVar => AnyScalar, |var| DynVar::ty(**var);
    [L: Half, H: Half] (Var<L>, Var<H>) => AnyScalar, |_| Type::U64;
}

// Where no impl is open to recommendation, rustc lists the 17 of `Arguments` instead.
impl<A: Arch, T> Argument<*const T, A> for Var<*mut T> {
    #[inline]
    fn ty(&self) -> Type {
        Type::Ptr
    }
}

/// A tuple of parameters, which never runs out. `V` is `Fixed` or `Variadic`.
pub trait Parameters<V> {
    type First;
    type Rest: Parameters<V>;
}

/// What stands for the parameters after the last.
pub trait Arity {
    type Further;
}

impl Arity for Fixed {
    type Further = NoSuchParameter;
}

impl Arity for Variadic {
    type Further = AnyScalar;
}

macro_rules! parameters {
    () => {
        impl<V: Arity> Parameters<V> for () {
            type First = V::Further;
            type Rest = ();
        }
    };
    ($_first:ident: $First:ident, $($_rest:ident: $Rest:ident,)*) => {
        impl<V: Arity, $First, $($Rest),*> Parameters<V> for ($First, $($Rest,)*) {
            type First = $First;
            type Rest = ($($Rest,)*);
        }
    };
}
for_each_arity!(parameters);

#[diagnostic::on_unimplemented(
    message = "this call has too few arguments",
    label = "the function also takes `{Self}`"
)]
pub trait NoneLeft {}

impl NoneLeft for () {}

/// The arguments of a call to a function with the parameters `P`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of arguments",
    label = "expected a tuple of up to 16 arguments",
    note = "one argument is `(a,)`, and none is `()`"
)]
pub trait Arguments<P, V, A: Arch> {
    fn erase(&self) -> impl AsRef<[(Type, Value<'_, A>)]>;
}

macro_rules! tuple {
    ($($a:ident: $A:ident,)*) => {
        tuple!(@ [] P; $($a: $A,)*);
    };
    // Pairs each argument with the parameters from its own onwards.
    (@ [$($done:tt)*] $left:ty; $a:ident: $A:ident, $($rest:tt)*) => {
        tuple!(@ [$($done)* $a: $A: $left,] <$left as Parameters<V>>::Rest; $($rest)*);
    };
    (@ [$($a:ident: $A:ident: $own:ty,)*] $left:ty;) => {
        impl<A: Arch, P: Parameters<V>, V, $($A),*> Arguments<P, V, A> for ($($A,)*)
        where
            $($A: Argument<<$own as Parameters<V>>::First, A>,)*
            $left: NoneLeft,
        {
            #[inline]
            fn erase(&self) -> impl AsRef<[(Type, Value<'_, A>)]> {
                let ($($a,)*) = self;
                [$(($a.ty(), $a.value())),*]
            }
        }
    };
}
for_each_arity!(tuple);
