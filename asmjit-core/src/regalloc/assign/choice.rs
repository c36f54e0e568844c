//! The cost model for registers: which to take, and which variable to evict.

use super::assigner::Assigner;
use crate::regalloc::{Cause, Fault, PhysReg, RegSet, UseId, VarId};

/// More than any variable scores as a victim by being idle.
const CONSTANT_SCORE: u64 = 1 << 40;

impl Assigner<'_> {
    /// The best of the `free` registers for `id`. There must be one.
    #[inline]
    pub(super) fn choose(&self, id: VarId, free: RegSet) -> PhysReg {
        let var = self.var(id);
        let free = match var.last_use >= self.next_call {
            true => free.avoid(self.function.clobbered),
            false => free,
        };
        // Where the variable that it is copied to will go, the copy costs nothing.
        if let Some(partner) = self.function.vars.get(var.copied_to)
            && free.has(partner.home)
            && partner.reg.is_none()
        {
            return partner.home;
        }
        let reserved = self.work.current_loop.reserved;
        let housed = self.work.current_loop.houses(id, var.home);
        if free.has(var.home) && (housed || !reserved.has(var.home)) {
            return var.home;
        }
        let best = var
            .within_reach(self.machine, free)
            .avoid(reserved)
            .avoid(self.function.fixed)
            .avoid(self.costly());
        best.lowest()
    }

    /// How far away the use at `next` and the one after it are, together.
    #[inline]
    pub(super) fn idleness(&self, next: UseId) -> u64 {
        let second = self.function.use_after(next);
        let distance = |position: UseId| u64::from(position.since(self.position));
        distance(next) + distance(second)
    }

    /// The occupied register among `regs` whose variable is missed least, of those that can spill.
    pub(super) fn victim(&self, mut regs: RegSet) -> Option<PhysReg> {
        let (current, dirty) = (&self.work.current_loop, self.work.registers.dirty);
        if self.function.has_priorities {
            let priority = |reg: PhysReg| self.holder(reg).priority;
            let least = regs.map(priority).max().filter(|&least| least > 0)?;
            regs = regs.those(|reg| priority(reg) == least);
        }
        // What the loop's header expects in a register would cost a load on every iteration.
        regs = regs.avoid(current.reserved).prefer(current.crowded - dirty);
        if self.next_call.is_some() {
            regs = regs.prefer(self.function.clobbered);
        }
        // Constants go first, then what is idle longest. That counts double for one that needs no
        // store, and again for a register that encodes short: the newcomer is sure to be used.
        let mut best = 0;
        for reg in regs {
            let var = self.holder(reg);
            let doublings = u32::from(!dirty.has(reg)) + u32::from(self.machine.short.has(reg));
            let mut score = self.idleness(var.next_use) << doublings;
            if var.constant.is_some() {
                score |= CONSTANT_SCORE;
            }
            // The register rides along in the low byte.
            best = best.max(score << u8::BITS | u64::from(reg.number()));
        }
        (!regs.is_empty()).then(|| PhysReg::new((best as u8).into()))
    }

    /// Finds a register among `allowed` for `id`, and frees it. `locked` ones are left alone.
    #[inline]
    pub(super) fn take(
        &mut self,
        id: VarId,
        allowed: RegSet,
        locked: RegSet,
    ) -> Result<PhysReg, Fault> {
        let free = self.free_of(allowed - locked);
        if !free.is_empty() {
            return Ok(self.choose(id, free));
        }
        let reg = self.least_missed(id, allowed - locked)?;
        self.vacate(reg, allowed | locked, Cause::UnspillableCrowdedOut)?;
        Ok(reg)
    }

    /// The one of the occupied `regs` to vacate for `id`; as a last resort, an unspillable one.
    pub(super) fn least_missed(&self, id: VarId, regs: RegSet) -> Result<PhysReg, Fault> {
        let reg = self.victim(regs).or(regs.first());
        reg.ok_or(self.fault(Cause::UnspillableCrowdedOut, id))
    }

    /// Frees the occupied `reg`. Its variable goes to a register outside `barred` if one is free
    /// or it is unspillable, and else to its slot.
    pub(super) fn vacate(
        &mut self,
        reg: PhysReg,
        barred: RegSet,
        cause: Cause,
    ) -> Result<(), Fault> {
        let id = self.work.registers.holder(reg);
        let var = self.var(id);
        let others = self.machine.bank(var.bank) - barred;
        let free = self.free_of(others);
        let to = if !free.is_empty() && !var.is_rematerialised() {
            self.choose(id, free)
        } else if var.is_unspillable() {
            let to = self.victim(others).ok_or(self.fault(cause, id))?;
            self.evict(to);
            to
        } else {
            self.evict(reg);
            return Ok(());
        };
        self.move_into(to, id);
        Ok(())
    }

    /// Moves parameters that are not needed for a long time out of the registers that encode short.
    pub(super) fn park_idle_parameters(&mut self) {
        const LONG_TIME: usize = 256;
        if self.function.uses.len() < LONG_TIME || !self.function.calls.is_empty() {
            return;
        }
        for reg in self.work.registers.occupied & self.machine.short {
            let var = self.holder(reg);
            let spare = self.free_of(self.machine.bank(var.bank)) - self.machine.short;
            let is_idle = var.next_use.is_some() && var.next_use.index() >= LONG_TIME;
            if let Some(to) = (spare - self.costly()).first().filter(|_| is_idle) {
                self.move_into(to, self.work.registers.holder(reg));
            }
        }
    }
}
