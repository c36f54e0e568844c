//! Variables whose types are known only at run time.

use super::value::{AsValue, Half, Single};
use super::var::Var;
use super::var_type::Variable;
use crate::abi::Type;
use crate::arch::Arch;
use crate::compiler::request::Value;
use crate::handle::Handle;
use crate::imm::Imm;
use crate::operand::{Address, Operand, VarRef};
use crate::view::View;

/// A variable whose [`Type`] is a value.
///
/// A 128-bit integer is a pair of variables underneath. So is one of 64 bits on a 32-bit target,
/// so that code which only loads, passes and stores it serves any target.
#[derive(Clone, Copy, Debug)]
pub struct DynVar {
    ty: Type,
    low: Handle,
    high: Option<Handle>,
}

impl DynVar {
    pub(super) fn new(ty: Type, low: Handle, high: Option<Handle>) -> Self {
        Self { ty, low, high }
    }

    /// Its type.
    pub fn ty(self) -> Type {
        self.ty
    }

    /// The same variable, if `T` is its type and it is not a pair. `Ptr` is any pointer type.
    pub fn typed<T: Variable>(self) -> Option<Var<T>> {
        (self.ty == T::VAR_TYPE && self.high.is_none()).then(|| Var::new(self.low))
    }

    /// Its low and its high half, if it is a 64-bit integer in a pair.
    pub fn halves(self) -> Option<(Var<u32>, Var<u32>)> {
        let high = self.high.filter(|_| !self.has_128_bits())?;
        Some((Var::new(self.low), Var::new(high)))
    }

    /// Its low and its high half, if it is a 128-bit integer.
    pub fn wide_halves(self) -> Option<(Var<u64>, Var<u64>)> {
        let high = self.high.filter(|_| self.has_128_bits())?;
        Some((Var::new(self.low), Var::new(high)))
    }

    fn has_128_bits(self) -> bool {
        matches!(self.ty, Type::I128 | Type::U128)
    }

    /// The variable, if it is a single one.
    pub(crate) fn single(self) -> Option<VarRef> {
        let (handle, view) = (self.low, View::of(self.ty));
        self.high.is_none().then_some(VarRef { handle, view })
    }

    fn pair(self) -> Option<(VarRef, VarRef)> {
        let view = match self.has_128_bits() {
            true => View::R64,
            false => View::R32,
        };
        let half = |handle| VarRef { handle, view };
        self.high.map(|high| (half(self.low), half(high)))
    }

    pub(super) fn erased<A: Arch>(self) -> Value<'static, A> {
        let (handle, view) = (self.low, View::of(self.ty));
        match self.pair() {
            Some((low, high)) => Value::Pair(low, high),
            None => Value::Operand(Operand::Var(VarRef { handle, view })),
        }
    }

    /// Each of its variables, and where that lies if all of it is at `address`.
    pub(super) fn parts_at<A: Arch>(
        self,
        address: Address<A>,
    ) -> impl Iterator<Item = (VarRef, Address<A>)> {
        let halves = self.pair().map(|(low, high)| {
            let mut upper = address;
            upper.displace(Imm::new(low.view.bytes(true).into()), i64::checked_add);
            [(low, address), (high, upper)]
        });
        let single = self.single().map(|var| (var, address));
        single.into_iter().chain(halves.into_iter().flatten())
    }
}

impl Single for DynVar {}

impl<A: Arch> AsValue<A> for DynVar {
    fn value(&self) -> Value<'_, A> {
        self.erased()
    }
}

impl<T: Variable> From<Var<T>> for DynVar {
    fn from(var: Var<T>) -> Self {
        Self {
            ty: T::VAR_TYPE,
            low: var.erased().handle,
            high: None,
        }
    }
}

/// `(low, high)`, as a `U64`.
impl<L: Half, H: Half> From<(Var<L>, Var<H>)> for DynVar {
    fn from((low, high): (Var<L>, Var<H>)) -> Self {
        Self {
            ty: Type::U64,
            low: low.erased().handle,
            high: Some(high.erased().handle),
        }
    }
}
