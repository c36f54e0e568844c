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
    /// The latest entry state that they were in, or came close to.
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
        self.set_origin(EntryState::default(), RegSet::EMPTY);
    }

    /// Becomes the `kept` part of `other`.
    #[inline]
    pub fn take_over(&mut self, other: &Self, kept: RegSet) {
        self.clear();
        (self.holders, self.occupied, self.dirty) = (other.holders, kept, other.dirty & kept);
    }

    /// Notes that the `intact` registers have the variables that `state` has there.
    pub fn set_origin(&mut self, state: EntryState, intact: RegSet) {
        (self.origin, self.intact) = (state, intact);
    }

    /// The registers that are known to be as in `state`, if anything is known of it.
    #[inline]
    pub fn intact_of(&self, state: EntryState) -> Option<RegSet> {
        let is_origin = (self.origin.first_holder == state.first_holder)
            & (self.origin.occupied == state.occupied);
        is_origin.then_some(self.intact)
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

    /// The variable that is in `reg`, or was.
    #[inline]
    pub fn last_holder(&self, reg: PhysReg) -> VarId {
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
