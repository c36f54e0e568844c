//! Chooses a loop's *residents*, the variables that its header has in registers, and their registers.

use super::survey::{Arrival, Needs, Survey};
use crate::regalloc::assign::registers::Registers;
use crate::regalloc::flow::Flow;
use crate::regalloc::ids::LoopId;
use crate::regalloc::machine::{BANKS, PerBank};
use crate::regalloc::{
    Bank, BlockId, Constraint, Function, IdVec, PhysReg, RegSet, Span, Use, Var, VarId,
};

/// Loops with deeper nests inside are not planned, so that no block is surveyed more often.
const MAX_HEIGHT: u32 = 5;

#[derive(Clone, Copy, Default)]
struct Plan {
    /// The banks that have too few registers for the loop.
    crowded: RegSet,
    /// A jump into its middle has been planned for; only the first is.
    entered_sideways: bool,
}

/// How a loop shares out the registers.
struct Shares {
    /// For each bank, how many residents leave enough for the temporaries.
    room: PerBank<usize>,
    crowded: RegSet,
    /// The registers that residents should keep out of.
    shunned: RegSet,
    /// Those in which a resident stays, since no other could have a better claim.
    settled: RegSet,
}

#[derive(Default)]
pub(in super::super) struct Planner {
    survey: Survey,
    plans: IdVec<LoopId, Plan>,
    chosen: Registers,
}

impl Planner {
    #[inline]
    pub fn reset(&mut self, function: &Function, flow: &Flow) {
        self.survey.reset(function.vars.len());
        self.plans.refill(flow.loops.len(), Plan::default());
    }

    /// The banks that have too few registers for a loop.
    #[inline]
    pub fn crowded(&self, loop_id: LoopId) -> RegSet {
        self.plans[loop_id].crowded
    }

    /// Whether the plan of a crowded loop leaves `var` in memory.
    #[inline]
    pub fn left_out(&self, var: VarId, loop_id: LoopId) -> bool {
        debug_assert!(loop_id.is_some());
        self.survey.tallies[var].left_out_of == loop_id
    }

    /// The registers with which to enter `target` from outside its loop, and some of them that need
    /// no change; unless to plan them would take too long.
    #[inline]
    pub fn plan(&mut self, target: BlockId, arrival: &Arrival) -> Option<(&mut Registers, RegSet)> {
        let id = arrival.flow.nodes[target].innermost;
        let (found, plan) = (arrival.flow.loops[id], &mut self.plans[id]);
        let is_repeated =
            !arrival.flow.is_header(target) && std::mem::replace(&mut plan.entered_sideways, true);
        if is_repeated || found.height > MAX_HEIGHT {
            return None;
        }
        let needs = self.survey.run(found, arrival);
        let shares = Self::share_out(&needs, arrival);
        self.plans[id].crowded = shares.crowded;
        let incumbents = self.choose_residents(id, shares.room, shares.settled, arrival);
        let staying = self.seat_the_rest(incumbents, shares.shunned, needs.disturbed, arrival);
        Some((&mut self.chosen, staying))
    }

    fn share_out(needs: &Needs, arrival: &Arrival) -> Shares {
        let (mut crowded, mut shunned) = (RegSet::EMPTY, needs.disturbed);
        let (mut room, mut alike) = (PerBank::filled(0), RegSet::EMPTY);
        let special = needs.disturbed | arrival.function.fixed | arrival.function.listed;
        for bank in Span::counted(Bank::FIRST, BANKS) {
            if needs.wanted[bank] + needs.temporaries[bank] == 0
                && (arrival.live & arrival.machine.bank(bank)).is_empty()
            {
                continue;
            }
            let regs = arrival.machine.bank(bank);
            let (count, mut spare) = (regs.len(), needs.temporaries[bank]);
            if needs.wanted[bank] + spare > count {
                // Operands that stay in slots need a register to pass through. It is the busiest
                // of all, so it gets the lowest number, which no encoding makes longer.
                spare = spare.max(1);
                crowded |= regs;
                shunned |= RegSet::of(regs.first().unwrap_or(PhysReg::NONE));
            }
            room[bank] = count.saturating_sub(spare);
            let restricted = arrival.machine.allowed(Constraint::restricted(bank));
            alike |= regs.only_if(restricted - special == regs);
        }
        Shares {
            room,
            crowded,
            shunned,
            settled: alike - shunned,
        }
    }

