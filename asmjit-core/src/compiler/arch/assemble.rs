//! What the `Compiler` needs of the assembler that it owns.

use crate::arch::Arch;
use crate::code::{Isa, Layout, Section};
use crate::{Code, Error};

/// The assembler of the architecture `A`.
pub(crate) trait Assemble<A: Arch + Isa> {
    fn new(target: A::Target) -> Self;
    fn target(&self) -> A::Target;
    fn section(&self) -> &Section<A>;
    fn section_mut(&mut self) -> &mut Section<A>;
    fn set_listing(&mut self, on: bool);

    /// Finishes the code. `complete` adds to it what depends on its final offsets.
    fn finish_with(&mut self, complete: impl FnOnce(&mut Code, &Layout)) -> Result<Code, Error>;
}
