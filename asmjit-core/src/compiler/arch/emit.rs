//! The instructions that an architecture writes around the user's, once registers are known.

use super::{Lower, Transfer};
use crate::compiler::body::{Body, Summary};
use crate::compiler::check::Check;
use crate::compiler::emit::Writer;
use crate::compiler::job::Job;
use crate::compiler::op::{Extra, Op, Rest};
use crate::operand::Operand;
use crate::regalloc::{Machine, Use};
use crate::{Error, Label};

/// How an architecture emits an allocated function.
pub(crate) trait Emit: Lower + Transfer + Check {
    /// Where functions start, so that a short one spans as few cache lines as it can.
    const FUNCTION_ALIGNMENT: i64;

    /// A jump with more operands than its label reaches as far as any other.
    const WIDENS_ALL_JUMPS: bool;

    /// The registers that a function of this many instructions may use. It takes from `summary`
    /// the marks that `target` cannot honour.
    fn machine(summary: &mut Summary<Self>, target: Self::Target, instructions: usize) -> Machine;

    /// Tells the allocator what depends on the whole of the analyzed function.
    #[inline]
    fn before_allocation(_: &mut Body<Self>, _: &mut Machine) {}

    /// Refuses an allocation that the architecture cannot run.
    #[inline]
    fn after_allocation(_: &Job<'_, Self>) -> Result<(), Error> {
        Ok(())
    }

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
    fn adapt(_: &Summary<Self>, overload: Self::Overload) -> Self::Overload {
        overload
    }

    // The short ways. Each may decline, and has then done nothing. None runs while there is a listing.

    /// Whether they may run, which leave `Writer::tracked` as it is.
    #[inline]
    fn allows_short_ways(_: &Writer<'_, Self>) -> bool {
        true
    }

    /// Emits `op`, which has this shortcut, and takes what is its own from `rest`.
    fn try_shortcut(
        asm: &mut Self::Assembler,
        shortcut: Self::Shortcut,
        op: &Op<Self>,
        rest: &mut Rest<'_>,
    ) -> bool;

    /// A jump with nothing but the label of this index.
    fn try_jump(asm: &mut Self::Assembler, overload: Self::Overload, label: u32) -> bool;

    /// A call whose target is an extra.
    fn try_call(w: &mut Writer<'_, Self>, overload: Self::Overload, callee: &Extra) -> bool;

    // Frames and control flow.

    fn prolog(w: &mut Writer<'_, Self>) -> Result<(), Error>;
    fn epilog(w: &mut Writer<'_, Self>) -> Result<(), Error>;

    /// The epilog without its return, which leaves the stack pointer `shift` above where it was at
    /// the entry. `uses` are those of the tail call that follows.
    fn before_tail_call(w: &mut Writer<'_, Self>, uses: &[Use], shift: i64) -> Result<(), Error>;

    /// Emits the epilog if that is only a return, and says whether it did.
    fn try_bare_return(w: &mut Writer<'_, Self>) -> Result<bool, Error>;

    /// Comes before a call with these uses.
    #[inline]
    fn before_call(_: &mut Writer<'_, Self>, _: &[Use]) -> Result<(), Error> {
        Ok(())
    }

    fn lower_stack(w: &mut Writer<'_, Self>, bytes: i64) -> Result<(), Error>;
    fn jump(w: &mut Writer<'_, Self>, label: Label) -> Result<(), Error>;

    /// Marks this place as one that an indirect call or jump may reach.
    fn landing_pad(w: &mut Writer<'_, Self>) -> Result<(), Error>;

    /// What holds of the CPU's state where the function is entered.
    #[inline]
    fn tracked_at_entry(_: &Summary<Self>) -> Self::Tracked {
        Self::Tracked::default()
    }

    /// What holds of the CPU's state at any label of the function.
    #[inline]
    fn tracked_at_label(_: &Summary<Self>) -> Self::Tracked {
        Self::Tracked::default()
    }
}
