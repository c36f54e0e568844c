//! Makes a recorded body ready for the allocator.

use super::function::blame;
use crate::Error;
use crate::compiler::arch::Lower;
use crate::compiler::op::Opcode;
use crate::compiler::state::Compiler;
use crate::error::Site;
use crate::regalloc::{InstId, Kind};

impl<A: Lower> Compiler<A> {
    /// Completes the body, so that the allocator can take it.
    #[inline]
    pub(in crate::compiler) fn seal_body(&mut self, end: Site) -> Result<(), Error> {
        // Code that follows the last exit gets a return too, so that no write comes last.
        let function = &self.body.function;
        let is_empty = function.blocks[self.current_block()].first_inst == function.insts.next_id();
        if !(self.recorder.cut_off && is_empty) {
            self.note_end();
            self.end_op(Opcode::Return, Kind::Plain, end);
        }
        self.body.function.seal();
        if !self.recorder.outline.is_empty() {
            self.place_insertions()?;
        }
        if self.body.has_wide_reads
            || (self.body.overwrites_parameters && self.body.summary.incoming > 0)
        {
            self.widen();
        }
        if !self.body.hooks.is_empty() {
            self.check_hooks()?;
        }
        if !self.body.jumps.is_empty() {
            self.resolve_edges()?;
        }
        self.passes.move_cold_code.map_or(Ok(()), |pass| pass(self))
    }

    /// Says that the next instruction is the return at the end of the body.
    #[inline]
    pub(super) fn note_end(&mut self) {
        self.recorder.end = self.current_block();
    }

    /// Finds the mistakes that depend on which blocks can be reached.
    #[inline]
    pub(in crate::compiler) fn judge_paths(&mut self) -> Result<(), Error> {
        if !self.body.labels.is_empty() {
            self.withdraw_unreachable_labels();
        }
        if !self.body.partly_written.is_empty() {
            self.check_partial_writes()?;
        }
        let (declared, end) = (&self.declared[self.current], self.recorder.end);
        let reaches_end = end.is_some() && self.allocator.is_reachable(end);
        if end.is_some() && !reaches_end {
            let last = self.body.function.insts_of(end).end.previous();
            self.body.ops[last].code = Opcode::Note;
        } else if reaches_end && declared.signature.diverges {
            return Err(blame(declared, "never returns, but a path reaches its end"));
        } else if reaches_end && !declared.signature.results().is_empty() {
            let what = "has a result, but a path reaches its end without `return`";
            return Err(blame(declared, what));
        }
        let function = &self.body.function;
        self.body.epilog = match reaches_end
            && end.index() + 1 == function.block_count()
            && function.first_cold.is_none()
        {
            true => function.insts.next_id().previous(),
            false => self.find_epilog(),
        };
        Ok(())
    }

    /// The last hot return that a path reaches, or else the first cold one.
    #[inline(never)]
    fn find_epilog(&self) -> InstId {
        let (function, mut found) = (&self.body.function, InstId::NONE);
        for block in function.block_ids().rev() {
            if let Some(last) = function.insts_of(block).next_back()
                && self.body.ops[last].code == Opcode::Return
                && self.allocator.is_reachable(block)
            {
                found = last;
                if block < function.first_cold {
                    break;
                }
            }
        }
        found
    }
}
