//! The instructions that AArch64 adds to the user's: frames, jumps and transfers.

mod put;
mod transfer;

use super::encoders::{self, Encoder};
use super::own::*;
use super::registers::{ALL_GENERAL, ALL_VECTORS, FP, IP0, IP1, RESERVED, physical, vector};
use super::usage::mark;
use super::{exclusive, frame, scratch};
use crate::aarch64::arch::AArch64;
use crate::aarch64::instruction::{Base, Operand, Overload, Reg, RegClass, Register};
use crate::aarch64::{Assembler, Target};
use crate::compiler::arch::{Emit, Spec};
use crate::compiler::body::{Body, FramePointer, Summary};
use crate::compiler::emit::Writer;
use crate::compiler::job::Job;
use crate::compiler::op::{Extra, Op, Rest};
use crate::imm::Imm;
use crate::regalloc::{Machine, RegSet, Use};
use crate::view::View;
use crate::{Error, Label};

/// The operand of `bti` that admits both calls and jumps.
const CALLS_AND_JUMPS: i64 = 3;

impl Emit for AArch64 {
    const FUNCTION_ALIGNMENT: i64 = 16;
    const WIDENS_ALL_JUMPS: bool = true;

    #[inline]
    fn machine(summary: &mut Summary<Self>, _: Target, _: usize) -> Machine {
        let keeps_fp =
            summary.frame_pointer != FramePointer::Allocable || summary.has_frame_pointer();
        let general = ALL_GENERAL - RESERVED - RegSet::of(FP).only_if(keeps_fp);
        // An instruction with a 16-bit lane has four bits for that register.
        let low_vectors = RegSet(0xFFFF << vector(0).index());
        let none = RegSet::EMPTY;
        Machine {
            sets: [
                general,
                none,
                none,
                ALL_VECTORS,
                general,
                none,
                none,
                low_vectors,
            ],
            preserved: summary.rules.callee_saved,
            costly: summary.rules.callee_saved,
            short: none,
            clobbers: Self::CLOBBERS.into(),
        }
    }

    #[inline]
    fn before_allocation(body: &mut Body<Self>, machine: &mut Machine) {
        scratch::lend_if_idle(body, machine);
        if body.summary.uses(mark::LIST) {
            body.function.suggest_homes(machine);
        }
        if body.summary.uses(mark::EXCLUSIVE_LOAD) {
            exclusive::mark_stretches(body);
        }
    }

    #[inline]
    fn after_allocation(job: &Job<'_, Self>) -> Result<(), Error> {
        match job.body.summary.uses(mark::EXCLUSIVE_LOAD) {
            true => exclusive::refuse_accesses(job),
            false => Ok(()),
        }
    }

    #[inline]
    fn encode(
        w: &mut Writer<'_, Self>,
        overload: Overload,
        operands: &[Operand],
        _: u32,
        _: Option<Reg>,
    ) -> Result<(), Error> {
        let scratch = |reg| Operand::Reg(physical(View::R64, reg));
        match (overload, operands) {
            (ADR_X_MEM, &[Operand::Reg(to), Operand::Mem(address)]) if to.class == RegClass::X => {
                w.load_address(super::registers::general(to.id), address)
            }
            (BR_X | BLR_X, &[Operand::Mem(address)]) => {
                let mut address = *address;
                // The runtime's detour looks for a link's cell in this register.
                if address.base == Base::None {
                    w.load_address(IP1, &address)?;
                    address = w.based(IP1, 0);
                }
                w.put(LDR_X_MEM, &[scratch(IP0), Operand::Mem(&address)])?;
                w.put(overload, &[scratch(IP0)])
            }
            // The landing pad of a C function admits a jump only through a scratch register.
            (BR_X, &[target]) if w.asm.target().has_landing_pads() => {
                w.put(MOV_X_X, &[scratch(IP0), target])?;
                w.put(overload, &[scratch(IP0)])
            }
            (_, [.., Operand::Mem(address)]) if matches!(address.base, Base::Register(Register::Physical(base)) if base.class == RegClass::Sp) => {
                w.put_at(overload, operands)
            }
            _ => w.put(overload, operands),
        }
    }

    #[inline(always)]
    fn try_shortcut(
        asm: &mut Assembler,
        Encoder(encode): Encoder,
        op: &Op<Self>,
        rest: &mut Rest<'_>,
    ) -> bool {
        encode(asm, rest, op)
    }

    #[inline]
    fn try_jump(asm: &mut Assembler, overload: Overload, label: u32) -> bool {
        encoders::jump(asm, overload, label)
    }

    #[inline]
    fn try_call(w: &mut Writer<'_, Self>, overload: Overload, callee: &Extra) -> bool {
        encoders::call(w.asm, overload, callee)
    }

    fn try_bare_return(w: &mut Writer<'_, Self>) -> Result<bool, Error> {
        frame::try_bare_return(w)
    }

    fn prolog(w: &mut Writer<'_, Self>) -> Result<(), Error> {
        frame::prolog(w)
    }

    fn epilog(w: &mut Writer<'_, Self>) -> Result<(), Error> {
        frame::epilog(w)
    }

    fn before_tail_call(w: &mut Writer<'_, Self>, _: &[Use], shift: i64) -> Result<(), Error> {
        frame::before_tail_call(w, shift)
    }

    fn lower_stack(w: &mut Writer<'_, Self>, bytes: i64) -> Result<(), Error> {
        frame::lower_stack(w, bytes)
    }

    fn jump(w: &mut Writer<'_, Self>, label: Label) -> Result<(), Error> {
        w.put(B_LABEL, &[Operand::Label(label)])
    }

    fn landing_pad(w: &mut Writer<'_, Self>) -> Result<(), Error> {
        w.put(BTI_BTI, &[Operand::Imm(Imm::new(CALLS_AND_JUMPS))])
    }
}
