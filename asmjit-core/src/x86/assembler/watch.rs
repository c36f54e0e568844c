//! Shows each instruction to a `Compiler` that has lent out its assembler.
//!
//! With nothing `Cleared` the short way declines everything, so it needs no check of its own.

use super::cleared::Cleared;
use super::{Assembler, See, Watch};
use crate::compiler::arch::Footprint;
use crate::x86::instruction::Instruction;

impl Assembler {
    pub(in crate::x86) fn start_watching(&mut self, see: See) {
        let footprint = Footprint::default();
        self.watch = Some(Box::new(Watch { footprint, see }));
        self.cleared = Cleared::new(self.target, true);
    }

    pub(in crate::x86) fn stop_watching(&mut self) -> Footprint {
        self.cleared = Cleared::new(self.target, self.section.is_listing());
        (self.watch.take()).map_or_else(Footprint::default, |watch| watch.footprint)
    }

    #[cold]
    pub(super) fn watch_instruction(&mut self, instruction: &Instruction<'_>) {
        if let Some(watch) = &mut self.watch {
            (watch.see)(&mut watch.footprint, self.target, instruction);
        }
        // The general way has cleared the instruction's features.
        self.cleared = Cleared::new(self.target, true);
    }
}
