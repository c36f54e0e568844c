//! The state of the pass, and the steps that change what the registers hold.

use super::entry_states::EntryStates;
use super::loops::{CurrentLoop, Planner};
use super::registers::Registers;
use crate::regalloc::flow::Flow;
use crate::regalloc::live_set::LiveSet;
use crate::regalloc::liveness::Liveness;
use crate::regalloc::mover::ParallelMove;
use crate::regalloc::{
    Action, Cause, Edit, Edits, Fault, Function, InstId, Machine, PhysReg, RegSet, Use, UseId, Var,
    VarId,
};

/// What the pass keeps from function to function.
#[derive(Default)]
pub(in crate::regalloc) struct Buffers {
    /// The variables that need a slot.
    pub spilled: Vec<VarId>,
    pub(super) registers: Registers,
    pub(super) entries: EntryStates,
    /// At the end of the current block.
    pub(super) live_out: LiveSet,
    /// At the block that an edge leads to.
    pub(super) live_in: LiveSet,
    pub(super) mover: ParallelMove,
    pub(super) planner: Planner,
    pub(super) current_loop: CurrentLoop,
}

/// The pass over one function. Each file of this folder adds the methods for one job.
pub(super) struct Assigner<'a> {
    pub function: &'a mut Function,
    pub machine: &'a Machine,
    pub flow: &'a Flow,
    pub liveness: &'a Liveness,
    pub work: &'a mut Buffers,
    pub edits: &'a mut Edits,
    /// The current instruction, and the position of its first use.
    pub inst: InstId,
    pub position: UseId,
    /// How many calls lie behind, and the position of the next, or `NONE`.
    pub calls_passed: usize,
    pub next_call: UseId,
    /// Every register that was given out or clobbered.
    pub changed: RegSet,
}

impl<'a> Assigner<'a> {
    #[inline]
    pub fn new(
        function: &'a mut Function,
        machine: &'a Machine,
        flow: &'a Flow,
        liveness: &'a Liveness,
        work: &'a mut Buffers,
        edits: &'a mut Edits,
    ) -> Self {
        work.spilled.clear();
        work.registers.clear();
        work.entries.reset(function.block_count());
        for &edge in &function.pad_edges {
            let pad = function.edges[edge];
            if work.entries.get(pad).is_none() {
                work.entries.fix(pad, &mut work.registers, RegSet::EMPTY);
            }
        }
        work.live_out.reset(liveness);
        work.live_in.reset(liveness);
        work.planner.reset(function, flow);
        work.current_loop.leave();
        Self {
            calls_passed: 0,
            next_call: function.calls.first().copied().unwrap_or(UseId::NONE),
            function,
            machine,
            flow,
            liveness,
            work,
            edits,
            inst: InstId::FIRST,
            position: UseId::FIRST,
            changed: RegSet::EMPTY,
        }
    }

    #[inline]
    pub fn var(&self, id: VarId) -> &Var {
        &self.function.vars[id]
    }

    #[inline]
    pub fn holder(&self, reg: PhysReg) -> &Var {
        self.var(self.work.registers.holder(reg))
    }

    #[inline]
    pub fn free_of(&self, regs: RegSet) -> RegSet {
        regs - self.work.registers.occupied
    }

    /// Notes that `id`, which is in no register, is now in the free `reg`.
    #[inline]
    pub fn occupy(&mut self, reg: PhysReg, id: VarId) {
        let var = &mut self.function.vars[id];
        debug_assert!(var.reg.is_none() && self.machine.bank(var.bank).has(reg));
        var.reg = reg;
        if !self.work.current_loop.houses(id, var.home) {
            var.home = reg;
        }
        self.work.registers.set(reg, id);
        self.changed |= RegSet::single(reg);
    }

    /// The same for a value that is not in its slot.
    #[inline]
    pub fn occupy_dirty(&mut self, reg: PhysReg, id: VarId) {
        self.occupy(reg, id);
        self.work.registers.dirty |= RegSet::single(reg);
    }

    /// Frees the occupied `reg` without saving its value.
    #[inline]
    pub fn release(&mut self, reg: PhysReg) {
        self.work.registers.release(reg, &mut self.function.vars);
    }

    /// Frees the occupied `reg`, and saves its value.
    #[inline]
    pub fn evict(&mut self, reg: PhysReg) {
        let id = self.work.registers.holder(reg);
        debug_assert!(!self.var(id).is_unspillable());
        if self.work.registers.dirty.has(reg) && !self.var(id).is_rematerialised() {
            self.reserve_slot(id);
            self.insert(id, Action::Store(reg));
        }
        self.release(reg);
    }

    /// Copies `id` into the free `to`, from wherever it is. The copy is not tracked.
    #[inline]
    pub fn copy_into(&mut self, to: PhysReg, id: VarId) {
        debug_assert!(!self.work.registers.occupied.has(to));
        self.changed |= RegSet::single(to);
        match self.var(id).reg {
            PhysReg::NONE => {
                debug_assert!(!self.var(id).is_unspillable());
                self.reserve_slot(id);
                self.insert(id, Action::Load(to));
            }
            from => self.insert(id, Action::Move { to, from }),
        }
    }

    /// Makes the free `to` the register of `id`.
    #[inline]
    pub fn move_into(&mut self, to: PhysReg, id: VarId) {
        self.copy_into(to, id);
        let from = self.var(id).reg;
        if from.is_some() {
            if self.work.registers.dirty.has(from) {
                self.work.registers.dirty |= RegSet::single(to);
            }
            self.release(from);
        }
        self.occupy(to, id);
    }

    /// Notes that the slot of `id` is used, if it is a variable that has one.
    #[inline]
    pub fn reserve_slot(&mut self, id: VarId) {
        let var = &mut self.function.vars[id];
        if !var.is(Var::SPILLED | Var::ON_STACK) && var.has_slot() {
            var.flags |= Var::SPILLED;
            self.work.spilled.push(id);
        }
    }

    /// Puts an edit in front of the current instruction.
    #[inline]
    pub fn insert(&mut self, var: VarId, action: Action) {
        self.edits.inline.push(Edit {
            before: self.inst,
            var,
            action,
            on_edge: false,
        });
    }

    /// Moves a variable's next use beyond the use at `position`, which it returns.
    #[inline]
    pub fn pass(&mut self, position: UseId) -> Use {
        let used = self.function.uses[position];
        self.function.vars[used.var].next_use = used.next;
        used
    }

    /// Whether the value is needed after `used`.
    #[inline]
    pub fn outlives(&self, used: Use) -> bool {
        self.work.live_out.outlives(used, self.var(used.var))
    }

    /// Those registers that would have to be saved if they were used now.
    #[inline]
    pub fn costly(&self) -> RegSet {
        self.machine.costly - self.changed
    }

    pub fn fault(&self, cause: Cause, var: VarId) -> Fault {
        Fault {
            cause,
            inst: self.inst,
            var,
        }
    }
}
