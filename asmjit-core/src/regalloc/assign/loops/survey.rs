//! Finds what a loop needs: how busy each variable is, and how many registers its temporaries take.

use super::candidate::Candidate;
use crate::regalloc::assign::registers::Registers;
use crate::regalloc::flow::{Flow, Loop};
use crate::regalloc::ids::LoopId;
use crate::regalloc::live_set::LiveSet;
use crate::regalloc::machine::PerBank;
use crate::regalloc::{Flags, Function, IdVec, Kind, Machine, NonlocalId, RegSet, Span, Use};

/// What one use is worth, and what it is worth to be in a register already: a trade costs a store
/// and a load on each entry, so it must save several slot operands.
const USE_WEIGHT: u32 = 2;
const INCUMBENT_WEIGHT: u32 = 5;

/// A use in an inner loop counts eight times as much.
const DOUBLINGS_PER_LEVEL: u32 = 3;

/// How things stand on an edge that enters a loop.
pub(in super::super) struct Arrival<'a> {
    pub function: &'a Function,
    pub machine: &'a Machine,
    pub flow: &'a Flow,
    /// At the block that the edge leads to.
    pub live_in: &'a LiveSet,
    pub registers: &'a Registers,
    /// Those of `registers` whose variable is live there.
    pub live: RegSet,
    /// The registers that would have to be saved if they were used now.
    pub costly: RegSet,
}

/// What is known of a nonlocal from the latest survey that met it.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    survey: u32,
    weight: u32,
    /// The loop whose plan had no register for it, or `NONE`.
    pub left_out_of: LoopId,
    /// The flags of all its uses.
    pub flags: Flags<Use>,
    /// It is live where the loop is entered, and so competes for a register.
    on_entry: bool,
    /// It is live at the use that the survey has come to.
    live: bool,
}

impl Tally {
    const BLANK: Self = Self {
        survey: 0,
        weight: 0,
        left_out_of: LoopId::NONE,
        flags: Flags::EMPTY,
        on_entry: false,
        live: false,
    };
}

/// What a loop needs beside the variables that are live on entry.
pub(super) struct Needs {
    /// For each bank, the most that the number of live variables grows by.
    pub temporaries: PerBank<usize>,
    /// The registers that its instructions insist on or destroy.
    pub disturbed: RegSet,
}

#[derive(Default)]
pub(super) struct Survey {
    /// They bear the number of their survey, so that none has to clear them.
    pub tallies: IdVec<NonlocalId, Tally>,
    /// The variables that are live on entry, and that the loop uses or that are in a register.
    pub candidates: Vec<Candidate>,
    number: u32,
}

impl Survey {
    pub fn reset(&mut self, nonlocal_count: usize) {
        self.tallies.refill(nonlocal_count, Tally::BLANK);
        self.number = 0;
    }

    /// Surveys a loop, and leaves the candidates sorted.
    #[inline]
    pub fn run(&mut self, found: Loop, arrival: &Arrival) -> Needs {
        self.number += 1;
        self.candidates.clear();
        let needs = Needs {
            temporaries: self.tally_uses(found, arrival),
            disturbed: disturbed_by(found, arrival),
        };
        self.rank_candidates(arrival);
        needs
    }

    /// Makes candidates of the used variables that are live on entry. Returns `Needs::temporaries`,
    /// which is an estimate: it takes the blocks as if each fell into the next.
    #[inline(never)]
    fn tally_uses(&mut self, found: Loop, arrival: &Arrival) -> PerBank<usize> {
        let Arrival {
            function,
            flow,
            live_in,
            ..
        } = *arrival;
        // As slices, their bounds stay in registers.
        let (vars, tallies) = (function.vars.as_slice(), self.tallies.as_mut_slice());
        let survey = self.number;
        let (mut growth, mut peak) = (PerBank::filled(0isize), PerBank::filled(0usize));
        for block in Span::new(found.header, found.last.next()) {
            let inner = flow.loops[flow.nodes[block].innermost];
            let weight = USE_WEIGHT << (DOUBLINGS_PER_LEVEL * (inner.depth - found.depth));
            for used in &function.uses[function.uses_of(block)] {
                let var = &vars[used.var.index()];
                let mut was_live = used.is(Use::READ);
                let mut stays_live = used.is(Use::READ_AGAIN);
                if let Some(tally) = tallies.get_mut(var.nonlocal.index()) {
                    if tally.survey != survey {
                        let on_entry = live_in.has(var);
                        *tally = Tally {
                            survey,
                            on_entry,
                            live: on_entry,
                            ..Tally::BLANK
                        };
                        if on_entry {
                            self.candidates.push(Candidate::unranked(used.var));
                        }
                    }
                    tally.weight = tally.weight.saturating_add(weight);
                    tally.flags |= used.flags;
                    if tally.on_entry & tally.live && used.is(Use::READ_AGAIN | Use::LAST_IN_BLOCK)
                    {
                        continue;
                    }
                    stays_live |=
                        used.is(Use::LAST_IN_BLOCK) && (tally.on_entry || used.next.is_some());
                    was_live = std::mem::replace(&mut tally.live, stays_live);
                }
                if !(was_live & stays_live) {
                    let bank = var.bank;
                    let now = growth[bank] + isize::from(!was_live);
                    peak[bank] = peak[bank].max(now.max(0).cast_unsigned());
                    growth[bank] = now - isize::from(!stays_live);
                }
            }
        }
        peak
    }

    /// Adds the live variables that are in registers to the candidates, and sorts them all.
    fn rank_candidates(&mut self, arrival: &Arrival) {
        let vars = &arrival.function.vars;
        for reg in arrival.live {
            let id = arrival.registers.holder(reg);
            let tally = &mut self.tallies[vars[id].nonlocal];
            if tally.survey != self.number {
                *tally = Tally::BLANK;
                self.candidates.push(Candidate::unranked(id));
            }
        }
        for candidate in &mut self.candidates {
            let var = &vars[candidate.id()];
            let weight = self.tallies[var.nonlocal].weight;
            let idle = weight == 0 && !var.is_unspillable();
            let weight = weight.saturating_add(u32::from(var.reg.is_some()) * INCUMBENT_WEIGHT);
            *candidate = candidate.ranked(idle, var.priority, weight);
        }
        self.candidates.sort_unstable();
    }
}

fn disturbed_by(found: Loop, arrival: &Arrival) -> RegSet {
    let function = arrival.function;
    let mut disturbed = RegSet::EMPTY;
    if (function.fixed | function.clobbered).is_empty() {
        return disturbed;
    }
    let [first, end] = [found.header, found.last.next()].map(|k| function.blocks[k]);
    let mut position = first.first_use;
    for inst in &function.insts[Span::new(first.first_inst, end.first_inst)] {
        let uses = inst.uses_from(position);
        position = uses.end;
        match inst.kind {
            Kind::Fixed => disturbed |= function.fixed_regs(uses),
            Kind::Boundary(k) => disturbed |= arrival.machine.clobber(k).whole,
            _ => {}
        }
    }
    disturbed
}
