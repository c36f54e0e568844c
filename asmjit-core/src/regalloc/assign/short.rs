//! The short way: a tight loop over the instructions that need no code inserted.
//!
//! It accepts one whose reads are in registers that will do, and that has at most one result, for
//! which a register is free. One operand may be in its slot instead. It has no policy of its own.

use super::assigner::Assigner;
use super::state::State;
use crate::regalloc::{Inst, InstId, Kind, Location, RegSet, Span, Use, UseId, Var};

impl Assigner<'_> {
    /// Steps to the first instruction that it declines, or to `end`.
    ///
    /// It may have passed some uses of that instruction, all of which the general way passes again.
    #[inline(never)]
    pub(super) fn take_short_way(&mut self, end: InstId) {
        let (function, work) = (&mut *self.function, &mut *self.work);
        let (vars, uses) = (function.vars.as_mut_slice(), function.uses.as_mut_slice());
        let mut insts = function.insts[Span::new(self.inst, end)].iter();
        let mut first = self.position.index();
        while let [inst, ..] = insts.as_slice() {
            let (mut reads, is_plain) = (Reads::at(first), inst.kind == Kind::Plain);
            // If any use only writes, the last does.
            let only_reads = |last: usize| is_plain && uses[first + last].is(Use::READ);
            let is_done = if inst.use_count == 2 && only_reads(1) {
                reads.accept(work, vars, uses, first) && reads.accept(work, vars, uses, first + 1)
            } else {
                seldom();
                match inst.use_count {
                    1 if only_reads(0) => reads.accept(work, vars, uses, first),
                    0 if is_plain => true,
                    _ => work.try_other(vars, uses, first, *inst),
                }
            };
            if !is_done {
                break;
            }
            reads.release(work, vars);
            first += usize::from(inst.use_count);
            insts.next();
        }
        (self.inst, self.position) = (InstId::new(end.index() - insts.len()), UseId::new(first));
    }
}

/// Has the compiler test for the other cases first.
#[cold]
fn seldom() {}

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
            (Kind::Plain | Kind::Constant, [result]) => self.try_write(vars, result, RegSet::EMPTY),
            (Kind::Plain | Kind::Copy, [_, _]) => self.try_result::<1>(vars, uses, first),
            (Kind::Plain, [_, _, _]) => self.try_result::<2>(vars, uses, first),
            _ => false,
        }
    }

    #[inline(never)]
    fn try_reads(&mut self, vars: &mut [Var], uses: &mut [Use], first: usize, count: usize) -> bool {
        let mut reads = Reads::at(first);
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
        let (mut reads, own) = (Reads::without_slot(), &mut uses[first..][..SOURCES + 1]);
        for at in 0..SOURCES {
            if own[at].is(Use::WRITE) || !reads.accept(self, vars, own, at) {
                return false;
            }
        }
        self.try_write(vars, &mut own[SOURCES], reads.dying)
    }

    /// The rest of `try_result`, where the sources in the `dying` registers have been passed.
    #[inline(never)]
    fn try_write(&mut self, vars: &mut [Var], result: &mut Use, dying: RegSet) -> bool {
        let (id, var) = (result.var, &vars[result.var.index()]);
        let freed = dying | RegSet::of(var.reg);
        let free = self.machine.allowed(result.constraint) - (self.registers.occupied - freed);
        // A pinned result has become a read.
        if free.is_empty() || result.is(Use::READ) || self.may_fold_result(result, var, free) {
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
    /// The position of the first.
    first: usize,
    may_fold: bool,
    /// The registers whose values are read for the last time.
    dying: RegSet,
}

impl Reads {
    #[inline(always)]
    fn at(first: usize) -> Self {
        Self {
            first,
            may_fold: true,
            dying: RegSet::EMPTY,
        }
    }

    #[inline(always)]
    fn without_slot() -> Self {
        Self {
            may_fold: false,
            ..Self::at(0)
        }
    }

    #[inline(always)]
    fn release(self, work: &mut State, vars: &mut [Var]) {
        if !self.dying.is_empty() {
            work.registers.release_all(self.dying, vars);
        }
    }

    #[inline(always)]
    fn accept(&mut self, work: &mut State, vars: &mut [Var], uses: &mut [Use], at: usize) -> bool {
        let used = &mut uses[at];
        let var = &mut vars[used.var.index()];
        var.next_use = used.next;
        used.location = Location::of(var.reg);
        if var.reg >= work.first_restricted {
            if var.reg.is_none() {
                used.location = Location::SLOT;
                return std::mem::take(&mut self.may_fold)
                    && work.keeps_in_slot(uses, uses[at], var, UseId::new(self.first));
            } else if !work.machine.allowed(used.constraint).has(var.reg) {
                return used.is_pinned();
            }
        }
        if used.is(Use::WRITE) {
            work.registers.dirty |= RegSet::of(var.reg);
        }
        if !work.live_out.outlives(*used, var) {
            self.dying |= RegSet::of(var.reg);
        }
        true
    }
}
