//! The entry, calls and returns, whose uses all have fixed registers.

use std::ops::Range;

use super::assigner::Assigner;
use crate::regalloc::{Cause, Edit, Fault, NO_REG, NONE, RegSet, Use};

#[inline]
fn required_reg(used: Use) -> u8 {
    let reg = used.constraint.fixed_reg();
    reg.expect("all uses of a boundary are fixed")
}

impl Assigner<'_> {
    /// Notes where the parameters arrive, when no register is taken.
    fn assign_entry(&mut self, uses: Range<usize>) {
        for position in uses {
            let used = self.pass(position);
            let reg = required_reg(used);
            self.function.uses[position].reg = reg;
            self.occupy_dirty(reg, used.var);
            if !self.outlives(used) {
                self.release(reg);
            }
        }
    }

    /// Saves what the instruction would destroy, then places all its reads at once.
    #[inline(never)]
    pub(super) fn assign_boundary(&mut self, clobber: u8, uses: Range<usize>) -> Result<(), Fault> {
        if clobber == 0 && uses.is_empty() {
            return Ok(());
        }
        if clobber == 0 && self.inst == 0 && self.work.registers.occupied.is_empty() {
            self.assign_entry(uses);
            return Ok(());
        }
        let clobber = self.machine.clobbers[usize::from(clobber)];
        let operands = self.function.fixed_regs(uses.clone());
        let is_read = |used: &Use| used.is(Use::READ);
        let reads = self.function.uses[uses.clone()].partition_point(is_read);
        let (reads, writes) = (uses.start..uses.start + reads, uses.start + reads..uses.end);

        // A register that is freed here keeps its value until the parallel move has read it.
        let mut sources = RegSet::EMPTY;
        for k in reads.clone() {
            let used = self.function.uses[k];
            let (to, from) = (required_reg(used), self.var(used.var).reg);
            self.function.uses[k].reg = to;
            self.work.mover.add(used.var, to, from);
            sources |= RegSet::of(from);
            if from == NO_REG {
                self.reserve_slot(used.var);
            } else if !self.outlives(used) {
                self.release(from);
            }
        }
        let destroyed = clobber.whole | operands;
        let threatened = (destroyed | clobber.upper) & self.work.registers.occupied;
        for reg in threatened {
            let lost = clobber.of_size(self.holder(reg).size) | operands;
            if !(lost & self.work.registers.occupied).has(reg) {
                continue;
            }
            if self.holder(reg).is_pinned() {
                self.shelter_unspillable(reg, lost)?;
                sources |= RegSet::of(reg);
            } else {
                self.vacate(reg, lost | sources, Cause::PinnedClobbered)?;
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
        self.changed |= destroyed;
        if self.next_call as usize == reads.end && !clobber.whole.is_empty() {
            self.calls_passed += 1;
            self.next_call = *self.function.calls.get(self.calls_passed).unwrap_or(&NONE);
        }
        let results = self.function.fixed_regs(writes.clone());
        self.complete(reads, writes, operands, results, false)
    }
}
