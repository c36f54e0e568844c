//! The instructions that an architecture writes around the user's, once registers are known.

use super::Spec;
use crate::compiler::body::{Hook, Summary};
use crate::compiler::check::Check;
use crate::compiler::emit::Writer;
use crate::compiler::op::Extra;
use crate::operand::{Address, Operand};
use crate::regalloc::{Edit, Machine, PhysReg, Use};
use crate::view::View;
use crate::{Error, Label};

/// How an architecture emits an allocated function.
pub(crate) trait Emit: Spec + Check {
    /// Where functions start, so that a short one spans as few cache lines as it can.
    const FUNCTION_ALIGNMENT: i64;

    /// The registers that a function of this many instructions may use. It takes from `summary`
    /// the marks that `target` cannot honour.
    fn machine(summary: &mut Summary<Self>, target: Self::Target, instructions: usize) -> Machine;

    // The user's instructions.

    /// Encodes an instruction. `modifiers` are `Modifiers::bits`, or 0.
    fn encode(
        w: &mut Writer<'_, Self>,
        overload: Self::Overload,
        operands: &[Operand<'_, Self>],
        modifiers: u32,
        mask: Option<Self::Reg>,
    ) -> Result<(), Error>;

    /// The overload for an `Opcode::Adaptive`. It has the same roles.
    fn adapt(summary: &Summary<Self>, overload: Self::Overload) -> Self::Overload;

    /// Whether encoders may run, which leave `Writer::tracked` as it is.
    fn allows_encoders(w: &Writer<'_, Self>) -> bool;

    // Frames and control flow.

    fn prolog(w: &mut Writer<'_, Self>) -> Result<(), Error>;
    fn epilog(w: &mut Writer<'_, Self>) -> Result<(), Error>;

    /// The epilog without its return, which leaves the stack pointer `shift` above where it was at
    /// the entry. `uses` are those of the tail call that follows.
    fn before_tail_call(w: &mut Writer<'_, Self>, uses: &[Use], shift: i64) -> Result<(), Error>;

    /// Emits the epilog if that is only a return, and says whether it did.
    fn try_bare_return(w: &mut Writer<'_, Self>) -> Result<bool, Error>;

    /// `uses` are the call's.
    fn before_call(w: &mut Writer<'_, Self>, uses: &[Use]) -> Result<(), Error>;
    fn lower_stack(w: &mut Writer<'_, Self>, bytes: i64) -> Result<(), Error>;
    fn jump(w: &mut Writer<'_, Self>, label: Label) -> Result<(), Error>;

    /// Marks this place as one that an indirect call or jump may reach.
    fn landing_pad(w: &mut Writer<'_, Self>) -> Result<(), Error>;

    /// What holds of the CPU's state at any label of the function.
    fn tracked_at_label(summary: &Summary<Self>) -> Self::Tracked;

    // Transfers, of which none may change the flags. An integer below 32 bits moves as 32, which
    // is the size of its slot, unless the method's name says `exactly`.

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

    /// The short way to emit an edit of a variable that has a slot. It may decline any.
    fn try_edit(w: &mut Writer<'_, Self>, edit: &Edit, view: View) -> bool;
}
