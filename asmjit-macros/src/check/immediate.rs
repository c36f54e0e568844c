//! Whether a literal fits.

use std::ops::RangeInclusive;

use asmjit_table::x86::{Field, Form};

/// What `bytes` bytes hold, in either signedness.
pub fn either_sign(bytes: u8) -> RangeInclusive<i128> {
    let bits = 8 * u32::from(bytes);
    -(1 << (bits - 1))..=(1 << bits) - 1
}

/// The width that the immediate at `at` has once the CPU has extended it, in the mode where it is least.
fn extended_bytes(form: &Form, at: usize) -> u8 {
    match form.operands[at].field {
        Field::Imm { extends_to, .. } if form.in_32 => extends_to.min(4),
        Field::Imm { extends_to, .. } => extends_to,
        _ => 0,
    }
}

/// The values that the operand at `at` encodes.
pub fn range(form: &Form, at: usize) -> RangeInclusive<i128> {
    match form.operands[at].field {
        Field::Imm { bytes, .. } if extended_bytes(form, at) > bytes => {
            let half = 1 << (8 * u32::from(bytes) - 1);
            -half..=half - 1
        }
        Field::Imm { bytes, .. } => either_sign(bytes),
        Field::Imm4 => -8..=15,
        Field::One => 1..=1,
        _ => either_sign(8),
    }
}

pub fn fits(value: i128, form: &Form, at: usize) -> bool {
    let range = range(form, at);
    // An unsigned value may be what the sign extension yields: `0xFFFF_FFFF_FFFF_FFF0`.
    let is_extension = |bytes: u8| {
        let as_signed = value - (1 << (8 * u32::from(bytes)));
        as_signed < 0 && range.contains(&as_signed)
    };
    range.contains(&value)
        || matches!(form.operands[at].field, Field::Imm { bytes, extends_to } if extends_to > bytes && is_extension(extends_to))
}

/// Small numbers in decimal, large ones in hexadecimal.
pub fn show(value: i128) -> String {
    match value {
        -99_999..=99_999 => value.to_string(),
        ..-99_999 => format!("-{:#X}", value.unsigned_abs()),
        _ => format!("{value:#X}"),
    }
}

pub fn show_range(range: &RangeInclusive<i128>) -> String {
    format!("{} to {}", show(*range.start()), show(*range.end()))
}
