//! The cost model for *folding*: when an instruction takes a variable's slot as its operand, in
//! place of a register. An instruction folds at most one use.

use super::assigner::Assigner;
use crate::regalloc::{Location, PhysReg, RegSet, Span, Use, UseId, Var};

/// A variable is *busy*, and worth another's register, if it has three more uses within this many
/// positions. The figure assumes that a trade takes about as much code as four slot operands add.
const BUSY_SPAN: u32 = 12;
/// The first of those uses is then about this far away.
const BUSY_GAP: u32 = BUSY_SPAN / 3;

/// How hard registers are to come by, at one instruction.
#[derive(Clone, Copy)]
pub(super) struct Pressure {
    pub position: UseId,
    pub occupied: RegSet,
    /// The banks that have too few registers for the current loop.
    pub crowded: RegSet,
    pub has_priorities: bool,
}

impl Pressure {
    /// The first clause of `prefers_slot`, and the only one that the short way looks at: an
    /// instruction that lacks nothing else does not evict one variable to reload another as idle.
    #[inline(always)]
    pub fn keeps_in_slot(self, used: Use, var: &Var, allowed: RegSet) -> bool {
        !self.has_priorities
            && used.is(Use::FOLDABLE)
            && var.is(Var::SPILLED)
            && (!(allowed & self.crowded).is_empty()
                || ((allowed - self.occupied).is_empty()
                    && used.next.since(self.position) > BUSY_GAP))
    }
}

impl Assigner<'_> {
    #[inline]
    pub(super) fn pressure(&self) -> Pressure {
        Pressure {
            position: self.position,
            occupied: self.work.registers.occupied,
            crowded: self.work.current_loop.crowded,
            has_priorities: self.function.has_priorities,
        }
    }

    /// Whether `used`, whose variable is in no register, is best served by its slot. It is the
    /// *sole need* of a plain instruction whose other uses are all reads that are in place.
    #[inline]
    pub(super) fn prefers_slot(&self, used: Use, locked: RegSet, is_sole_need: bool) -> bool {
        let var = self.var(used.var);
        debug_assert_eq!(var.reg, PhysReg::NONE);
        if !used.is(Use::FOLDABLE) || !var.has_slot() {
            return false;
        }
        let allowed = self.machine.allowed(used.constraint);
        if is_sole_need && self.pressure().keeps_in_slot(used, var, allowed) {
            return true;
        }
        if !self.outlives(used) {
            return used.is(Use::READ);
        }
        let (allowed, current) = (allowed - locked, &self.work.current_loop);
        if !(allowed & current.crowded).is_empty() {
            // The loop's plan has shared out the registers, and left the rest for temporaries.
            return self.work.planner.left_out(var, current.id);
        }
        let second = self.function.use_after(used.next);
        let mut free = self.free_of(allowed);
        if second.min(var.last_use) >= self.next_call {
            free -= self.function.clobbered;
        }
        if !free.is_empty() {
            return false;
        }
        let third = self.function.use_after(second);
        let horizon = match used.is(Use::READ) {
            true => third,
            false => third.min(var.last_use),
        };
        let outranked = |reg: PhysReg| self.holder(reg).priority > var.priority;
        let is_busy = horizon.since(self.position) <= BUSY_SPAN && horizon < self.next_call;
        let taken = allowed & self.work.registers.occupied;
        !(is_busy || (self.function.has_priorities && taken.into_iter().any(outranked)))
    }

    /// The read to serve from its slot: of several, the one that stays idle longest. In a crowded
    /// loop it is the one that also writes, so that the other passes through a register clean.
    #[inline]
    pub(super) fn choose_folded(
        &self,
        reads: Span<UseId>,
        locked: RegSet,
        is_sole_need: bool,
    ) -> Option<UseId> {
        // What is loaded before a call is spilled at it, which is free only if it is clean.
        let passes_through = !self.work.current_loop.crowded.is_empty() || self.next_call.is_some();
        let (uses, mut best) = (&self.function.uses, None);
        for position in reads {
            let used = uses[position];
            let is_repeat = |other: UseId| other != position && uses[other].var == used.var;
            let is_idler =
                |other: UseId| self.idleness(uses[other].next) > self.idleness(used.next);
            if self.var(used.var).reg.is_none()
                && self.prefers_slot(used, locked, is_sole_need)
                && !reads.into_iter().any(is_repeat)
                && (passes_through || !best.is_some_and(is_idler))
            {
                best = Some(position);
            }
        }
        best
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
