//! Which variables are live where blocks meet.
//!
//! Only globals, the variables that some block reads before it writes them, are tracked. They go
//! through the flow graph 64 at a time, and a batch visits only the blocks where it is live. Exact
//! liveness can still be quadratic, so there is a budget: a batch that exceeds it counts as live
//! everywhere, which costs some stores and is always right.

use super::flow::Flow;
use super::ids::BATCH_SIZE;
use super::reg_set::MAX_REGS;
use super::worklist::Worklist;
use super::{Cause, Fault, Function, NONE, Use};

/// The blocks that every batch may visit, whatever the others have used.
const BATCH_ALLOWANCE: usize = 1024;

/// A block's entries are looked at for each of its edges. So many edges cost as much as an entry.
const EDGES_PER_VISIT: usize = 8;

/// A block where more batches have a live unspillable variable has, at one end, more of those than
/// there are registers.
const MOST_UNSPILLABLE_ENTRIES: usize = 2 * MAX_REGS as usize;

/// What one block does with the globals of one batch.
#[derive(Clone, Copy)]
struct Mention {
    block: u32,
    /// Those whose value from before the block it reads.
    exposed: u64,
    /// All that it uses. It writes the others before it reads them.
    used: u64,
}

/// `BATCH_SIZE` globals with consecutive numbers.
#[derive(Default)]
pub(super) struct Batch {
    mentions: Vec<Mention>,
    pub unspillable: u64,
    /// It exceeded the budget.
    pub assumed_live: bool,
}

impl Batch {
    #[inline]
    fn mention(&mut self, block: u32, exposed: u64, used: u64) {
        match self.mentions.last_mut() {
            Some(last) if last.block == block => {
                last.exposed |= exposed;
                last.used |= used;
            }
            _ if used == 0 => {}
            _ => self.mentions.push(Mention {
                block,
                exposed,
                used,
            }),
        }
    }
}

/// The liveness of one batch at one block.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub batch: u32,
    /// The block's next entry, or `NONE`.
    next: u32,
    pub live_in: u64,
    pub live_out: u64,
}

#[derive(Default)]
pub(super) struct Liveness {
    /// Only the first `batch_count` are in use; the others keep their buffers.
    batches: Vec<Batch>,
    batch_count: usize,
    entries: Vec<Entry>,
    /// Each block's first entry, which is that of the latest batch to visit it.
    heads: Vec<u32>,
    /// For the current batch's entries: their block, and the globals that it uses.
    visited: Vec<(u32, u64)>,
    /// The blocks whose `live_in` their predecessors have not seen yet.
    pending: Worklist,
}

impl Liveness {
    pub fn compute(&mut self, function: &Function, flow: &Flow) -> Result<(), Fault> {
        self.batch_count = function.globals.len().div_ceil(BATCH_SIZE);
        self.entries.clear();
        self.heads.clear();
        self.heads.resize(function.block_count(), NONE);
        if self.batch_count == 0 {
            return Ok(());
        }
        self.collect_mentions(function);
        self.pending.reserve(function.block_count());
        let mut budget = 2 * function.block_count() + function.insts.len() / 8 + (1 << 13);
        for batch in 0..self.batch_count {
            // To assume an unspillable variable live would make errors out of nothing. Those
            // have the first batches, and the number of registers bounds their entries.
            let has_unspillable = self.batches[batch].unspillable != 0;
            let limit = match has_unspillable {
                true => usize::MAX,
                false => budget + BATCH_ALLOWANCE,
            };
            let cost = self.propagate(batch, function, flow, limit);
            budget = budget.saturating_sub(cost);
            if cost > limit {
                self.give_up(batch);
            } else if has_unspillable && batch > 0 {
                self.bound_unspillable_entries(function)?;
            }
        }
        Ok(())
    }

    /// The globals that are live at the entry, or assumed to be.
    pub fn at_entry<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = u32> {
        let exact = self.at(0).map(|entry| (entry.batch, entry.live_in));
        let assumed = (0..)
            .zip(self.batches())
            .filter(|batch| batch.1.assumed_live);
        (exact.chain(assumed.map(|(batch, _)| (batch, u64::MAX))))
            .flat_map(|(batch, mask)| globals_in(batch, mask))
            .filter_map(|global| function.globals.get(global).copied())
    }

    /// Frees what only `compute` needs.
    pub fn free_scratch(&mut self) {
        self.visited = Vec::new();
        self.entries.shrink_to_fit();
        for batch in &mut self.batches {
            batch.mentions = Vec::new();
        }
    }

    pub fn batches(&self) -> &[Batch] {
        &self.batches[..self.batch_count]
    }

    /// The entries of `block`. A batch without one has nothing live there, unless it is assumed to.
    #[inline]
    pub fn at(&self, block: usize) -> impl Iterator<Item = &Entry> {
        let first = self.entries.get(self.heads[block] as usize);
        std::iter::successors(first, |entry| self.entries.get(entry.next as usize))
    }