    /// Takes the best candidates that there is `room` for, and returns the registers that they are
    /// in. Those in `settled` registers are seated there, and the others remain candidates.
    #[inline(never)]
    fn choose_residents(
        &mut self,
        loop_id: LoopId,
        mut room: PerBank<usize>,
        settled: RegSet,
        arrival: &Arrival,
    ) -> RegSet {
        let (vars, tallies) = (
            arrival.function.vars.as_slice(),
            self.survey.tallies.as_mut_slice(),
        );
        let (candidates, mut unseated) = (self.survey.candidates.as_mut_slice(), 0);
        let (mut incumbents, mut written) = (RegSet::EMPTY, RegSet::EMPTY);
        for index in 0..candidates.len() {
            let id = candidates[index].id().index();
            let (var, tally) = (&vars[id], &mut tallies[id]);
            match &mut room[var.bank] {
                room @ 1.. => *room -= 1,
                _ if var.is_unspillable() => {}
                _ => {
                    tally.left_out_of = loop_id;
                    continue;
                }
            }
            incumbents |= RegSet::of(var.reg);
            if settled.has(var.reg) {
                written |= RegSet::of(var.reg).only_if(tally.flags.has(Use::WRITE));
            } else {
                candidates[unseated] = candidates[index];
                unseated += 1;
            }
        }
        self.survey.candidates.truncate(unseated);
        self.chosen
            .take_over(arrival.registers, incumbents & settled);
        self.chosen.dirty |= written;
        incumbents
    }

    /// Returns the registers of all residents that need not move.
    fn seat_the_rest(
        &mut self,
        incumbents: RegSet,
        shunned: RegSet,
        disturbed: RegSet,
        arrival: &Arrival,
    ) -> RegSet {
        let mut staying = self.chosen.occupied;
        for &resident in &self.survey.candidates {
            let var = &arrival.function.vars[resident.id()];
            let free = arrival.machine.bank(var.bank) - self.chosen.occupied;
            let reg = seat(var, free, incumbents, shunned, arrival);
            if resident.is_idle() && disturbed.has(reg) {
                continue;
            }
            let is_written = self.survey.tallies[resident.id()].flags.has(Use::WRITE);
            let is_dirty = is_written || arrival.registers.dirty.has(var.reg);
            self.chosen.set(reg, resident.id());
            self.chosen.dirty |= RegSet::single(reg).only_if(is_dirty);
            staying |= RegSet::single(reg).only_if(reg == var.reg);
        }
        staying
    }
}

/// The one of the `free` registers in which `var` spends the loop.
fn seat(
    var: &Var,
    free: RegSet,
    incumbents: RegSet,
    shunned: RegSet,
    arrival: &Arrival,
) -> PhysReg {
    let function = arrival.function;
    // A variable that an instruction wants in a fixed register is best kept right there.
    let next = function.uses.get(var.next_use);
    let wanted = next.and_then(|used| used.constraint.fixed_reg());
    let wanted = wanted.map_or(RegSet::EMPTY, RegSet::single) & function.fixed;
    var.within_reach(arrival.machine, free)
        .prefer(wanted - function.clobbered)
        .avoid(shunned)
        .prefer(RegSet::of(var.reg))
        .prefer(RegSet::of(var.home) & function.listed)
        .avoid(incumbents)
        .avoid(arrival.costly)
        .lowest()
}
