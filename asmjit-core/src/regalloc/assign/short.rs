//! The short way: a tight loop over the instructions that need no code inserted.
//!
//! It accepts one whose reads are in registers that will do, and that has at most one result, for
//! which a register is free. One operand may be in its slot instead. It has no policy of its own.

use super::assigner::Assigner;
use super::state::State;
use crate::regalloc::{InstId, Kind, Location, RegSet, Span, Use, UseId, Var};

impl Assigner<'_> {
    /// Steps to the first instruction that it declines, or to `end`.
    ///
    /// It may have passed some uses of that instruction, all of which the general way passes again.
    #[inline(never)]
    pub(super) fn take_short_way(&mut self, end: InstId) {
        let (function, work) = (&mut *self.function, &mut *self.work);
        let (vars, uses) = (function.vars.as_mut_slice(), function.uses.as_mut_slice());
        let mut insts = function.insts[Span::new(self.inst, end)].iter();
        let mut position = self.position;
        while let [inst, ..] = insts.as_slice() {
            let (mut reads, is_plain) = (Reads::at(position), inst.kind == Kind::Plain);
            let own = inst.uses_from(position);
            let first = position.index();
            // If any use only writes, the last does.
            let is_done = match &mut uses[first..first + usize::from(inst.use_count)] {
                [a, b] if is_plain && b.is(Use::READ) => {
                    reads.accept(work, vars, a) && reads.accept(work, vars, b)
                }
                others => {
                    seldom();
                    match others {
                        [a] if is_plain && a.is(Use::READ) => reads.accept(work, vars, a),
                        [] if is_plain => true,
                        _ => work.try_other(vars, others, position, inst.kind),
                    }
                }
            };
            if !is_done {
                break;
            }
            reads.release(work, vars);
            position = own.end;
            insts.next();
        }
        (self.inst, self.position) = (InstId::new(end.index() - insts.len()), position);
    }
}

/// Has the compiler test for the other cases first.
#[cold]
fn seldom() {}

/// Each takes the uses of one instruction. They have no loops, which would cost more than they do.
impl State {
    #[inline(always)]
    fn try_other(&mut self, vars: &mut [Var], uses: &mut [Use], first: UseId, kind: Kind) -> bool {
        let is_done = match kind {
            Kind::Copy => self.try_coalesce(vars, uses),
            Kind::Constant => self.try_constant(vars, uses),
            _ => false,
        };
        match (kind, uses) {
            _ if is_done => true,
            (Kind::Plain, uses) if uses.last().is_some_and(|last| last.is(Use::READ)) => {
                self.try_reads(vars, uses, first)
            }
            (Kind::Plain | Kind::Constant, [result]) => self.try_result(vars, [], result),
            (Kind::Plain | Kind::Copy, [a, result]) => self.try_result(vars, [a], result),
            (Kind::Plain, [a, b, result]) => self.try_result(vars, [a, b], result),
            _ => false,
        }
    }

    #[inline(never)]
    fn try_reads(&mut self, vars: &mut [Var], uses: &mut [Use], first: UseId) -> bool {
        let mut reads = Reads::at(first);
        let is_accepted = uses.iter_mut().all(|used| reads.accept(self, vars, used));
        if is_accepted {
            reads.release(self, vars);
        }
        is_accepted
    }

    #[inline(never)]
    fn try_result<const N: usize>(
        &mut self,
        vars: &mut [Var],
        sources: [&mut Use; N],
        result: &mut Use,
    ) -> bool {
        let mut reads = Reads::without_slot();
        for source in sources {
            if source.is(Use::WRITE) || !reads.accept(self, vars, source) {
                return false;
            }
        }
        self.try_write(vars, result, reads.dying)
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
            work.registers.release_all(self.dying, vars);
        }
    }

    #[inline(always)]
    fn accept(&mut self, work: &mut State, vars: &mut [Var], used: &mut Use) -> bool {
        let var = &mut vars[used.var.index()];
        var.next_use = used.next;
        used.location = Location::of(var.reg);
        if var.reg >= work.first_restricted {
            if var.reg.is_none() {
                used.location = Location::SLOT;
                return std::mem::take(&mut self.may_fold)
                    && work.keeps_in_slot(*used, var, self.position);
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
