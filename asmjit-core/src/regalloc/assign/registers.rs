//! Which variable is in which register.

use crate::regalloc::reg_set::PerReg;
use crate::regalloc::{PhysReg, RegSet, Var, VarId};

/// The contents of the registers.
///
/// The sets lie apart. Side by side they would be updated as one vector, whose load has to wait for
/// the stores to its halves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(C)]
pub(super) struct Registers {
    /// The registers of `origin` that have kept their variable. Most edges join states that still
    /// match, and this tells so without a look at each register.
    intact: RegSet,
    /// The latest entry state that they were in.
    origin: EntryState,
    pub occupied: RegSet,
    holders: PerReg<VarId>,
    /// Those whose variable's slot may be out of date.
    pub dirty: RegSet,
}

impl Default for Registers {
    fn default() -> Self {
        Self {
            holders: PerReg::filled(VarId::NONE),
            occupied: RegSet::EMPTY,
            dirty: RegSet::EMPTY,
            origin: EntryState::default(),
            intact: RegSet::EMPTY,
        }
    }
}

impl Registers {
    pub fn clear(&mut self) {
        (self.occupied, self.dirty) = (RegSet::EMPTY, RegSet::EMPTY);
        self.set_origin(EntryState::default());
    }

    pub fn set_origin(&mut self, state: EntryState) {
        (self.origin, self.intact) = (state, state.occupied);
    }

    /// Whether every variable of `state` is known to be where `state` has it.
    #[inline]
    pub fn matches(&self, state: EntryState) -> bool {
        (self.origin.first_holder == state.first_holder) & (self.intact == state.occupied)
    }

    /// The origin, if it has just the `kept` registers, and they are intact.
    #[inline]
    pub fn origin_with(&self, kept: RegSet) -> Option<EntryState> {
        ((self.origin.occupied == kept) & (self.intact == kept)).then_some(self.origin)
    }

    /// The variable in `reg`, which must be occupied.
    #[inline]
    pub fn holder(&self, reg: PhysReg) -> VarId {
        debug_assert!(self.occupied.has(reg));
        self.holders[reg]
    }

    #[inline]
    pub fn release(&mut self, reg: PhysReg, vars: &mut [Var]) {
        let var = &mut vars[self.holder(reg).index()];
        debug_assert_eq!(var.reg, reg);
        var.reg = PhysReg::NONE;
        let freed = RegSet::of(reg);
        self.occupied -= freed;
        self.dirty -= freed;
        self.intact -= freed;
    }

    #[inline(never)]
    pub fn release_all(&mut self, regs: RegSet, vars: &mut [Var]) {
        regs.for_each(|reg| vars[self.holder(reg).index()].reg = PhysReg::NONE);
        self.occupied -= regs;
        self.dirty -= regs;
        self.intact -= regs;
    }

    /// Releases the register of `id`, if it has one.
    #[inline(always)]
    pub fn forget(&mut self, id: VarId, vars: &mut [Var]) {
        let reg = vars[id.index()].reg;
        if reg.is_some() {
            self.release(reg, vars);
        }
    }

    #[inline]
    pub fn set(&mut self, reg: PhysReg, var: VarId) {
        debug_assert!(!self.occupied.has(reg));
        self.holders[reg] = var;
        self.occupied |= RegSet::single(reg);
    }
}

/// The registers at the start of a block, packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct EntryState {
    pub occupied: RegSet,
    pub dirty: RegSet,
    /// Where its variables start in `EntryStates`. States with the same variables share them.
    pub first_holder: u32,
}
