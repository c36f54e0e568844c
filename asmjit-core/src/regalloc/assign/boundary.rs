//! The entry, calls and returns, whose uses all have fixed registers.

use super::assigner::{Assigned, Assigner};
use super::own::Own;
use crate::regalloc::{
    Cause, ClobberId, Edit, InstId, Location, PhysReg, RegSet, Span, Use, UseId,
};

#[inline]
fn required_reg(used: Use) -> PhysReg {
    let reg = used.constraint.fixed_reg();
    reg.expect("all uses of a boundary are fixed")
}

impl Assigner<'_> {
    /// Notes where the parameters arrive, when no register is taken.
    #[inline(never)]
    fn assign_entry(&mut self, uses: Span<UseId>) {
        let (work, vars) = (&mut *self.work, self.function.vars.as_mut_slice());
        let (mut arrived, mut unused) = (RegSet::EMPTY, RegSet::EMPTY);
        for used in &mut self.function.uses[uses] {
            let (reg, var) = (required_reg(*used), &mut vars[used.var.index()]);
            (var.next_use, used.location) = (used.next, Location::of(reg));
            work.occupy(reg, used.var, var);
            arrived |= RegSet::single(reg);
            if !work.live_out.outlives(*used, var) {
                unused |= RegSet::single(reg);
            }
        }
        work.registers.dirty |= arrived;
        self.release_all(unused);
    }

    /// The same, when unspillable variables that have no value yet hold registers. They get others
    /// afterwards, as the parameters may arrive in all of them.
    #[cold]
    fn assign_crowded_entry(&mut self, uses: Span<UseId>) -> Assigned<()> {
        let contested = self.work.registers.occupied & self.function.fixed_regs(uses);
        let displaced: Vec<_> = (contested.map(|reg| self.work.registers.holder(reg))).collect();
        contested.for_each(|reg| self.release(reg));
        self.assign_entry(uses);
        for id in displaced {
            let reg = self.take(id, self.work.machine.bank(self.var(id).bank), RegSet::EMPTY)?;
            self.occupy_dirty(reg, id);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn assign_boundary(
        &mut self,
        clobber: ClobberId,
        uses: Span<UseId>,
    ) -> Assigned<()> {
        if clobber == ClobberId::NOTHING && uses.is_empty() {
            return Ok(());
        }
        if clobber == ClobberId::NOTHING && self.inst == InstId::FIRST {
            match self.work.registers.occupied.is_empty() {
                true => self.assign_entry(uses),
                false => self.assign_crowded_entry(uses)?,
            }
            self.park_idle_parameters();
            return Ok(());
        }
        self.assign_transfer(clobber, uses)
    }

    /// Saves what a call or a return would destroy, then places all its reads at once.
    #[inline(never)]
    fn assign_transfer(&mut self, clobber: ClobberId, uses: Span<UseId>) -> Assigned<()> {
        let clobber = self.work.machine.clobber(clobber);

        // A register that is freed here keeps its value until the parallel move has read it.
        let (mut sources, mut operands, mut results) =
            (RegSet::EMPTY, RegSet::EMPTY, RegSet::EMPTY);
        let (work, vars, mut count) = (&mut *self.work, self.function.vars.as_mut_slice(), 0);
        let mut dying = RegSet::EMPTY;
        for used in &mut self.function.uses[uses] {
            let to = required_reg(*used);
            operands |= RegSet::of(to);
            if !used.is(Use::READ) {
                results |= RegSet::of(to);
                continue;
            }
            let var = &mut vars[used.var.index()];
            (used.location, count) = (Location::of(to), count + 1);
            work.mover.add(used.var, to, var.reg);
            sources |= RegSet::of(var.reg);
            if var.reg.is_none() {
                work.reserve_slot(used.var, var);
            } else if !work.live_out.outlives(*used, var) {
                dying |= RegSet::of(var.reg);
            }
        }
        self.release_all(dying);
        let reads = Own::counted(uses.start, count);
        let writes = reads.after(uses.len() - count);
        let destroyed = clobber.whole | operands;
        let threatened = (destroyed | clobber.upper) & self.work.registers.occupied;
        for reg in threatened {
            let lost = clobber.of_size(self.holder(reg).size) | operands;
            if !(lost & self.work.registers.occupied).has(reg) {
                continue;
            }
            if self.holder(reg).is_unspillable() {
                self.shelter_unspillable(reg, lost)?;
                sources |= RegSet::of(reg);
            } else {
                self.vacate(reg, lost | sources, Cause::UnspillableClobbered)?;
            }
        }
        let (before, inline) = (self.inst, &mut self.edits.inline);
        self.work.mover.resolve(&self.function.vars, |var, action| {
            inline.push(Edit {
                before,
                var,
                action,
                on_edge: false,
            });
        });
        self.work.changed |= destroyed;
        if self.work.next_call == writes.start && !clobber.whole.is_empty() {
            self.work.calls_passed += 1;
            self.work.next_call = *self
                .function
                .calls
                .get(self.work.calls_passed)
                .unwrap_or(&UseId::NONE);
        }
        let fates = self.pass_reads(reads);
        self.complete(fates, writes, operands, results, false)
    }
}
