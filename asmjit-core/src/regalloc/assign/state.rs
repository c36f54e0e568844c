//! What the pass knows at one point, apart from the function. Its buffers serve the next function.

use super::entry_states::EntryStates;
use super::loops::{CurrentLoop, Planner};
use super::registers::Registers;
use crate::regalloc::flow::Flow;
use crate::regalloc::ids::BATCH_SIZE;
use crate::regalloc::live_set::LiveSet;
use crate::regalloc::liveness::Liveness;
use crate::regalloc::mover::ParallelMove;
use crate::regalloc::{Function, Machine, PhysReg, RegSet, UseId, Var, VarId};

#[derive(Default)]
pub(in crate::regalloc) struct State {
    pub machine: Machine,
    /// The variables that need a slot.
    pub spilled: Vec<VarId>,
    /// Every register that was given out or clobbered.
    pub changed: RegSet,
    pub(super) registers: Registers,
    pub(super) entries: EntryStates,
    /// At the end of the current block.
    pub(super) live_out: LiveSet,
    /// At the block that an edge leads to.
    pub(super) live_in: LiveSet,
    pub(super) mover: ParallelMove,
    pub(super) planner: Planner,
    pub(super) current_loop: CurrentLoop,
    /// How many calls lie behind, and the position of the next, or `NONE`.
    pub(super) calls_passed: usize,
    pub(super) next_call: UseId,
    /// Those of the function, for the cost model.
    pub(super) fixed: RegSet,
    pub(super) clobbered: RegSet,
    pub(super) has_priorities: bool,
    /// Every register below this one meets any constraint of its bank that is not fixed.
    pub(super) first_restricted: PhysReg,
    /// For a function with a loop: it has a register for each variable, any of which will do.
    pub(super) is_roomy: bool,
}

impl State {
    #[inline]
    pub(super) fn reset(&mut self, function: &Function, flow: &Flow, liveness: &Liveness) {
        self.spilled.clear();
        self.registers.clear();
        self.entries.reset(function.block_count());
        if !function.pad_edges.is_empty() {
            self.fix_pads(function);
        }
        self.live_out.reset(liveness);
        self.live_in.reset(liveness);
        self.current_loop.leave();
        (self.changed, self.calls_passed) = (RegSet::EMPTY, 0);
        self.next_call = function.calls.first().copied().unwrap_or(UseId::NONE);
        self.first_restricted = self.machine.first_restricted();
        self.take_summary(function);
        if !flow.loops.is_empty() {
            self.prepare_for_loops(function, flow);
        }
    }

    /// At a landing pad, no variable is in a register.
    #[cold]
    fn fix_pads(&mut self, function: &Function) {
        for &edge in &function.pad_edges {
            let pad = function.edges[edge];
            if self.entries.get(pad).is_none() {
                self.entries.fix(pad, &mut self.registers, RegSet::EMPTY);
            }
        }
    }

    #[inline(never)]
    fn prepare_for_loops(&mut self, function: &Function, flow: &Flow) {
        self.planner.reset(function, flow);
        self.is_roomy = self.has_room_for_all(function);
    }

    fn has_room_for_all(&self, function: &Function) -> bool {
        if function.vars.len() > BATCH_SIZE
            || !(function.fixed | function.clobbered | function.listed).is_empty()
            || self.first_restricted.is_some()
        {
            return false;
        }
        // A byte for each bank.
        let counts = function.vars.iter().map(|var| 1 << (8 * var.bank.index()));
        let mut counts = counts
            .sum::<u32>()
            .to_le_bytes()
            .into_iter()
            .zip(self.machine.sets);
        counts.all(|(count, bank)| count == 0 || usize::from(count) <= bank.len())
    }

    #[inline]
    pub(super) fn take_summary(&mut self, function: &Function) {
        (self.fixed, self.clobbered) = (function.fixed, function.clobbered);
        self.has_priorities = function.has_priorities;
    }

    /// Notes that `id`, which is `var` and in no register, is now in the free `reg`.
    #[inline(always)]
    pub(super) fn occupy(&mut self, reg: PhysReg, id: VarId, var: &mut Var) {
        // What stands for a clobber is never read, and may be in a register that nothing else gets.
        let is_allowed = self.machine.bank(var.bank).has(reg) || var.first_use == var.last_use;
        debug_assert!(var.reg.is_none() && is_allowed);
        if !self.current_loop.houses(id, var.home) {
            var.home = reg;
        }
        var.reg = reg;
        self.registers.set(reg, id);
        self.changed |= RegSet::single(reg);
    }

    /// Notes that the slot of `id`, which is `var`, is used, if it is a variable that has one.
    #[inline(always)]
    pub(super) fn reserve_slot(&mut self, id: VarId, var: &mut Var) {
        if !var.is(Var::SPILLED | Var::ON_STACK) {
            self.note_spill(id, var);
        }
    }

    #[inline(never)]
    fn note_spill(&mut self, id: VarId, var: &mut Var) {
        if var.has_slot() {
            var.flags |= Var::SPILLED;
            self.spilled.push(id);
        }
    }

    /// Those registers that would have to be saved if they were used now.
    #[inline]
    pub(super) fn costly(&self) -> RegSet {
        self.machine.costly - self.changed
    }
}
