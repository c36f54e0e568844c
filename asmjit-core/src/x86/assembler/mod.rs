//! The emitter that encodes each instruction as it comes.
//!
//! An unmodified instruction with `plain` operands may have a `shortcut`. Everything else, and every
//! mistake, goes the `general` way: `check` and `address` judge the operands, `fields` fits them to
//! a form and `encode` writes the bytes. The `Section` does the rest.

mod address;
mod check;
mod data;
mod encode;
mod fields;
mod general;
mod plain;
mod shortcut;
mod syntax;

use std::fmt;

use super::Target;
use super::arch::X86;
use super::instruction::{Backend, Imm, Instruction, Known, Modifiers, Operand, Typed};
use crate::code::{Layout, Section};
use crate::error::Site;
use crate::{Code, Error, ErrorKind, Label};

pub(super) use address::fault_error;
use shortcut::Cleared;
pub(super) use shortcut::Packed;

/// Emits instructions with physical registers, exactly as they are written.
///
/// Its instructions, labels and constants are the methods of [`Emitter`](super::Emitter). None of
/// them fails: the first error is kept, and [`finish`](Self::finish) returns it.
///
/// ```
/// use asmjit::x86::{Assembler, Emitter, Target, reg::*};
///
/// let mut a = Assembler::new(Target::X64);
/// let again = a.label();
/// a.bind(again);
/// a.dec(ECX);
/// a.jnz(again);
/// a.ret();
/// assert_eq!(a.finish()?.bytes(), [0xFF, 0xC9, 0x75, 0xFC, 0xC3]);
/// # Ok::<(), asmjit::Error>(())
/// ```
pub struct Assembler {
    pub(crate) section: Section<X86>,
    target: Target,
    cleared: Cleared,
    /// The first instruction that the target has and this CPU lacks.
    unloadable: Option<Error>,
}

impl Assembler {
    /// An empty assembler.
    pub fn new(target: Target) -> Self {
        let section = Section::new(if target.is_64_bit() { 8 } else { 4 });
        Self {
            cleared: Cleared::new(target, section.is_listing()),
            section,
            target,
            unloadable: None,
        }
    }

    /// What it generates code for.
    #[inline]
    pub fn target(&self) -> Target {
        self.target
    }

    /// Whether to list what is emitted from now on, for [`Code::listing`](crate::Code::listing).
    /// The choice outlasts `finish`.
    #[inline]
    pub fn set_listing(&mut self, listing: bool) {
        if self.section.set_listing(listing) {
            self.cleared = Cleared::new(self.target, listing);
        }
    }

    /// The first error so far, which [`finish`](Self::finish) will return. Those of labels are
    /// found only by `finish`.
    pub fn error(&self) -> Option<&Error> {
        self.section.error()
    }

    /// Puts a line of comment in the listing, if there is one.
    pub fn comment(&mut self, text: &str) {
        self.section.comment(text);
    }

    /// Sizes the jumps, resolves the labels and appends the constants.
    ///
    /// Either way the assembler is left empty, to be used again; its labels then belong to the `Code`.
    ///
    /// # Errors
    ///
    /// The first mistake in what was emitted, a label that is used but unbound or out of a short
    /// jump's reach, or more than 1 GiB of code.
    pub fn finish(&mut self) -> Result<Code, Error> {
        self.finish_with(|_, _| {})
    }

    /// `finish`, where `complete` adds to the code what depends on its final offsets.
    #[inline]
    pub(crate) fn finish_with(
        &mut self,
        complete: impl FnOnce(&mut Code, &Layout),
    ) -> Result<Code, Error> {
        let (target, unloadable) = (self.target, self.unloadable.take());
        if unloadable.is_some() {
            // The next code must note again what this CPU lacks.
            self.cleared = Cleared::new(target, self.section.is_listing());
        }
        self.section.finish(|code, layout| {
            if !target.has_host_mode() {
                code.uncommon_mut().unloadable = Some(other_mode(target.is_64_bit()));
            } else if unloadable.is_some() {
                code.uncommon_mut().unloadable = unloadable;
            }
            complete(code, layout);
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn needs_narrowing(&self, operands: &[Operand<'_>]) -> bool {
        let is_native = |place| operands.get(place).is_some_and(Operand::is_native_memory);
        (is_native(0) || is_native(1) || is_native(2) || is_native(3)) && !self.is_64_bit()
    }
}

#[cold]
fn other_mode(is_64_bit: bool) -> Error {
    let mode = if is_64_bit { "x86-64" } else { "32-bit x86" };
    let host = std::env::consts::ARCH;
    let message = format!("the code is for {mode}, but this process is {host}");
    Error::new(ErrorKind::Unsupported, message)
}

impl Backend for Assembler {
    #[inline]
    fn is_64_bit(&self) -> bool {
        self.target.is_64_bit()
    }

    fn emit(&mut self, instruction: &Instruction<'_>) {
        let Instruction {
            overload,
            operands,
            modifiers,
            site,
        } = *instruction;
        if self.needs_narrowing(operands) {
            return self.emit_narrowed(instruction);
        }
        let outcome = self.dispatch(overload, operands, modifiers, Some(site));
        self.section.report(outcome, site);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn emit_known<K: Known, const N: usize>(&mut self, typed: impl Typed<N>, site: Site) {
        if self.needs_narrowing(&typed.erase()) {
            return self.emit_narrowed(&Instruction {
                overload: K::OVERLOAD,
                operands: &typed.erase(),
                modifiers: &Modifiers::NONE,
                site,
            });
        }
        self.dispatch_known::<K>(&typed.erase(), site);
    }

    #[inline]
    fn new_label(&mut self, site: Site) -> Label {
        self.section.new_label(site)
    }

    fn bind_label(&mut self, label: Label, site: Site) {
        self.section.bind_label(label, site);
    }

    #[inline]
    fn label_name(&mut self, label: Label, name: &str) {
        self.section.label_name(label, name);
    }

    fn pool_constant(&mut self, bytes: &[u8], site: Site) -> Label {
        self.section.pool_constant(bytes, site)
    }

    fn align_code(&mut self, alignment: Imm, site: Site) {
        self.section.align_code(alignment, site);
    }

    #[cold]
    fn fail(&mut self, error: Error) {
        self.section.fail(error);
    }
}

impl fmt::Debug for Assembler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assembler")
            .field("target", &self.target)
            .field("error", &self.error())
            .finish_non_exhaustive()
    }
}