    fn collect_mentions(&mut self, function: &Function) {
        if self.batches.len() < self.batch_count {
            self.batches.resize_with(self.batch_count, Batch::default);
        }
        for (batch, globals) in self
            .batches
            .iter_mut()
            .zip(function.globals.chunks(BATCH_SIZE))
        {
            batch.mentions.clear();
            batch.assumed_live = false;
            batch.unspillable = mask_of(globals, |id| function.vars[id as usize].is_pinned());
        }
        for block in 0..function.block_count() {
            let (mut batch, mut exposed, mut seen) = (0, 0, 0);
            for used in &function.uses[function.uses_of(block)] {
                let global = function.vars[used.var as usize].global;
                if global / BATCH_SIZE as u32 != batch {
                    if global == NONE {
                        continue;
                    }
                    self.batches[batch as usize].mention(block as u32, exposed, seen);
                    (batch, exposed, seen) = (global / BATCH_SIZE as u32, 0, 0);
                }
                exposed |= u64::from(used.is(Use::EXPOSED)) << (global % BATCH_SIZE as u32);
                seen |= 1 << (global % BATCH_SIZE as u32);
            }
            self.batches[batch as usize].mention(block as u32, exposed, seen);
        }
    }

    /// The index of the current batch's entry for `block`, which is made if there is none.
    #[inline]
    fn visit(&mut self, batch: usize, first_entry: usize, block: u32) -> usize {
        let head = &mut self.heads[block as usize];
        if *head == NONE || (*head as usize) < first_entry {
            let next = std::mem::replace(head, self.entries.len() as u32);
            self.entries.push(Entry {
                batch: batch as u32,
                next,
                live_in: 0,
                live_out: 0,
            });
            self.visited.push((block, 0));
        }
        *head as usize
    }

    /// Solves one batch, and returns the cost. It stops when that exceeds `limit`.
    fn propagate(&mut self, batch: usize, function: &Function, flow: &Flow, limit: usize) -> usize {
        let first = self.entries.len();
        self.visited.clear();
        let mentions = std::mem::take(&mut self.batches[batch].mentions);
        for mention in &mentions {
            let entry = self.visit(batch, first, mention.block);
            self.entries[entry].live_in = mention.exposed;
            self.visited[entry - first].1 = mention.used;
            self.pending.push(mention.block);
        }
        self.batches[batch].mentions = mentions;

        let mut cost_of_edges = 0;
        while let Some(block) = self.pending.pop() {
            let predecessors = flow.predecessors(block as usize);
            let edges = predecessors.len() + function.edges_of(block as usize).len();
            cost_of_edges += edges / EDGES_PER_VISIT;
            if self.visited.len() + cost_of_edges > limit {
                break;
            }
            let live = self.entries[self.heads[block as usize] as usize].live_in;
            if live == 0 {
                continue;
            }
            for &predecessor in predecessors {
                let index = self.visit(batch, first, predecessor);
                let entry = &mut self.entries[index];
                entry.live_out |= live;
                let added = live & !self.visited[index - first].1 & !entry.live_in;
                if added != 0 {
                    entry.live_in |= added;
                    self.pending.push(predecessor);
                }
            }
        }
        self.visited.len() + cost_of_edges
    }

    /// Unlinks the latest batch's empty entries, and refuses a block that is left with too many.
    #[cold]
    fn bound_unspillable_entries(&mut self, function: &Function) -> Result<(), Fault> {
        for &(block, _) in &self.visited {
            let entry = self.entries[self.heads[block as usize] as usize];
            let live = entry.live_in | entry.live_out;
            let unspillable = live & self.batches[entry.batch as usize].unspillable;
            if live == 0 {
                self.heads[block as usize] = entry.next;
            } else if let Some(global) = globals_in(entry.batch, unspillable).next()
                && self.at(block as usize).count() > MOST_UNSPILLABLE_ENTRIES
            {
                return Err(Fault {
                    cause: Cause::PinnedCrowdedOut,
                    inst: function.blocks[block as usize].first_inst,
                    var: function.globals[global],
                });
            }
        }
        Ok(())
    }

    /// Takes back the entries of the latest batch, which then counts as live everywhere.
    fn give_up(&mut self, batch: usize) {
        debug_assert_eq!(self.batches[batch].unspillable, 0);
        let first = self.entries.len() - self.visited.len();
        for (entry, &(block, _)) in self.entries.drain(first..).zip(&self.visited) {
            self.heads[block as usize] = entry.next;
        }
        self.pending.clear();
        self.batches[batch].assumed_live = true;
    }
}

/// The bits of those of a batch's `globals` that pass `test`.
fn mask_of(globals: &[u32], test: impl Fn(u32) -> bool) -> u64 {
    let bits = globals.iter().enumerate();
    bits.fold(0, |mask, (bit, &id)| mask | u64::from(test(id)) << bit)
}

/// The numbers of the globals in `mask` of `batch`.
pub(super) fn globals_in(batch: u32, mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(batch as usize * BATCH_SIZE + bit as usize)
    })
}
