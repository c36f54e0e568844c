//! The contents of the registers where each block starts.

use super::registers::{EntryState, Registers};
use crate::regalloc::reg_set::MAX_REGS;
use crate::regalloc::{BlockId, IdVec, PhysReg, RegSet, VarId};
use crate::room::Room;

/// In place of a state that has yet to be fixed.
const OPEN: EntryState = EntryState {
    occupied: RegSet::EMPTY,
    dirty: RegSet::EMPTY,
    first_holder: u32::MAX,
};

/// The entry states that have been fixed. The first edge to reach a block fixes its state.
#[derive(Default)]
pub(super) struct EntryStates {
    states: IdVec<BlockId, EntryState>,
    holders: Vec<VarId>,
}

impl EntryStates {
    pub fn reset(&mut self, block_count: usize) {
        self.states.refill(block_count, OPEN);
        self.holders.clear();
    }

    #[inline]
    pub fn get(&self, block: BlockId) -> Option<EntryState> {
        Some(self.states[block]).filter(|state| state.first_holder != OPEN.first_holder)
    }

    /// Fixes the state of `block` as the `kept` part of `registers`.
    #[inline(always)]
    pub fn fix(&mut self, block: BlockId, registers: &mut Registers, kept: RegSet) {
        debug_assert!(self.get(block).is_none());
        let first_holder = match registers.origin_with(kept) {
            Some(origin) => origin.first_holder,
            None => self.add_holders(registers, kept),
        };
        self.states[block] = EntryState {
            occupied: kept,
            dirty: registers.dirty & kept,
            first_holder,
        };
    }

    /// Returns where they start.
    #[inline(never)]
    fn add_holders(&mut self, registers: &mut Registers, kept: RegSet) -> u32 {
        let first_holder = self.holders.len() as u32;
        self.holders.reserve(MAX_REGS);
        for reg in kept {
            self.holders.push_in_room(registers.holder(reg));
        }
        let state = EntryState {
            occupied: kept,
            dirty: RegSet::EMPTY,
            first_holder,
        };
        registers.set_origin(state, kept);
        first_holder
    }

    /// The state of `block`, which has been fixed.
    #[inline]
    pub fn of(&self, block: BlockId) -> EntryState {
        debug_assert!(self.get(block).is_some());
        self.states[block]
    }

    #[inline]
    pub fn add_dirty(&mut self, block: BlockId, dirty: RegSet) {
        let state = &mut self.states[block];
        debug_assert!((dirty - state.occupied).is_empty());
        state.dirty |= dirty;
    }

    /// The variable that `state` has in `reg`.
    #[inline]
    pub fn holder(&self, state: EntryState, reg: PhysReg) -> VarId {
        let lower = RegSet(RegSet::single(reg).0 - 1) & state.occupied;
        self.holders[state.first_holder as usize + lower.len()]
    }

    /// Some of the registers that have the variable which `state` wants there. The more, the better.
    #[inline(always)]
    pub fn in_place(&self, state: EntryState, registers: &Registers) -> RegSet {
        (registers.intact_of(state)).unwrap_or_else(|| self.compare(state, registers))
    }

    #[inline(never)]
    fn compare(&self, state: EntryState, registers: &Registers) -> RegSet {
        let same = |(reg, id)| RegSet::single(reg).only_if(registers.last_holder(reg) == id);
        let same = self.contents(state).map(same);
        same.fold(RegSet::EMPTY, |all, one| all | one) & registers.occupied
    }

    /// Each register of `state` with its variable.
    #[inline]
    pub fn contents(&self, state: EntryState) -> impl Iterator<Item = (PhysReg, VarId)> {
        let holders = &self.holders[state.first_holder as usize..];
        state.occupied.zip(holders.iter().copied())
    }
}
