//! Reconciles the registers on one edge. The first edge to reach a block fixes the block's entry
//! state, and later ones conform to it.

use super::assigner::Assigner;
use super::loops::Arrival;
use super::registers::EntryState;
use crate::regalloc::{Action, BlockId, Edit, InstId, RegSet};

/// The registers that may be dirty on an edge to `target`, whose entry has `state`. A block that
/// lies ahead can still learn that a slot is out of date.
#[inline]
fn may_stay_dirty(state: EntryState, source: BlockId, target: BlockId) -> RegSet {
    match target > source {
        true => state.occupied,
        false => state.dirty,
    }
}

impl Assigner<'_> {
    /// Loads what is live at the start of `block`.
    #[inline]
    pub(super) fn look_at(&mut self, block: BlockId) {
        let live_in = &mut self.work.live_in;
        live_in.load(self.liveness, block, |entry| entry.live_in);
    }

    /// Those of `regs` whose variable is live at the block last looked at.
    #[inline(never)]
    pub(super) fn live_among(&self, regs: RegSet) -> RegSet {
        let (work, vars) = (&*self.work, self.function.vars.as_slice());
        regs.those(|reg| work.live_in.has(&vars[work.registers.holder(reg).index()]))
    }

    /// The registers that are live on the edge from the current block to the one last looked at.
    #[inline(always)]
    pub(super) fn survivors(&self) -> RegSet {
        /// If more die, it is quicker to ask of each register.
        const FEW: usize = 4;
        let (work, function) = (&*self.work, &*self.function);
        let mut survivors = work.registers.occupied;
        // All that is in a register is live at the block's end.
        for (count, dying) in (work.live_out.beyond(&work.live_in, self.liveness)).enumerate() {
            if count == FEW {
                return self.live_among(survivors);
            }
            survivors -= RegSet::of(function.vars[function.nonlocals[dying]].reg);
        }
        survivors
    }

    /// Fixes the state of `target`, which was last looked at, for a first arrival from `source`.
    /// Returns whether that may differ from the `live` part of the current one.
    #[inline(always)]
    pub(super) fn fix_state(&mut self, target: BlockId, source: BlockId, mut live: RegSet) -> bool {
        if self.flow.enters_loop(source, target) {
            return self.plan_loop(target, live);
        }
        // What merely passes through a crowded loop's spare registers is not worth a reload.
        let current = &self.work.current_loop;
        for reg in (live & current.crowded) - current.reserved - self.work.registers.dirty {
            if self
                .work
                .planner
                .left_out(self.work.registers.holder(reg), current.id)
            {
                live -= RegSet::of(reg);
            }
        }
        (self.work.entries).fix(target, &mut self.work.registers, live);
        false
    }

    /// The part of `fix_state` for an edge that enters the loop of `target`.
    #[inline(never)]
    fn plan_loop(&mut self, target: BlockId, live: RegSet) -> bool {
        let (costly, work) = (self.work.costly(), &mut *self.work);
        let arrival = Arrival {
            function: self.function,
            machine: &work.machine,
            flow: self.flow,
            liveness: self.liveness,
            live_in: &work.live_in,
            registers: &work.registers,
            live,
            costly,
        };
        let is_constant =
            |reg| arrival.function.vars[work.registers.holder(reg)].is_rematerialised();
        // Then a plan would leave all as it is.
        let is_settled = work.is_roomy
            && work.live_in.len_of_one_batch() == live.len()
            && (live - work.registers.dirty).all(is_constant);
        if !is_settled && let Some((chosen, staying)) = work.planner.plan(target, &arrival) {
            work.entries.fix(target, chosen, chosen.occupied);
            work.registers.set_origin(work.entries.of(target), staying);
            return true;
        }
        // Anything may be written in there, and a clean register would cost a store each time.
        work.entries.fix(target, &mut work.registers, live);
        work.entries.add_dirty(target, live);
        false
    }

    /// Appends to `in_stubs` what turns the current state into that of `target`, and leaves the
    /// current state as it is. Returns the registers that the target's takes over.
    #[inline(always)]
    pub(super) fn conform(&mut self, source: BlockId, target: BlockId, before: InstId) -> RegSet {
        let Some(state) = self.work.entries.get(target) else {
            return self.arrive_first(source, target, before);
        };
        match self.try_join(source, target, state) {
            true => state.occupied,
            false => self.move_to(source, target, before),
        }
    }

    /// The part of `conform` for a `state` that is known to need no edit. Returns whether it is.
    #[inline(always)]
    pub(super) fn try_join(&mut self, source: BlockId, target: BlockId, state: EntryState) -> bool {
        let dirty = self.work.registers.dirty;
        let joins = self.work.registers.matches(state)
            && (dirty - may_stay_dirty(state, source, target)).is_empty();
        if joins {
            self.work.entries.add_dirty(target, dirty);
        }
        joins
    }

    /// The part of `conform` for a target that has no state yet.
    #[inline(never)]
    fn arrive_first(&mut self, source: BlockId, target: BlockId, before: InstId) -> RegSet {
        self.look_at(target);
        match self.fix_state(target, source, self.survivors()) {
            true => self.move_to(source, target, before),
            false => self.work.entries.of(target).occupied,
        }
    }

    /// The part of `conform` for states that differ.
    #[inline(never)]
    fn move_to(&mut self, source: BlockId, target: BlockId, before: InstId) -> RegSet {
        self.look_at(target);
        let state = self.work.entries.of(target);
        let work = &mut *self.work;
        let dirty = work.registers.dirty;
        let may_stay_dirty = may_stay_dirty(state, source, target);
        let vars = self.function.vars.as_slice();
        let (stays, mut moved) = (work.entries.in_place(state, &work.registers), RegSet::EMPTY);
        let (mut newly_dirty, mut unsaved) = (RegSet::EMPTY, dirty);
        for to in state.occupied - stays {
            let id = work.entries.holder(state, to);
            let from = vars[id.index()].reg;
            work.mover.add(id, to, from);
            moved |= RegSet::of(from);
            if may_stay_dirty.has(to) && dirty.has(from) {
                newly_dirty |= RegSet::of(to);
                unsaved -= RegSet::of(from);
            }
        }
        moved |= stays;
        newly_dirty |= stays & may_stay_dirty & dirty;
        unsaved -= stays & may_stay_dirty;
        work.entries.add_dirty(target, newly_dirty);

        let first = self.edits.in_stubs.len();
        let edit = |var, action| Edit {
            before,
            var,
            action,
            on_edge: true,
        };
        let (work, vars) = (&mut *self.work, &mut self.function.vars);
        for reg in unsaved {
            let id = work.registers.holder(reg);
            if work.live_in.has(&vars[id]) && !vars[id].is_rematerialised() {
                debug_assert!(!vars[id].is_unspillable());
                self.edits.in_stubs.push(edit(id, Action::Store(reg)));
            }
        }
        let in_stubs = &mut self.edits.in_stubs;
        (work.mover).resolve(vars, |var, action| in_stubs.push(edit(var, action)));
        for &Edit { var, action, .. } in &in_stubs[first..] {
            if matches!(action, Action::Store(_) | Action::Load(_)) {
                work.reserve_slot(var, &mut vars[var]);
            }
        }
        moved
    }
}
