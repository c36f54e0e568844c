//! The plan of the loop that the pass is in, unpacked.

use crate::regalloc::reg_set::PerReg;
use crate::regalloc::{NONE, RegSet};

/// The innermost loop around the current block. Outside loops its sets are empty.
pub(in super::super) struct CurrentLoop {
    pub id: u32,
    /// The registers that its header expects variables in.
    pub reserved: RegSet,
    /// Those variables.
    pub residents: PerReg<u32>,
    /// The banks that have too few registers for it.
    pub crowded: RegSet,
}

impl Default for CurrentLoop {
    fn default() -> Self {
        Self {
            id: NONE,
            reserved: RegSet::EMPTY,
            residents: PerReg::filled(NONE),
            crowded: RegSet::EMPTY,
        }
    }
}

impl CurrentLoop {
    pub fn leave(&mut self) {
        self.id = NONE;
        (self.reserved, self.crowded) = (RegSet::EMPTY, RegSet::EMPTY);
    }

    /// Whether the header expects `var` in `reg`.
    #[inline]
    pub fn houses(&self, var: u32, reg: u8) -> bool {
        self.reserved.has(reg) & (self.residents[reg] == var)
    }
}
