//! Writes the bytes of a `Shortcut`.
//!
//! Register numbers are as good as random to the branch predictor, so they only index tables. Bytes
//! that may be absent are written anyway, and then overwritten. Masks spare bounds checks.

use std::hint::select_unpredictable;

use super::modrm::{Addressing, FrameAddress, Indexing};
use crate::code::WINDOW;
use crate::x86::table::{Pattern, Shortcut};

/// What goes in the fields of an instruction, and 0 for those that it lacks. Only the lower four
/// bits of a register's number count.
#[derive(Clone, Copy)]
pub(crate) struct Fields {
    pub reg: u8,
    pub rm: Rm,
    pub vvvv: u8,
    pub immediate: i64,
}

#[derive(Clone, Copy)]
pub(crate) enum Rm {
    Register(u8),
    Memory {
        base: u8,
        index: u8,
        indexing: Indexing,
        displacement: i32,
    },
    /// Its base needs no bit in a prefix.
    Frame(FrameAddress),
}

const REX: u32 = 0x40;

/// What each register adds to a `Shortcut::core`: its bit of REX, and its bits at `shift`.
const fn bits_of_registers(extension: u32, shift: u32) -> [u32; 16] {
    let (mut bits, mut id) = ([0; 16], 0);
    while id < 16 {
        bits[id as usize] = (id / 8 * (REX | extension)) | (id % 8) << shift;
        id += 1;
    }
    bits
}

/// For `reg`, for `rm` and for the opcode. One table takes one register to address.
const BITS: &[[u32; 16]; 3] = &[
    bits_of_registers(0b100, 19),
    bits_of_registers(0b001, 16),
    bits_of_registers(0b001, 8),
];
const IN_REG: usize = 0;
const IN_RM: usize = 1;
const IN_OPCODE: usize = 2;

/// Writes the instruction and returns its length. `core` and `pattern` are those of the shortcut;
/// whatever is constant about them folds away.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn write(
    out: &mut [u8; WINDOW],
    shortcut: &Shortcut,
    pattern: Pattern,
    mut core: u32,
    Fields {
        mut reg,
        mut rm,
        vvvv,
        immediate,
    }: Fields,
) -> usize {
    if pattern.has(Pattern::VEX)
        && shortcut.is(Shortcut::EXCHANGES)
        && let Rm::Register(id) = &mut rm
        && *id & !reg & 8 != 0
    {
        std::mem::swap(id, &mut reg);
        core = shortcut.other_core();
    }
    let bits = |field: usize, id: u8| BITS[field][usize::from(id % 16)];
    let as_byte = |flag, id: u8| REX * u32::from(pattern.has(flag) && id & 4 != 0);
    core |= bits(IN_REG, reg) | as_byte(Pattern::BYTE_REG, reg);
    core |= match rm {
        Rm::Register(id) => match pattern.has(Pattern::NO_MODRM) {
            true => bits(IN_OPCODE, id) | as_byte(Pattern::BYTE_RM, id),
            false => bits(IN_RM, id) | as_byte(Pattern::BYTE_RM, id),
        },
        Rm::Memory { base, index, .. } => {
            bits(IN_RM, base) | (u32::from(index >> 3 & 1) * (REX | 0b010))
        }
        Rm::Frame(_) => 0,
    };

    let has_rex = core as u8 != 0;
    let mut len = if !pattern.has(Pattern::EXTENDED) {
        out[..4].copy_from_slice(&select_unpredictable(has_rex, core, core >> 8).to_le_bytes());
        usize::from(has_rex) + 1
    } else {
        let len = match pattern.has(Pattern::VEX) {
            true => write_vex(out, shortcut, core as u8, vvvv),
            false => write_legacy(out, shortcut, core as u8),
        };
        out[len..][..2].copy_from_slice(&((core >> 8) as u16).to_le_bytes());
        len + 1
    };

    let modrm = (core >> 16) as u8;
    len += match rm {
        Rm::Register(_) => usize::from(!pattern.has(Pattern::NO_MODRM)),
        Rm::Memory {
            indexing,
            displacement,
            ..
        } => {
            let is_long = displacement != displacement as i8 as i32;
            let address = Addressing::new(modrm, indexing, displacement, is_long);
            out[len..][..2].copy_from_slice(&address.bytes.to_le_bytes());
            out[len + usize::from(address.start & 3)..][..4]
                .copy_from_slice(&displacement.to_le_bytes());
            usize::from(address.end & 7)
        }
        Rm::Frame(address) => {
            out[len..][..8].copy_from_slice(&(address.0 | u64::from(modrm & 0x38)).to_le_bytes());
            address.len()
        }
    };
    if pattern.has(Pattern::IMMEDIATE) {
        out[len..][..8].copy_from_slice(&immediate.to_le_bytes());
        len += shortcut.immediate.bytes();
    }
    len
}

/// Writes all that comes before the opcode, and returns its length.
#[inline(always)]
fn write_legacy(out: &mut [u8; WINDOW], shortcut: &Shortcut, rex: u8) -> usize {
    out[0] = shortcut.prefix;
    let mut len = usize::from(shortcut.prefix != 0);
    out[len] = rex;
    len += usize::from(rex != 0);
    out[len..][..2].copy_from_slice(&[0x0F, 0x38 | (shortcut.map & 1) << 1]);
    len + usize::from(shortcut.map.min(2))
}

/// The same for VEX. `first` has REX's three bits for registers, and `Shortcut::LONG_VEX`.
#[inline(always)]
fn write_vex(out: &mut [u8; WINDOW], shortcut: &Shortcut, first: u8, vvvv: u8) -> usize {
    let last = u32::from(shortcut.prefix ^ (vvvv % 16) << 3);
    let inverted = u32::from(!first << 5);
    let short = 0xC5 | (inverted & 0x80 | last) << 8;
    let long = 0xC4 | (inverted | u32::from(shortcut.map)) << 8 | last << 16;
    let is_long = first & (Shortcut::LONG_VEX | 0b011) != 0;
    out[..4].copy_from_slice(&select_unpredictable(is_long, long, short).to_le_bytes());
    2 + usize::from(is_long)
}
