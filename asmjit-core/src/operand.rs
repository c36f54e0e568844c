//! Operands without their Rust types: what the typed builder hands to an emitter.

use crate::Label;
use crate::arch::Arch;
use crate::handle::Handle;
use crate::imm::{Imm, ImmRange};
use crate::view::View;

/// One operand.
#[derive(Clone, Copy, Debug)]
pub enum Operand<'a, A: Arch> {
    Reg(A::Reg),
    Var(VarRef),
    Imm(Imm),
    Mem(&'a Address<A>),
    Label(Label),
}

/// A variable, seen as one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VarRef {
    pub(crate) handle: Handle,
    pub(crate) view: View,
}

/// A register of either emitter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register<A: Arch> {
    Physical(A::Reg),
    Var(VarRef),
}

/// A memory operand: `base + index * scale + displacement`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address<A: Arch> {
    pub base: Base<A>,
    pub index: Option<Register<A>>,
    /// A power of two.
    pub scale: u8,
    /// The address itself where there is neither base nor index.
    pub displacement: i64,
    /// The displacement includes an absolute address, so it may have more than 32 bits.
    pub is_absolute: bool,
    /// The id of the register that picks another address space, where the architecture has such.
    pub segment: Option<u8>,
    pub width: Width,
    /// What went wrong while the address was put together. The emitter reports it.
    pub fault: Option<AddressFault>,
}

/// What an address starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base<A: Arch> {
    None,
    Register(Register<A>),
    Label(Label),
    /// An entry of the constant pool, which is read-only.
    Constant(Label),
    /// An area in the frame of a `Compiler`'s function.
    Stack(Handle),
}

/// The width that the user gave a memory operand. The overload has the one in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// None: it follows the other operands.
    Inferred,
    /// That of the target's pointers.
    Native,
    Fixed,
}

/// Why the terms of an address do not make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressFault {
    Scale,
    Displacement,
    TooManyTerms,
}

impl<A: Arch> Address<A> {
    pub(crate) const EMPTY: Self = Self::at(Base::None);

    #[inline]
    pub(crate) const fn at(base: Base<A>) -> Self {
        Self {
            base,
            index: None,
            scale: 1,
            displacement: 0,
            is_absolute: false,
            segment: None,
            width: Width::Inferred,
            fault: None,
        }
    }

    /// Unlike a displacement, an address may lie above `i64::MAX`.
    #[inline]
    pub(crate) fn absolute(address: Imm) -> Self {
        Self {
            displacement: address.bits,
            is_absolute: true,
            fault: (address.range == ImmRange::TooWide).then_some(AddressFault::Displacement),
            ..Self::EMPTY
        }
    }

    /// Where the high half lies of a 64-bit integer at this address.
    pub(crate) fn high_half(mut self) -> Self {
        self.displace(Imm::new(4), i64::checked_add);
        self
    }

    #[inline]
    pub(crate) fn displace(&mut self, by: Imm, apply: impl FnOnce(i64, i64) -> Option<i64>) {
        match apply(self.displacement, by.bits) {
            Some(displacement) if by.range == ImmRange::Signed => self.displacement = displacement,
            _ => self.spoil(AddressFault::Displacement),
        }
    }

    #[inline]
    pub(crate) fn spoil(&mut self, fault: AddressFault) {
        self.fault.get_or_insert(fault);
    }
}
