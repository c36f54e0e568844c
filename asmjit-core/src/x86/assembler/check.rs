//! Judges what would be wrong with registers and modifiers in any form.

use crate::x86::instruction::{Modifiers, Reg, RegClass, Register};
use crate::x86::names::RegisterName;
use crate::{Error, ErrorKind};

#[cold]
pub(super) fn operand_error(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Operand, message)
}

#[inline]
pub(super) fn physical(register: Register) -> Result<Reg, Error> {
    match register {
        Register::Physical(reg) => Ok(reg),
        Register::Var(_) => Err(variable_error()),
    }
}

#[cold]
pub(super) fn variable_error() -> Error {
    operand_error("variables are for a `Compiler`; an `Assembler` takes registers such as `RAX`")
}

/// The register numbers that exist, as a set of bits.
#[inline]
fn existing(class: RegClass, is_64_bit: bool) -> u32 {
    let [in_32, in_64] = match class {
        RegClass::R8 => [0x0F, 0xFFFF],
        RegClass::R8High => [0xF0, 0xF0],
        RegClass::R16 | RegClass::R32 => [0xFF, 0xFFFF],
        RegClass::R64 => [0, 0xFFFF],
        RegClass::Xmm | RegClass::Ymm | RegClass::Zmm => [0xFF, u32::MAX],
        RegClass::Mm | RegClass::Mask | RegClass::St | RegClass::Debug => [0xFF, 0xFF],
        RegClass::Segment => [0x3F, 0x3F],
        RegClass::Control => [0x1D, 0x11D],
        RegClass::Tile => [0, 0xFF],
        RegClass::Bound => [0x0F, 0x0F],
        RegClass::Rip => [0, u32::MAX],
    };
    if is_64_bit { in_64 } else { in_32 }
}

#[inline(always)]
fn exists(reg: Reg, is_64_bit: bool) -> bool {
    reg.id < 32 && existing(reg.class, is_64_bit) >> reg.id & 1 != 0
}

#[inline(always)]
pub(in crate::x86) fn check_register(reg: Reg, is_64_bit: bool) -> Result<(), Error> {
    match exists(reg, is_64_bit) {
        true => Ok(()),
        false => Err(no_such_register(reg)),
    }
}

#[cold]
fn no_such_register(reg: Reg) -> Error {
    let place = if exists(reg, true) {
        " in 32-bit mode"
    } else {
        ""
    };
    operand_error(format!("there is no register {}{place}", RegisterName(reg)))
}

/// Judges what is wrong with modifiers on any instruction, and returns the write mask's number.
pub(super) fn check_modifiers(modifiers: &Modifiers, is_64_bit: bool) -> Result<u8, Error> {
    use Modifiers as M;
    let has = |flags: u16| modifiers.flags & flags != 0;
    let repeats = modifiers.flags & (M::REP | M::REPNE | M::XACQUIRE | M::XRELEASE | M::BND);
    if has(M::CONFLICT)
        || repeats.count_ones() > 1
        || (has(M::SHORT) && has(M::LONG))
        || (has(M::VEX) && has(M::EVEX | M::MASK | M::SAE | M::ROUND))
    {
        return Err(operand_error("its modifiers contradict each other"));
    }
    let Some(mask) = modifiers.mask.map(physical).transpose()? else {
        return Ok(0);
    };
    check_register(mask, is_64_bit)?;
    if mask.class != RegClass::Mask || mask.id == 0 {
        return Err(operand_error("a write mask is one of `K1` to `K7`"));
    }
    Ok(mask.id)
}
