//! Where the methods of `Emitter` send what they are given.

use std::panic::Location;

use super::dyn_operand::{DynOperand, look_up};
use crate::builder::constant::{Bytes, Constant};
use crate::error::Site;
use crate::x86::instruction::{
    Address, Backend, Base, Instruction, Known, Modifiers, Operand, Overload, Typed,
};
use crate::x86::mem::Mem;

/// Where instructions go, and what stands in front of them.
pub struct Sink<'a> {
    pub(super) backend: &'a mut dyn Backend,
    pub(super) modifiers: &'a Modifiers,
}

impl Sink<'_> {
    #[inline]
    #[track_caller]
    pub(super) fn emit(self, overload: u16, operands: &[Operand<'_>]) {
        self.backend.emit(&Instruction {
            overload: Overload(overload),
            operands,
            modifiers: self.modifiers,
            site: Location::caller(),
        });
    }

    /// `emit`, with whichever overload of `first`'s mnemonic takes the operands. Only this leads to
    /// the look-up, so a program that never calls it does not link that.
    #[inline(never)]
    #[track_caller]
    pub(super) fn look_up(self, first: u16, operands: &[DynOperand]) {
        let (Self { backend, modifiers }, site) = (self, Location::caller());
        let emitted = look_up(Overload(first), operands, |overload, operands| {
            backend.emit(&Instruction {
                overload,
                operands,
                modifiers,
                site,
            });
        });
        if let Err(error) = emitted {
            backend.fail(error.at(site));
        }
    }

    pub(super) fn constant(self, value: &dyn Constant, site: Site) -> Mem {
        let bytes = Bytes::of(value, self.backend.is_64_bit()).unwrap_or_else(|error| {
            self.backend.fail(error.at(site));
            Vec::new()
        });
        Mem::new(Address::at(Base::Constant(
            self.backend.pool_constant(&bytes, site),
        )))
    }
}

pub trait Sealed {
    fn sink(&mut self) -> Sink<'_>;

    #[inline]
    #[track_caller]
    fn put<K: Known, const N: usize>(&mut self, operands: impl Typed<N>) {
        self.sink().emit(K::OVERLOAD.0, &operands.erase());
    }

    /// `put`, for the mnemonic whose first overload is `first`.
    #[inline]
    #[track_caller]
    fn put_dynamic(&mut self, first: u16, operands: &[DynOperand]) {
        self.sink().look_up(first, operands);
    }
}

impl<B: Backend> Sealed for B {
    #[inline]
    fn sink(&mut self) -> Sink<'_> {
        Sink {
            backend: self,
            modifiers: &Modifiers::NONE,
        }
    }

    #[inline]
    fn put<K: Known, const N: usize>(&mut self, operands: impl Typed<N>) {
        self.emit_known::<K, N>(operands, Location::caller());
    }
}
