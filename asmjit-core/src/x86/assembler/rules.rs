//! What a form demands of its modifiers, its registers and its immediates.

use super::address::Memory;
use super::refusal::Refusal;
use crate::x86::instruction::{Imm, ImmRange, Modifiers, Operand, RegClass};
use crate::x86::table::{Recipe, Slot, bounds};

/// Judges the modifiers that a form takes only with some operands, or needs.
pub(super) fn fit_modifiers(
    recipe: &Recipe,
    operands: &[Operand<'_>],
    memory: Option<&Memory>,
    flags: u16,
) -> Result<(), Refusal> {
    use Modifiers as M;
    let has = |modifiers: u16| flags & modifiers != 0;
    // Rounding suppresses exceptions anyway.
    let allowed = recipe.modifiers | if has(M::ROUND) { M::SAE } else { 0 };
    if has(!allowed) {
        return Err(Refusal::Modifier(flags & !allowed));
    }
    let stores = memory.is_some() && recipe.has(Recipe::STORES);
    let elides = has(M::XACQUIRE | M::XRELEASE);
    let broken_rule = if (has(M::LOCK) || elides) && !stores {
        "`lock`, `xacquire` and `xrelease` need a destination in memory"
    } else if elides && !has(M::LOCK) && !recipe.has(Recipe::ELIDES_UNLOCKED) {
        "`xacquire` and `xrelease` need `lock` here"
    } else if has(M::SAE | M::ROUND) && memory.is_some() {
        "`sae` and `round` take no memory operand"
    } else if has(M::ZEROING) && matches!(operands, [Operand::Mem(_), ..]) {
        "a store cannot zero what it masks; use `mask`"
    } else if has(M::NOTRACK) && memory.is_some_and(|memory| memory.segment.is_some()) {
        "`notrack` takes no segment override"
    } else if recipe.has(Recipe::NEEDS_REP) && !has(M::REP | M::REPNE) {
        "a count is for `rep` or `repne`"
    } else if recipe.has(Recipe::NEEDS_MASK) && !has(M::MASK) {
        "it needs a write mask, such as `mask(K1)`"
    } else {
        return Ok(());
    };
    Err(Refusal::Rule(broken_rule))
}

/// Judges the forms that fault when two of their vector registers or tiles are the same.
pub(super) fn fit_distinct(
    recipe: &Recipe,
    operands: &[Operand<'_>],
    memory: Option<&Memory>,
) -> Result<(), Refusal> {
    use RegClass::{Tile, Xmm, Ymm, Zmm};
    let all = recipe.has(Recipe::ALL_DISTINCT);
    let mut taken = 0u32;
    for (place, operand) in operands.iter().enumerate() {
        let reg = match operand {
            Operand::Reg(reg) => Some(*reg),
            Operand::Mem(_) => memory.and_then(|memory| memory.index),
            _ => None,
        };
        let Some(reg) = reg.filter(|reg| matches!(reg.class, Xmm | Ymm | Zmm | Tile)) else {
            continue;
        };
        if taken >> reg.id & 1 != 0 {
            return Err(Refusal::Rule(match all {
                true => "its vector registers or tiles must all differ",
                false => "its destination must differ from its other vector registers",
            }));
        }
        taken |= u32::from(all || place == 0) << reg.id;
    }
    Ok(())
}

/// The value of an immediate of `width` bytes, of either signedness, as a signed number.
#[inline]
pub(super) fn signed(imm: Imm, width: u8) -> Option<i64> {
    let fits = match imm.range {
        ImmRange::Signed => is_within(imm.bits, bounds(8 * width, false)),
        ImmRange::Unsigned => width == 8,
        ImmRange::TooWide => false,
    };
    let unused = 64 - 8 * width;
    fits.then_some(imm.bits << unused >> unused)
}

#[inline]
pub(super) fn is_within(value: i64, (least, greatest): (i64, i64)) -> bool {
    least <= value && value <= greatest
}

/// The bits to encode for an immediate, such that the CPU extends them to its value.
#[inline]
pub(super) fn fit_immediate(imm: Imm, slot: &Slot, is_64_bit: bool) -> Result<i64, Refusal> {
    let width = slot.extends_to.min(if is_64_bit { 8 } else { 4 });
    let value = signed(imm, width).filter(|&value| is_within(value, bounds(8 * slot.size, true)));
    value.ok_or(Refusal::Immediate {
        imm,
        bits: 8 * slot.size,
        is_extended: width > slot.size,
    })
}
