//! What the shared recorder needs to know of x86's instructions.

use super::encoders;
use crate::builder::recording::Records;
use crate::compiler::record::Facts;
use crate::compiler::request;
use crate::x86::arch::X86;
use crate::x86::instruction::{Known, Modifiers, Operand, Reg, Register};
use crate::x86::table::{Shortcut, first_that};

impl Records for X86 {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn facts<K: Known<Self>>(operands: &[Operand]) -> Facts<'static, Self> {
        let shortcuts = const { &K::OVERLOAD.first_shortcuts(Shortcut::FOR_VARIABLES) };
        let tied = const { &K::OVERLOAD.first_shortcuts(Shortcut::FOR_VARIABLES)[0].tied() };
        Facts {
            overload: K::OVERLOAD,
            usage: const { K::OVERLOAD.usage() },
            roles: const { &K::OVERLOAD.first_roles() },
            is_constant: true,
            shortcut: match encoders::immediate_of(operands) {
                Some(immediate) => first_that(shortcuts, |shortcut| shortcut.takes(immediate)),
                None => None,
            },
            tied_shortcut: tied.is(Shortcut::IN_64).then_some(tied),
        }
    }

    #[inline]
    fn shared(modifiers: &Modifiers) -> Option<request::Modifiers<Self>> {
        let Modifiers {
            flags,
            rounding,
            mask,
        } = *modifiers;
        (flags != 0).then(|| request::Modifiers {
            bits: u32::from(flags) | u32::from(rounding) << 16,
            mask,
            merges: flags & (Modifiers::MASK | Modifiers::ZEROING) == Modifiers::MASK,
            // VEX has no room for the upper 16 registers.
            restricts_vectors: flags & Modifiers::VEX != 0,
        })
    }
}

impl Modifiers {
    /// Those that `shared` made `bits` of.
    #[inline]
    pub(super) fn from_bits(bits: u32, mask: Option<Reg>) -> Self {
        Self {
            flags: bits as u16,
            rounding: (bits >> 16) as u8,
            mask: mask.map(Register::Physical),
        }
    }
}
