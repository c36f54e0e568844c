//! The general way through an instruction, and the kinds that have rules of their own.

use super::assigner::Assigner;
use crate::regalloc::{Action, Cause, Fault, Kind, NO_REG, RegSet, Use};

impl Assigner<'_> {
    /// Assigns the current instruction, whatever it is, and steps to the next.
    #[inline]
    pub(super) fn take_general_way(&mut self) -> Result<(), Fault> {
        let inst = self.function.insts[self.inst as usize];
        let first = self.position as usize;
        let uses = first..first + usize::from(inst.use_count);
        match inst.kind {
            Kind::Copy if self.try_coalesce(first) => {}
            Kind::Constant if self.try_constant(first) => {}
            Kind::Promise => _ = self.pass(first),
            Kind::StackParam => self.assign_stack_param(first)?,
            Kind::Spill => self.assign_spill(first)?,
            Kind::Boundary(clobber) => self.assign_boundary(clobber, uses)?,
            kind => self.assign_operands(kind, uses)?,
        }
        self.position += u32::from(inst.use_count);
        self.inst += 1;
        Ok(())
    }

    /// Lets the target of a copy take over the register of a source that dies.
    #[inline]
    fn try_coalesce(&mut self, first: usize) -> bool {
        let (source, target) = (self.function.uses[first], self.function.uses[first + 1]);
        let (reg, var) = (self.var(source.var).reg, self.var(target.var));
        let current = &self.work.current_loop;
        // A variable that the loop expects elsewhere would only have to move later.
        let expected_elsewhere = current.houses(target.var, var.home) && var.home != reg;
        let fits = self.machine.allowed(target.constraint).has(reg);
        if !fits || expected_elsewhere || self.outlives(source) || !self.outlives(target) {
            return false;
        }
        self.release(reg);
        if self.var(target.var).reg != NO_REG {
            self.release(self.var(target.var).reg);
        }
        self.occupy_dirty(reg, target.var);
        for k in [first, first + 1] {
            self.function.uses[k].reg = reg;
            self.pass(k);
        }
        true
    }

    /// Gives a constant a register that costs nothing, or else leaves it to be made where it is used.
    #[inline]
    fn try_constant(&mut self, position: usize) -> bool {
        let used = self.function.uses[position];
        let cheap = self.free_of(self.machine.set(used.constraint) - self.costly());
        let var = self.var(used.var);
        if !var.is_constant() || var.reg != NO_REG {
            return false;
        }
        if !cheap.is_empty() && self.outlives(used) {
            let reg = self.choose(used.var, cheap);
            self.occupy(reg, used.var);
            self.function.uses[position].reg = reg;
        }
        self.pass(position);
        true
    }

    /// Leaves a parameter where it arrived, unless that cannot serve as its slot.
    #[inline(never)]
    fn assign_stack_param(&mut self, position: usize) -> Result<(), Fault> {
        let used = self.pass(position);
        self.function.uses[position].reg = Use::IN_SLOT;
        if !self.var(used.var).has_slot() && self.outlives(used) {
            let allowed = self.machine.allowed(used.constraint);
            let reg = self.take(used.var, allowed, RegSet::EMPTY)?;
            self.insert(used.var, Action::Receive(reg));
            self.occupy_dirty(reg, used.var);
        }
        Ok(())
    }

    #[cold]
    fn assign_spill(&mut self, position: usize) -> Result<(), Fault> {
        let used = self.pass(position);
        let var = self.var(used.var);
        if var.is_pinned() {
            return Err(self.fault(Cause::PinnedSpilled, used.var));
        }
        if var.reg != NO_REG {
            self.evict(var.reg);
        }
        Ok(())
    }
}
