//! The short way: a tight loop over the instructions that need no code inserted.
//!
//! It accepts one whose reads are in registers that will do, and that has at most one result, for
//! which a register is free. One operand may be in its slot instead. It has no policy of its own.

use super::assigner::Assigner;
use super::fold::Folding;
use super::seldom;
use super::state::State;
use crate::regalloc::{Inst, InstId, Kind, Location, RegSet, Span, Use, UseId, Var};

impl Assigner<'_> {
    /// Steps to the first instruction that it declines, or to `end`.
    ///
    /// It may have passed some uses of that instruction, all of which the general way passes again.
    #[inline(always)]
    pub(super) fn take_short_way(&mut self, end: InstId) {
        let (function, work) = (&mut *self.function, &mut *self.work);
        let (vars, uses) = (function.vars.as_mut_slice(), function.uses.as_mut_slice());
        let mut insts = function.insts[Span::new(self.inst, end)].iter();
        let mut position = self.position;
        while work.pass_reads(vars, uses, &mut insts, &mut position)
            && let [inst, ..] = *insts.as_slice()
            && work.try_other(vars, uses, position.index(), inst)
        {
            position = inst.uses_from(position).end;
            insts.next();
        }
        (self.inst, self.position) = (InstId::new(end.index() - insts.len()), position);
    }
}

impl State {
    /// Passes the plain instructions that have nothing but up to two reads. Returns false if it has
    /// stopped at one of those. It calls nothing, and so has all registers to itself.
    #[inline(always)]
    fn pass_reads(
        &mut self,
        vars: &mut [Var],
        uses: &mut [Use],
        insts: &mut std::slice::Iter<'_, Inst>,
        position: &mut UseId,
    ) -> bool {
        while let [
            Inst {
                kind: Kind::Plain,
                use_count,
            },
            ..,
        ] = *insts.as_slice()
        {
            let (first, mut reads) = (position.index(), Reads::at(*position));
            // If any use only writes, the last does.
            if use_count == 2 && uses[first + 1].is(Use::READ) {
                if !(reads.accept(self, vars, uses, first)
                    && reads.accept(self, vars, uses, first + 1))
                {
                    return false;
                }
                *position = position.next().next();
            } else if use_count == 1 && uses[first].is(Use::READ) {
                if !reads.accept(self, vars, uses, first) {
                    return false;
                }
                *position = position.next();
            } else if use_count != 0 {
                break;
            }
            reads.release(self, vars);
            insts.next();
        }
        true
    }
}

/// Each takes the instruction whose uses start at `first`. They have no loops, which would cost more
/// than they do.
impl State {
    #[inline(always)]
    fn try_other(&mut self, vars: &mut [Var], uses: &mut [Use], first: usize, inst: Inst) -> bool {
        let own = &mut uses[first..first + usize::from(inst.use_count)];
        let is_done = match inst.kind {
            Kind::Copy => self.try_coalesce(vars, own),
            Kind::Constant => self.try_constant(vars, own),
            _ => false,
        };
        match (inst.kind, own) {
            _ if is_done => true,
            (Kind::Plain, [.., last]) if last.is(Use::READ) => {
                self.try_reads(vars, uses, first, inst.use_count.into())
            }
            (Kind::Plain | Kind::Constant, [result]) => {
                self.try_write(vars, result, RegSet::EMPTY, true)
            }
            (Kind::Plain | Kind::Copy, [_, _]) => self.try_result::<1>(vars, uses, first),
            (Kind::Plain, [_, _, _]) => self.try_result::<2>(vars, uses, first),
            _ => false,
        }
    }

    #[inline(never)]
    fn try_reads(
        &mut self,
        vars: &mut [Var],
        uses: &mut [Use],
        first: usize,
        count: usize,
    ) -> bool {
        let mut reads = Reads::at(UseId::new(first));
        let is_accepted = (first..first + count).all(|at| reads.accept(self, vars, uses, at));
        if is_accepted {
            reads.release(self, vars);
        }
        is_accepted
    }

