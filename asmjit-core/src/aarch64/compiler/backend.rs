//! What the shared builder and recorder need to know of AArch64.

use super::alias::FrameStyle;
use super::encoders::{self, Encoder};
use crate::aarch64::arch::AArch64;
use crate::aarch64::instruction::{Operand, Overload};
use crate::builder::backend::{Known, Numbered};
use crate::builder::dialect::Dialect;
use crate::builder::recording::Records;
use crate::compiler::body::FramePointer;
use crate::compiler::record::Facts;
use crate::compiler::request::Modifiers;
use crate::imm::ImmRange;

impl<const N: u16> Known<AArch64> for Numbered<N> {
    const OVERLOAD: Overload = Overload(N);
}

impl Records for AArch64 {
    #[inline(always)]
    fn facts<K: Known<Self>>(operands: &[Operand]) -> Facts<'static, Self> {
        let is_unusual = |at| matches!(operands.get(at), Some(Operand::Imm(imm)) if imm.range != ImmRange::Signed);
        let is_usual = !(is_unusual(0) || is_unusual(1) || is_unusual(2) || is_unusual(3));
        Facts {
            overload: K::OVERLOAD,
            usage: const { K::OVERLOAD.usage() },
            roles: const { &K::OVERLOAD.first_roles() },
            is_constant: true,
            shortcut: is_usual.then_some(Encoder(encoders::simple::<K>)),
            tied_shortcut: None,
        }
    }

    #[inline]
    fn shared((): &()) -> Option<Modifiers<Self>> {
        None
    }
}

impl Dialect for AArch64 {
    type FrameStyle = FrameStyle;

    #[inline]
    fn frame_pointer(style: FrameStyle) -> FramePointer {
        match style {
            FrameStyle::Framed => FramePointer::Kept,
            FrameStyle::Naked => FramePointer::Reserved,
            FrameStyle::AllocableFp => FramePointer::Allocable,
        }
    }

    #[inline(never)]
    fn mention_entries() {
        crate::compiler::entries::mention::<Self>();
    }
}
