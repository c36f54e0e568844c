//! Moves, loads, stores and constants of whole variables. None of them changes the flags.

use std::cmp::min_by_key;

use super::Writer;
use crate::regalloc::{Action, Edit, NO_REG, Use, Var};
use crate::x86::Feature;
use crate::x86::compiler::op::{Extra, Op, Opcode};
use crate::x86::compiler::registers::{AX, BX, GP, operand, physical};
use crate::x86::compiler::usage::own::*;
use crate::x86::instruction::{Address, Imm, Operand, Overload, RegClass, View};
use crate::{Error, ErrorKind};

/// The instructions that move values of one view.
#[derive(Clone, Copy)]
pub(super) struct Transfers {
    class: RegClass,
    copy: Overload,
    load: Overload,
    store: Overload,
    /// `xchg` for integers, and else an exclusive or, which has three operands unless `legacy`.
    mix: Overload,
    legacy: bool,
}

impl Writer<'_> {
    /// Integers below 32 bits are moved as 32, which is also the size of their slots.
    #[inline]
    fn transfers(&self, view: View) -> Transfers {
        use RegClass::{Mask, Mm, R32, R64, Xmm, Ymm, Zmm};
        let vex = self.body.summary.is_vex();
        let (class, [copy, load, store, mix]) = match view {
            View::R8 | View::R16 | View::R32 => {
                (R32, [MOV_R32_R32, MOV_R32_M32, MOV_M32_R32, XCHG_R32_R32])
            }
            View::R64 | View::Native => {
                (R64, [MOV_R64_R64, MOV_R64_M64, MOV_M64_R64, XCHG_R64_R64])
            }
            View::F32 if vex => (
                Xmm,
                [
                    VMOVAPS_XMM_XMM,
                    VMOVSS_XMM_M32,
                    VMOVSS_M32_XMM,
                    VXORPS_XMM_XMM_XMM,
                ],
            ),
            View::F64 if vex => (
                Xmm,
                [
                    VMOVAPS_XMM_XMM,
                    VMOVSD_XMM_M64,
                    VMOVSD_M64_XMM,
                    VXORPS_XMM_XMM_XMM,
                ],
            ),
            View::Xmm if vex => (
                Xmm,
                [
                    VMOVAPS_XMM_XMM,
                    VMOVUPS_XMM_M128,
                    VMOVUPS_M128_XMM,
                    VXORPS_XMM_XMM_XMM,
                ],
            ),
            View::F32 => (
                Xmm,
                [MOVAPS_XMM_XMM, MOVSS_XMM_M32, MOVSS_M32_XMM, XORPS_XMM_XMM],
            ),
            View::F64 => (
                Xmm,
                [MOVAPS_XMM_XMM, MOVSD_XMM_M64, MOVSD_M64_XMM, XORPS_XMM_XMM],
            ),
            View::Xmm => (
                Xmm,
                [
                    MOVAPS_XMM_XMM,
                    MOVUPS_XMM_M128,
                    MOVUPS_M128_XMM,
                    XORPS_XMM_XMM,
                ],
            ),
            View::Ymm => (
                Ymm,
                [
                    VMOVAPS_YMM_YMM,
                    VMOVUPS_YMM_M256,
                    VMOVUPS_M256_YMM,
                    VXORPS_YMM_YMM_YMM,
                ],
            ),
            View::Zmm => (
                Zmm,
                [
                    VMOVAPS_ZMM_ZMM,
                    VMOVUPS_ZMM_M512,
                    VMOVUPS_M512_ZMM,
                    VPXORD_ZMM_ZMM_ZMM,
                ],
            ),
            View::Mm => (Mm, [MOVQ_MM_MM, MOVQ_MM_M64, MOVQ_M64_MM, PXOR_MM_MM]),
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

    #[inline]
    fn view(&self, var: u32) -> View {
        self.body.declarations[var as usize].kept
    }

    /// The view that an initialiser writes. Like an instruction of that width, it clears the rest.
    #[inline]
    fn declared_view(&self, var: u32) -> View {
        self.body.declarations[var as usize].view
    }

    fn move_register(&mut self, view: View, to: u8, from: u8) -> Result<(), Error> {
        let Transfers { class, copy, .. } = self.transfers(view);
        self.put(copy, &[operand(class, to), operand(class, from)])
    }

    pub(super) fn load(&mut self, view: View, to: u8, from: &Address) -> Result<(), Error> {
        let Transfers { class, load, .. } = self.transfers(view);
        self.put(load, &[operand(class, to), Operand::Mem(from)])
    }

    pub(super) fn store(&mut self, view: View, to: &Address, from: u8) -> Result<(), Error> {
        let Transfers { class, store, .. } = self.transfers(view);
        self.put(store, &[Operand::Mem(to), operand(class, from)])
    }

    fn mix(&mut self, view: View, to: u8, from: u8) -> Result<(), Error> {
        let Transfers {
            class, mix, legacy, ..
        } = self.transfers(view);
        let operands = [operand(class, to), operand(class, to), operand(class, from)];
        self.put(mix, &operands[usize::from(legacy || view.bank() == GP)..])
    }

    fn swap(&mut self, view: View, a: u8, b: u8) -> Result<(), Error> {
        self.mix(view, a, b)?;
        if view.bank() != GP {
            self.mix(view, b, a)?;
            self.mix(view, a, b)?;
        }
        Ok(())
    }

    fn materialize(&mut self, view: View, to: u8, value: &Extra) -> Result<(), Error> {
        match (*value, view.bank()) {
            // A 32-bit move is shorter, and clears the upper half.
            (Extra::Imm { bits, .. }, GP) if view != View::R64 || u32::try_from(bits).is_ok() => {
                self.put(
                    MOV_R32_IMM,
                    &[operand(RegClass::R32, to), Operand::Imm(Imm::new(bits))],
                )
            }
            (Extra::Imm { bits, .. }, GP) => self.put(
                MOV_R64_IMM,
                &[operand(RegClass::R64, to), Operand::Imm(Imm::new(bits))],
            ),
            (Extra::Memory(memory), GP) => self.load_address(to, &self.address(&memory, &[])),
            (Extra::Memory(memory), _) => self.load(view, to, &self.address(&memory, &[])),
            _ => self.mix(view, to, to),
        }
    }

    pub(super) fn load_address(&mut self, to: u8, address: &Address) -> Result<(), Error> {
        let lea = self.by_mode(LEA_R32_MEM, LEA_R64_MEM);
        self.put(lea, &[operand(self.native, to), Operand::Mem(address)])
    }

    pub(super) fn by_mode(&self, in_32: Overload, in_64: Overload) -> Overload {
        if self.native == RegClass::R64 {
            in_64
        } else {
            in_32
        }
    }

    pub(super) fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        let (var, view) = (
            &self.body.function.vars[edit.var as usize],
            self.view(edit.var),
        );
        self.watch.expect_edit(self.body, edit.var);
        match var.has_slot() && self.try_transfer(edit, view) {
            true => Ok(()),
            false => self.general_edit(edit, var, view),
        }
    }

    #[inline(never)]
    fn general_edit(&mut self, edit: &Edit, var: &Var, view: View) -> Result<(), Error> {
        let hooked = var.is(Var::HOOKED);
        let what = match edit.action {
            Action::Move { to, from } => self.move_register(view, to, from).map(|()| "move"),
            Action::Swap(a, b) => self.swap(view, a, b).map(|()| "swap"),
            Action::Store(reg) if hooked => return self.run_hook(edit.var, 0, reg),
            Action::Load(reg) if hooked => return self.run_hook(edit.var, 1, reg),
            Action::Store(from) => self
                .store(view, &self.slot(edit.var), from)
                .map(|()| "spill"),
            Action::Load(to) if var.is_constant() => {
                let value = &self.body.extras[var.constant as usize];
                self.materialize(view, to, value).map(|()| "remake")
            }
            Action::Load(to) | Action::Receive(to) => {
                let what = if var.is(Var::ON_STACK) {
                    "load"
                } else {
                    "reload"
                };
                self.load(view, to, &self.slot(edit.var)).map(|()| what)
            }
        }?;
        let edge = if edit.on_edge { "edge " } else { "" };
        self.comment(|body| format!("{edge}{what} {}", body.name(edit.var)));
        Ok(())
    }

    fn run_hook(&mut self, var: u32, which: usize, reg: u8) -> Result<(), Error> {
        if self.view(var) == View::R8 && self.native == RegClass::R32 && reg > BX {
            // The register has no low byte, so the hook borrows one that has.
            self.swap(View::R32, AX, reg)?;
            self.run_hook(var, which, AX)?;
            return self.swap(View::R32, AX, reg);
        }
        let class = match self.view(var) {
            View::R8 => RegClass::R8,
            View::R16 => RegClass::R16,
            view => self.transfers(view).class,
        };
        let stamp = self.asm.section.stamp();
        self.body.hooks[&var].code[which](self.asm, physical(class, reg));
        self.upper_dirty |= matches!(class, RegClass::Ymm | RegClass::Zmm);
        if self.asm.section.stamp() != stamp {
            let message = "a `spill_with` hook finished or replaced the assembler";
            return Err(Error::new(ErrorKind::Function, message));
        }
        Ok(())
    }

    /// An `Opcode::Move` between different places.
    pub(super) fn copy(&mut self, from: &Use, to: &Use) -> Result<(), Error> {
        let view = self.view(to.var);
        match (to.reg, from.reg) {
            (Use::IN_SLOT, reg) => self.store(view, &self.slot(to.var), reg),
            (reg, Use::IN_SLOT) => {
                // A parameter's place on the stack may be narrower than its variable has grown.
                let stored = min_by_key(view, self.view(from.var), |view| view.bytes(true).max(4));
                self.load(stored, reg, &self.slot(from.var))
            }
            (to, from) => self.move_register(view, to, from),
        }?;
        self.comment(|body| body.names(&[*to, *from]));
        Ok(())
    }

    pub(super) fn constant(&mut self, target: &Use, value: &Extra) -> Result<(), Error> {
        let view = self.declared_view(target.var);
        match (target.reg, *value) {
            (NO_REG, _) => return Ok(()),
            (Use::IN_SLOT, Extra::Imm { bits, .. }) => {
                let store = if view == View::R64 {
                    MOV_M64_IMM
                } else {
                    MOV_M32_IMM
                };
                self.put(
                    store,
                    &[
                        Operand::Mem(&self.slot(target.var)),
                        Operand::Imm(Imm::new(bits)),
                    ],
                )
            }
            (reg, _) => self.materialize(view, reg, value),
        }?;
        self.comment(|body| body.name(target.var));
        Ok(())
    }

    /// An `Opcode::Load` or `Opcode::Store`, whose variable is its last use.
    pub(super) fn load_or_store(
        &mut self,
        op: &Op,
        uses: &[Use],
        extras: &[Extra],
    ) -> Result<(), Error> {
        let ([.., used], [Extra::Memory(memory)]) = (uses, extras) else {
            return Err(Error::new(
                ErrorKind::Internal,
                "a transfer lacks its operands",
            ));
        };
        let address = self.address(memory, uses);
        let narrow = [operand(RegClass::R32, used.reg), Operand::Mem(&address)];
        match (op.code, self.declared_view(used.var)) {
            (Opcode::Store(view), _) => self.store(view, &address, used.reg),
            (_, View::R8) => self.put(MOVZX_R32_M8, &narrow),
            (_, View::R16) => self.put(MOVZX_R32_M16, &narrow),
            (_, view) => self.load(view, used.reg, &address),
        }?;
        self.comment(|body| body.names(uses));
        Ok(())
    }
}
