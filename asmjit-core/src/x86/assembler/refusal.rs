//! Why a form does not take an instruction, and the error that says so.

use super::check::operand_error;
use crate::code::Number;
use crate::x86::Target;
use crate::x86::feature::Features;
use crate::x86::instruction::{Imm, Modifiers, Reg};
use crate::x86::names::RegisterName;
use crate::{Error, ErrorKind};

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
    pub fn into_error(self, target: Target, modifiers: &Modifiers) -> Error {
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
