//! Moves, loads, stores and constants of whole variables. None of them changes the flags.

use crate::Error;
use crate::compiler::arch::Transfer;
use crate::compiler::bank::GENERAL;
use crate::compiler::body::Hook;
use crate::compiler::emit::Writer;
use crate::compiler::op::{Extra, Slot};
use crate::imm::Imm;
use crate::regalloc::{Action, PhysReg};
use crate::view::View;
use crate::x86::arch::X86;
use crate::x86::assembler::{Fields, FrameAddress, Rm};
use crate::x86::compiler::encoders::only;
use crate::x86::compiler::registers::{AX, BX, class_of, operand, physical};
use crate::x86::compiler::usage::mark;
use crate::x86::compiler::usage::own::*;
use crate::x86::instruction::{Address, Operand, Overload, RegClass};
use crate::x86::table::Shortcut;
use crate::x86::{Assembler, Feature};

/// The instructions that move values of one view.
#[derive(Clone, Copy)]
struct Transfers {
    class: RegClass,
    copy: Overload,
    load: Overload,
    store: Overload,
    /// `xchg` for integers, and else an exclusive or, which has three operands unless `legacy`.
    mix: Overload,
    legacy: bool,
}

impl Transfer for X86 {
    fn copy(w: &mut Writer<'_, Self>, view: View, to: PhysReg, from: PhysReg) -> Result<(), Error> {
        let Transfers { class, copy, .. } = w.transfers(view);
        w.put(copy, &[operand(class, to), operand(class, from)])
    }

    fn load(
        w: &mut Writer<'_, Self>,
        view: View,
        to: PhysReg,
        from: &Address,
    ) -> Result<(), Error> {
        let Transfers { class, load, .. } = w.transfers(view);
        w.put(load, &[operand(class, to), Operand::Mem(from)])
    }

    fn store(
        w: &mut Writer<'_, Self>,
        view: View,
        to: &Address,
        from: PhysReg,
    ) -> Result<(), Error> {
        let Transfers { class, store, .. } = w.transfers(view);
        w.put(store, &[Operand::Mem(to), operand(class, from)])
    }

    fn swap(w: &mut Writer<'_, Self>, view: View, a: PhysReg, b: PhysReg) -> Result<(), Error> {
        w.mix(view, a, b)?;
        if view.bank() != GENERAL {
            w.mix(view, b, a)?;
            w.mix(view, a, b)?;
        }
        Ok(())
    }

    fn materialize(
        w: &mut Writer<'_, Self>,
        view: View,
        to: PhysReg,
        value: &Extra,
    ) -> Result<(), Error> {
        match (*value, view.bank()) {
            // A 32-bit move is shorter, and clears the upper half.
            (Extra::Imm { bits, .. }, GENERAL)
                if view != View::R64 || u32::try_from(bits).is_ok() =>
            {
                w.put(
                    MOV_R32_IMM,
                    &[operand(RegClass::R32, to), Operand::Imm(Imm::new(bits))],
                )
            }
            (Extra::Imm { bits, .. }, GENERAL) => w.put(
                MOV_R64_IMM,
                &[operand(RegClass::R64, to), Operand::Imm(Imm::new(bits))],
            ),
            (Extra::Memory(memory), GENERAL) => w.load_address(to, &w.address(&memory, &[])),
            (Extra::Memory(memory), _) => Self::load(w, view, to, &w.address(&memory, &[])),
            _ => w.mix(view, to, to),
        }
    }

    fn load_exactly(
        w: &mut Writer<'_, Self>,
        view: View,
        to: PhysReg,
        from: &Address,
    ) -> Result<(), Error> {
        let load = match view {
            View::R8 => MOVZX_R32_M8,
            View::R16 => MOVZX_R32_M16,
            _ => return Self::load(w, view, to, from),
        };
        w.put(load, &[operand(RegClass::R32, to), Operand::Mem(from)])
    }

    fn store_exactly(
        w: &mut Writer<'_, Self>,
        view: View,
        to: &Address,
        from: PhysReg,
    ) -> Result<(), Error> {
        let store = match view {
            View::R8 => MOV_M8_R8,
            View::R16 => MOV_M16_R16,
            _ => return Self::store(w, view, to, from),
        };
        w.put(store, &[Operand::Mem(to), operand(class_of(view), from)])
    }

    fn store_integer(
        w: &mut Writer<'_, Self>,
        view: View,
        to: &Address,
        bits: i64,
    ) -> Result<(), Error> {
        let store = if view == View::R64 {
            MOV_M64_IMM
        } else {
            MOV_M32_IMM
        };
        w.put(store, &[Operand::Mem(to), Operand::Imm(Imm::new(bits))])
    }

    fn run_hook(
        w: &mut Writer<'_, Self>,
        hook: &Hook<X86>,
        view: View,
        reg: PhysReg,
    ) -> Result<(), Error> {
        if view == View::R8 && w.native == View::R32 && reg > BX {
            // The register has no low byte, so the hook borrows one that has.
            Self::swap(w, View::R32, AX, reg)?;
            Self::run_hook(w, hook, view, AX)?;
            return Self::swap(w, View::R32, AX, reg);
        }
        hook(w.asm, physical(class_of(view), reg));
        w.tracked.upper_dirty |= matches!(view, View::V256 | View::V512);
        Ok(())
    }

