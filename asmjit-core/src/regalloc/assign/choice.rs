//! The cost model for registers: which to take, and which variable to evict.

use super::assigner::Assigner;
use crate::regalloc::{Cause, Fault, NO_REG, NONE, RegSet};

impl Assigner<'_> {
    /// The best of the `free` registers for `id`. There must be one.
    #[inline]
    pub(super) fn choose(&self, id: u32, free: RegSet) -> u8 {
        let var = self.var(id);
        let free = match var.last_use >= self.next_call {
            true => free.avoid(self.function.clobbered),
            false => free,
        };
        // Where the variable that it is copied to will go, the copy costs nothing.
        if let Some(partner) = self.function.vars.get(var.copied_to as usize)
            && free.has(partner.home)
            && partner.reg == NO_REG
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
    pub(super) fn idleness(&self, next: u32) -> u64 {
        let second = self.function.use_after(next);
        let distance = |position: u32| u64::from(position.wrapping_sub(self.position));
        distance(next) + distance(second)
    }

    /// The occupied register among `regs` whose variable is missed least, of those that can spill.
    pub(super) fn victim(&self, mut regs: RegSet) -> Option<u8> {
        let (current, dirty) = (&self.work.current_loop, self.work.registers.dirty);
        if self.function.has_priorities {
            let priority = |reg: u8| self.holder(reg).priority;
            let least = regs.map(priority).max().filter(|&least| least > 0)?;
            regs = regs.those(|reg| priority(reg) == least);
        }
        // What the loop's header expects in a register would cost a load on every iteration.
        regs = regs.avoid(current.reserved).prefer(current.crowded - dirty);
        if self.next_call != NONE {
            regs = regs.prefer(self.function.clobbered);
        }
        // Constants go first, then what is idle longest. That counts double for one that needs no
        // store, and again for a register that encodes short: the newcomer is sure to be used.
        let score = |reg: u8| {
            let var = self.holder(reg);
            let doublings = u8::from(!dirty.has(reg)) + u8::from(self.machine.short.has(reg));
            let worth =
                u64::from(var.constant != NONE) << 40 | self.idleness(var.next_use) << doublings;
            worth << 8 | u64::from(reg)
        };
        regs.map(score).max().map(|best| best as u8)
    }

    /// Finds a register among `allowed` for `id`, and frees it. `locked` ones are left alone.
    #[inline]
    pub(super) fn take(&mut self, id: u32, allowed: RegSet, locked: RegSet) -> Result<u8, Fault> {
        let free = self.free_of(allowed - locked);
        if !free.is_empty() {
            return Ok(self.choose(id, free));
        }
        let reg = self.least_missed(id, allowed - locked)?;
        self.vacate(reg, allowed | locked, Cause::PinnedCrowdedOut)?;
        Ok(reg)
    }

    /// The one of the occupied `regs` to vacate for `id`; as a last resort, an unspillable one.
    pub(super) fn least_missed(&self, id: u32, regs: RegSet) -> Result<u8, Fault> {
        let reg = self.victim(regs).or(regs.first());
        reg.ok_or(self.fault(Cause::PinnedCrowdedOut, id))
    }

    /// Frees the occupied `reg`. Its variable goes to a register outside `barred` if one is free
    /// or it is unspillable, and else to its slot.
    pub(super) fn vacate(&mut self, reg: u8, barred: RegSet, cause: Cause) -> Result<(), Fault> {
        let id = self.work.registers.holder(reg);
        let var = self.var(id);
        let others = self.machine.bank(var.bank) - barred;
        let free = self.free_of(others);
        let to = if !free.is_empty() && !var.is_constant() {
            self.choose(id, free)
        } else if var.is_pinned() {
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
        const LONG_TIME: u32 = 256;
        if self.function.uses.len() < LONG_TIME as usize || !self.function.calls.is_empty() {
            return;
        }
        for reg in self.work.registers.occupied & self.machine.short {
            let var = self.holder(reg);
            let spare = self.free_of(self.machine.bank(var.bank)) - self.machine.short;
            let is_idle = (LONG_TIME..NONE).contains(&var.next_use);
            if let Some(to) = (spare - self.costly()).first().filter(|_| is_idle) {
                self.move_into(to, self.work.registers.holder(reg));
            }
        }
    }
}
