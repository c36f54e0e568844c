//! Follows each read backwards, along every path, to the write that it must see.
//!
//! A read demands its variable in some cell. Each copy on the way back moves the demand to its
//! source, and the variable's write meets it or is a fault. A path that never wrote the variable
//! owes it nothing, so an overwritten cell is a fault only if a write lies further back.

use std::collections::{HashMap, HashSet};

use super::fault::fault;
use super::step::{Cell, Destination, Place, Program, Step};
use crate::Error;
use crate::compiler::arch::Spec;
use crate::compiler::body::Body;
use crate::regalloc::VarId;

/// The steps that a function's reads may visit between them, and those that each read adds. The
/// work is the sum of the variables' lives, which can be quadratic.
const FUEL: usize = 1 << 23;
const FUEL_PER_READ: usize = 16;
/// What a label costs, for its look-ups.
const LABEL_COST: usize = 32;

/// What must be true between two steps.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Demand {
    var: VarId,
    /// Where its value must be. With none, it must have no value yet.
    cell: Option<Cell>,
    /// It is known to have a value on this path.
    has_value: bool,
}

enum Verdict {
    Open,
    Met,
    Broken(&'static str),
}

impl Demand {
    /// Turns a demand on the state after `step` into one on the state before it.
    fn cross(&mut self, step: &Step) -> Verdict {
        if let Step::Alias(target, source) = *step
            && target == self.var
        {
            self.var = source;
        }
        let Some(wanted) = self.cell else {
            return match *step {
                Step::Write(var, _) | Step::WriteConstant(var, _) if var == self.var => {
                    Verdict::Broken("overwritten")
                }
                _ => Verdict::Open,
            };
        };
        let moved = |to: Cell, place| to.covers(wanted).then_some(Cell { place, ..wanted });
        self.cell = match *step {
            // That read is followed in its own turn.
            Step::Read(var, cell) if var == self.var && cell.covers(wanted) && !self.has_value => {
                return Verdict::Met;
            }
            Step::Write(var, cell)
            | Step::WriteConstant(var, Some(cell))
            | Step::Rematerialise(var, cell)
                if var == self.var && cell.covers(wanted) =>
            {
                return Verdict::Met;
            }
            Step::Write(var, _) if var == self.var => return Verdict::Broken("out of date"),
            Step::WriteConstant(var, cell) if var == self.var => {
                self.has_value = true;
                Some(wanted).filter(|_| !cell.is_some_and(|cell| cell.overlaps(wanted)))
            }
            Step::Write(_, cell)
            | Step::WriteConstant(_, Some(cell))
            | Step::Rematerialise(_, cell)
            | Step::Overwrite(cell)
                if cell.overlaps(wanted) =>
            {
                None
            }
            Step::Copy { to, from } if to.overlaps(wanted) => moved(to, from),
            Step::Swap(a, b) if a.overlaps(wanted) => moved(a, b.place),
            Step::Swap(a, b) if b.overlaps(wanted) => moved(b, a.place),
            Step::Interrupt(kept) if matches!(wanted.place, Place::Register(reg) if !kept.has(reg)) => {
                None
            }
            Step::Clobber(damage) => match wanted.place {
                Place::Register(reg) if damage.destroys(reg, wanted.bytes) => None,
                _ => return Verdict::Open,
            },
            _ => return Verdict::Open,
        };
        match self.cell {
            None if self.has_value => Verdict::Broken("overwritten"),
            _ => Verdict::Open,
        }
    }
}

struct Search<'a> {
    steps: &'a [Step],
    reachable: Vec<bool>,
    /// The reachable jumps to each label.
    jumps: HashMap<Destination, Vec<usize>>,
    seen: HashSet<(usize, Demand)>,
    /// The reachable `MayFault`s, and the demands that landing pads have made on all of them.
    faults: Vec<usize>,
    made_everywhere: HashSet<Demand>,
    /// Demands on the state before a step.
    pending: Vec<(usize, Demand)>,
    fuel: usize,
}

pub(super) fn check_reads<A: Spec>(body: &Body<A>, program: &Program) -> Result<(), Error> {
    let mut search = Search::new(&program.steps);
    for (at, step) in program.steps.iter().enumerate() {
        let (&Step::Read(var, cell), true) = (step, search.reachable[at]) else {
            continue;
        };
        let demand = Demand {
            var,
            cell: Some(cell),
            has_value: program.given[var],
        };
        if let Err((cause, why)) = search.follow(at, demand) {
            let (name, inst) = (body.name(var), program.origins[cause]);
            let site = body.ops[inst].site;
            let what = format!(
                "`{name}` is read from {cell}, which is {why} on a path from instruction {inst:?} \
                 at {site}"
            );
            return Err(body.blame(program.origins[at], fault(what)));
        }
    }
    Ok(())
}

impl<'a> Search<'a> {
    fn new(steps: &'a [Step]) -> Self {
        let label = |(at, step): (usize, &Step)| match *step {
            Step::Label(label) => Some((label, at)),
            _ => None,
        };
        let labels: HashMap<_, _> = steps.iter().enumerate().filter_map(label).collect();
        let mut reachable = vec![false; steps.len()];
        let mut jumps = HashMap::<_, Vec<_>>::new();
        let mut starts = vec![0];
        while let Some(start) = starts.pop() {
            for (at, step) in (start..).zip(&steps[start..]) {
                if matches!(step, Step::Stop) || std::mem::replace(&mut reachable[at], true) {
                    break;
                }
                if let Step::Jump(label) = *step {
                    jumps.entry(label).or_default().push(at);
                    starts.push(labels[&label]);
                }
            }
        }
        let is_fault = |&at: &usize| reachable[at] && matches!(steps[at], Step::MayFault);
        Self {
            faults: (0..steps.len()).filter(is_fault).collect(),
            made_everywhere: HashSet::new(),
            steps,
            reachable,
            jumps,
            seen: HashSet::new(),
            pending: Vec::new(),
            fuel: FUEL,
        }
    }

    /// A fault is the step that breaks the demand, and how.
    fn follow(&mut self, read: usize, demand: Demand) -> Result<(), (usize, &'static str)> {
        self.fuel += FUEL_PER_READ;
        self.pending.clear();
        self.pending.push((read, demand));
        let mut latest_everywhere = None;
        while let Some((mut at, mut demand)) = self.pending.pop() {
            while self.fuel > 0 {
                self.fuel -= 1;
                if at == 0 && demand.has_value {
                    return Err((0, "never given the constant"));
                }
                if at == 0 || !self.reachable[at - 1] {
                    break;
                }
                at -= 1;
                if let Step::Label(label) = self.steps[at] {
                    self.fuel = self.fuel.saturating_sub(LABEL_COST);
                    if !self.seen.insert((at, demand)) {
                        break;
                    }
                    let jumps = self.jumps.get(&label).into_iter().flatten();
                    self.pending.extend(jumps.map(|&jump| (jump, demand)));
                }
                match demand.cross(&self.steps[at]) {
                    Verdict::Open => {}
                    Verdict::Met => break,
                    Verdict::Broken(why) => return Err((at, why)),
                }
                match self.steps[at] {
                    Step::Interrupt(_) if self.made_everywhere.insert(demand) => {
                        latest_everywhere = Some(demand);
                        (self.pending).extend(self.faults.iter().map(|&fault| (fault, demand)));
                    }
                    // That one is followed in its own turn.
                    Step::MayFault if latest_everywhere == Some(demand) => break,
                    _ => {}
                }
            }
        }
        Ok(())
    }
}