    /// The short way to move, spill or reload a general-purpose variable.
    #[inline(always)]
    fn try_edit(asm: &mut Assembler, action: &Action, view: View, slot: &Slot) -> bool {
        const LOAD: &Shortcut = &only(MOV_R32_M32);
        const CORES: &[[u32; 2]; 3] = &[
            [only(MOV_R32_R32).core, only(MOV_R64_R64).core],
            [LOAD.core, only(MOV_R64_M64).core],
            [only(MOV_M32_R32).core, only(MOV_M64_R64).core],
        ];
        let width = match view {
            View::R8 | View::R16 | View::R32 => 0,
            View::R64 => 1,
            _ => return false,
        };
        let in_slot = Rm::Frame(FrameAddress(slot.encoded));
        let (row, reg, rm) = match *action {
            Action::Move { to, from } => (0, from, Rm::Register(to.number())),
            Action::Load(reg) | Action::Store(reg) => (
                1 + usize::from(matches!(action, Action::Store(_))),
                reg,
                in_slot,
            ),
            _ => return false,
        };
        let fields = Fields {
            reg: reg.number(),
            rm,
            vvvv: 0,
            immediate: 0,
        };
        // The core and the fields say all that differs between them.
        asm.try_fields(LOAD, LOAD.pattern, CORES[row][width], fields)
    }
}

impl Writer<'_, X86> {
    /// Integers below 32 bits are moved as 32, which is also the size of their slots.
    #[inline]
    fn transfers(&self, view: View) -> Transfers {
        use RegClass::{Mask, Mm, R32, R64, Xmm, Ymm, Zmm};
        let vex = self.body.summary.uses(mark::VEX);
        let in_vex = |load, store| (Xmm, [VMOVAPS_XMM_XMM, load, store, VXORPS_XMM_XMM_XMM]);
        let in_sse = |load, store| (Xmm, [MOVAPS_XMM_XMM, load, store, XORPS_XMM_XMM]);
        let (class, [copy, load, store, mix]) = match view {
            View::R8 | View::R16 | View::R32 => {
                (R32, [MOV_R32_R32, MOV_R32_M32, MOV_M32_R32, XCHG_R32_R32])
            }
            View::R64 | View::Native => {
                (R64, [MOV_R64_R64, MOV_R64_M64, MOV_M64_R64, XCHG_R64_R64])
            }
            View::F32 if vex => in_vex(VMOVSS_XMM_M32, VMOVSS_M32_XMM),
            View::F64 if vex => in_vex(VMOVSD_XMM_M64, VMOVSD_M64_XMM),
            View::V128 if vex => in_vex(VMOVUPS_XMM_M128, VMOVUPS_M128_XMM),
            View::F32 => in_sse(MOVSS_XMM_M32, MOVSS_M32_XMM),
            View::F64 => in_sse(MOVSD_XMM_M64, MOVSD_M64_XMM),
            View::V128 => in_sse(MOVUPS_XMM_M128, MOVUPS_M128_XMM),
            View::V256 => (
                Ymm,
                [
                    VMOVAPS_YMM_YMM,
                    VMOVUPS_YMM_M256,
                    VMOVUPS_M256_YMM,
                    VXORPS_YMM_YMM_YMM,
                ],
            ),
            View::V512 => (
                Zmm,
                [
                    VMOVAPS_ZMM_ZMM,
                    VMOVUPS_ZMM_M512,
                    VMOVUPS_M512_ZMM,
                    VPXORD_ZMM_ZMM_ZMM,
                ],
            ),
            View::Aux64 => (Mm, [MOVQ_MM_MM, MOVQ_MM_M64, MOVQ_M64_MM, PXOR_MM_MM]),
            View::Mask if self.asm.target().has(Feature::Avx512Bw) => (
                Mask,
                [
                    KMOVQ_MASK_MASK,
                    KMOVQ_MASK_M64,
                    KMOVQ_M64_MASK,
                    KXORQ_MASK_MASK_MASK,
                ],
            ),
            View::Mask => (
                Mask,
                [
                    KMOVW_MASK_MASK,
                    KMOVW_MASK_M16,
                    KMOVW_M16_MASK,
                    KXORW_MASK_MASK_MASK,
                ],
            ),
        };
        let legacy = class == Mm || (class == Xmm && !vex);
        Transfers {
            class,
            copy,
            load,
            store,
            mix,
            legacy,
        }
    }

    fn mix(&mut self, view: View, to: PhysReg, from: PhysReg) -> Result<(), Error> {
        let Transfers {
            class, mix, legacy, ..
        } = self.transfers(view);
        let operands = [operand(class, to), operand(class, to), operand(class, from)];
        self.put(
            mix,
            &operands[usize::from(legacy || view.bank() == GENERAL)..],
        )
    }

    pub(super) fn load_address(&mut self, to: PhysReg, address: &Address) -> Result<(), Error> {
        let lea = self.by_mode(LEA_R32_MEM, LEA_R64_MEM);
        self.put(lea, &[self.register(to), Operand::Mem(address)])
    }
}
