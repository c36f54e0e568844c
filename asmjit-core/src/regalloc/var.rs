//! A variable, as the allocator sees it.

use super::{Constraint, Machine, NO_REG, NONE, RegSet};

/// A variable. Positions are indices into `Function::uses`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Var {
    pub first_use: u32,
    pub last_use: u32,
    /// During assignment, its next use in the order of the code.
    pub next_use: u32,
    /// Its number among the variables that some block reads before it writes them, or `NONE`.
    pub global: u32,
    /// The emitter's name for its value, if its only write is of a constant; else `NONE`.
    pub constant: u32,
    /// A variable that it is copied to, or `NONE`.
    pub copied_to: u32,
    /// The offset of its slot in the slot area, or among the incoming arguments.
    pub slot: u32,
    /// The lower, the later it is spilled; 0 is never.
    pub priority: u16,
    pub bank: u8,
    /// The bytes of its slot, a power of two.
    pub size: u8,
    /// The emitter's note of its width.
    pub width: u8,
    /// During assignment, where it is.
    pub reg: u8,
    /// Where it would best be.
    pub home: u8,
    /// A set of the constants below.
    pub flags: u8,
}

impl Var {
    pub const WRITTEN: u8 = 1 << 1;
    /// Some use takes only the restricted part of its bank.
    pub const RESTRICTED: u8 = 1 << 2;
    /// The user's code spills and reloads it.
    pub const HOOKED: u8 = 1 << 0;
    /// It is a parameter whose slot is where the caller put it.
    pub const ON_STACK: u8 = 1 << 3;
    /// It needs a slot in the slot area.
    pub const SPILLED: u8 = 1 << 4;

    pub const DEFAULT_PRIORITY: u16 = 10;
    /// The bytes of the largest variable.
    pub const MAX_SIZE: u8 = 64;

    #[inline]
    pub fn new(bank: u8, size: u8, width: u8) -> Self {
        debug_assert!(size.is_power_of_two() && size <= Self::MAX_SIZE);
        Self {
            first_use: NONE,
            last_use: NONE,
            next_use: NONE,
            global: NONE,
            constant: NONE,
            copied_to: NONE,
            slot: 0,
            priority: Self::DEFAULT_PRIORITY,
            bank,
            size,
            width,
            reg: NO_REG,
            home: NO_REG,
            flags: 0,
        }
    }

    #[inline]
    pub fn is(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// Whether it is unspillable: in a register for as long as it is live.
    #[inline]
    pub fn is_pinned(&self) -> bool {
        self.priority == 0
    }

    /// Whether it is rematerialised instead of being stored and loaded.
    #[inline]
    pub fn is_constant(&self) -> bool {
        self.constant != NONE && !self.is_pinned() && !self.is(Self::HOOKED)
    }

    /// Whether it is in a slot when it is in no register.
    #[inline]
    pub fn has_slot(&self) -> bool {
        self.constant == NONE && !self.is_pinned() && !self.is(Self::HOOKED)
    }

    /// Those of `regs` that all its uses can name, if there are any.
    #[inline]
    pub(super) fn within_reach(&self, machine: &Machine, regs: RegSet) -> RegSet {
        match self.is(Self::RESTRICTED) {
            true => regs.prefer(machine.set(Constraint::restricted(self.bank))),
            false => regs,
        }
    }
}
