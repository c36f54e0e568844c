//! What a function can return.

use super::value::{AsValue, Half, Single, Source};
use super::var::Var;
use super::var_type::Variable;
use crate::abi::for_each_arity;
use crate::arch::Arch;
use crate::compiler::request::Returning;

/// What `return` takes where the function's type is not known.
#[diagnostic::on_unimplemented(
    message = "a generated function cannot return `{Self}`",
    label = "expected a variable, memory, a Rust number or pointer, or a tuple of these"
)]
pub trait Returned<A: Arch> {
    /// Its values. The two halves of an integer may count as two.
    fn returned(&self) -> impl AsRef<[Returning<'_, A>]>;
}

#[inline]
pub(super) fn returning<A: Arch, V: AsValue<A>>(value: &V) -> Returning<'_, A> {
    Returning {
        value: value.value(),
        memory_bytes: V::MEMORY_BYTES,
    }
}

#[diagnostic::do_not_recommend]
impl<A: Arch, V: AsValue<A> + Single> Returned<A> for V {
    #[inline]
    fn returned(&self) -> impl AsRef<[Returning<'_, A>]> {
        [returning(self)]
    }
}

#[diagnostic::do_not_recommend]
impl<A: Arch, L: Half, H: Half> Returned<A> for &(Var<L>, Var<H>) {
    #[inline]
    fn returned(&self) -> impl AsRef<[Returning<'_, A>]> {
        [returning(self)]
    }
}

/// What a function can return whose result has the type `R`, as generated code sees it.
#[diagnostic::on_unimplemented(
    message = "this function returns `{R}`, not `{Self}`",
    label = "expected `{R}`",
    note = "a result is a variable or memory of the same class and width, or a Rust value of its kind; nothing widens implicitly"
)]
pub trait ReturnedAs<R, A: Arch>: Returned<A> {}

#[diagnostic::do_not_recommend]
impl<A: Arch, R: Variable, V: Source<R, A> + Single> ReturnedAs<R, A> for V {}

#[diagnostic::do_not_recommend]
impl<A: Arch, L: Half, H: Half> ReturnedAs<i64, A> for (Var<L>, Var<H>) {}

#[diagnostic::do_not_recommend]
impl<A: Arch, L: Half, H: Half> ReturnedAs<u64, A> for (Var<L>, Var<H>) {}

macro_rules! tuple {
    ($($value:ident: $V:ident: $R:ident,)*) => {
        #[diagnostic::do_not_recommend]
        impl<A: Arch, $($V: AsValue<A>),*> Returned<A> for ($($V,)*) {
            #[inline]
            fn returned(&self) -> impl AsRef<[Returning<'_, A>]> {
                let ($($value,)*) = self;
                [$(returning($value)),*]
            }
        }

        #[diagnostic::do_not_recommend]
        impl<A: Arch, $($R, $V: ReturnedAs<$R, A> + AsValue<A>),*> ReturnedAs<($($R,)*), A>
            for ($($V,)*)
        {
        }
    };
}
for_each_arity!(tuple in pairs);
