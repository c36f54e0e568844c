//! The instructions that move whole variables.

use super::Spec;
use crate::Error;
use crate::compiler::body::Hook;
use crate::compiler::emit::Writer;
use crate::compiler::op::{Extra, Slot};
use crate::operand::Address;
use crate::regalloc::{Action, PhysReg};
use crate::view::View;

/// How an architecture copies, loads, stores and makes a value. None of it may change the flags.
///
/// An integer below 32 bits moves as 32, which is the size of its slot, unless the method's name
/// says `exactly`.
pub(crate) trait Transfer: Spec {
    fn copy(w: &mut Writer<'_, Self>, view: View, to: PhysReg, from: PhysReg) -> Result<(), Error>;
    fn swap(w: &mut Writer<'_, Self>, view: View, a: PhysReg, b: PhysReg) -> Result<(), Error>;
    fn load(
        w: &mut Writer<'_, Self>,
        view: View,
        to: PhysReg,
        from: &Address<Self>,
    ) -> Result<(), Error>;
    fn store(
        w: &mut Writer<'_, Self>,
        view: View,
        to: &Address<Self>,
        from: PhysReg,
    ) -> Result<(), Error>;

    /// It clears the rest of the register.
    fn load_exactly(
        w: &mut Writer<'_, Self>,
        view: View,
        to: PhysReg,
        from: &Address<Self>,
    ) -> Result<(), Error>;
    fn store_exactly(
        w: &mut Writer<'_, Self>,
        view: View,
        to: &Address<Self>,
        from: PhysReg,
    ) -> Result<(), Error>;

    /// Gives `to` an integer, which for a vector is 0. An `Extra::Memory` gives an integer its
    /// address, and a vector its content.
    fn materialize(
        w: &mut Writer<'_, Self>,
        view: View,
        to: PhysReg,
        value: &Extra,
    ) -> Result<(), Error>;

    /// Stores an integer that `Lower::stores_directly` allowed.
    fn store_integer(
        w: &mut Writer<'_, Self>,
        view: View,
        to: &Address<Self>,
        bits: i64,
    ) -> Result<(), Error>;

    /// Runs the user's spill or reload of a variable that keeps `view` in `reg`.
    fn run_hook(
        w: &mut Writer<'_, Self>,
        hook: &Hook<Self>,
        view: View,
        reg: PhysReg,
    ) -> Result<(), Error>;

    /// The short way to emit an edit of a variable that keeps `view`. It may decline any. A load or
    /// a store is a plain one of `slot`.
    fn try_edit(asm: &mut Self::Assembler, action: &Action, view: View, slot: &Slot) -> bool;
}