    #[inline(never)]
    fn try_result<const SOURCES: usize>(
        &mut self,
        vars: &mut [Var],
        uses: &mut [Use],
        first: usize,
    ) -> bool {
        let (mut reads, mut may_fold) = (Reads::without_slot(), true);
        for at in first..first + SOURCES {
            if uses[at].is(Use::WRITE) {
                return false;
            }
            if !reads.accept(self, vars, uses, at) {
                may_fold = false;
                if SOURCES > 1 || !self.folds_source(vars, uses, at) {
                    return false;
                }
            }
        }
        self.try_write(vars, &mut uses[first + SOURCES], reads.dying, may_fold)
    }

    /// Whether the only source of an instruction with a result is in its slot, and best left there.
    #[inline(never)]
    fn folds_source(&self, vars: &[Var], uses: &[Use], at: usize) -> bool {
        let (used, how) = (
            &uses[at],
            &Folding::beside_result(UseId::new(at), RegSet::EMPTY),
        );
        used.location == Location::SLOT
            && vars[used.var.index()].is(Var::SPILLED)
            && self.prefers_slot(vars, uses, used, how)
    }

    /// The rest of `try_result`, where the sources in the `dying` registers have been passed.
    #[inline(never)]
    fn try_write(
        &mut self,
        vars: &mut [Var],
        result: &mut Use,
        dying: RegSet,
        may_fold: bool,
    ) -> bool {
        let (id, var) = (result.var, &vars[result.var.index()]);
        let freed = dying | RegSet::of(var.reg);
        let free = self.machine.allowed(result.constraint) - (self.registers.occupied - freed);
        // A pinned result has become a read.
        if free.is_empty()
            || result.is(Use::READ)
            || (may_fold && self.may_fold_result(result, var, free))
        {
            return false;
        }
        freed.for_each(|reg| self.registers.release(reg, vars));
        let reg = self.choose(vars, id, free);
        let var = &mut vars[id.index()];
        (result.location, var.next_use) = (Location::of(reg), result.next);
        self.occupy(reg, id, var);
        match self.live_out.outlives(*result, var) {
            true => self.registers.dirty |= RegSet::single(reg),
            false => self.registers.release(reg, vars),
        }
        true
    }
}

/// The reads of one instruction, as far as they have been accepted.
struct Reads {
    position: UseId,
    may_fold: bool,
    /// The registers whose values are read for the last time.
    dying: RegSet,
}

impl Reads {
    #[inline(always)]
    fn at(position: UseId) -> Self {
        Self {
            position,
            may_fold: true,
            dying: RegSet::EMPTY,
        }
    }

    #[inline(always)]
    fn without_slot() -> Self {
        Self {
            may_fold: false,
            ..Self::at(UseId::NONE)
        }
    }

    #[inline(always)]
    fn release(self, work: &mut State, vars: &mut [Var]) {
        if !self.dying.is_empty() {
            seldom();
            (self.dying).for_each(|reg| work.registers.release(reg, vars));
        }
    }

    #[inline(always)]
    fn accept(&mut self, work: &mut State, vars: &mut [Var], uses: &mut [Use], at: usize) -> bool {
        let used = &mut uses[at];
        let var = &mut vars[used.var.index()];
        let reg = var.reg;
        (var.next_use, used.location) = (used.next, Location::of(reg));
        if reg >= work.first_restricted {
            if reg.is_none() {
                used.location = Location::SLOT;
                return std::mem::take(&mut self.may_fold)
                    && work.keeps_in_slot(uses, uses[at], var, self.position);
            } else if !work.machine.allowed(used.constraint).has(reg) {
                return used.is_pinned();
            }
        }
        if used.is(Use::WRITE) {
            work.registers.dirty |= RegSet::of(reg);
        }
        if !work.live_out.outlives(*used, var) {
            self.dying |= RegSet::of(reg);
        }
        true
    }
}
