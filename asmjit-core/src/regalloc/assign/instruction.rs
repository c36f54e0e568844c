//! The general way through an instruction, and the kinds that have rules of their own.

use super::assigner::{Assigned, Assigner};
use super::state::State;
use crate::regalloc::{Action, Cause, Kind, Location, RegSet, Span, Use, UseId, Var};

impl Assigner<'_> {
    /// Assigns the current instruction, whatever it is, and steps to the next.
    #[inline(always)]
    pub(super) fn take_general_way(&mut self) -> Assigned<()> {
        let inst = self.function.insts[self.inst];
        let uses = inst.uses_from(self.position);
        match inst.kind {
            Kind::Plain => self.assign_operands(Kind::Plain, uses)?,
            Kind::Boundary(clobber) => self.assign_boundary(clobber, uses)?,
            kind => self.assign_special(kind, uses)?,
        }
        (self.inst, self.position) = (self.inst.next(), uses.end);
        Ok(())
    }

    #[inline(never)]
    fn assign_special(&mut self, kind: Kind, uses: Span<UseId>) -> Assigned<()> {
        let (vars, own) = (&mut self.function.vars, &mut self.function.uses[uses]);
        match kind {
            Kind::Copy if self.work.try_coalesce(vars, own) => {}
            Kind::Constant if self.work.try_constant(vars, own) => {}
            Kind::Rematerialised => _ = self.pass(uses.start),
            Kind::Forwarded => self.skip_copy(uses.start),
            Kind::StackParam => return self.assign_stack_param(uses.start),
            Kind::Spill => return self.assign_spill(uses.start),
            #[cfg(feature = "aarch64")]
            Kind::List(lists) => return self.assign_lists(lists, uses),
            #[cfg(feature = "aarch64")]
            Kind::Stretch => return self.start_stretch(uses),
            kind => return self.assign_operands(kind, uses),
        }
        Ok(())
    }

    /// The target of a forwarded copy gets no value, and its old one is dead.
    #[inline]
    fn skip_copy(&mut self, first: UseId) {
        self.pass(first);
        let target = self.pass(first.next());
        self.forget(target.var);
    }

    /// Leaves a parameter where it arrived, unless that cannot serve as its slot.
    #[inline(never)]
    fn assign_stack_param(&mut self, position: UseId) -> Assigned<()> {
        let used = self.pass(position);
        self.function.uses[position].location = Location::SLOT;
        if !self.var(used.var).has_slot() && self.outlives(used) {
            let allowed = self.work.machine.allowed(used.constraint);
            let reg = self.take(used.var, allowed, RegSet::EMPTY)?;
            self.insert(used.var, Action::Receive(reg));
            self.occupy_dirty(reg, used.var);
        }
        Ok(())
    }

    #[cold]
    fn assign_spill(&mut self, position: UseId) -> Assigned<()> {
        let used = self.pass(position);
        let var = self.var(used.var);
        if var.is_unspillable() {
            return Err(self.fault(Cause::UnspillableSpilled, used.var));
        }
        if var.reg.is_some() {
            self.evict(var.reg);
        }
        Ok(())
    }
}

/// Each takes the uses of one instruction. If it declines, that is assigned like any other.
impl State {
    /// Lets the target of a copy take over the register of a source that dies.
    #[inline(never)]
    pub(super) fn try_coalesce(&mut self, vars: &mut [Var], uses: &mut [Use]) -> bool {
        let [source, target] = uses else {
            return false;
        };
        let (from, to) = (&vars[source.var.index()], &vars[target.var.index()]);
        let reg = from.reg;
        if self.live_out.outlives(*source, from)
            || !self.machine.allowed(target.constraint).has(reg)
            || !self.live_out.outlives(*target, to)
            // A variable that the loop expects elsewhere would only have to move later.
            || (to.home != reg && self.current_loop.houses(target.var, to.home))
        {
            return false;
        }
        self.registers.release(reg, vars);
        self.registers.forget(target.var, vars);
        (source.location, target.location) = (Location::of(reg), Location::of(reg));
        vars[source.var.index()].next_use = source.next;
        let to = &mut vars[target.var.index()];
        to.next_use = target.next;
        self.occupy(reg, target.var, to);
        self.registers.dirty |= RegSet::single(reg);
        true
    }

    /// Gives a constant a register that costs nothing, or else leaves it to be made where it is used.
    #[inline(never)]
    pub(super) fn try_constant(&mut self, vars: &mut [Var], uses: &mut [Use]) -> bool {
        let [used] = uses else {
            return false;
        };
        let var = &mut vars[used.var.index()];
        if !var.is_rematerialised() || var.reg.is_some() {
            return false;
        }
        var.next_use = used.next;
        let cheap = self.machine.allowed(used.constraint) - self.costly() - self.registers.occupied;
        if !cheap.is_empty() && self.live_out.outlives(*used, var) {
            let reg = self.choose(vars, used.var, cheap);
            self.occupy(reg, used.var, &mut vars[used.var.index()]);
            used.location = Location::of(reg);
        }
        true
    }
}
