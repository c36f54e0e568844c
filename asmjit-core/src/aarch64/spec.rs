//! AArch64's types, for the code that every architecture shares.

use super::arch::AArch64;
use super::assembler::Assembler;
use super::compiler::Encoder;
use super::cond::Cond;
use super::instruction::{Overload, Reg};
use super::target::Target;
use crate::arch::Arch;
use crate::code::{Layout, Section};
use crate::compiler::arch::Assemble;
use crate::{Code, Error};

impl Arch for AArch64 {
    type Target = Target;
    type Assembler = Assembler;
    type Reg = Reg;
    type Cond = Cond;
    type Overload = Overload;
    type Shortcut = Encoder;
    type Notes = Notes;
    type Tracked = ();
}

/// What is decided about a function before it is emitted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Notes {
    /// Variables may be in the scratch registers.
    pub(super) lends_scratch: bool,
}

impl Assemble<AArch64> for Assembler {
    #[inline]
    fn new(target: Target) -> Self {
        Self::new(target)
    }

    #[inline]
    fn target(&self) -> Target {
        self.target()
    }

    #[inline]
    fn section(&self) -> &Section<AArch64> {
        &self.section
    }

    #[inline]
    fn section_mut(&mut self) -> &mut Section<AArch64> {
        &mut self.section
    }

    #[inline]
    fn set_listing(&mut self, on: bool) {
        self.set_listing(on);
    }

    #[inline]
    fn finish_with(&mut self, complete: impl FnOnce(&mut Code, &Layout)) -> Result<Code, Error> {
        self.finish_with(complete)
    }
}
