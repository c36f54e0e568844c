//! Which variables are live where blocks meet.
//!
//! Only nonlocals, the variables that some block reads before it writes them, are tracked. They go
//! through the flow graph in batches, and a batch visits only the blocks where it is live. Exact
//! liveness can still be quadratic, so there is a budget: a batch that exceeds it counts as live
//! everywhere, which costs some stores and is always right.
//!
//! Most functions have one batch. So the first has an entry for each block, at the block's own
//! index, which heads the list of that block's other entries.

use super::batch::{self, Batch, Mention};
use super::flow::Flow;
use super::ids::{BATCH_SIZE, BatchId};
use super::index::define_ids;
use super::reg_set::MAX_REGS;
use super::worklist::Worklist;
use super::{BlockId, Cause, Fault, Function, IdVec, NonlocalId, Span, VarId};
use crate::room::Room;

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
    pub(super) struct EntryId(u32);
}

/// The liveness of one batch at one block.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub batch: BatchId,
    /// The block's next entry, or `NONE`. The second is that of the latest batch to visit it.
    pub next: EntryId,
    pub live_in: u64,
    pub live_out: u64,
    /// Those that the block uses.
    used: u64,
}

impl Entry {
    const BLANK: Self = Self {
        batch: BatchId::FIRST,
        next: EntryId::NONE,
        live_in: 0,
        live_out: 0,
        used: 0,
    };

    /// Returns whether that has added to `live_in`.
    #[inline(always)]
    fn add_live_out(&mut self, live: u64) -> bool {
        let added = live & !self.used & !self.live_in;
        (self.live_in, self.live_out) = (self.live_in | added, self.live_out | live);
        added != 0
    }
}

/// The batch that is being solved, and where its entries start, unless it is the first.
type Later = Option<(BatchId, EntryId)>;

#[inline(always)]
fn first_entry(block: BlockId) -> EntryId {
    EntryId::new(block.index())
}

#[derive(Default)]
pub(super) struct Liveness {
    /// Only the first `batch_count` are in use; the others keep their buffers.
    batches: IdVec<BatchId, Batch>,
    pub batch_count: usize,
    entries: IdVec<EntryId, Entry>,
    /// The blocks of the current batch's entries, unless it is the first.
    visited: Vec<BlockId>,
    /// The blocks whose `live_in` their predecessors have not seen yet.
    pending: Worklist,
}

impl Liveness {
    #[inline]
    pub fn compute(&mut self, function: &Function, flow: &Flow) -> Result<(), Fault> {
        self.batch_count = function.nonlocals.len().div_ceil(BATCH_SIZE);
        self.entries.refill(function.block_count(), Entry::BLANK);
        match self.batch_count {
            0 => Ok(()),
            _ => self.solve(function, flow),
        }
    }

    #[inline(never)]
    fn solve(&mut self, function: &Function, flow: &Flow) -> Result<(), Fault> {
        if self.batches.len() < self.batch_count {
            self.batches.resize_with(self.batch_count, Batch::default);
        }
        batch::reset_all(&mut self.batches, function);
        // A block is visited at most once for each bit, so one batch needs no budget.
        self.sweep(function);
        self.propagate(flow, |_, _| true, None);

        let mut budget = LEAST_BUDGET + function.block_count() + function.insts.len() / 8;
        for batch in self.batch_ids().split(1).1 {
            // To assume an unspillable variable live would make errors out of nothing. Those
            // have the first batches, and the number of registers bounds their entries.
            let has_unspillable = self.batches[batch].unspillable != 0;
            let limit = match has_unspillable {
                true => usize::MAX,
                false => budget + BATCH_ALLOWANCE,
            };
            let cost = self.solve_later(batch, function, flow, limit);
            budget = budget.saturating_sub(cost);
            if cost > limit {
                self.give_up(batch);
            } else if has_unspillable {
                self.bound_unspillable_entries(function)?;
            }
        }
        Ok(())
    }

    /// Finds what each block does with each batch, and carries the first along all forward edges, in
    /// one pass towards the entry. The targets of the other edges are left pending.
    #[inline(never)]
    fn sweep(&mut self, function: &Function) {
        self.pending.make_room(function.block_count());
        let (entries, mut live) = (self.entries.as_mut_slice(), 0);
        let blocks = &function.blocks[function.block_ids()];
        let (vars, mut uses) = (function.vars.as_slice(), function.uses.as_slice());
        let mut edges = function.edges.as_slice();
        for (index, start) in blocks.iter().enumerate().rev() {
            let (block, own_uses, own_edges);
            (uses, own_uses) = uses.split_at(start.first_use.index());
            (edges, own_edges) = edges.split_at(start.first_edge.index());
            (block, live) = (
                BlockId::new(index),
                if start.falls_through { live } else { 0 },
            );
            for &target in own_edges {
                match target > block {
                    true => live |= entries[target.index()].live_in,
                    false => self.pending.push(target),
                }
            }
            let Mention { exposed, used, .. } =
                batch::scan(&mut self.batches, vars, block, own_uses);
            let entry = &mut entries[index];
            (entry.live_out, entry.used) = (live, used);
            live = exposed | (live & !used);
            entry.live_in = live;
        }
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
        let batch = |entry: &Entry| self.batches().get(entry.batch.index());
        let unspillable = move |entry| batch(entry).map_or(0, |it| entry.live_in & it.unspillable);
        self.at(block)
            .flat_map(move |entry| entry.batch.nonlocals(unspillable(entry)))
    }

