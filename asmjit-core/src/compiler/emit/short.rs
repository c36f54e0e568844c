//! The short way: a tight loop over the instructions and edits that need nothing but their bytes.

use super::writer::Writer;
use crate::Error;
use crate::compiler::arch::{Assemble, Emit};
use crate::compiler::check::Trial;
use crate::compiler::op::{Extra, Op, Opcode, Rest, Slot};
use crate::regalloc::{Action, Edit, InstId, Location, Span};

impl<A: Emit> Writer<'_, A> {
    /// Whether instructions need no comment, line or landing pad, and nothing to be tracked.
    #[inline]
    pub(super) fn needs_only_bytes(&self) -> bool {
        !self.verbose && self.edges.padded_labels().is_empty() && A::allows_short_ways(self)
    }

    /// Emits instructions from `index` on, with their edits, up to the first of either that has no
    /// short way. Returns the instruction where it has stopped.
    #[inline(never)]
    pub(super) fn take_short_ways(&mut self, mut index: InstId) -> InstId {
        let ops = &self.body.ops;
        loop {
            let end = self.edits.first().map_or(ops.next_id(), |edit| edit.before);
            let mut run = ops[Span::new(index, end)].iter();
            while let [op, ..] = run.as_slice() {
                if !self.try_op(op) {
                    return InstId::new(end.index() - run.len());
                }
                run.next();
            }
            index = end;
            let edits = self.edits;
            match edits {
                [edit, later @ ..] if self.try_edit(edit) => self.edits = later,
                _ => return index,
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn try_op(&mut self, op: &Op<A>) -> bool {
        if let Some(shortcut) = op.shortcut
            && A::try_shortcut(self.asm, shortcut, op, &mut self.rest)
        {
            return true;
        }
        match op.code {
            Opcode::Label => self.try_label(),
            Opcode::Jump(overload) => op.uses | op.extras == 0 && self.try_jump(overload),
            _ => self.try_rarer(op),
        }
    }

    #[inline(never)]
    fn try_label(&mut self) -> bool {
        let [Extra::Label { index, .. }, later @ ..] = self.rest.extras else {
            return false;
        };
        let is_bound = self.asm.section_mut().try_bind(*index);
        if is_bound {
            self.rest.extras = later;
        }
        is_bound
    }

    /// It is apart, since more cases in `try_op` would take an indirect jump, which is hard to predict.
    #[inline(never)]
    fn try_rarer(&mut self, op: &Op<A>) -> bool {
        match op.code {
            Opcode::Note => {
                self.rest.take(op);
                true
            }
            Opcode::Return => false,
            _ => self.try_other(op),
        }
    }

    /// A call, or an instruction that emits nothing.
    #[inline(never)]
    fn try_other(&mut self, op: &Op<A>) -> bool {
        let mut rest = self.rest;
        let (uses, extras) = rest.take(op);
        let is_done = match op.code {
            Opcode::Cold => true,
            Opcode::Call(overload, _) => {
                matches!(extras, [callee] if A::try_call(self, overload, callee))
            }
            Opcode::Copy(_) | Opcode::Move => {
                matches!(uses, [from, to] if from.location == to.location)
            }
            Opcode::Constant | Opcode::Immediate(_) => {
                matches!(uses, [to] if to.location == Location::LEFT_OUT)
            }
            _ => false,
        };
        if is_done {
            (self.rest.uses, self.rest.extras) = (rest.uses, rest.extras);
        }
        is_done
    }

    /// Declines an edge that has a stub, and a jump that stubs are to follow or that may be a hub's.
    #[inline(never)]
    fn try_jump(&mut self, overload: A::Overload) -> bool {
        let edges = &mut self.edges;
        let is_emitted = edges.next != edges.next_stubbed
            && (overload != A::JUMP || (edges.waiting.is_empty() && edges.hubs().is_empty()))
            && A::try_jump(self.asm, overload, self.body.jumps[edges.next].0);
        if is_emitted {
            edges.next = edges.next.next();
        }
        is_emitted
    }

    #[inline(never)]
    pub(super) fn try_edit(&mut self, edit: &Edit) -> bool {
        if let Action::Move { .. } = edit.action {
            let view = self.body.declarations[edit.var].kept;
            return A::try_edit(self.asm, &edit.action, view, &Slot::default());
        }
        self.rest.slots.get(edit.var.index()).is_some_and(|slot| {
            (slot.spilled).is_some_and(|view| A::try_edit(self.asm, &edit.action, view, slot))
        })
    }

    /// For the checker: runs a short way, and keeps only a record of what it did, if it accepted.
    pub(super) fn try_and_take_back(
        &mut self,
        short: impl FnOnce(&mut Self) -> bool,
    ) -> Option<Trial> {
        let (start, rest, edge) = (self.asm.section().position(), self.rest, self.edges.next);
        let progress = short(self).then(|| self.progress());
        (self.rest, self.edges.next) = (rest, edge);
        progress.map(|progress| Trial::take(self.asm.section_mut(), start, progress))
    }

    /// The general way has now emitted what a short way was tried on, and must have done the same.
    #[inline]
    pub(super) fn compare_with(&self, trial: Option<Trial>) -> Result<(), Error> {
        trial.map_or(Ok(()), |trial| {
            trial.compare(self.asm.section(), self.progress())
        })
    }

    fn progress(&self) -> [usize; 3] {
        let Rest { uses, extras, .. } = self.rest;
        [uses.len(), extras.len(), self.edges.next.index()]
    }
}
