//! x86's registers in the allocator's numbering.

use crate::regalloc::RegSet;
use crate::view::{AUXILIARY, MASK, VECTOR, View};
use crate::x86::instruction::{Operand, Reg, RegClass};

pub(super) const MMX: u8 = AUXILIARY;

pub(super) const AX: u8 = 0;
pub(super) const CX: u8 = 1;
pub(super) const DX: u8 = 2;
pub(super) const BX: u8 = 3;
pub(super) const SP: u8 = 4;
pub(super) const BP: u8 = 5;
pub(super) const SI: u8 = 6;
pub(super) const DI: u8 = 7;

pub(super) const ALL_GENERAL: RegSet = RegSet(0xFFFF);
pub(super) const ALL_MMX: RegSet = RegSet(0xFF << number(MMX, 0));
/// `k0` is left out, because it cannot be a write mask.
pub(super) const ALL_MASKS: RegSet = RegSet(0xFE << number(MASK, 0));

/// The allocator's number for register `id` of `bank`.
pub(super) const fn number(bank: u8, id: u8) -> u8 {
    [0, 16, 24, 32][bank as usize] + id
}

/// The first `count` vector registers.
pub(super) const fn vectors(count: u8) -> RegSet {
    RegSet(((1 << count) - 1) << number(VECTOR, 0))
}

pub(super) const fn set_of(regs: &[u8]) -> RegSet {
    let (mut set, mut k) = (0, 0);
    while k < regs.len() {
        set |= 1 << regs[k];
        k += 1;
    }
    RegSet(set)
}

/// The hardware's number for a register.
#[inline]
pub(super) fn id(reg: u8) -> u8 {
    // The banks of eight lie between two that are numbered modulo 32.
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
pub(super) fn physical(class: RegClass, reg: u8) -> Reg {
    Reg { class, id: id(reg) }
}

#[inline]
pub(super) fn operand(class: RegClass, reg: u8) -> Operand<'static> {
    Operand::Reg(physical(class, reg))
}
