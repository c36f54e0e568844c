//! Makes a recorded body ready for the allocator.

use super::errors::misuse;
use crate::Error;
use crate::compiler::arch::Lower;
use crate::compiler::op::Opcode;
use crate::compiler::state::Compiler;
use crate::error::Site;
use crate::regalloc::Kind;

impl<A: Lower> Compiler<A> {
    /// Completes the body, so that the allocator can take it.
    #[inline]
    pub(in crate::compiler) fn seal_body(&mut self, end: Site) -> Result<(), Error> {
        if !self.recorder.cut_off {
            self.end_op(Opcode::Return, Kind::Plain, end);
        }
        if self.body.has_wide_reads {
            self.widen();
        }
        if !self.body.hooks.is_empty() {
            self.check_hooks()?;
        }
        self.body.function.seal();
        self.resolve_edges()
    }

    /// Finds the mistakes that depend on which blocks can be reached.
    #[inline]
    pub(in crate::compiler) fn judge_paths(&mut self) -> Result<(), Error> {
        self.withdraw_unreachable_labels();
        if !self.body.partly_written.is_empty() {
            self.check_partial_writes()?;
        }
        let declared = &self.declared[self.current];
        let last = self.body.function.block_ids().end.previous();
        if self.allocator.is_reachable(last) && declared.signature.result.is_some() {
            let title = declared.title();
            return Err(misuse(format!(
                "{title} has a result, but a path reaches its end without `return`"
            )));
        }
        Ok(())
    }
}
