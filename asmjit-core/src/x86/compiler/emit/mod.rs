//! The instructions that x86 adds to the user's: frames, jumps and transfers.

mod frame;
mod machine;
mod put;
mod transfer;

use super::encoders;
use super::spec::Tracked;
use super::usage::{mark, own};
use crate::compiler::arch::Emit;
use crate::compiler::body::Summary;
use crate::compiler::emit::Writer;
use crate::compiler::op::{Extra, Op, Rest, part};
use crate::regalloc::{Machine, Use};
use crate::x86::arch::X86;
use crate::x86::instruction::{Modifiers, Operand, Overload, Reg};
use crate::x86::{Assembler, Feature, Target};
use crate::{Error, Label};

impl Emit for X86 {
    const FUNCTION_ALIGNMENT: i64 = 16;
    const WIDENS_ALL_JUMPS: bool = false;

    #[inline]
    fn machine(summary: &mut Summary<Self>, target: Target, instructions: usize) -> Machine {
        if !target.has(Feature::Avx) {
            // The error belongs to the instruction that needs AVX, not to a move before it.
            summary.marks -= mark::VEX | mark::WIDE;
        }
        summary.machine(target, instructions)
    }

    #[inline(always)]
    fn encode(
        w: &mut Writer<'_, Self>,
        overload: Overload,
        operands: &[Operand],
        modifiers: u32,
        mask: Option<Reg>,
    ) -> Result<(), Error> {
        w.encode(overload, operands, &Modifiers::from_bits(modifiers, mask))
    }

    /// Mixing legacy and VEX instructions is slow, so a comparison of floats follows the others.
    fn adapt(summary: &Summary<Self>, overload: Overload) -> Overload {
        match overload {
            own::UCOMISS_XMM_XMM if summary.uses(mark::VEX) => own::VUCOMISS_XMM_XMM,
            own::UCOMISD_XMM_XMM if summary.uses(mark::VEX) => own::VUCOMISD_XMM_XMM,
            _ => overload,
        }
    }

    #[inline]
    fn allows_short_ways(w: &Writer<'_, Self>) -> bool {
        w.tracked.upper_dirty || !w.body.summary.uses(mark::WIDE)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_shortcut(
        asm: &mut Assembler,
        shortcut: Self::Shortcut,
        op: &Op<Self>,
        rest: &mut Rest<'_>,
    ) -> bool {
        encoders::simple(asm, shortcut, op, rest)
    }

    #[inline(always)]
    fn try_jump(asm: &mut Assembler, overload: Overload, label: u32) -> bool {
        asm.try_jump(overload, label, None)
    }

    #[inline]
    fn try_call(w: &mut Writer<'_, Self>, overload: Overload, callee: &Extra) -> bool {
        encoders::call(w, overload, callee)
    }

    #[inline]
    fn try_bare_return(w: &mut Writer<'_, Self>) -> Result<bool, Error> {
        let is_bare = w.job.frame.is_empty() && !w.body.summary.uses(mark::WIDE | mark::MMX);
        if is_bare {
            w.ret()?;
        }
        Ok(is_bare)
    }

    fn prolog(w: &mut Writer<'_, Self>) -> Result<(), Error> {
        w.prolog()
    }

    fn epilog(w: &mut Writer<'_, Self>) -> Result<(), Error> {
        w.leave_frame()
    }

    fn before_tail_call(w: &mut Writer<'_, Self>, uses: &[Use], shift: i64) -> Result<(), Error> {
        w.clean_vector_state(uses.iter().any(|used| used.operand == part::WIDE))?;
        w.tear_down()?;
        w.raise_stack(w.job.frame.parameters + shift)
    }

    fn before_call(w: &mut Writer<'_, Self>, uses: &[Use]) -> Result<(), Error> {
        if !w.body.summary.uses(mark::WIDE | mark::MMX) {
            return Ok(());
        }
        let has_wide = |flag| uses.iter().any(|u| u.operand == part::WIDE && u.is(flag));
        w.clean_vector_state(has_wide(Use::READ))?;
        w.tracked.upper_dirty |= has_wide(Use::READ | Use::WRITE);
        Ok(())
    }

    fn lower_stack(w: &mut Writer<'_, Self>, bytes: i64) -> Result<(), Error> {
        w.lower_stack(bytes)
    }

    fn jump(w: &mut Writer<'_, Self>, label: Label) -> Result<(), Error> {
        w.put(own::JMP_LABEL, &[Operand::Label(label)])
    }

    fn landing_pad(w: &mut Writer<'_, Self>) -> Result<(), Error> {
        w.put(w.by_mode(own::ENDBR32, own::ENDBR64), &[])
    }

    #[inline]
    fn tracked_at_entry(summary: &Summary<Self>) -> Tracked {
        let upper_dirty = summary.takes_wide && summary.uses(mark::WIDE);
        Tracked { upper_dirty }
    }

    fn tracked_at_label(summary: &Summary<Self>) -> Tracked {
        let upper_dirty = summary.uses(mark::WIDE);
        Tracked { upper_dirty }
    }
}
