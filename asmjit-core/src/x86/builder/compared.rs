//! Memory as the left side of a comparison.

use super::dialect::Content;
use super::operand::ScalarWidth;
use super::terms::Sum;
use crate::abi::Type;
use crate::builder::conditions::{Left, LeftSide, Unmasked};
use crate::builder::value::AsValue;
use crate::builder::var_type::Dynamic;
use crate::x86::arch::X86;
use crate::x86::instruction::Operand;
use crate::x86::mem::Mem;

impl<W, A> Unmasked for Mem<W, A> {}

#[diagnostic::do_not_recommend]
impl<W: Content, A> LeftSide<X86> for Mem<W, A> {
    type Type = W::Type;

    fn left(&self) -> Left<'_, X86> {
        Left {
            operand: Operand::Mem(&self.address),
            ty: W::TYPE,
            bytes: W::BYTES,
            pointee: None,
            mask: None,
        }
    }
}

/// What the macros make of `dword[p]` on the left: memory, and the scalar that `p` points to.
#[derive(Clone, Copy)]
pub struct WithPointee<M>(M, Option<Type>);

impl<M> Unmasked for WithPointee<M> {}

#[diagnostic::do_not_recommend]
impl<M: LeftSide<X86> + AsValue<X86>> LeftSide<X86> for WithPointee<M> {
    type Type = Dynamic;

    fn left(&self) -> Left<'_, X86> {
        Left {
            pointee: self.1,
            ..self.0.left()
        }
    }
}

impl<P: ScalarWidth, A> Sum<P, A> {
    /// Hides `Mem::compared` where the pointee is known to be a scalar.
    #[inline]
    pub fn compared<M>(&self, width: impl FnOnce(Mem<P, A>) -> M) -> WithPointee<M> {
        WithPointee(width(**self), Some(P::VAR_TYPE))
    }
}

impl<W, A> Mem<W, A> {
    #[doc(hidden)]
    #[inline]
    pub fn compared<M>(self, width: impl FnOnce(Self) -> M) -> WithPointee<M> {
        WithPointee(width(self), None)
    }
}
