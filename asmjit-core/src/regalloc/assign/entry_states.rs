//! The contents of the registers where each block starts.

use super::registers::{EntryState, Registers};
use crate::regalloc::{NONE, RegSet};

/// The entry states that have been fixed. The first edge to reach a block fixes its state.
#[derive(Default)]
pub(super) struct EntryStates {
    of_block: Vec<u32>,
    states: Vec<EntryState>,
    holders: Vec<u32>,
}

impl EntryStates {
    pub fn reset(&mut self, block_count: usize) {
        self.of_block.clear();
        self.of_block.resize(block_count, NONE);
        self.states.clear();
        self.holders.clear();
    }

    #[inline]
    pub fn get(&self, block: usize) -> Option<EntryState> {
        self.states.get(self.of_block[block] as usize).copied()
    }

    /// Fixes the state of `block` as the `kept` part of `registers`.
    #[inline]
    pub fn fix(&mut self, block: usize, registers: &mut Registers, kept: RegSet) -> EntryState {
        debug_assert!(self.get(block).is_none());
        let shared = registers.origin_with(kept);
        let state = EntryState {
            occupied: kept,
            dirty: registers.dirty & kept,
            first_holder: shared.map_or(self.holders.len() as u32, |origin| origin.first_holder),
        };
        if shared.is_none() {
            self.holders.reserve(kept.len());
            for reg in kept {
                self.holders.push(registers.holder(reg));
            }
            registers.set_origin(state);
        }
        self.of_block[block] = self.states.len() as u32;
        self.states.push(state);
        state
    }

    pub fn add_dirty(&mut self, block: usize, dirty: RegSet) {
        let state = &mut self.states[self.of_block[block] as usize];
        debug_assert!((dirty - state.occupied).is_empty());
        state.dirty |= dirty;
    }

    /// Each register of `state` with its variable.
    #[inline]
    pub fn contents(&self, state: EntryState) -> impl Iterator<Item = (u8, u32)> {
        let holders = &self.holders[state.first_holder as usize..];
        state.occupied.zip(holders.iter().copied())
    }
}
