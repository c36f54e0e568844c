//! Which variables are live where blocks meet.
//!
//! Only nonlocals, the variables that some block reads before it writes them, are tracked. They go
//! through the flow graph in batches, and a batch visits only the blocks where it is live. Exact
//! liveness can still be quadratic, so there is a budget: a batch that exceeds it counts as live
//! everywhere, which costs some stores and is always right.

use super::batch::{Batch, fill_batches};
use super::flow::Flow;
use super::ids::{BATCH_SIZE, BatchId};
use super::index::define_ids;
use super::reg_set::MAX_REGS;
use super::worklist::Worklist;
use super::{BlockId, Cause, Fault, Function, IdVec, NonlocalId, Span, VarId};

/// The visits that all batches share. The budget grows with the function from there.
const LEAST_BUDGET: usize = 1 << 13;

/// The blocks that every batch may visit, whatever the others have used.
const BATCH_ALLOWANCE: usize = 1024;

/// A block's entries are looked at for each of its edges. So many edges cost as much as an entry.
const EDGES_PER_VISIT: usize = 8;

/// A block where more batches have a live unspillable variable has, at one end, more of those than
/// there are registers.
const MOST_UNSPILLABLE_ENTRIES: usize = 2 * MAX_REGS;

define_ids! {
    struct EntryId(u32);
}

/// The liveness of one batch at one block.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub batch: BatchId,
    /// The block's next entry, or `NONE`.
    next: EntryId,
    pub live_in: u64,
    pub live_out: u64,
}

#[derive(Default)]
pub(super) struct Liveness {
    /// Only the first `batch_count` are in use; the others keep their buffers.
    batches: IdVec<BatchId, Batch>,
    batch_count: usize,
    entries: IdVec<EntryId, Entry>,
    /// Each block's first entry, which is that of the latest batch to visit it.
    heads: IdVec<BlockId, EntryId>,
    /// For the current batch's entries: their block, and the nonlocals that it uses.
    visited: Vec<(BlockId, u64)>,
    /// The blocks whose `live_in` their predecessors have not seen yet.
    pending: Worklist,
}

impl Liveness {
    pub fn compute(&mut self, function: &Function, flow: &Flow) -> Result<(), Fault> {
        self.batch_count = function.nonlocals.len().div_ceil(BATCH_SIZE);
        self.entries.clear();
        self.heads.refill(function.block_count(), EntryId::NONE);
        if self.batch_count == 0 {
            return Ok(());
        }
        if self.batches.len() < self.batch_count {
            self.batches.resize_with(self.batch_count, Batch::default);
        }
        fill_batches(&mut self.batches, function);
        self.pending.reserve(function.block_count());
        let mut budget = LEAST_BUDGET + 2 * function.block_count() + function.insts.len() / 8;
        for batch in self.batch_ids() {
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
            } else if has_unspillable && batch > BatchId::FIRST {
                self.bound_unspillable_entries(function)?;
            }
        }
        Ok(())
    }

    /// The nonlocals that are live at the entry, or assumed to be.
    pub fn at_entry<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = VarId> {
        let exact = self
            .at(BlockId::FIRST)
            .map(|entry| (entry.batch, entry.live_in));
        let assumed = self
            .batch_ids()
            .filter(|&batch| self.batches[batch].assumed_live);
        (exact.chain(assumed.map(|batch| (batch, u64::MAX))))
            .flat_map(|(batch, mask)| batch.nonlocals(mask))
            .filter_map(|nonlocal| function.nonlocals.get(nonlocal).copied())
    }

    /// The unspillable nonlocals that are live at the start of `block`.
    #[inline]
    pub fn unspillable_at(&self, block: BlockId) -> impl Iterator<Item = NonlocalId> {
        let unspillable = |entry: &Entry| entry.live_in & self.batches[entry.batch].unspillable;
        self.at(block)
            .flat_map(move |entry| entry.batch.nonlocals(unspillable(entry)))
    }

    /// Frees what only `compute` needs.
    pub fn free_scratch(&mut self) {
        self.visited = Vec::new();
        self.entries.shrink_to_fit();
        for batch in self.batches.iter_mut() {
            batch.mentions = Vec::new();
        }
    }

    pub fn batches(&self) -> &[Batch] {
        &self.batches[self.batch_ids()]
    }

    fn batch_ids(&self) -> Span<BatchId> {
        Span::counted(BatchId::FIRST, self.batch_count)
    }

    /// The entries of `block`. A batch without one has nothing live there, unless it is assumed to.
    #[inline]
    pub fn at(&self, block: BlockId) -> impl Iterator<Item = &Entry> {
        let first = self.entries.get(self.heads[block]);
        std::iter::successors(first, |entry| self.entries.get(entry.next))
    }

    /// The current batch's entry for `block`, which is made if there is none.
    #[inline]
    fn visit(&mut self, batch: BatchId, first_entry: EntryId, block: BlockId) -> EntryId {
        let head = &mut self.heads[block];
        if head.is_none() || *head < first_entry {
            let next = std::mem::replace(head, self.entries.next_id());
            self.entries.push(Entry {
                batch,
                next,
                live_in: 0,
                live_out: 0,
            });
            self.visited.push((block, 0));
        }
        *head
    }

    /// Solves one batch, and returns the cost. It stops when that exceeds `limit`.
    fn propagate(
        &mut self,
        batch: BatchId,
        function: &Function,
        flow: &Flow,
        limit: usize,
    ) -> usize {
        let first = self.entries.next_id();
        self.visited.clear();
        let mentions = std::mem::take(&mut self.batches[batch].mentions);
        for mention in &mentions {
            let entry = self.visit(batch, first, mention.block);
            self.entries[entry].live_in = mention.exposed;
            self.visited[entry.index() - first.index()].1 = mention.used;
            self.pending.push(mention.block);
        }
        self.batches[batch].mentions = mentions;

        let mut cost_of_edges = 0;
        while let Some(block) = self.pending.pop() {
            let predecessors = flow.predecessors(block);
            let edges = predecessors.len() + function.edges_of(block).len();
            cost_of_edges += edges / EDGES_PER_VISIT;
            if self.visited.len() + cost_of_edges > limit {
                break;
            }
            let live = self.entries[self.heads[block]].live_in;
            if live == 0 {
                continue;
            }
            for &predecessor in predecessors {
                let id = self.visit(batch, first, predecessor);
                let entry = &mut self.entries[id];
                entry.live_out |= live;
                let added = live & !self.visited[id.index() - first.index()].1 & !entry.live_in;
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
            let entry = self.entries[self.heads[block]];
            let live = entry.live_in | entry.live_out;
            let unspillable = live & self.batches[entry.batch].unspillable;
            if live == 0 {
                self.heads[block] = entry.next;
            } else if let Some(nonlocal) = entry.batch.nonlocals(unspillable).next()
                && self.at(block).count() > MOST_UNSPILLABLE_ENTRIES
            {
                return Err(Fault {
                    cause: Cause::UnspillableCrowdedOut,
                    inst: function.blocks[block].first_inst,
                    var: function.nonlocals[nonlocal],
                });
            }
        }
        Ok(())
    }

    /// Takes back the entries of the latest batch, which then counts as live everywhere.
    fn give_up(&mut self, batch: BatchId) {
        debug_assert_eq!(self.batches[batch].unspillable, 0);
        let first = self.entries.len() - self.visited.len();
        for (entry, &(block, _)) in self.entries.drain(first..).zip(&self.visited) {
            self.heads[block] = entry.next;
        }
        self.pending.clear();
        self.batches[batch].assumed_live = true;
    }
}
