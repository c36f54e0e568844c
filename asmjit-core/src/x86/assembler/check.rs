//! Judges registers, immediates and modifiers.

use super::address::Memory;
use crate::code::Number;
use crate::x86::feature::Features;
use crate::x86::instruction::{Imm, ImmRange, Modifiers, Operand, Reg, RegClass, Register};
use crate::x86::names::RegisterName;
use crate::x86::table::{Recipe, Slot};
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
pub(super) fn check_register(reg: Reg, is_64_bit: bool) -> Result<(), Error> {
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
    let (bits, unused) = (imm.bits, 64 - 8 * u32::from(width));
    let value = bits << unused >> unused;
    let fits = match imm.range {
        ImmRange::Signed => value == bits || (bits as u64).leading_zeros() >= unused,
        ImmRange::Unsigned => unused == 0,
        ImmRange::TooWide => false,
    };
    fits.then_some(value)
}

/// The bits to encode for an immediate, such that the CPU extends them to its value.
#[inline]
pub(super) fn fit_immediate(imm: Imm, slot: &Slot, is_64_bit: bool) -> Result<i64, Refusal> {
    let width = slot.extends_to.min(if is_64_bit { 8 } else { 4 });
    let unused = 64 - 8 * u32::from(slot.size);
    let value = signed(imm, width).filter(|&value| value << unused >> unused == value);
    value.ok_or(Refusal::Immediate {
        imm,
        bits: 8 * slot.size,
        is_extended: width > slot.size,
    })
}

/// Why one form does not take operands that are valid in themselves.
#[derive(Clone, Copy)]
pub(super) enum Refusal {
    Mode,
    /// The form is for special values of the operands, such as an absolute address.
    Special(&'static str),
    /// The operand at this place must be this register.
    Fixed(usize, Reg),
    /// It takes none of these modifiers.
    Modifier(u16),
    /// Only EVEX can encode this register.
    HighRegister(Reg),
    /// The vector index must have this many bytes.
    Index(u8),
    Rule(&'static str),
    Immediate {
        imm: Imm,
        bits: u8,
        is_extended: bool,
    },
    /// It needs the set of features of this index.
    Features(u8),
}

impl Refusal {
    /// How near the form came. The nearest form's refusal is the one to report.
    pub fn nearness(&self) -> u8 {
        match self {
            Self::Mode => 0,
            Self::Special(_) => 1,
            Self::Fixed(..) => 2,
            Self::Modifier(_) => 3,
            Self::HighRegister(_) => 4,
            Self::Index(_) => 5,
            Self::Rule(_) => 6,
            Self::Immediate { .. } => 7,
            Self::Features(_) => 8,
        }
    }

    #[cold]
    pub fn into_error(self, target: crate::x86::Target, modifiers: &Modifiers) -> Error {
        operand_error(match self {
            Self::Mode if target.is_64_bit() => "it does not exist in 64-bit mode".into(),
            Self::Mode => "it does not exist in 32-bit mode".into(),
            Self::Special(rule) | Self::Rule(rule) => rule.into(),
            Self::Fixed(place, reg) => {
                format!("operand {} must be {}", place + 1, RegisterName(reg))
            }
            Self::Modifier(flags) => {
                let name = modifier_name(flags);
                format!("it does not take `{name}`, at least with these operands")
            }
            Self::HighRegister(reg) => {
                let obstacle = match modifiers.flags & Modifiers::VEX {
                    0 => "this has none",
                    _ => "`vex` rules them out",
                };
                let name = RegisterName(reg);
                format!("only AVX-512 forms can use {name}, and {obstacle}")
            }
            Self::Index(bytes) => format!(
                "its address needs an index in a vector register of {} bits",
                8 * u32::from(bytes)
            ),
            Self::Immediate {
                imm,
                bits,
                is_extended,
            } => {
                let how = if is_extended { ", sign-extended" } else { "" };
                format!(
                    "the immediate {} does not fit in {bits} bits{how}",
                    Number(imm)
                )
            }
            Self::Features(needs) => {
                let missing = Features::needed(needs).name_missing(target.features);
                let message = format!("it needs {missing}, which the target lacks");
                return Error::new(ErrorKind::MissingFeature, message);
            }
        })
    }
}

fn modifier_name(flags: u16) -> &'static str {
    let names = [
        (Modifiers::LOCK, "lock"),
        (Modifiers::REP, "rep"),
        (Modifiers::REPNE, "repne"),
        (Modifiers::SHORT, "short"),
        (Modifiers::ZEROING, "maskz"),
        (Modifiers::MASK, "mask"),
        (Modifiers::ROUND, "round"),
        (Modifiers::SAE, "sae"),
        (Modifiers::XACQUIRE, "xacquire"),
        (Modifiers::XRELEASE, "xrelease"),
        (Modifiers::NOTRACK, "notrack"),
        (Modifiers::LONG, "long"),
        (Modifiers::VEX, "vex"),
        (Modifiers::EVEX, "evex"),
    ];
    let named = names.iter().find(|(flag, _)| flags & flag != 0);
    named.map_or("bnd", |(_, name)| name)
}
