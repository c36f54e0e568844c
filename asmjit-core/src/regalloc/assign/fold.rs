//! The cost model for *folding*: when an instruction takes a variable's slot as its operand, in
//! place of a register. An instruction folds at most one use.

use super::assigner::Assigner;
use super::choice::{idleness, use_after};
use super::own::Own;
use super::state::State;
use crate::regalloc::{Function, Location, PhysReg, RegSet, Use, UseId, Var};

/// A variable is *busy*, and worth another's register, if it has three more uses within this many
/// positions. The figure assumes that a trade takes about as much code as four slot operands add.
const BUSY_SPAN: u32 = 12;
/// The first of those uses is then about this far away. Beyond it, the others are not looked up.
const BUSY_GAP: u32 = BUSY_SPAN / 3;

/// The instruction that a use may be folded in.
pub(super) struct Folding {
    /// That of its first use.
    pub position: UseId,
    /// The registers that the use cannot have.
    pub locked: RegSet,
    /// The instruction is plain, and its other uses are all reads that are in place.
    pub is_sole_need: bool,
}

impl Folding {
    /// For an instruction that has a result.
    #[inline]
    pub fn beside_result(position: UseId, locked: RegSet) -> Self {
        Self {
            position,
            locked,
            is_sole_need: false,
        }
    }
}

impl State {
    /// The first clause of `prefers_slot`, which is all that the short way needs for reads. An
    /// instruction that lacks nothing else does not evict one variable to reload another as idle,
    /// nor load one that a call would destroy before its next use.
    #[inline(always)]
    pub(super) fn keeps_in_slot(
        &self,
        uses: &[Use],
        used: Use,
        var: &Var,
        position: UseId,
    ) -> bool {
        let allowed = self.machine.allowed(used.constraint);
        let free = allowed - self.registers.occupied;
        let is_idle = || {
            used.next.since(position) > BUSY_GAP
                || use_after(uses, use_after(uses, used.next)).since(position) > BUSY_SPAN
        };
        used.is(Use::FOLDABLE)
            && var.is(Var::SPILLED)
            && !self.has_priorities
            && (!(allowed & self.current_loop.crowded).is_empty()
                || (free.is_empty() && is_idle())
                || ((free - self.clobbered).is_empty()
                    && used.next.is_some()
                    && used.next >= self.next_call))
    }

    /// Unless this holds, `prefers_slot` does not for a result that one of the `free` registers can take.
    #[inline(always)]
    pub(super) fn may_fold_result(&self, used: &Use, var: &Var, free: RegSet) -> bool {
        let current = &self.current_loop;
        used.is(Use::FOLDABLE)
            && match (free & current.crowded).is_empty() {
                true => var.last_use >= self.next_call && (free - self.clobbered).is_empty(),
                false => self.planner.left_out(used.var, current.id),
            }
    }

    /// Whether `used`, whose variable is in no register, is best served by its slot.
    #[inline(always)]
    pub(super) fn prefers_slot(
        &self,
        vars: &[Var],
        uses: &[Use],
        used: &Use,
        how: &Folding,
    ) -> bool {
        let Folding {
            position,
            locked,
            is_sole_need,
        } = *how;
        let used = *used;
        let var = &vars[used.var.index()];
        debug_assert_eq!(var.reg, PhysReg::NONE);
        if !used.is(Use::FOLDABLE) || !(var.is(Var::SPILLED) || var.has_slot()) {
            return false;
        }
        if is_sole_need && self.keeps_in_slot(uses, used, var, position) {
            return true;
        }
        if !self.live_out.outlives(used, var) {
            return used.is(Use::READ);
        }
        let allowed = self.machine.allowed(used.constraint) - locked;
        let current = &self.current_loop;
        if !(allowed & current.crowded).is_empty() {
            // The loop's plan has shared out the registers, and left the rest for temporaries.
            return self.planner.left_out(used.var, current.id);
        }
        let second = use_after(uses, used.next);
        let free = allowed - self.registers.occupied;
        let crosses_call = || second.min(var.last_use) >= self.next_call;
        if !(free.is_empty() || (crosses_call() && (free - self.clobbered).is_empty())) {
            return false;
        }
        let third = use_after(uses, second);
        let horizon = match used.is(Use::READ) {
            true => third,
            false => third.min(var.last_use),
        };
        let outranked =
            |reg: PhysReg| vars[self.registers.holder(reg).index()].priority > var.priority;
        let is_busy = horizon.since(position) <= BUSY_SPAN && horizon < self.next_call;
        let taken = allowed & self.registers.occupied;
        !(is_busy || (self.has_priorities && taken.into_iter().any(outranked)))
    }
}

impl Assigner<'_> {
    /// Whether the result `used` of the current instruction is best left in its slot.
    #[inline(always)]
    pub(super) fn folds_result(&self, used: Use, locked: RegSet) -> bool {
        used.is(Use::FOLDABLE) && self.prefers_slot_for_result(used, locked)
    }

    #[inline(never)]
    fn prefers_slot_for_result(&self, used: Use, locked: RegSet) -> bool {
        let how = &Folding::beside_result(self.position, locked);
        let Function { vars, uses, .. } = &*self.function;
        self.work.prefers_slot(vars, uses, &used, how)
    }

    /// The read to serve from its slot: of several, the one that stays idle longest. In a crowded
    /// loop it is the one that also writes, so that the other passes through a register clean.
    #[inline(always)]
    pub(super) fn choose_folded(&self, reads: Own, how: &Folding) -> Option<UseId> {
        let Function { vars, uses, .. } = &*self.function;
        let (own, mut best) = (reads.of(uses), None::<(usize, &Use)>);
        for place in (0..reads.count).rev() {
            let (earlier, used) = (&own[..place], &own[place]);
            if used.location != Location::of(PhysReg::NONE)
                || !used.is(Use::FOLDABLE)
                || used.next < reads.span().end
                || earlier.iter().any(|it| it.var == used.var)
                || !self.work.prefers_slot(vars, uses, used, how)
            {
                continue;
            }
            let idleness = |used: &Use| idleness(uses, used.next);
            if best.is_none_or(|(_, best)| idleness(used) > idleness(best)) {
                best = Some((place, used));
                // What is loaded before a call is spilled at it, which is free only if it is clean.
                if !self.work.current_loop.crowded.is_empty() || self.work.next_call.is_some() {
                    break;
                }
            }
        }
        best.map(|(place, _)| UseId::new(reads.start.index() + place))
    }

    /// Serves the use at `position` from its variable's slot.
    #[inline]
    pub(super) fn fold(&mut self, position: UseId) {
        let used = &mut self.function.uses[position];
        used.location = Location::SLOT;
        let id = used.var;
        self.reserve_slot(id);
    }
}
