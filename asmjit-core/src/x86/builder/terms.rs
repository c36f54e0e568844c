//! What the macros turn `[a + b * c - d]` into, when only rustc knows what each name is.

use std::marker::PhantomData;
use std::ops::Deref;

use super::address::{AddressType, Displacement, Index, Term};
use super::operand::ScalarWidth;
use crate::builder::dyn_var::DynVar;
use crate::builder::int::{Int, multiply};
use crate::builder::var::Var;
use crate::x86::instruction::{Address, Imm, Register};
use crate::x86::mem::{Mem, PointerTo, Writable};
use crate::x86::reg::*;

/// The terms `L` of an address whose base points to a `P`.
///
/// They are added up only when all are known, so that the optimiser folds the branches of that in
/// one small function. In the user's function they would cost it time that is quadratic in the body.
pub struct Terms<P, A, L>(L, PhantomData<(P, A)>);

impl Terms<(), Writable, ()> {
    /// No terms yet.
    #[inline]
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        Self((), PhantomData)
    }
}

impl<P, A, L: List> Terms<P, A, L> {
    /// Adds a term.
    #[inline]
    pub fn plus<Q, B, T>(
        self,
        term: impl Term<Pointee<P> = Q, Access<A> = B, Exact = T>,
    ) -> Terms<Q, B, (L, T)> {
        Terms((self.0, term.into_exact()), PhantomData)
    }

    /// Subtracts an integer.
    #[inline]
    pub fn minus(self, displacement: impl Displacement) -> Terms<P, A, (L, Subtracted)> {
        Terms((self.0, Subtracted(displacement.imm())), PhantomData)
    }

    /// The address.
    #[inline]
    pub fn sum(self) -> Sum<P, A> {
        // Through a pointer, because rustc's own inliner would copy the branches before they fold.
        let add_up: fn(L) -> Address = |list| {
            let mut address = Address::EMPTY;
            list.add_all_to(&mut address);
            address
        };
        Sum(Mem::new(add_up(self.0)))
    }
}

/// Terms as nested pairs, the last outermost.
pub trait List {
    fn add_all_to(self, address: &mut Address);
}

impl List for () {
    #[inline]
    fn add_all_to(self, _: &mut Address) {}
}

impl<L: List, T: Term> List for (L, T) {
    #[inline]
    fn add_all_to(self, address: &mut Address) {
        self.0.add_all_to(address);
        self.1.add_to(address);
    }
}

pub struct Subtracted(Imm);

impl<L: List> List for (L, Subtracted) {
    #[inline]
    fn add_all_to(self, address: &mut Address) {
        let (earlier, Subtracted(displacement)) = self;
        earlier.add_all_to(address);
        address.displace(displacement, i64::checked_sub);
    }
}

/// An address whose base points to a `P`. The widths come through `Deref`.
pub struct Sum<P, A>(Mem<P, A>);

impl<P: ScalarWidth, A> Sum<P, A> {
    /// Hides `Mem::bare` where the pointee is known to be a scalar.
    #[inline]
    pub fn bare(&self) -> Mem<PointerTo<P>, A> {
        self.0.with_width(P::WIDTH)
    }
}

impl<P, A> Deref for Sum<P, A> {
    type Target = Mem<P, A>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// `a * b` in an address: an exact integer, or a scaled index.
#[inline]
pub fn product<A, B, P>(a: impl Factor<Exact = A>, b: impl Factor<Exact = B>) -> P
where
    A: Times<B, Output = P>,
{
    a.exact().times(b.exact())
}

/// An index with its scale.
#[derive(Clone, Copy)]
pub struct ScaledIndex(Register, Imm);

#[diagnostic::do_not_recommend]
impl Term for ScaledIndex {
    type Access<A> = A;
    type Pointee<P> = P;
    type Exact = Self;

    #[inline]
    fn into_exact(self) -> Self {
        self
    }

    #[inline]
    fn add_to(self, address: &mut Address) {
        address.add_index(self.0, self.1);
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an index or a scale",
    label = "expected a Rust integer, a variable or register of native width, or a vector",
    note = "widen a narrower variable with `movzx`, `movsx` or `movsxd`"
)]
pub trait Factor {
    /// `Imm` or `ScaledIndex`.
    type Exact;

    fn exact(self) -> Self::Exact;
}

macro_rules! factors {
    ($([$($generics:tt)*] $type:ty),*: |$factor:ident| -> $exact:ty { $value:expr }) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Factor for $type {
            type Exact = $exact;

            #[inline]
            fn exact(self) -> $exact {
                let $factor = self;
                $value
            }
        }
    )*};
}

factors!([I: Int] I: |int| -> Imm { int.imm() });
factors!([] ScaledIndex: |index| -> ScaledIndex { index });
factors! {
    [] DynVar, [] &DynVar,
    [T: AddressType] Var<T>, [] Reg32, [] Reg64, [] RegXmm, [] RegYmm, [] RegZmm,
    [T: AddressType] &Var<T>, [] &Reg32, [] &Reg64, [] &RegXmm, [] &RegYmm, [] &RegZmm:
    |index| -> ScaledIndex { ScaledIndex(index.register(), Imm::new(1)) }
}

/// Not a `Term`, so adding it to an address is an error that shows its name.
pub struct ProductOfTwoVariables;

pub trait Times<B> {
    type Output;

    fn times(self, other: B) -> Self::Output;
}

macro_rules! times {
    ($(|$a:ident: $A:ty, $b:ident: $B:ty| -> $output:ty { $product:expr })*) => {$(
        impl Times<$B> for $A {
            type Output = $output;

            #[inline]
            fn times(self, $b: $B) -> $output {
                let $a = self;
                $product
            }
        }
    )*};
}

times! {
    |a: Imm, b: Imm| -> Imm { multiply(a, b) }
    |a: ScaledIndex, b: Imm| -> ScaledIndex { ScaledIndex(a.0, multiply(a.1, b)) }
    |a: Imm, b: ScaledIndex| -> ScaledIndex { b.times(a) }
    |_a: ScaledIndex, _b: ScaledIndex| -> ProductOfTwoVariables { ProductOfTwoVariables }
}
