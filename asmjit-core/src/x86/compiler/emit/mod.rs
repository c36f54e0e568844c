//! The instructions that x86 adds to the user's: frames, jumps and transfers.

mod frame;
mod machine;
mod put;
mod transfer;

use super::spec::Tracked;
use super::usage::{mark, own};
use crate::compiler::arch::Emit;
use crate::compiler::body::{Hook, Summary};
use crate::compiler::emit::Writer;
use crate::compiler::op::{Extra, part};
use crate::regalloc::{Edit, Machine, PhysReg, Use};
use crate::view::View;
use crate::x86::arch::X86;
use crate::x86::instruction::{Address, Modifiers, Operand, Overload, Reg};
use crate::x86::{Feature, Target};
use crate::{Error, Label};

impl Emit for X86 {
    const FUNCTION_ALIGNMENT: i64 = 16;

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
    fn allows_encoders(w: &Writer<'_, Self>) -> bool {
        w.tracked.upper_dirty || !w.body.summary.uses(mark::WIDE)
    }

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

    fn tracked_at_label(summary: &Summary<Self>) -> Tracked {
        let upper_dirty = summary.uses(mark::WIDE);
        Tracked { upper_dirty }
    }

    fn copy(w: &mut Writer<'_, Self>, view: View, to: PhysReg, from: PhysReg) -> Result<(), Error> {
        w.move_register(view, to, from)
    }

    fn swap(w: &mut Writer<'_, Self>, view: View, a: PhysReg, b: PhysReg) -> Result<(), Error> {
        w.swap(view, a, b)
    }

    fn load(
        w: &mut Writer<'_, Self>,
        view: View,
        to: PhysReg,
        from: &Address,
    ) -> Result<(), Error> {
        w.load(view, to, from)
    }

    fn store(
        w: &mut Writer<'_, Self>,
        view: View,
        to: &Address,
        from: PhysReg,
    ) -> Result<(), Error> {
        w.store(view, to, from)
    }

    fn load_exactly(
        w: &mut Writer<'_, Self>,
        view: View,
        to: PhysReg,
        from: &Address,
    ) -> Result<(), Error> {
        w.load_exactly(view, to, from)
    }

    fn store_exactly(
        w: &mut Writer<'_, Self>,
        view: View,
        to: &Address,
        from: PhysReg,
    ) -> Result<(), Error> {
        w.store_exactly(view, to, from)
    }

    fn materialize(
        w: &mut Writer<'_, Self>,
        view: View,
        to: PhysReg,
        value: &Extra,
    ) -> Result<(), Error> {
        w.materialize(view, to, value)
    }

    fn store_integer(
        w: &mut Writer<'_, Self>,
        view: View,
        to: &Address,
        bits: i64,
    ) -> Result<(), Error> {
        w.store_integer(view, to, bits)
    }

    fn run_hook(
        w: &mut Writer<'_, Self>,
        hook: &Hook<Self>,
        view: View,
        reg: PhysReg,
    ) -> Result<(), Error> {
        w.call_hook(hook, view, reg)
    }

    #[inline]
    fn try_edit(w: &mut Writer<'_, Self>, edit: &Edit, view: View) -> bool {
        w.try_transfer(edit, view)
    }
}
