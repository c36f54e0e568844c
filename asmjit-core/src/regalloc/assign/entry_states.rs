//! The contents of the registers where each block starts.

use super::registers::{EntryState, Registers};
use crate::regalloc::index::define_ids;
use crate::regalloc::reg_set::MAX_REGS;
use crate::regalloc::{BlockId, IdVec, PhysReg, RegSet, VarId};
use crate::room::Room;

define_ids! {
    struct StateId(u32);
}

/// The entry states that have been fixed. The first edge to reach a block fixes its state.
#[derive(Default)]
pub(super) struct EntryStates {
    of_block: IdVec<BlockId, StateId>,
    states: IdVec<StateId, EntryState>,
    holders: Vec<VarId>,
}

impl EntryStates {
    pub fn reset(&mut self, block_count: usize) {
        self.of_block.refill(block_count, StateId::NONE);
        self.states.clear();
        self.holders.clear();
    }

    #[inline]
    pub fn get(&self, block: BlockId) -> Option<EntryState> {
        self.states.get(self.of_block[block]).copied()
    }

    /// Fixes the state of `block` as the `kept` part of `registers`.
    #[inline]
    pub fn fix(&mut self, block: BlockId, registers: &mut Registers, kept: RegSet) -> EntryState {
        debug_assert!(self.get(block).is_none());
        let shared = registers.origin_with(kept);
        let state = EntryState {
            occupied: kept,
            dirty: registers.dirty & kept,
            first_holder: shared.map_or(self.holders.len() as u32, |origin| origin.first_holder),
        };
        if shared.is_none() {
            self.holders.reserve(MAX_REGS);
            for reg in kept {
                self.holders.push_in_room(registers.holder(reg));
            }
            registers.set_origin(state);
        }
        self.of_block[block] = self.states.push(state);
        state
    }

    pub fn add_dirty(&mut self, block: BlockId, dirty: RegSet) {
        let state = &mut self.states[self.of_block[block]];
        debug_assert!((dirty - state.occupied).is_empty());
        state.dirty |= dirty;
    }

    /// The variable that `state` has in `reg`.
    #[inline]
    pub fn holder(&self, state: EntryState, reg: PhysReg) -> VarId {
        let lower = RegSet(RegSet::single(reg).0 - 1) & state.occupied;
        self.holders[state.first_holder as usize + lower.len()]
    }

    /// Each register of `state` with its variable.
    #[inline]
    pub fn contents(&self, state: EntryState) -> impl Iterator<Item = (PhysReg, VarId)> {
        let holders = &self.holders[state.first_holder as usize..];
        state.occupied.zip(holders.iter().copied())
    }
}
