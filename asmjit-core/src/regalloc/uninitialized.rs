//! Finds a read that must run before any write of its variable.
//!
//! A write is *clean* if a path from the entry gets to it without reading the variable. Each
//! reachable read needs a path from a clean write. Dominance decides nearly every variable: what a
//! write dominates is in order, and so is what a read dominates, if that read is. The rest takes
//! short searches of the flow graph.
//!
//! Together those could still be quadratic, so they have a budget. A search that exceeds it gives
//! its variable the benefit of the doubt.

use super::dominators::Dominators;
use super::flow::Flow;
use super::{BlockId, Cause, Fault, Function, IdVec, Use, UseId, Var, VarId};

/// The steps that the searches for a variable may take for each block that uses it, whatever the
/// others have taken.
const ALLOWANCE: usize = 64;

/// Checks the `suspects`, which are all the variables that may be live at the entry.
pub(super) fn check(
    function: &Function,
    flow: &Flow,
    suspects: impl Iterator<Item = VarId>,
) -> Result<(), Fault> {
    let mut search = None;
    for id in suspects.filter(|&id| !has_value_from_entry(function, id)) {
        let search = search.get_or_insert_with(|| Search::new(function, flow));
        if let Some(position) = search.unwritten_read(id) {
            return Err(Fault {
                cause: Cause::Uninitialized,
                inst: function.inst_of(position),
                var: id,
            });
        }
    }
    Ok(())
}

fn has_value_from_entry(function: &Function, id: VarId) -> bool {
    let var = &function.vars[id];
    let first = var.first_use;
    // A constant may have no write at all.
    (var.constant.is_some() && !var.is(Var::WRITTEN))
        || (function.uses_of(BlockId::FIRST).contains(first) && function.uses[first].defines())
}

/// What a block first does with the variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Event {
    /// The block's number in the dominator tree.
    number: u32,
    block: BlockId,
    position: UseId,
}

/// The budget is spent.
struct Exhausted;

struct Search<'a> {
    function: &'a Function,
    flow: &'a Flow,
    dominators: Dominators,
    budget: usize,
    /// The events that no other dominates, by ascending number.
    writes: Vec<Event>,
    reads: Vec<Event>,
    /// For each of `reads`, whether a clean write reaches it.
    is_met: Vec<bool>,
    unmet: usize,
    /// For each block, the latest search to visit it, backwards and forwards.
    visits: IdVec<BlockId, [u32; 2]>,
    searches: [u32; 2],
    queue: Vec<BlockId>,
}

const BACKWARDS: usize = 0;
const FORWARDS: usize = 1;

impl<'a> Search<'a> {
    #[cold]
    fn new(function: &'a Function, flow: &'a Flow) -> Self {
        Self {
            function,
            flow,
            dominators: Dominators::new(function, flow),
            budget: 8 * (function.block_count() + function.edges.len()) + (1 << 20),
            writes: Vec::new(),
            reads: Vec::new(),
            is_met: Vec::new(),
            unmet: 0,
            visits: IdVec::filled(function.block_count(), [0; 2]),
            searches: [0; 2],
            queue: Vec::new(),
        }
    }

    /// The position of the first read of `id` that no clean write reaches.
    fn unwritten_read(&mut self, id: VarId) -> Option<UseId> {
        self.collect_events(id);
        let highest_read = (self.reads.iter())
            .map(|read| self.dominators.height(read.block))
            .max()?;
        self.searches[FORWARDS] += 1;
        for k in 0..self.writes.len() {
            let write = self.writes[k].block;
            if self.unmet > 0 && self.is_clean(write, highest_read).ok()? {
                self.meet_reads_after(write).ok()?;
            }
        }
        let unmet = self.reads.iter().zip(&self.is_met).filter(|read| !read.1);
        unmet.map(|(read, _)| read.position).min()
    }

    fn collect_events(&mut self, id: VarId) {
        let (function, mut events) = (self.function, std::mem::take(&mut self.writes));
        events.clear();
        let mut block_end = UseId::FIRST;
        for (position, used) in function.uses_of_var(id) {
            // An optional read needs no value, and gives none.
            if position >= block_end && (used.is(Use::WRITE) || !used.is(Use::OPTIONAL)) {
                let block = function.block_of(position);
                block_end = function.uses_of(block).end;
                if self.flow.nodes[block].reachable {
                    events.push(Event {
                        number: self.dominators.subtree(block).start,
                        block,
                        position,
                    });
                }
            }
        }
        self.budget += ALLOWANCE * events.len();
        events.sort_unstable();
        self.reads.clear();
        let mut dominated = 0..0;
        events.retain(|event| {
            if dominated.contains(&event.number) {
                return false;
            }
            dominated = self.dominators.subtree(event.block);
            let writes = function.uses[event.position].defines();
            self.reads.extend((!writes).then_some(*event));
            writes
        });
        self.writes = events;
        self.unmet = self.reads.len();
        self.is_met.clear();
        self.is_met.resize(self.unmet, false);
    }

    /// Searches backwards for a block that is higher than every read, so that none comes before it.
    fn is_clean(&mut self, write: BlockId, highest_read: u32) -> Result<bool, Exhausted> {
        self.searches[BACKWARDS] += 1;
        self.queue.clear();
        self.queue.push(write);
        let mut next = 0;
        while let Some(&block) = self.queue.get(next) {
            if self.dominators.height(block) > highest_read {
                return Ok(true);
            }
            self.spend(self.flow.nodes[block].predecessor_count())?;
            for earlier in self.flow.predecessors(block) {
                let is_read = |read: &Event| read.block == earlier;
                if self.flow.nodes[earlier].reachable
                    && !self
                        .reads
                        .get(self.first_read_from(earlier))
                        .is_some_and(is_read)
                {
                    self.visit(earlier, BACKWARDS);
                }
            }
            next += 1;
        }
        Ok(false)
    }

    /// Searches forwards. To reach a block is to reach all that it dominates.
    fn meet_reads_after(&mut self, write: BlockId) -> Result<(), Exhausted> {
        let function = self.function;
        self.queue.clear();
        self.queue.push(write);
        let mut next = 0;
        while let Some(&block) = self.queue.get(next) {
            let end = self.dominators.subtree(block).end;
            let first = self.first_read_from(block);
            let count = self.reads[first..].partition_point(|read| read.number < end);
            self.spend(count)?;
            for is_met in &mut self.is_met[first..first + count] {
                self.unmet -= usize::from(!std::mem::replace(is_met, true));
            }
            if self.unmet == 0 {
                break;
            }
            self.spend(1 + function.edges_of(block).len())?;
            function.each_successor(block, |later| self.visit(later, FORWARDS));
            next += 1;
        }
        Ok(())
    }

    /// The index of the first read whose number is at least that of `block`.
    fn first_read_from(&self, block: BlockId) -> usize {
        let number = self.dominators.subtree(block).start;
        self.reads.partition_point(|read| read.number < number)
    }

    fn visit(&mut self, block: BlockId, direction: usize) {
        let search = self.searches[direction];
        if std::mem::replace(&mut self.visits[block][direction], search) != search {
            self.queue.push(block);
        }
    }

    fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        self.budget = self.budget.checked_sub(steps).ok_or(Exhausted)?;
        Ok(())
    }
}
