//! Moves unspillable variables out of the way, which must work with no register to spare.

use super::assigner::Assigner;
use crate::regalloc::{Action, Cause, Fault, PhysReg, RegSet, VarId};

impl Assigner<'_> {
    /// If unspillable variables hold all of `wanted`, trades one's register for that of `id`.
    /// The `locked` registers are left alone.
    #[inline]
    pub(super) fn swap_with_unspillable(
        &mut self,
        id: VarId,
        wanted: RegSet,
        locked: RegSet,
    ) -> Option<PhysReg> {
        let (from, to) = (self.var(id).reg, wanted.first()?);
        let is_unspillable =
            |reg| self.work.registers.occupied.has(reg) && self.holder(reg).is_unspillable();
        if from.is_none() || locked.has(from) || !wanted.into_iter().all(is_unspillable) {
            return None;
        }
        let other = self.work.registers.holder(to);
        let wider = self.var(other).size > self.var(id).size;
        self.insert(if wider { other } else { id }, Action::Swap(to, from));
        let dirty = RegSet::of(to).only_if(self.work.registers.dirty.has(from));
        self.release(from);
        self.release(to);
        self.occupy(to, id);
        self.occupy_dirty(from, other);
        self.work.registers.dirty |= dirty;
        Some(to)
    }

    /// Takes the unspillable variable in `reg` out of the `lost` registers. It moves together
    /// with a call's arguments, so it may take the place of one.
    pub(super) fn shelter_unspillable(&mut self, reg: PhysReg, lost: RegSet) -> Result<(), Fault> {
        let id = self.work.registers.holder(reg);
        let safe = self.machine.bank(self.var(id).bank) - lost;
        let to = match self.free_of(safe) {
            RegSet::EMPTY => {
                let to = self.victim(safe);
                let to = to.ok_or(self.fault(Cause::UnspillableClobbered, id))?;
                self.evict(to);
                to
            }
            free => self.choose(id, free),
        };
        self.work.mover.add(id, to, reg);
        self.release(reg);
        self.occupy_dirty(to, id);
        Ok(())
    }
}
