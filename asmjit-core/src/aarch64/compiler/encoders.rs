//! Encoders for the commonest instructions, one of which is recorded with each.
//!
//! An encoder knows what uses and extras its instruction has, and so examines next to nothing. It
//! reports no errors, and declines whatever the assembler's short way does.

use super::own::*;
use super::registers::known;
use crate::aarch64::Assembler;
use crate::aarch64::arch::AArch64;
use crate::aarch64::instruction::{Address, Base, Operand, Overload, Register};
use crate::builder::backend::{Known, Numbered};
use crate::compiler::op::{Extra, Op, Rest};
use crate::compiler::usage::{Role, Shape};
use crate::imm::Imm;
use crate::regalloc::{Location, Use};
use crate::view::View;

/// Emits an instruction and takes what is its own from the `Rest`, or returns false and does neither.
#[derive(Clone, Copy)]
pub struct Encoder(pub(super) fn(&mut Assembler, &mut Rest<'_>, &Op<AArch64>) -> bool);

pub(super) type MovW = Numbered<{ MOV_W_W.0 }>;
pub(super) type MovX = Numbered<{ MOV_X_X.0 }>;
pub(super) type MovVector = Numbered<{ MOV_B16_B16.0 }>;

/// A simple instruction, whose operands were recorded from the last to the first. Its immediates
/// are signed, and its address is a base, perhaps an index, and a displacement.
pub(super) fn simple<K: Known<AArch64>>(
    asm: &mut Assembler,
    rest: &mut Rest<'_>,
    op: &Op<AArch64>,
) -> bool {
    let mut later = *rest;
    let emitted = later.emit::<K>(asm, op).is_some();
    if emitted {
        (rest.uses, rest.extras) = (later.uses, later.extras);
    }
    emitted
}

impl Rest<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn emit<K: Known<AArch64>>(&mut self, asm: &mut Assembler, op: &Op<AArch64>) -> Option<()> {
        let (usage, roles) = (
            const { K::OVERLOAD.usage() },
            const { &K::OVERLOAD.first_roles() },
        );
        let count = usize::from(usage.role_count);
        if usage.shape == Shape::Copy {
            let [from, to] = self.uses.first_chunk()?.map(|used| used.location);
            if from == to || from == Location::SLOT || to == Location::SLOT {
                return None;
            }
        }
        // Memory is the last operand.
        let last = &roles[count.clamp(1, 4) - 1];
        let address = match last.view == View::Native && last.bytes != 0 {
            true => self.address(op)?,
            false => Address::EMPTY,
        };
        // No loop: the optimiser would not unroll it early enough to fold it.
        let d = self.operand(count > 3, &roles[3], &address, false)?;
        let c = self.operand(count > 2, &roles[2], &address, false)?;
        let b = self.operand(count > 1, &roles[1], &address, op.tied != 0)?;
        let a = self.operand(count > 0, &roles[0], &address, false)?;
        asm.try_known::<K>([a, b, c, d].get(..count)?, None)
            .then_some(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn operand<'a>(
        &mut self,
        exists: bool,
        role: &Role,
        address: &'a Address,
        is_tied: bool,
    ) -> Option<Operand<'a>> {
        Some(match (role.view, role.bytes) {
            _ if !exists => Operand::Imm(Imm::new(0)),
            (View::Native, 0) => match *self.extras.split_off_first()? {
                Extra::Imm { bits, .. } => Operand::Imm(Imm::new(bits)),
                _ => return None,
            },
            (View::Native, _) => Operand::Mem(address),
            (view, _) => {
                let reg = known(view, self.uses.first()?.location);
                self.uses = &self.uses[usize::from(!is_tied)..];
                Operand::Reg(reg)
            }
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn address(&mut self, op: &Op<AArch64>) -> Option<Address> {
        let Extra::Memory(memory) = *self.extras.split_off_first()? else {
            return None;
        };
        let mut register = || {
            Some(Register::Physical(known(
                View::R64,
                self.uses.split_off_first()?.location,
            )))
        };
        let base = Base::Register(register()?);
        Some(Address {
            index: if op.is_indexed {
                Some(register()?)
            } else {
                None
            },
            scale: memory.scale,
            displacement: memory.displacement,
            ..Address::at(base)
        })
    }
}

/// A general-purpose variable gets a number below 2³², if one `mov` makes it.
pub(super) fn small_constant(asm: &mut Assembler, rest: &mut Rest<'_>, op: &Op<AArch64>) -> bool {
    let is_in_register =
        |used: &Use| ![Location::LEFT_OUT, Location::SLOT].contains(&used.location);
    rest.uses.first().is_some_and(is_in_register)
        && simple::<Numbered<{ MOV_W_IMM.0 }>>(asm, rest, op)
}

/// A call of a label.
#[inline]
pub(super) fn call(asm: &mut Assembler, overload: Overload, callee: &Extra) -> bool {
    match (overload, *callee) {
        (BL_LABEL, Extra::Label { index, .. }) => jump(asm, overload, index),
        _ => false,
    }
}

/// A branch with nothing but the label of this index.
#[inline]
pub(super) fn jump(asm: &mut Assembler, overload: Overload, label: u32) -> bool {
    let word = overload.recipes()[0].base;
    asm.try_refer(word, asm.section.labels().label(label), None)
}
