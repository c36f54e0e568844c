//! Finds registers for the uses of one instruction: for the fixed reads, the other reads, and
//! then the writes.
//!
//! A register is *locked* once the instruction is to read it, so nothing may be put in it before
//! the instruction runs. It is *barred* if the instruction may not put a result in it.

use super::assigner::Assigner;
use crate::regalloc::{Cause, Fault, Kind, Location, PhysReg, RegSet, Span, Use, UseId, VarId};

/// Where an instruction's reads are, before anything is fetched.
struct Located {
    count: usize,
    /// The registers of those that are in one that will do.
    in_place: RegSet,
    /// How many are not.
    missing: u32,
}

impl Assigner<'_> {
    #[inline]
    pub(super) fn assign_operands(&mut self, kind: Kind, uses: Span<UseId>) -> Result<(), Fault> {
        let fixed = match kind {
            Kind::Fixed => self.fetch_fixed_reads(uses)?,
            _ => RegSet::EMPTY,
        };
        let located = self.locate_reads(uses);
        let (reads, writes) = uses.split(located.count);
        let (mut locked, mut folded) = (fixed | located.in_place, None);
        if located.missing > 0 {
            let is_sole_need = kind == Kind::Plain && located.missing == 1 && writes.is_empty();
            folded = self.choose_folded(reads, locked, is_sole_need);
            locked = self.fetch_reads(reads, folded, fixed, locked)?;
        }
        let barred = match kind {
            Kind::Fixed => self.function.fixed_regs(writes),
            Kind::EarlyClobber => locked,
            _ => RegSet::EMPTY,
        };
        self.complete(reads, writes, locked, barred, folded.is_none())
    }

    /// Brings the fixed reads to their registers. Returns those of all fixed uses, writes too.
    #[inline(never)]
    fn fetch_fixed_reads(&mut self, uses: Span<UseId>) -> Result<RegSet, Fault> {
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

    /// Gives each read that is not fixed the register that its variable is in.
    #[inline(always)]
    fn locate_reads(&mut self, uses: Span<UseId>) -> Located {
        let mut located = Located {
            count: 0,
            in_place: RegSet::EMPTY,
            missing: 0,
        };
        for used in &mut self.function.uses[uses] {
            if !used.is(Use::READ) {
                break;
            }
            located.count += 1;
            if used.constraint.fixed_reg().is_none() {
                let var = &mut self.function.vars[used.var];
                // All are passed now, so that it makes no difference how far the short way got.
                (used.location, var.next_use) = (Location::of(var.reg), used.next);
                match self.machine.allowed(used.constraint).has(var.reg) {
                    true => located.in_place |= RegSet::single(var.reg),
                    false => located.missing += 1,
                }
            }
        }
        located
    }

    /// Brings the reads that are not fixed to registers that will do, but for the `folded` one.
    /// Returns `locked` with those registers added.
    #[inline]
    fn fetch_reads(
        &mut self,
        reads: Span<UseId>,
        folded: Option<UseId>,
        fixed: RegSet,
        mut locked: RegSet,
    ) -> Result<RegSet, Fault> {
        for position in reads {
            let used = self.function.uses[position];
            if folded == Some(position) {
                self.fold(position);
            } else if used.constraint.fixed_reg().is_none() {
                let reg = self.fetch(used, fixed, locked).or_else(|fault| {
                    locked = self.make_way(used, reads, locked).ok_or(fault)?;
                    self.fetch(used, fixed, locked)
                })?;
                locked |= RegSet::single(reg);
                self.function.uses[position].location = Location::of(reg);
            }
        }
        Ok(locked)
    }

    /// If other `reads` have locked all that will do for `used`, moves one that can be elsewhere,
    /// and returns what is locked then. It takes globals to leave so few.
    #[cold]
    fn make_way(&mut self, used: Use, reads: Span<UseId>, locked: RegSet) -> Option<RegSet> {
        let (wanted, all) = (
            self.machine.allowed(used.constraint),
            &self.function.uses[reads],
        );
        let is_free =
            |read: &Use| read.constraint.fixed_reg().is_none() && !read.constraint.is_restricted();
        let can_move = |&id: &VarId| {
            wanted.has(self.var(id).reg) && all.iter().filter(|read| read.var == id).all(is_free)
        };
        let id = all.iter().map(|read| read.var).find(can_move)?;
        let (from, bank) = (self.var(id).reg, self.machine.bank(self.var(id).bank));
        let to = self.take(id, bank - wanted, locked).ok()?;
        self.move_into(to, id);
        let reads = self.function.uses[reads].iter_mut();
        (reads.filter(|read| read.var == id)).for_each(|read| read.location = Location::of(to));
        Some((locked - RegSet::single(from)) | RegSet::single(to))
    }

    /// Returns a register that will do for the read `used`, with its value in it.
    #[inline]
    fn fetch(&mut self, used: Use, fixed: RegSet, locked: RegSet) -> Result<PhysReg, Fault> {
        let (from, allowed) = (
            self.var(used.var).reg,
            self.machine.allowed(used.constraint),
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

    /// With the reads in place: frees what dies, and finds registers for the uses that only write.
    #[inline(always)]
    pub(super) fn complete(
        &mut self,
        reads: Span<UseId>,
        writes: Span<UseId>,
        locked: RegSet,
        barred: RegSet,
        may_fold: bool,
    ) -> Result<(), Fault> {
        let (mut updated, mut dying) = (RegSet::EMPTY, RegSet::EMPTY);
        for &used in &self.function.uses[reads] {
            let var = &mut self.function.vars[used.var];
            var.next_use = used.next;
            if used.is(Use::WRITE) {
                updated |= RegSet::of(var.reg);
            }
            if !self.work.live_out.outlives(used, var) {
                dying |= RegSet::of(var.reg);
            }
        }
        self.work.registers.dirty |= updated;
        if !writes.is_empty() {
            // A result may take over the register of a source that dies, unless that is written.
            (dying - updated).for_each(|reg| self.release(reg));
            let unused = self.assign_writes(writes, locked, barred | updated, may_fold)?;
            dying = (dying & updated) | unused;
        }
        dying.for_each(|reg| self.release(reg));
        Ok(())
    }

    /// Finds registers for uses that only write, and returns those that nothing will read. They
    /// avoid `barred`, and may take a `locked` register, which has been read by then.
    fn assign_writes(
        &mut self,
        uses: Span<UseId>,
        locked: RegSet,
        mut barred: RegSet,
        mut may_fold: bool,
    ) -> Result<RegSet, Fault> {
        let mut unused = RegSet::EMPTY;
        for position in uses {
            let used = self.pass(position);
            RegSet::of(self.var(used.var).reg).for_each(|reg| self.release(reg));
            if may_fold && self.prefers_slot(used, barred, false) {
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
    #[inline]
    fn take_for_write(
        &mut self,
        used: Use,
        locked: RegSet,
        barred: RegSet,
    ) -> Result<PhysReg, Fault> {
        let (reg, allowed) = match used.constraint.fixed_reg() {
            Some(reg) => (reg, RegSet::of(reg)),
            None => {
                let allowed = self.machine.allowed(used.constraint) - barred;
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
