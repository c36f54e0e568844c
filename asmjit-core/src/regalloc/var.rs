//! A variable, as the allocator sees it.

use super::{
    Bank, ConstantId, Constraint, Flags, Machine, NonlocalId, PhysReg, RegSet, UseId, VarId,
};

/// A variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Var {
    pub first_use: UseId,
    pub last_use: UseId,
    /// During assignment, its next use in the order of the code.
    pub next_use: UseId,
    /// `NONE` if no block reads it before it writes it.
    pub nonlocal: NonlocalId,
    /// The emitter's name for its value, if its only write is of a constant; else `NONE`.
    pub constant: ConstantId,
    /// A variable that it is copied to, or `NONE`.
    pub copied_to: VarId,
    /// The offset of its slot in the slot area, or among the incoming arguments.
    pub slot: u32,
    /// The lower, the later it is spilled; 0 is never.
    pub priority: u16,
    pub bank: Bank,
    /// The bytes of its slot, a power of two.
    pub size: u8,
    /// The emitter's note of its width.
    pub width: u8,
    /// During assignment, where it is.
    pub reg: PhysReg,
    /// Where it would best be.
    pub home: PhysReg,
    pub flags: Flags<Var>,
}

impl Var {
    pub const WRITTEN: Flags<Self> = Flags::bit(1);
    /// Some use takes only the restricted part of its bank.
    pub const RESTRICTED: Flags<Self> = Flags::bit(2);
    /// The user's code spills and reloads it.
    pub const HOOKED: Flags<Self> = Flags::bit(0);
    /// It is a parameter whose slot is where the caller put it.
    pub const ON_STACK: Flags<Self> = Flags::bit(3);
    /// It needs a slot in the slot area.
    pub const SPILLED: Flags<Self> = Flags::bit(4);
    /// It is live at a landing pad, so its slot is always up to date, and is its alone.
    pub const WRITTEN_THROUGH: Flags<Self> = Flags::bit(5);

    pub const DEFAULT_PRIORITY: u16 = 10;
    /// The bytes of the largest variable.
    pub const MAX_SIZE: u8 = 64;

    #[inline]
    pub fn new(bank: Bank, size: u8, width: u8) -> Self {
        debug_assert!(size.is_power_of_two() && size <= Self::MAX_SIZE);
        Self {
            first_use: UseId::NONE,
            last_use: UseId::NONE,
            next_use: UseId::NONE,
            nonlocal: NonlocalId::NONE,
            constant: ConstantId::NONE,
            copied_to: VarId::NONE,
            slot: 0,
            priority: Self::DEFAULT_PRIORITY,
            bank,
            size,
            width,
            reg: PhysReg::NONE,
            home: PhysReg::NONE,
            flags: Flags::EMPTY,
        }
    }

    #[inline]
    pub fn is(&self, flags: Flags<Var>) -> bool {
        self.flags.has(flags)
    }

    /// Whether it is unspillable: in a register for as long as it is live.
    #[inline]
    pub fn is_unspillable(&self) -> bool {
        self.priority == 0
    }

    /// Whether it is rematerialised instead of being stored and loaded.
    #[inline]
    pub fn is_rematerialised(&self) -> bool {
        self.constant.is_some() && !self.is_unspillable() && !self.is(Self::HOOKED)
    }

    /// Whether it is in a slot when it is in no register.
    #[inline]
    pub fn has_slot(&self) -> bool {
        self.constant.is_none() && !self.is_unspillable() && !self.is(Self::HOOKED)
    }

    /// Those of `regs` that all its uses can name, if there are any.
    #[inline]
    pub(super) fn within_reach(&self, machine: &Machine, regs: RegSet) -> RegSet {
        match self.is(Self::RESTRICTED) {
            true => regs.prefer(machine.allowed(Constraint::restricted(self.bank))),
            false => regs,
        }
    }
}
