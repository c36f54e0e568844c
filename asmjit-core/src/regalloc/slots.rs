//! Gives each spilled variable a slot. Variables whose lives do not overlap share one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::ids::BATCH_SIZE;
use super::ids::BatchId;
use super::liveness::{Entry, Liveness};
use super::{BlockId, Function, IdVec, NonlocalId, UseId, Var, VarId};

/// How many sizes a slot can have: each power of two up to the largest.
const SIZES: usize = Var::MAX_SIZE.ilog2() as usize + 1;

/// The extents of a life that has every position, and of one that has none.
const ALWAYS: (UseId, UseId) = (UseId::FIRST, UseId::NONE);
const NEVER: (UseId, UseId) = (UseId::NONE, UseId::FIRST);

/// The part of the frame that holds the slots. Each is aligned to its size within it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SlotArea {
    pub size: u64,
    /// The size of the largest slot.
    pub alignment: u8,
}

#[derive(Default)]
pub(super) struct Slots {
    /// The first and last position at which each spilled nonlocal may be live.
    extents: IdVec<NonlocalId, (UseId, UseId)>,
    /// The spilled nonlocals that a search has yet to meet.
    unseen: IdVec<BatchId, u64>,
    /// The spilled variables, as (first position, last position, variable).
    lives: Vec<(UseId, UseId, VarId)>,
    /// For each size, the slots by the position at which they fall free.
    in_use: [BinaryHeap<Reverse<(UseId, u32)>>; SIZES],
}

impl Slots {
    /// There must be some that are `spilled`.
    #[inline(never)]
    pub fn lay_out(
        &mut self,
        function: &mut Function,
        liveness: &Liveness,
        spilled: &[VarId],
    ) -> SlotArea {
        // If all are in use at one point, nothing can be shared, however far their lives extend.
        let vars = spilled.iter().map(|&id| &function.vars[id]);
        let (latest_start, earliest_end) = vars.fold(ALWAYS, |(start, end), var| {
            (start.max(var.first_use), end.min(var.last_use))
        });
        self.extents.clear();
        if latest_start > earliest_end && !function.nonlocals.is_empty() {
            self.find_extents(function, liveness, spilled);
        }
        self.lives.clear();
        self.lives.extend(spilled.iter().map(|&id| {
            let var = &function.vars[id];
            let (start, end) = match var.is(Var::WRITTEN_THROUGH) {
                true => ALWAYS,
                false => *self.extents.get(var.nonlocal).unwrap_or(&NEVER),
            };
            (start.min(var.first_use), end.max(var.last_use), id)
        }));
        self.lives.sort_unstable();

        self.in_use.iter_mut().for_each(BinaryHeap::clear);
        for &(start, end, id) in &self.lives {
            let var = &mut function.vars[id];
            debug_assert!(var.has_slot() && !var.is(Var::ON_STACK));
            let slots = &mut self.in_use[size_class(var)];
            let reused = slots.peek().map(|top| top.0).filter(|slot| slot.0 < start);
            var.slot = reused.map_or(slots.len() as u32, |slot| slot.1);
            if reused.is_some() {
                slots.pop();
            }
            slots.push(Reverse((end, var.slot)));
        }

        // The small slots come first, where displacements are short.
        let mut area = SlotArea::default();
        let mut starts = [0; SIZES];
        for (log, slots) in self.in_use.iter().enumerate() {
            if !slots.is_empty() {
                starts[log] = area.size.next_multiple_of(1 << log);
                area.size = starts[log] + ((slots.len() as u64) << log);
                area.alignment = 1 << log;
            }
        }
        for &id in spilled {
            let var = &mut function.vars[id];
            // An area too large for this is refused with the frame.
            let offset = u64::from(var.slot) * u64::from(var.size);
            var.slot = (starts[size_class(var)] + offset) as u32;
        }
        area
    }

    fn find_extents(&mut self, function: &Function, liveness: &Liveness, spilled: &[VarId]) {
        for batch in liveness.batches() {
            let extent = if batch.assumed_live { ALWAYS } else { NEVER };
            self.extents.extend([extent; BATCH_SIZE]);
        }
        let blocks = liveness.first_entries(function);
        self.widen_at_first(function, liveness, spilled, blocks.clone());
        self.widen_at_first(function, liveness, spilled, blocks.rev());
    }

    /// Widens each spilled nonlocal's extent to the first of `blocks` where it is live.
    #[inline(never)]
    fn widen_at_first<'a>(
        &mut self,
        function: &Function,
        liveness: &Liveness,
        spilled: &[VarId],
        blocks: impl Iterator<Item = (BlockId, &'a Entry)>,
    ) {
        self.unseen.refill(liveness.batches().len(), 0);
        for nonlocal in spilled.iter().map(|&id| function.vars[id].nonlocal) {
            if let Some(unseen) = self.unseen.get_mut(nonlocal.batch()) {
                *unseen |= nonlocal.bit();
            }
        }
        let Some((unseen_in_first, unseen)) = self.unseen.split_first_mut() else {
            return;
        };
        let mut widen = |block, entry: &Entry, unseen: &mut u64| {
            let new = (entry.live_in | entry.live_out) & *unseen;
            if new != 0 {
                *unseen &= !new;
                Self::widen(&mut self.extents, function, block, entry, new);
            }
        };
        let (mut in_first, has_later) = (*unseen_in_first, unseen.iter().any(|&mask| mask != 0));
        for (block, first) in blocks {
            widen(block, first, &mut in_first);
            if has_later {
                for entry in liveness.after(first) {
                    widen(block, entry, &mut unseen[entry.batch.index() - 1]);
                }
            } else if in_first == 0 {
                break;
            }
        }
    }

    /// Widens the extents of those of the entry's nonlocals that are in the mask `new`.
    #[inline(never)]
    fn widen(
        extents: &mut IdVec<NonlocalId, (UseId, UseId)>,
        function: &Function,
        block: BlockId,
        entry: &Entry,
        new: u64,
    ) {
        for nonlocal in entry.batch.nonlocals(new) {
            // Where it is live at one end only, its own uses mark the other.
            let (bit, extent) = (nonlocal.bit(), &mut extents[nonlocal]);
            if entry.live_in & bit != 0 {
                extent.0 = extent.0.min(function.blocks[block].first_use);
            }
            if entry.live_out & bit != 0 {
                extent.1 = extent.1.max(function.blocks[block.next()].first_use);
            }
        }
    }
}

fn size_class(var: &Var) -> usize {
    var.size.ilog2() as usize
}
