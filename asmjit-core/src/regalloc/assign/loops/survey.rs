//! Finds what a loop needs: how busy each variable is, and how many registers its temporaries take.

use super::candidate::Candidate;
use crate::regalloc::assign::registers::Registers;
use crate::regalloc::flow::{Flow, Loop};
use crate::regalloc::ids::LoopId;
use crate::regalloc::live_set::LiveSet;
use crate::regalloc::liveness::Liveness;
use crate::regalloc::machine::PerBank;
use crate::regalloc::{
    BlockId, Flags, Function, IdVec, Kind, Machine, RegSet, Span, Use, Var, VarId,
};
use crate::room::Room;

/// What one use is worth, and what it is worth to be in a register already: a trade costs a store
/// and a load on each entry, so it must save several slot operands.
const USE_WEIGHT: u64 = 2;
const INCUMBENT_WEIGHT: u64 = 5;

/// A use in an inner loop counts eight times as much.
const DOUBLINGS_PER_LEVEL: u32 = 3;

/// How things stand on an edge that enters a loop.
pub(in super::super) struct Arrival<'a> {
    pub function: &'a Function,
    pub machine: &'a Machine,
    pub flow: &'a Flow,
    pub liveness: &'a Liveness,
    /// At the block that the edge leads to.
    pub live_in: &'a LiveSet,
    pub registers: &'a Registers,
    /// Those of `registers` whose variable is live there.
    pub live: RegSet,
    /// The registers that would have to be saved if they were used now.
    pub costly: RegSet,
}

/// What is known of a variable from the latest survey that met it.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    /// The survey's number, with `ON_ENTRY` and `LIVE` in its lowest bits.
    state: u32,
    weight: u64,
    /// The loop whose plan had no register for it, or `NONE`.
    pub left_out_of: LoopId,
    /// The flags of all its uses.
    pub flags: Flags<Use>,
}

/// It is live where the loop is entered, and so competes for a register.
const ON_ENTRY: u32 = 1;
/// It is live at the use that the survey has come to.
const LIVE: u32 = 2;
const CARRIED: u32 = ON_ENTRY | LIVE;

impl Tally {
    const BLANK: Self = Self {
        state: 0,
        weight: 0,
        left_out_of: LoopId::NONE,
        flags: Flags::EMPTY,
    };

    #[inline(always)]
    fn add(&mut self, used: &Use, weight: u64) {
        self.weight += weight;
        self.flags |= used.flags;
    }
}

/// What a loop needs.
pub(super) struct Needs {
    /// For each bank, how many of the candidates are not idle.
    pub wanted: PerBank<usize>,
    /// For each bank, the most that the number of live variables grows by.
    pub temporaries: PerBank<usize>,
    /// The registers that its instructions insist on or destroy.
    pub disturbed: RegSet,
}

/// By how much the number of live variables has grown in each bank, and its most so far.
#[derive(Default)]
struct Crowd {
    growth: PerBank<isize>,
    peak: PerBank<isize>,
}

impl Crowd {
    #[inline(always)]
    fn pass(&mut self, var: &Var, was_live: bool, stays_live: bool) {
        if !(was_live && stays_live) {
            let (bank, now) = (var.bank, self.growth[var.bank] + isize::from(!was_live));
            self.peak[bank] = self.peak[bank].max(now);
            self.growth[bank] = now - isize::from(!stays_live);
        }
    }
}

#[derive(Default)]
pub(super) struct Survey {
    /// They bear the number of their survey, so that none has to clear them.
    pub tallies: IdVec<VarId, Tally>,
    /// The variables that are live on entry, and that the loop uses or that are in a register.
    pub candidates: Vec<Candidate>,
    number: u32,
    wanted: PerBank<usize>,
    crowd: Crowd,
}

impl Survey {
    pub fn reset(&mut self, var_count: usize) {
        self.tallies.refill(var_count, Tally::BLANK);
        self.number = 0;
    }

    /// Surveys a loop, and leaves the candidates sorted.
    #[inline]
    pub fn run(&mut self, found: Loop, arrival: &Arrival) -> Needs {
        self.number += CARRIED + 1;
        self.candidates.clear();
        (self.wanted, self.crowd) = Default::default();
        self.tally_uses(found, arrival);
        self.rank_candidates(arrival);
        Needs {
            wanted: self.wanted,
            temporaries: self.crowd.peak.map(isize::cast_unsigned),
            disturbed: disturbed_by(found, arrival),
        }
    }