    /// Frees what only `compute` needs.
    #[cold]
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
        let first = self.first_at(block);
        std::iter::once(first).chain(self.after(first))
    }

    /// The entry of the first batch, which every block has.
    #[inline(always)]
    pub fn first_at(&self, block: BlockId) -> &Entry {
        &self.entries[first_entry(block)]
    }

    /// The mask of those of the first batch that any of `blocks` uses.
    #[inline]
    pub fn first_used_in(&self, blocks: Span<BlockId>) -> u64 {
        let entries = Span::new(first_entry(blocks.start), first_entry(blocks.end));
        (self.entries[entries].iter()).fold(0, |used, entry| used | entry.used)
    }

    /// That of each block.
    #[inline]
    pub fn first_entries<'a>(
        &'a self,
        function: &Function,
    ) -> impl DoubleEndedIterator<Item = (BlockId, &'a Entry)> + Clone + use<'a> {
        let entries = self.entries.as_slice()[..function.block_count()]
            .iter()
            .enumerate();
        entries.map(|(index, entry)| (BlockId::new(index), entry))
    }

    /// The entries of its block that follow `entry`.
    #[inline(always)]
    pub fn after(&self, entry: &Entry) -> impl Iterator<Item = &Entry> {
        self.from(entry.next)
    }

    /// The one entry that follows `entry`, unless there are more, or none.
    #[inline(always)]
    pub fn only_after(&self, entry: &Entry) -> Option<&Entry> {
        self.entries
            .get(entry.next)
            .filter(|only| only.next.is_none())
    }

    /// The entry `next`, if there is one, and those of its block that follow it.
    #[inline(always)]
    pub fn from(&self, mut next: EntryId) -> impl Iterator<Item = &Entry> {
        std::iter::from_fn(move || self.entries.get(next).inspect(|entry| next = entry.next))
    }

    /// The entry of the current batch for `block`, which is made if there is none.
    #[inline(always)]
    fn entry(&mut self, later: Later, block: BlockId) -> &mut Entry {
        let (first, new) = (first_entry(block), self.entries.next_id());
        let Some((batch, start)) = later else {
            return &mut self.entries[first];
        };
        let next = self.entries[first].next;
        if next.since(start) < new.since(start) {
            return &mut self.entries[next];
        }
        self.entries[first].next = new;
        self.visited.push(block);
        self.entries.reserve(1);
        let (_, entry) = self.entries.push_in_room(Entry {
            batch,
            next,
            ..Entry::BLANK
        });
        entry
    }

    /// Solves a batch other than the first, and returns the cost. It stops when that exceeds `limit`.
    fn solve_later(
        &mut self,
        batch: BatchId,
        function: &Function,
        flow: &Flow,
        limit: usize,
    ) -> usize {
        let start = self.entries.next_id();
        self.visited.clear();
        let mentions = std::mem::take(&mut self.batches[batch].mentions);
        for &Mention {
            block,
            exposed,
            used,
        } in &mentions
        {
            let entry = self.entry(Some((batch, start)), block);
            (entry.live_in, entry.used) = (exposed, used);
            self.pending.push(block);
        }
        self.batches[batch].mentions = mentions;

        let mut cost_of_edges = 0;
        let can_afford = |visits: usize, block: BlockId| {
            let edges = flow.nodes[block].predecessor_count() + function.edges_of(block).len();
            cost_of_edges += edges / EDGES_PER_VISIT;
            visits + cost_of_edges <= limit
        };
        self.propagate(flow, can_afford, Some((batch, start)));
        self.visited.len() + cost_of_edges
    }

    /// Carries what is live at the start of each pending block to its predecessors, for as long as
    /// it `can_afford` the block after so many visits.
    #[inline(always)]
    fn propagate(
        &mut self,
        flow: &Flow,
        mut can_afford: impl FnMut(usize, BlockId) -> bool,
        later: Later,
    ) {
        // The block above, which would be popped next, is handed over straight away.
        let mut above = None;
        while let Some((block, live)) = above.take().or_else(|| {
            let block = self.pending.pop()?;
            Some((block, self.entry(later, block).live_in))
        }) && can_afford(self.visited.len(), block)
        {
            if live == 0 {
                continue;
            }
            for source in flow.jumps_to(block) {
                if self.entry(later, source).add_live_out(live) {
                    self.pending.push(source);
                }
            }
            if flow.nodes[block].is_fallen_into {
                let entry = self.entry(later, block.previous());
                let (has_grown, live) = (entry.add_live_out(live), entry.live_in);
                if has_grown && !self.pending.has(block.previous()) {
                    above = Some((block.previous(), live));
                }
            }
        }
    }

    /// Unlinks the latest batch's empty entries, and refuses a block that is left with too many.
    #[cold]
    fn bound_unspillable_entries(&mut self, function: &Function) -> Result<(), Fault> {
        for &block in &self.visited {
            let entry = self.entries[self.first_at(block).next];
            let live = entry.live_in | entry.live_out;
            let unspillable = live & self.batches[entry.batch].unspillable;
            if live == 0 {
                self.entries[first_entry(block)].next = entry.next;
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
        while let Some(block) = self.visited.pop()
            && let Some(entry) = self.entries.pop()
        {
            self.entries[first_entry(block)].next = entry.next;
        }
        self.pending.clear();
        self.batches[batch].assumed_live = true;
    }
}
