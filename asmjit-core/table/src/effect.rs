//! What an instruction does to its operands, and to the flow of control.

/// What an instruction does to an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Neither reads nor writes: memory whose address alone counts, as in a prefetch.
    None,
    /// Reads it.
    Read,
    /// Replaces all of it.
    Write,
    /// The result depends on the old value, as in a conditional move.
    ReadWrite,
    /// Replaces it, or leaves it alone where the manual calls the result undefined.
    MaybeWrite,
    /// Replaces this many low bytes and keeps the rest.
    WriteLow(u8),
    /// Supplies only the result's bytes above this many.
    ReadAbove(u8),
}

impl Access {
    /// Whether the operand may change.
    pub fn writes(self) -> bool {
        !matches!(self, Self::None | Self::Read | Self::ReadAbove(_))
    }
}

/// Where execution goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    /// To the next instruction.
    Next,
    /// To the operand.
    Jump,
    /// To the operand, or to the next instruction.
    Branch,
    /// To the operand, and back.
    Call,
    /// To the caller.
    Return,
    /// Nowhere.
    Trap,
}
