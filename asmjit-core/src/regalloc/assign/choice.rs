//! The cost model for registers: which to take, and which variable to evict.

use super::assigner::{Assigned, Assigner};
use super::seldom;
use super::state::State;
use crate::regalloc::{BlockId, Cause, PhysReg, RegSet, Use, UseId, Var, VarId};

/// A parameter that is first needed beyond this position is *idle*.
const LONG_TIME: usize = 256;

/// The position of the next use of the variable that is used at `position`. Either may be absent.
#[inline(always)]
pub(super) fn use_after(uses: &[Use], position: UseId) -> UseId {
    uses.get(position.index())
        .map_or(UseId::NONE, |used| used.next)
}

/// The positions of the use at `next` and of the one after it, together.
#[inline(always)]
pub(super) fn idleness(uses: &[Use], next: UseId) -> u64 {
    match uses.get(next.index()) {
        Some(used) => u64::from(next.number()) + u64::from(used.next.number()),
        None => {
            seldom();
            2 * u64::from(UseId::NONE.number())
        }
    }
}

impl State {
    /// The best of the `free` registers for `id`. There must be one.
    #[inline(always)]
    pub(super) fn choose(&self, vars: &[Var], id: VarId, free: RegSet) -> PhysReg {
        let var = &vars[id.index()];
        let free = match var.last_use >= self.next_call {
            true => free.avoid(self.clobbered),
            false => free,
        };
        // Where the variable that it is copied to will go, the copy costs nothing.
        if let Some(partner) = vars.get(var.copied_to.index())
            && free.has(partner.home)
            && partner.reg.is_none()
        {
            return partner.home;
        }
        let reserved = self.current_loop.reserved;
        let housed = self.current_loop.houses(id, var.home);
        if free.has(var.home) && (housed || !reserved.has(var.home)) {
            return var.home;
        }
        let best = var
            .within_reach(&self.machine, free)
            .avoid(reserved)
            .avoid(self.fixed)
            .avoid(self.costly());
        best.lowest()
    }

    /// The greatest `idleness` of the variables in `regs`, with the number of its register.
    #[inline(never)]
    fn idlest(&self, vars: &[Var], uses: &[Use], regs: RegSet) -> (u64, u8) {
        // The register rides along in the low byte.
        let best = regs.fold(0, |best: u64, reg| {
            let next = vars[self.registers.holder(reg).index()].next_use;
            best.max(idleness(uses, next) << u8::BITS | u64::from(reg.number()))
        });
        (best >> u8::BITS, best as u8)
    }
}

impl Assigner<'_> {
    #[inline(never)]
    pub(super) fn choose(&self, id: VarId, free: RegSet) -> PhysReg {
        self.work.choose(&self.function.vars, id, free)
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
        if self.work.next_call.is_some() {
            regs = regs.prefer(self.function.clobbered);
        }
        // Constants go first, then what is idle longest. That counts double for one that needs no
        // store, and again for a register that encodes short: the newcomer is sure to be used.
        let (vars, uses) = (self.function.vars.as_slice(), self.function.uses.as_slice());
        let (short, position) = (self.work.machine.short, self.position);
        if self.function.has_constants {
            regs = regs.prefer(regs.those(|reg| self.holder(reg).constant.is_some()));
        }
        let mut best = 0;
        let classes = [
            dirty - short,
            (dirty & short) | (regs - dirty - short),
            short - dirty,
        ];
        for (doublings, class) in classes.into_iter().enumerate() {
            if !(regs & class).is_empty() {
                let (idleness, reg) = self.work.idlest(vars, uses, regs & class);
                let score = (idleness - 2 * u64::from(position.number())) << doublings;
                best = best.max(score << u8::BITS | u64::from(reg));
            }
        }
        (!regs.is_empty()).then(|| PhysReg::new((best as u8).into()))
    }

    /// Finds a register among `allowed` for `id`, and frees it. `locked` ones are left alone.
    #[inline(always)]
    pub(super) fn take(&mut self, id: VarId, allowed: RegSet, locked: RegSet) -> Assigned<PhysReg> {
        let free = self.free_of(allowed - locked);
        if !free.is_empty() {
            return Ok(self.choose(id, free));
        }
        self.take_occupied(id, allowed, locked)
    }

    #[inline(never)]
    fn take_occupied(&mut self, id: VarId, allowed: RegSet, locked: RegSet) -> Assigned<PhysReg> {
        let reg = self.least_missed(id, allowed - locked)?;
        self.vacate(reg, allowed | locked, Cause::UnspillableCrowdedOut)?;
        Ok(reg)
    }

    /// The one of the occupied `regs` to vacate for `id`; as a last resort, an unspillable one.
    #[inline]
    pub(super) fn least_missed(&self, id: VarId, regs: RegSet) -> Assigned<PhysReg> {
        let reg = self.victim(regs).or(regs.first());
        reg.ok_or_else(|| self.fault(Cause::UnspillableCrowdedOut, id))
    }

    /// Frees the occupied `reg`. Its variable goes to a register outside `barred` if one is free
    /// or it is unspillable, and else to its slot.
    #[inline(always)]
    pub(super) fn vacate(&mut self, reg: PhysReg, barred: RegSet, cause: Cause) -> Assigned<()> {
        let var = self.holder(reg);
        let others = self.work.machine.bank(var.bank) - barred;
        if var.is_unspillable() || !(self.free_of(others).is_empty() || var.is_rematerialised()) {
            return self.move_among(self.work.registers.holder(reg), others, cause);
        }
        self.evict(reg);
        Ok(())
    }

    /// Moves `id` to one of `regs`, whose variable goes to its slot if none is free.
    #[inline(never)]
    fn move_among(&mut self, id: VarId, regs: RegSet, cause: Cause) -> Assigned<()> {
        let to = match self.free_of(regs) {
            RegSet::EMPTY => {
                let to = self.victim(regs).ok_or_else(|| self.fault(cause, id))?;
                self.evict(to);
                to
            }
            free => self.choose(id, free),
        };
        self.move_into(to, id);
        Ok(())
    }

    /// Moves parameters that are not needed for a long time out of the registers that encode short.
    /// The current instruction is the entry, and the moves follow it.
    #[inline]
    pub(super) fn park_idle_parameters(&mut self) {
        if self.function.uses.len() >= LONG_TIME {
            self.park_in_long_function();
        }
    }

    #[inline(never)]
    fn park_in_long_function(&mut self) {
        let function = &*self.function;
        if !function.calls.is_empty() || function.insts_of(BlockId::FIRST).len() == 1 {
            return;
        }
        self.inst = self.inst.next();
        for reg in self.work.registers.occupied & self.work.machine.short {
            let var = self.holder(reg);
            let spare = self.free_of(self.work.machine.bank(var.bank)) - self.work.machine.short;
            let is_idle = var.next_use.is_some() && var.next_use.index() >= LONG_TIME;
            if let Some(to) = (spare - self.work.costly()).first().filter(|_| is_idle) {
                self.move_into(to, self.work.registers.holder(reg));
            }
        }
        self.inst = self.inst.previous();
    }
}
