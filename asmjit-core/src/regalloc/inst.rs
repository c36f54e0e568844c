//! An instruction, as the allocator sees it: a kind, and its uses of variables.

use super::Constraint;

/// One mention of a variable by an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Use {
    pub var: u32,
    /// The variable's next use in the order of the code, or `NONE`.
    pub next: u32,
    /// A set of the constants below.
    pub flags: u8,
    pub constraint: Constraint,
    /// The emitter's note of which operand this is.
    pub operand: u8,
    /// The result: a register, `IN_SLOT`, or `NO_REG` if the instruction is to be left out.
    pub reg: u8,
}

impl Use {
    pub const READ: u8 = 1 << 0;
    pub const WRITE: u8 = 1 << 1;
    /// The variable's slot may stand in for the register.
    pub const FOLDABLE: u8 = 1 << 2;
    /// The read is no error if nothing was written.
    pub const OPTIONAL: u8 = 1 << 3;
    /// The variable's next use is in the same block, and reads.
    pub const READ_AGAIN: u8 = 1 << 4;
    /// No use of the variable follows in this block.
    pub const LAST_IN_BLOCK: u8 = 1 << 5;
    /// It reads a value from before its block.
    pub const EXPOSED: u8 = 1 << 6;

    /// The `reg` of a use whose operand is the variable's slot.
    pub const IN_SLOT: u8 = 0xFE;

    #[inline]
    pub fn is(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// Whether it gives the variable a value that needs no earlier one.
    #[inline]
    pub fn defines(&self) -> bool {
        self.is(Self::WRITE) & (!self.is(Self::READ) | self.is(Self::OPTIONAL))
    }
}

/// One instruction. Its uses are in this order: reads, then reads that also write, then writes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inst {
    pub kind: Kind,
    pub use_count: u8,
}

/// How an instruction is allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// No use is fixed, and it reads all its sources before it writes.
    Plain,
    /// Makes its second use equal its first. It is left out if they share a register.
    Copy,
    /// Gives its one use a constant, and has no other effect.
    Constant,
    /// The same for a variable with no other write, whose value is made where it is read.
    Promise,
    /// Some use is fixed.
    Fixed,
    /// What it writes shares no register with any other use.
    Distinct,
    /// A call, a return or the entry. All its uses are fixed, and it destroys the registers of
    /// this entry of `Machine::clobbers`.
    Boundary(u8),
    /// Defines a parameter that arrives on the stack.
    StackParam,
    /// The user's `alloc`.
    Load,
    /// The user's `spill`.
    Spill,
}

impl Kind {
    /// Whether an instruction of this kind may have these uses, in this order.
    pub(super) fn admits(self, uses: &[Use]) -> bool {
        let is_fixed = |used: &Use| used.constraint.fixed_reg().is_some();
        let has_right_constraints = match self {
            Self::Fixed => uses.iter().any(is_fixed),
            Self::Boundary(_) => uses.iter().all(is_fixed),
            _ => !uses.iter().any(is_fixed),
        };
        let has_right_count = match self {
            Self::Copy => uses.len() == 2,
            Self::Constant | Self::Promise | Self::StackParam | Self::Load | Self::Spill => {
                uses.len() == 1
            }
            _ => uses.len() <= usize::from(u8::MAX),
        };
        has_right_constraints
            && has_right_count
            && uses.is_sorted_by_key(|used| (!used.is(Use::READ), used.is(Use::WRITE)))
            && !uses
                .iter()
                .any(|used| is_fixed(used) && used.is(Use::FOLDABLE))
    }
}
