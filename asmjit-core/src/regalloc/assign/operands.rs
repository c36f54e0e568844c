//! Finds registers for the uses of one instruction: for the fixed reads, the other reads, and
//! then the writes.
//!
//! A register is *locked* once the instruction is to read it, so nothing may be put in it before
//! the instruction runs. It is *barred* if the instruction may not put a result in it.

use super::assigner::{Assigned, Assigner};
use super::fold::Folding;
use super::own::Own;
use crate::regalloc::live_set::LiveSet;
use crate::regalloc::{Cause, Kind, Location, PhysReg, RegSet, Span, Use, UseId, Var, VarId};

/// What an instruction does to the registers of the variables that it reads.
#[derive(Clone, Copy, Default)]
pub(super) struct Fates {
    updated: RegSet,
    dying: RegSet,
}

impl Fates {
    #[inline(always)]
    fn add(&mut self, used: Use, var: &Var, live_out: &LiveSet) {
        if used.is(Use::WRITE) {
            self.updated |= RegSet::of(var.reg);
        }
        if !live_out.outlives(used, var) {
            self.dying |= RegSet::of(var.reg);
        }
    }
}

impl Assigner<'_> {
    /// The commonest shapes have instances of their own, in which the loops over uses are unrolled.
    #[inline(always)]
    pub(super) fn assign_operands(&mut self, kind: Kind, uses: Span<UseId>) -> Assigned<()> {
        let reads = |used: &Use| used.is(Use::READ);
        match (kind, &self.function.uses[uses]) {
            (Kind::Plain, [_, b]) if reads(b) => self.assign_plain::<2, 0>(),
            (Kind::Plain | Kind::Copy, [a, b]) if reads(a) && !reads(b) => {
                self.assign_plain::<1, 1>()
            }
            _ => self.assign_any(kind, uses),
        }
    }

    /// For `READS` reads and `WRITES` other uses, none of them fixed.
    #[inline(never)]
    fn assign_plain<const READS: usize, const WRITES: usize>(&mut self) -> Assigned<()> {
        let own = Own::counted(self.position, READS);
        self.assign_uses(Kind::Plain, own, own.after(WRITES), RegSet::EMPTY)
    }

    #[inline(never)]
    fn assign_any(&mut self, kind: Kind, uses: Span<UseId>) -> Assigned<()> {
        let fixed = match kind {
            Kind::Fixed => self.fetch_fixed_reads(uses)?,
            _ => RegSet::EMPTY,
        };
        let reads = Own::counted(uses.start, self.function.reads_of(uses).len());
        self.assign_uses(kind, reads, reads.after(uses.len() - reads.count), fixed)
    }

    /// The fixed reads are in place, and all fixed uses have the `fixed` registers.
    #[inline(always)]
    fn assign_uses(&mut self, kind: Kind, reads: Own, writes: Own, fixed: RegSet) -> Assigned<()> {
        let (in_place, missing) = self.locate_reads(reads);
        let (mut locked, mut may_fold) = (fixed | in_place, true);
        if missing > 0 {
            let how = &Folding {
                position: reads.start,
                locked,
                is_sole_need: kind == Kind::Plain && missing == 1 && writes.count == 0,
            };
            if let Some(position) = self.choose_folded(reads, how) {
                self.fold(position);
                may_fold = false;
            }
            if missing > u32::from(!may_fold) {
                locked = self.fetch_reads(reads, fixed, locked)?;
            }
        }
        let fates = self.pass_reads(reads);
        let barred = match kind {
            Kind::Fixed => self.function.fixed_regs(writes.span()),
            Kind::EarlyClobber => locked,
            _ => RegSet::EMPTY,
        };
        self.complete(fates, writes, locked, barred, may_fold)
    }

    /// Brings the fixed reads to their registers. Returns those of all fixed uses, writes too.
    #[inline(never)]
    fn fetch_fixed_reads(&mut self, uses: Span<UseId>) -> Assigned<RegSet> {
        let fixed = self.function.fixed_regs(uses);
        let mut locked = RegSet::EMPTY;
        // Backwards, so that a variable in two roles belongs to the register that is written.
        for position in uses.rev() {
            let used = self.function.uses[position];
            let Some(reg) = used.constraint.fixed_reg().filter(|_| used.is(Use::READ)) else {
                continue;
            };
            self.function.uses[position].location = Location::of(reg);
            locked |= RegSet::single(reg);
            if self.var(used.var).reg == reg
                || (self.swap_with_unspillable(used.var, RegSet::single(reg), locked)).is_some()
            {
                continue;
            }
            if self.work.registers.occupied.has(reg) {
                self.vacate(reg, fixed, Cause::UnspillableCrowdedOut)?;
            }
            match used.is(Use::WRITE) || self.var(used.var).reg.is_none() {
                true => self.move_into(reg, used.var),
                false => self.copy_into(reg, used.var),
            }
        }
        Ok(fixed)
    }

    /// Gives each read that is not fixed the register that its variable is in. Returns those
    /// registers that will do, and how many reads have none.
    #[inline(always)]
    fn locate_reads(&mut self, reads: Own) -> (RegSet, u32) {
        let vars = self.function.vars.as_mut_slice();
        let (mut in_place, mut missing) = (RegSet::EMPTY, 0);
        for used in reads.of_mut(&mut self.function.uses) {
            let var = &mut vars[used.var.index()];
            // All are passed now, so that it makes no difference how far the short way got.
            var.next_use = used.next;
            if used.constraint.fixed_reg().is_none() {
                let reg = self.work.machine.allowed(used.constraint) & RegSet::of(var.reg);
                used.location = Location::of(var.reg);
                (in_place, missing) = (in_place | reg, missing + u32::from(reg.is_empty()));
            }
        }
        (in_place, missing)
    }

    /// Brings the reads that are neither fixed nor folded to registers that will do. Returns
    /// `locked` with those registers added.
    #[inline(always)]
    fn fetch_reads(&mut self, reads: Own, fixed: RegSet, mut locked: RegSet) -> Assigned<RegSet> {
        for position in reads.positions() {
            let used = self.function.uses[position];
            if used.location == Location::SLOT || used.constraint.fixed_reg().is_some() {
                continue;
            }
            let allowed = self.work.machine.allowed(used.constraint);
            let mut reg = self.var(used.var).reg;
            if reg.is_none() {
                reg = self.reload(used.var, allowed, locked);
            }
            if !allowed.has(reg) {
                (reg, locked) = self.fetch_with_effort(position, reads.span(), fixed, locked)?;
            }
            locked |= RegSet::single(reg);
            self.function.uses[position].location = Location::of(reg);
        }
        Ok(locked)
    }

    /// Loads `id` into one of the `allowed` registers, and returns that, or `NONE` if none can be had.
    #[inline(never)]
    fn reload(&mut self, id: VarId, allowed: RegSet, locked: RegSet) -> PhysReg {
        let Ok(reg) = self.take(id, allowed, locked) else {
            return PhysReg::NONE;
        };
        self.load_into(reg, id);
        reg
    }

    /// For the read at `position`, if its variable is in the wrong register, or none can be had.
    /// Returns its register, and what is locked then.
    #[inline(never)]
    fn fetch_with_effort(
        &mut self,
        position: UseId,
        reads: Span<UseId>,
        fixed: RegSet,
        locked: RegSet,
    ) -> Assigned<(PhysReg, RegSet)> {
        let used = self.function.uses[position];
        match self.fetch(used, fixed, locked) {
            Ok(reg) => Ok((reg, locked)),
            Err(fault) => {
                let locked = self.make_way(used, reads, locked).ok_or(fault)?;
                Ok((self.fetch(used, fixed, locked)?, locked))
            }
        }
    }

    /// If other `reads` have locked all that will do for `used`, moves one that can be elsewhere,
    /// and returns what is locked then. It takes globals to leave so few.
    #[cold]
    fn make_way(&mut self, used: Use, reads: Span<UseId>, locked: RegSet) -> Option<RegSet> {
        let (wanted, all) = (
            self.work.machine.allowed(used.constraint),
            &self.function.uses[reads],
        );
        let is_free =
            |read: &Use| read.constraint.fixed_reg().is_none() && !read.constraint.is_restricted();
        let can_move = |&id: &VarId| {
            wanted.has(self.var(id).reg) && all.iter().filter(|read| read.var == id).all(is_free)
        };
        let id = all.iter().map(|read| read.var).find(can_move)?;
        let (from, bank) = (self.var(id).reg, self.work.machine.bank(self.var(id).bank));
        let to = self.take(id, bank - wanted, locked).ok()?;
        self.move_into(to, id);
        let reads = self.function.uses[reads].iter_mut();
        (reads.filter(|read| read.var == id)).for_each(|read| read.location = Location::of(to));
        Some((locked - RegSet::single(from)) | RegSet::single(to))
    }

    /// Returns a register that will do for the read `used`, with its value in it.
    #[inline]
    fn fetch(&mut self, used: Use, fixed: RegSet, locked: RegSet) -> Assigned<PhysReg> {
        let (from, allowed) = (
            self.var(used.var).reg,
            self.work.machine.allowed(used.constraint),
        );
        if allowed.has(from) {
            return Ok(from);
        }
        if let Some(traded) = self.swap_with_unspillable(used.var, allowed - locked, locked) {
            return Ok(traded);
        }
        let to = self.take(used.var, allowed, locked)?;
        // A variable that is also a fixed operand belongs to that register.
        match fixed.has(from) && !used.is(Use::WRITE) {
            true => self.copy_into(to, used.var),
            false => self.move_into(to, used.var),
        }
        Ok(to)
    }

    /// Passes the reads, which are in place, and says what becomes of their registers.
    #[inline(always)]
    pub(super) fn pass_reads(&mut self, reads: Own) -> Fates {
        let (vars, mut fates) = (self.function.vars.as_mut_slice(), Fates::default());
        for &used in reads.of(&self.function.uses) {
            let var = &mut vars[used.var.index()];
            var.next_use = used.next;
            fates.add(used, var, &self.work.live_out);
        }
        fates
    }

    /// After the reads: frees what dies, and finds registers for the uses that only write.
    #[inline(always)]
    pub(super) fn complete(
        &mut self,
        Fates { updated, mut dying }: Fates,
        writes: Own,
        locked: RegSet,
        barred: RegSet,
        may_fold: bool,
    ) -> Assigned<()> {
        self.work.registers.dirty |= updated;
        if writes.count > 0 {
            // A result may take over the register of a source that dies, unless that is written.
            self.release_all(dying - updated);
            let unused = self.assign_writes(writes, locked, barred | updated, may_fold)?;
            dying = (dying & updated) | unused;
        }
        self.release_all(dying);
        Ok(())
    }

    /// Finds registers for uses that only write, and returns those that nothing will read. They
    /// avoid `barred`, and may take a `locked` register, which has been read by then.
    #[inline(always)]
    fn assign_writes(
        &mut self,
        uses: Own,
        locked: RegSet,
        mut barred: RegSet,
        mut may_fold: bool,
    ) -> Assigned<RegSet> {
        let mut unused = RegSet::EMPTY;
        for position in uses.positions() {
            let used = self.pass(position);
            self.forget(used.var);
            if may_fold && self.folds_result(used, barred) {
                may_fold = false;
                self.fold(position);
                continue;
            }
            let reg = self.take_for_write(used, locked, barred)?;
            self.occupy_dirty(reg, used.var);
            self.function.uses[position].location = Location::of(reg);
            barred |= RegSet::single(reg);
            unused |= RegSet::single(reg).only_if(!self.outlives(used));
        }
        Ok(unused)
    }

    /// A variable that gives way moves before the instruction runs, so not to a `locked` register.
    #[inline(always)]
    fn take_for_write(&mut self, used: Use, locked: RegSet, barred: RegSet) -> Assigned<PhysReg> {
        let (reg, allowed) = match used.constraint.fixed_reg() {
            Some(reg) => (reg, RegSet::of(reg)),
            None => {
                let allowed = self.work.machine.allowed(used.constraint) - barred;
                let free = self.free_of(allowed);
                if !free.is_empty() {
                    return Ok(self.choose(used.var, free));
                }
                (self.least_missed(used.var, allowed)?, allowed)
            }
        };
        if self.work.registers.occupied.has(reg) {
            self.vacate(reg, allowed | locked | barred, Cause::UnspillableCrowdedOut)?;
        }
        Ok(reg)
    }
}
