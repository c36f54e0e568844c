//! The pass over one function, and the steps that change what the registers hold.

use super::state::State;
use crate::regalloc::flow::Flow;
use crate::regalloc::liveness::Liveness;
use crate::regalloc::{
    Action, Cause, Edit, Edits, Fault, Function, InstId, PhysReg, RegSet, Use, UseId, Var, VarId,
};

/// The fault is boxed, so that the outcome of each step fits in registers.
pub(in crate::regalloc) type Assigned<T> = Result<T, Box<Fault>>;

/// The pass over one function. Each file of this folder adds the methods for one job.
pub(super) struct Assigner<'a> {
    pub function: &'a mut Function,
    pub flow: &'a Flow,
    pub liveness: &'a Liveness,
    pub work: &'a mut State,
    pub edits: &'a mut Edits,
    /// The current instruction, and the position of its first use.
    pub inst: InstId,
    pub position: UseId,
}

impl<'a> Assigner<'a> {
    #[inline]
    pub fn new(
        function: &'a mut Function,
        flow: &'a Flow,
        liveness: &'a Liveness,
        work: &'a mut State,
        edits: &'a mut Edits,
    ) -> Self {
        work.reset(function, flow, liveness);
        Self {
            function,
            flow,
            liveness,
            work,
            edits,
            inst: InstId::FIRST,
            position: UseId::FIRST,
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
    #[inline(always)]
    pub fn occupy(&mut self, reg: PhysReg, id: VarId) {
        self.work.occupy(reg, id, &mut self.function.vars[id]);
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

    /// The same for a set, which is most often empty.
    #[inline(always)]
    pub fn release_all(&mut self, regs: RegSet) {
        if !regs.is_empty() {
            (self.work.registers).release_all(regs, &mut self.function.vars);
        }
    }

    /// Frees the register of `id`, if it has one, without saving its value.
    #[inline(always)]
    pub fn forget(&mut self, id: VarId) {
        self.work.registers.forget(id, &mut self.function.vars);
    }

    /// Frees the occupied `reg`, and saves its value.
    #[inline(always)]
    pub fn evict(&mut self, reg: PhysReg) {
        let id = self.work.registers.holder(reg);
        debug_assert!(!self.var(id).is_unspillable());
        if self.work.registers.dirty.has(reg) && !self.var(id).is_rematerialised() {
            self.reserve_slot(id);
            self.insert(id, Action::Store(reg));
        }
        self.release(reg);
    }

    /// Copies `id` from its register into the free `to`. The copy is not tracked.
    pub fn copy_into(&mut self, to: PhysReg, id: VarId) {
        let from = self.var(id).reg;
        debug_assert!(from.is_some() && !self.work.registers.occupied.has(to));
        self.work.changed |= RegSet::single(to);
        self.insert(id, Action::Move { to, from });
    }

    /// Makes the free `to` the register of `id`.
    pub fn move_into(&mut self, to: PhysReg, id: VarId) {
        let from = self.var(id).reg;
        if from.is_none() {
            return self.load_into(to, id);
        }
        self.insert(id, Action::Move { to, from });
        if self.work.registers.dirty.has(from) {
            self.work.registers.dirty |= RegSet::single(to);
        }
        self.release(from);
        self.occupy(to, id);
    }

    /// The same for a variable that is in no register.
    #[inline(always)]
    pub fn load_into(&mut self, to: PhysReg, id: VarId) {
        debug_assert!(!self.var(id).is_unspillable());
        self.reserve_slot(id);
        self.occupy(to, id);
        self.insert(id, Action::Load(to));
    }

    /// Notes that the slot of `id` is used, if it is a variable that has one.
    #[inline]
    pub fn reserve_slot(&mut self, id: VarId) {
        self.work.reserve_slot(id, &mut self.function.vars[id]);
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
    #[inline(always)]
    pub fn pass(&mut self, position: UseId) -> Use {
        let used = self.function.uses[position];
        self.function.vars[used.var].next_use = used.next;
        used
    }

    /// Whether the value is needed after `used`.
    #[inline]
    pub fn outlives(&self, used: Use) -> bool {
        used.is(Use::READ_AGAIN) || self.work.live_out.outlives(used, self.var(used.var))
    }

    #[cold]
    pub fn fault(&self, cause: Cause, var: VarId) -> Box<Fault> {
        let inst = self.inst;
        Box::new(Fault { cause, inst, var })
    }
}
