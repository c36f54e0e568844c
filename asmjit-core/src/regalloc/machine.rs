//! The registers of a target, and what instructions ask of them.

use super::RegSet;
use super::reg_set::MAX_REGS;

/// How many kinds of register there may be.
pub(super) const BANKS: usize = 4;

/// The registers that an operand may be in: one, a whole bank, or a bank's restricted part.
///
/// It is a register's number, or `MAX_REGS` more than an index into `Machine::sets`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Constraint(u8);

// `Machine::set` takes `MAX_REGS` off by a remainder.
const _: () = assert!((MAX_REGS as usize).is_multiple_of(2 * BANKS));

impl Constraint {
    pub const fn fixed(reg: u8) -> Self {
        debug_assert!(reg < MAX_REGS);
        Self(reg)
    }

    pub const fn any(bank: u8) -> Self {
        Self(MAX_REGS + bank)
    }

    pub const fn restricted(bank: u8) -> Self {
        Self(MAX_REGS + BANKS as u8 + bank)
    }

    #[inline]
    pub fn fixed_reg(self) -> Option<u8> {
        (self.0 < MAX_REGS).then_some(self.0)
    }

    #[inline]
    pub fn is_restricted(self) -> bool {
        self.0 >= Self::restricted(0).0
    }
}

/// The registers that an instruction destroys, beside its operands.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clobber {
    pub whole: RegSet,
    /// These keep only their low 16 bytes.
    pub upper: RegSet,
}

impl Clobber {
    /// The registers in which a value of `size` bytes does not survive.
    #[inline]
    pub fn of_size(self, size: u8) -> RegSet {
        if size > 16 {
            self.whole | self.upper
        } else {
            self.whole
        }
    }
}

/// The registers that one function may use.
#[derive(Clone, Debug)]
pub(crate) struct Machine {
    /// Each bank's registers, then the part of each that every instruction can name.
    pub sets: [RegSet; 2 * BANKS],
    /// Those whose first use costs a save that is worth avoiding.
    pub costly: RegSet,
    /// Those whose numbers take the fewest bytes to encode.
    pub short: RegSet,
    /// What `Kind::Boundary` indexes. The first destroys nothing.
    pub clobbers: &'static [Clobber],
}

impl Machine {
    #[inline]
    pub fn bank(&self, bank: u8) -> RegSet {
        self.sets[usize::from(bank) % BANKS]
    }

    #[inline]
    pub fn allowed(&self, constraint: Constraint) -> RegSet {
        match constraint.fixed_reg() {
            Some(reg) => RegSet::of(reg),
            None => self.set(constraint),
        }
    }

    /// The same, for a constraint that is not fixed.
    #[inline]
    pub fn set(&self, constraint: Constraint) -> RegSet {
        debug_assert!(constraint.fixed_reg().is_none());
        self.sets[usize::from(constraint.0) % (2 * BANKS)]
    }
}
