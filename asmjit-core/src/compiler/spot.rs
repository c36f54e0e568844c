//! The simple addresses between which calls copy values.

use super::op::Anchor;
use crate::operand::VarRef;

/// An address in the frame, or at a distance from a pointer variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Spot {
    pub anchor: Anchor,
    pub pointer: Option<VarRef>,
    pub offset: i64,
}

impl Spot {
    #[inline]
    pub fn in_frame(anchor: Anchor, offset: u32) -> Self {
        Self {
            anchor,
            pointer: None,
            offset: offset.into(),
        }
    }

    #[inline]
    pub fn at(pointer: VarRef) -> Self {
        Self {
            pointer: Some(pointer),
            ..Self::in_frame(Anchor::None, 0)
        }
    }

    #[inline]
    pub fn plus(self, bytes: impl Into<i64>) -> Self {
        Self {
            offset: self.offset + bytes.into(),
            ..self
        }
    }
}
