//! The modifiers, and which forms take each. The macros, the encoder and the docs all ask here.

use super::form::{Field, Form, Scheme, Trait};
use crate::effect::Flow;

/// What may stand in front of a mnemonic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(
    missing_docs,
    reason = "the builder's method of the same name has them"
)]
pub enum Modifier {
    Lock,
    Rep,
    Repne,
    Short,
    Sae,
    Round,
    Mask,
    Maskz,
    Xacquire,
    Xrelease,
    Notrack,
    Bnd,
    Long,
    Vex,
    Evex,
}

impl Modifier {
    /// Every modifier, in order.
    #[rustfmt::skip]
    pub const ALL: [Self; 15] = {
        use Modifier::*;
        [
            Lock, Rep, Repne, Short, Sae, Round, Mask, Maskz, Xacquire, Xrelease, Notrack, Bnd,
            Long, Vex, Evex,
        ]
    };

    /// The name of the builder's method.
    #[rustfmt::skip]
    pub const fn name(self) -> &'static str {
        const NAMES: [&str; Modifier::ALL.len()] = [
            "lock", "rep", "repne", "short", "sae", "round", "mask", "maskz", "xacquire",
            "xrelease", "notrack", "bnd", "long", "vex", "evex",
        ];
        NAMES[self as usize]
    }

    /// The modifier called `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|modifier| modifier.name() == name)
    }

    /// Whether `form` takes it, with some operands.
    pub fn suits(self, form: &Form) -> bool {
        match self {
            Self::Lock | Self::Xacquire => form.has(Trait::Lock),
            Self::Xrelease => form.has(Trait::Lock) || form.is_plain_store(),
            Self::Rep => form.has(Trait::Rep),
            Self::Repne => form.has(Trait::Repne),
            Self::Short => form.has_field(Field::Rel(1)),
            Self::Long => form.has_field(Field::Rel(4)),
            Self::Sae => form.has(Trait::Sae),
            Self::Round => form.has(Trait::Rounding),
            Self::Mask => form.has(Trait::Mask),
            Self::Maskz => form.has(Trait::Zeroing),
            Self::Notrack => is_near_indirect(form),
            Self::Bnd => is_near_indirect(form) || is_near_direct(form),
            Self::Vex => form.encoding.scheme == Scheme::Vex,
            Self::Evex => form.encoding.scheme == Scheme::Evex,
        }
    }
}

fn is_near_indirect(form: &Form) -> bool {
    form.is_one_byte(&[0xFF]) && matches!(form.encoding.modrm, Some(0x10 | 0x20))
}

fn is_near_direct(form: &Form) -> bool {
    form.is_one_byte(&[0xC2, 0xC3, 0xE8, 0xE9, 0xEB])
        || (form.flow == Flow::Branch && matches!(form.encoding.opcode, 0x70..=0x8F))
}
