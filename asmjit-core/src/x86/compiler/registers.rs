//! x86's registers in the allocator's numbering.

use crate::compiler::bank::{AUXILIARY, GENERAL, MASK, VECTOR};
use crate::regalloc::{Bank, PhysReg, RegSet};
use crate::view::View;
use crate::x86::instruction::{Operand, Reg, RegClass};

pub(super) const MMX: Bank = AUXILIARY;

pub(super) const AX: PhysReg = general(0);
pub(super) const CX: PhysReg = general(1);
pub(super) const DX: PhysReg = general(2);
pub(super) const BX: PhysReg = general(3);
pub(super) const SP: PhysReg = general(4);
pub(super) const BP: PhysReg = general(5);
pub(super) const SI: PhysReg = general(6);
pub(super) const DI: PhysReg = general(7);

pub(super) const R8: PhysReg = general(8);
pub(super) const R9: PhysReg = general(9);
pub(super) const R10: PhysReg = general(10);
pub(super) const R11: PhysReg = general(11);
pub(super) const R12: PhysReg = general(12);
pub(super) const R13: PhysReg = general(13);
pub(super) const R14: PhysReg = general(14);
pub(super) const R15: PhysReg = general(15);

pub(super) const ALL_GENERAL: RegSet = RegSet(0xFFFF);
pub(super) const ALL_MMX: RegSet = RegSet(0xFF << number(MMX, 0).index());
/// `k0` is left out, because it cannot be a write mask.
pub(super) const ALL_MASKS: RegSet = RegSet(0xFE << number(MASK, 0).index());

/// The allocator's number for register `id` of `bank`.
pub(super) const fn number(bank: Bank, id: u8) -> PhysReg {
    PhysReg::new([0, 16, 24, 32][bank.index()] + id as usize)
}

const fn general(id: u8) -> PhysReg {
    number(GENERAL, id)
}

/// The first `count` vector registers.
pub(super) const fn vectors(count: u8) -> RegSet {
    RegSet(((1 << count) - 1) << number(VECTOR, 0).index())
}

pub(super) const fn set_of(regs: &[PhysReg]) -> RegSet {
    let (mut set, mut k) = (0, 0);
    while k < regs.len() {
        set |= 1 << regs[k].index();
        k += 1;
    }
    RegSet(set)
}

/// The hardware's number for a register.
#[inline]
pub(super) fn id(reg: PhysReg) -> u8 {
    // The banks of eight lie between two that are numbered modulo 32.
    let reg = reg.number();
    reg & if reg & 0x30 == 0x10 { 7 } else { 31 }
}

/// The class of the register that holds `view`, which is not `Native`.
#[inline]
pub(super) fn class_of(view: View) -> RegClass {
    match view {
        View::R8 => RegClass::R8,
        View::R16 => RegClass::R16,
        View::R32 => RegClass::R32,
        View::R64 | View::Native => RegClass::R64,
        View::F32 | View::F64 | View::V128 => RegClass::Xmm,
        View::V256 => RegClass::Ymm,
        View::V512 => RegClass::Zmm,
        View::Aux64 => RegClass::Mm,
        View::Mask => RegClass::Mask,
    }
}

#[inline]
pub(super) fn physical(class: RegClass, reg: PhysReg) -> Reg {
    Reg { class, id: id(reg) }
}

#[inline]
pub(super) fn operand(class: RegClass, reg: PhysReg) -> Operand<'static> {
    Operand::Reg(physical(class, reg))
}
