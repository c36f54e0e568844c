//! An instruction, as the allocator sees it: a kind, and its uses of variables.

use super::{ClobberId, Constraint, Flags, PhysReg, Span, UseId, VarId};

/// One mention of a variable by an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub(crate) struct Use {
    pub var: VarId,
    /// The variable's next use in the order of the code, or `NONE`.
    pub next: UseId,
    pub flags: Flags<Use>,
    pub constraint: Constraint,
    /// The emitter's note of which operand this is.
    pub operand: u8,
    /// The result of allocation.
    pub location: Location,
}

impl Use {
    pub const READ: Flags<Self> = Flags::bit(0);
    pub const WRITE: Flags<Self> = Flags::bit(1);
    /// The variable's slot may stand in for the register.
    pub const FOLDABLE: Flags<Self> = Flags::bit(2);
    /// The read is no error if nothing was written.
    pub const OPTIONAL: Flags<Self> = Flags::bit(3);
    /// The variable's next use is in the same block, and reads.
    pub const READ_AGAIN: Flags<Self> = Flags::bit(4);
    /// No use of the variable follows in this block.
    pub const LAST_IN_BLOCK: Flags<Self> = Flags::bit(5);
    /// It reads a value from before its block.
    pub const EXPOSED: Flags<Self> = Flags::bit(7);
    /// The flags that are given when it is recorded. The others follow from the order of the uses.
    pub const RECORDED: Flags<Self> = Flags::from_bits(0b1111);

    /// For an emitter, in place of an operand that an instruction lacks.
    pub const IN_FIRST_REGISTER: Self = Self {
        var: VarId::NONE,
        next: UseId::NONE,
        flags: Flags::EMPTY,
        constraint: Constraint::fixed(PhysReg::FIRST),
        operand: 0,
        location: Location::of(PhysReg::FIRST),
    };

    #[inline]
    pub fn is(&self, flags: Flags<Use>) -> bool {
        self.flags.has(flags)
    }

    /// For an instruction that has no fixed use of its own: whether it stands for a reserved
    /// register. Its variable is in that register, and is always read again.
    #[inline]
    pub fn is_pinned(&self) -> bool {
        self.constraint.fixed_reg().is_some()
    }

    /// Whether it gives the variable a value that needs no earlier one.
    #[inline]
    pub fn defines(&self) -> bool {
        self.is(Self::WRITE) & (!self.is(Self::READ) | self.is(Self::OPTIONAL))
    }
}

/// Where an instruction finds an operand: in a register, in the variable's slot, or nowhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location(PhysReg);

impl Location {
    pub const SLOT: Self = Self(PhysReg::NONE.previous());
    /// The instruction emits nothing.
    pub const LEFT_OUT: Self = Self(PhysReg::NONE);

    #[inline(always)]
    pub const fn of(reg: PhysReg) -> Self {
        Self(reg)
    }

    /// The number of its register, or one that no register has.
    #[inline(always)]
    pub fn number(self) -> u8 {
        self.0.number()
    }

    /// The register, where it is known to be one.
    #[inline(always)]
    pub fn reg(self) -> PhysReg {
        debug_assert!(self != Self::SLOT && self != Self::LEFT_OUT);
        self.0
    }
}

/// One instruction. Its uses are in this order: reads, then reads that also write, then writes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(4))]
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
    /// A `Copy` that is left out, since what read its target reads its source.
    Forwarded,
    /// Gives its one use a constant, and has no other effect.
    Constant,
    /// The same for a variable with no other write, whose value is made where it is read.
    Rematerialised,
    /// Some use is fixed.
    Fixed,
    /// What it writes shares no register with any other use.
    EarlyClobber,
    /// Some of its operands are in consecutive registers.
    #[cfg(feature = "aarch64")]
    List(Lists),
    /// A `Plain` one that starts one of `Function::stretches`.
    #[cfg(feature = "aarch64")]
    Stretch,
    /// A call, a return or the entry. All its uses are fixed, and it destroys these registers.
    Boundary(ClobberId),
    /// Takes back the stack that a callee popped. No edit may come before it.
    Unpop,
    /// Defines a parameter that arrives on the stack.
    StackParam,
    /// The user's `alloc`.
    Load,
    /// The user's `spill`.
    Spill,
}

/// Which operands of an instruction make lists: the first one's position, then three bits for a
/// list's length, then a bit for pairs.
#[cfg(feature = "aarch64")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lists(u8);

#[cfg(feature = "aarch64")]
impl Lists {
    /// The first four operands are two lists of two, and each starts at an even register.
    pub const PAIRS: Self = Self(1 << 6 | 2 << 3);

    /// One list of `count` operands, from the position `first`.
    pub const fn of(first: u8, count: u8) -> Self {
        Self(count << 3 | first)
    }

    pub(super) fn first(self) -> u8 {
        self.0 & 7
    }

    pub(super) fn count(self) -> u8 {
        self.0 >> 3 & 7
    }
}

impl Inst {
    /// Its uses, of which `first` is the first.
    #[inline(always)]
    pub fn uses_from(self, first: UseId) -> Span<UseId> {
        Span::counted(first, self.use_count.into())
    }
}

impl Kind {
    /// Whether an operand may be in a register that the allocator knows nothing of.
    pub fn takes_any_register(self) -> bool {
        #[cfg(feature = "aarch64")]
        if let Self::List(_) = self {
            return false;
        }
        true
    }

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
            Self::Constant | Self::Rematerialised | Self::StackParam | Self::Load | Self::Spill => {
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
