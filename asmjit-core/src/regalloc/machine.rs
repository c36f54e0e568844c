//! The registers of a target, and what instructions ask of them.

use std::borrow::Cow;

use super::id_vec::IdArray;
use super::reg_set::MAX_REGS;
use super::{Bank, ClobberId, PhysReg, RegSet};

/// How many kinds of register there may be.
pub(super) const BANKS: usize = 4;

pub(super) type PerBank<T> = IdArray<Bank, T, BANKS>;

/// The registers that an operand may be in: one, a whole bank, or a bank's restricted part.
///
/// It is a register's number, or `MAX_REGS` more than an index into `Machine::sets`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Constraint(u8);

// `Machine::allowed` takes `MAX_REGS` off by a remainder.
const _: () = assert!(MAX_REGS.is_multiple_of(2 * BANKS));

impl Constraint {
    pub const fn fixed(reg: PhysReg) -> Self {
        debug_assert!(reg.index() < MAX_REGS);
        // The remainder tells the optimiser that it is not restricted.
        Self(reg.number() % MAX_REGS as u8)
    }

    pub const fn any(bank: Bank) -> Self {
        Self((MAX_REGS + bank.index() % BANKS) as u8)
    }

    pub const fn restricted(bank: Bank) -> Self {
        Self((MAX_REGS + BANKS + bank.index()) as u8)
    }

    #[inline]
    pub fn fixed_reg(self) -> Option<PhysReg> {
        let number = usize::from(self.0);
        (number < MAX_REGS).then(|| PhysReg::new(number))
    }

    #[inline]
    pub fn is_restricted(self) -> bool {
        self.0 >= Self::restricted(Bank::FIRST).0
    }
}

/// The registers that an instruction destroys, beside its operands.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clobber {
    pub whole: RegSet,
    /// These keep only their low `kept_bytes`.
    pub upper: RegSet,
    pub kept_bytes: u8,
}

impl Clobber {
    /// The registers in which a value of `size` bytes does not survive.
    #[inline]
    pub fn of_size(self, size: u8) -> RegSet {
        if size > self.kept_bytes {
            self.whole | self.upper
        } else {
            self.whole
        }
    }
}

/// The registers that one function may use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Machine {
    /// Each bank's registers, then the part of each that every instruction can name.
    pub sets: [RegSet; 2 * BANKS],
    /// Those that the function must save if it changes them.
    pub preserved: RegSet,
    /// Those whose first use costs a save that is worth avoiding.
    pub costly: RegSet,
    /// Those whose numbers take the fewest bytes to encode.
    pub short: RegSet,
    /// By `ClobberId`. `ClobberId::NOTHING` must be empty.
    pub clobbers: Cow<'static, [Clobber]>,
}

impl Machine {
    /// Keeps variables out of `regs`.
    pub fn reserve(&mut self, regs: RegSet) {
        self.sets.iter_mut().for_each(|set| *set -= regs);
    }

    /// Adds `regs` to a bank, and to its restricted part.
    #[cfg(feature = "aarch64")]
    pub fn extend(&mut self, bank: Bank, regs: RegSet) {
        self.sets[bank.index()] |= regs;
        self.sets[BANKS + bank.index()] |= regs;
    }

    #[inline]
    pub fn bank(&self, bank: Bank) -> RegSet {
        self.sets[bank.index() % BANKS]
    }

    /// The lowest register that some instruction on its bank cannot name, or `NONE`.
    #[inline]
    pub(super) fn first_restricted(&self) -> PhysReg {
        let beyond = |bank: usize| self.sets[bank] - self.sets[BANKS + bank];
        let all = (0..BANKS).fold(RegSet::EMPTY, |all, bank| all | beyond(bank));
        all.first().unwrap_or(PhysReg::NONE)
    }

    #[inline]
    pub fn clobber(&self, id: ClobberId) -> Clobber {
        self.clobbers[id.index()]
    }

    /// The registers that meet a constraint that is not fixed. For a fixed one they are arbitrary,
    /// but never reserved ones.
    #[inline]
    pub fn allowed(&self, constraint: Constraint) -> RegSet {
        self.sets[usize::from(constraint.0) % (2 * BANKS)]
    }
}
