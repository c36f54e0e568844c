//! Enters and leaves blocks, and decides where the edits of each edge go.

use super::assigner::{Assigned, Assigner};
use super::registers::EntryState;
use crate::regalloc::edit::Stub;
use crate::regalloc::flow::Node;
use crate::regalloc::ids::LoopId;
use crate::regalloc::{BlockId, EdgeId, RegSet, Span};

impl Assigner<'_> {
    /// Starts a block that the one before does not fall into.
    #[inline]
    pub(super) fn enter_afresh(&mut self, block: BlockId) -> Assigned<()> {
        match self.work.entries.get(block) {
            Some(_) => self.adopt(block, RegSet::EMPTY),
            None if block == BlockId::FIRST && !self.function.has_priorities => {}
            None => self.assume_state(block)?,
        }
        Ok(())
    }

    /// Starts a block from the end of the one before, which may have `branched` too.
    #[inline]
    pub(super) fn fall_into(&mut self, block: BlockId, node: &Node, branched: bool) {
        if node.is_only_fallen_into() {
            if branched {
                self.look_at(block);
                self.keep_only(self.survivors());
            }
        } else if let Some(state) = self.work.entries.get(block)
            && self.try_join(block.previous(), block, state)
        {
            self.keep_only(state.occupied);
            self.work.registers.dirty |= state.dirty;
        } else {
            self.fall_with_edits(block);
        }
    }

    #[inline(never)]
    fn fall_with_edits(&mut self, block: BlockId) {
        let first = self.edits.in_stubs.len();
        self.conform(block.previous(), block, self.inst);
        self.make_inline(first);
        self.adopt(block, RegSet::EMPTY);
    }

    /// Makes this loop the current one, or none.
    #[inline(never)]
    pub(super) fn enter_loop(&mut self, id: LoopId) {
        let (work, vars) = (&mut *self.work, self.function.vars.as_mut_slice());
        work.current_loop.leave();
        let Some(found) = self.flow.loops.get(id) else {
            return;
        };
        work.current_loop.id = id;
        if let Some(state) = work.entries.get(found.header) {
            work.current_loop.reserved = state.occupied;
            work.current_loop.crowded = work.planner.crowded(id);
            for (reg, var) in work.entries.contents(state) {
                work.current_loop.residents[reg] = var;
                vars[var.index()].home = reg;
            }
        }
    }

    /// Chooses the state of a block that no earlier block leads to. Any state is right, since the
    /// edges that come later conform to it; the one at hand is the best guess.
    #[inline(never)]
    fn assume_state(&mut self, block: BlockId) -> Assigned<()> {
        self.look_at(block);
        self.keep_only(self.live_among(self.work.registers.occupied));
        let inserted = self.edits.inline.len();
        for nonlocal in self.liveness.unspillable_at(block) {
            let id = self.function.nonlocals[nonlocal];
            if self.var(id).reg.is_none() {
                let reg =
                    self.take(id, self.work.machine.bank(self.var(id).bank), RegSet::EMPTY)?;
                self.occupy_dirty(reg, id);
            }
        }
        // No value is there yet to be saved.
        self.edits.inline.truncate(inserted);
        let above = BlockId::new(block.index().saturating_sub(1));
        self.fix_state(block, above, self.work.registers.occupied);
        self.adopt(block, RegSet::EMPTY);
        Ok(())
    }

    /// Takes the `edges` of the last instruction of `block`, which has just been assigned.
    #[inline]
    pub(super) fn take_edges(&mut self, block: BlockId, edges: Span<EdgeId>, falls_through: bool) {
        if !falls_through && self.ends_without_operands() {
            return edges.for_each(|edge| self.jump_along(block, edge));
        }
        for edge in edges {
            let (target, first) = (self.function.edges[edge], self.edits.in_stubs.len());
            let moved = self.conform(block, target, self.inst.previous());
            if self.edits.in_stubs.len() > first {
                self.place_edits(block, edge, first, moved);
            }
        }
    }

    /// Edits may go in front of a jump only if it has no operand that they could disturb.
    #[inline]
    fn ends_without_operands(&self) -> bool {
        self.function.insts[self.inst.previous()].use_count == 0
    }

    /// Takes the one way out of `block`, with its edits in front of the jump.
    #[inline(never)]
    fn jump_along(&mut self, block: BlockId, edge: EdgeId) {
        let (target, first) = (self.function.edges[edge], self.edits.in_stubs.len());
        let earlier = self.work.entries.get(target);
        self.conform(block, target, self.inst.previous());
        self.make_inline(first);
        self.adopt(target, RegSet::EMPTY);
        // What is left serves only as the guess of `assume_state`, which is better with less dirt.
        if let Some(earlier) = earlier {
            self.work.registers.dirty = earlier.dirty;
        }
    }

    /// Puts the edits of the branch along `edge`, which are those from `first` on, in front of it or
    /// in a stub.
    #[inline(never)]
    fn place_edits(&mut self, block: BlockId, edge: EdgeId, first: usize, moved: RegSet) {
        let target = self.function.edges[edge];
        let state = self.work.entries.of(target);
        // A backward branch is usually taken, so its edits are best run in any case.
        if self.ends_without_operands()
            && target <= block
            && self.spares_fallthrough(state, moved)
            && self.function.stretch_of(self.inst.previous()).is_none()
        {
            self.make_inline(first);
            let registers = &self.work.registers;
            self.adopt(target, registers.occupied - state.occupied - moved);
        } else {
            self.edits.stubs.push(Stub {
                edge,
                edits: first as u32..self.edits.in_stubs.len() as u32,
            });
        }
    }

    #[inline]
    fn keep_only(&mut self, kept: RegSet) {
        self.release_all(self.work.registers.occupied - kept);
    }

    /// Whether conforming to `state` loses no value that only the fall-through needs.
    fn spares_fallthrough(&self, state: EntryState, moved: RegSet) -> bool {
        let overwritten = (self.work.registers.dirty & state.occupied) - moved;
        self.live_among(overwritten) == overwritten
    }

    #[inline]
    fn make_inline(&mut self, first: usize) {
        let edits = &mut *self.edits;
        if edits.in_stubs.len() > first {
            edits.inline.extend_from_slice(&edits.in_stubs[first..]);
            edits.in_stubs.truncate(first);
        }
    }

    /// Makes the state of `block` the current one. The `kept` registers, which it does not use, stay
    /// as they are.
    #[inline(always)]
    fn adopt(&mut self, block: BlockId, kept: RegSet) {
        let state = self.work.entries.of(block);
        if self.work.registers.matches(state) {
            self.keep_only(kept | state.occupied);
        } else {
            self.rearrange(block, kept);
        }
        let registers = &mut self.work.registers;
        registers.dirty = (registers.dirty & kept) | state.dirty;
    }

    /// The part of `adopt` for registers that may hold other variables. Most do not.
    #[inline(never)]
    fn rearrange(&mut self, block: BlockId, kept: RegSet) {
        let state = self.work.entries.of(block);
        let (work, vars) = (&mut *self.work, self.function.vars.as_mut_slice());
        let registers = &mut work.registers;
        let same = work.entries.in_place(state, registers);
        registers.release_all(registers.occupied - kept - same, vars);
        for reg in state.occupied - same {
            let id = work.entries.holder(state, reg);
            registers.set(reg, id);
            vars[id.index()].reg = reg;
        }
        registers.set_origin(state, state.occupied);
        work.changed |= state.occupied;
    }
}