    /// Makes candidates of the used variables that are live on entry. The count of temporaries is an
    /// estimate: it takes the blocks as if each fell into the next.
    #[inline]
    fn tally_uses(&mut self, found: Loop, arrival: &Arrival) {
        let Arrival { function, flow, .. } = *arrival;
        let (mut start, nodes) = (found.header, Span::new(found.header, found.last.next()));
        self.meet_first_batch(nodes, arrival);
        // Blocks of one depth that follow each other are taken together.
        for run in flow.nodes[nodes].chunk_by(|a, b| a.innermost == b.innermost) {
            let depth = flow.loops[run[0].innermost].depth - found.depth;
            let end = Span::counted(start, run.len()).end;
            let [first, after] = [start, end].map(|block| function.blocks[block].first_use);
            let uses = &function.uses[Span::new(first, after)];
            let weight = USE_WEIGHT << (DOUBLINGS_PER_LEVEL * depth);
            self.tally_run(uses, &function.vars, weight, arrival.live_in);
            start = end;
        }
    }

    /// Their first uses would find these candidates too, but at the price of a mispredicted branch each.
    #[inline(never)]
    fn meet_first_batch(&mut self, blocks: Span<BlockId>, arrival: &Arrival) {
        let (nonlocals, fresh) = (
            arrival.function.nonlocals.as_slice(),
            self.fresh_tally(true),
        );
        self.candidates.reserve(nonlocals.len());
        // As locals, they stay in registers.
        let (tallies, mut candidates) = (
            self.tallies.as_mut_slice(),
            std::mem::take(&mut self.candidates),
        );
        for nonlocal in arrival.live_in.first_used_in(arrival.liveness, blocks) {
            let id = nonlocals[nonlocal.index()];
            tallies[id.index()] = fresh;
            candidates.push_in_room(Candidate::unranked(id));
        }
        self.candidates = candidates;
    }

    #[inline(never)]
    fn tally_run(&mut self, uses: &[Use], vars: &[Var], weight: u64, live_in: &LiveSet) {
        let carried = self.number | CARRIED;
        for used in uses {
            let tally = &mut self.tallies[used.var];
            if tally.state == carried && used.is(Use::READ_AGAIN | Use::LAST_IN_BLOCK) {
                tally.add(used, weight);
            } else {
                self.tally_otherwise(used, &vars[used.var.index()], weight, live_in);
            }
        }
    }

    #[inline(always)]
    fn fresh_tally(&self, is_live_on_entry: bool) -> Tally {
        Tally {
            state: self.number | (CARRIED * u32::from(is_live_on_entry)),
            ..Tally::BLANK
        }
    }

    /// For the first use of a variable, and one that starts or ends a life.
    #[inline(always)]
    fn tally_otherwise(&mut self, used: &Use, var: &Var, weight: u64, live_in: &LiveSet) {
        if var.nonlocal.is_none() {
            return (self.crowd).pass(var, used.is(Use::READ), used.is(Use::READ_AGAIN));
        }
        if self.tallies[used.var].state < self.number {
            let is_live_on_entry = live_in.has(var);
            self.tallies[used.var] = self.fresh_tally(is_live_on_entry);
            if is_live_on_entry {
                self.candidates.push_in_room(Candidate::unranked(used.var));
            }
        }
        let tally = &mut self.tallies[used.var];
        tally.add(used, weight);
        let is_needed_later = tally.state & ON_ENTRY != 0 || used.next.is_some();
        let stays_live =
            used.is(Use::READ_AGAIN) || (used.is(Use::LAST_IN_BLOCK) && is_needed_later);
        self.crowd.pass(var, tally.state & LIVE != 0, stays_live);
        tally.state = (tally.state & !LIVE) | (LIVE * u32::from(stays_live));
    }

    /// Adds the live variables that are in registers to the candidates, and sorts them all.
    #[inline(never)]
    fn rank_candidates(&mut self, arrival: &Arrival) {
        let vars = arrival.function.vars.as_slice();
        let (tallies, mut idle) = (&mut self.tallies.as_mut_slice()[..vars.len()], arrival.live);
        for candidate in &mut self.candidates {
            let (id, var) = (candidate.id(), &vars[candidate.id().index()]);
            let weight =
                tallies[id.index()].weight + u64::from(var.reg.is_some()) * INCUMBENT_WEIGHT;
            *candidate = Candidate::new(id, false, var.priority, weight);
            self.wanted[var.bank] += 1;
            idle -= RegSet::of(var.reg);
        }
        for reg in idle {
            let id = arrival.registers.holder(reg);
            tallies[id.index()] = Tally::BLANK;
            let (var, is_idle) = (&vars[id.index()], !vars[id.index()].is_unspillable());
            self.wanted[var.bank] += usize::from(!is_idle);
            (self.candidates).push(Candidate::new(id, is_idle, var.priority, INCUMBENT_WEIGHT));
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
