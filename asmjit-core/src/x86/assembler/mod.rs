//! The emitter that encodes each instruction as it comes.
//!
//! There are two ways. The `general` one takes every instruction and finds every mistake: `check`
//! and `address` judge the operands, `fields` fits them to a form by its `rules`, and `encode` writes
//! the bytes. The short one takes an unmodified instruction whose operands can be `packed`, and that
//! has a `shortcut`, which it can `write`. In tests, `verify` holds it to the general way's bytes.

mod address;
mod check;
mod cleared;
mod data;
mod encode;
mod fields;
mod general;
mod modrm;
mod packed;
mod refusal;
mod rules;
mod shortcut;
mod syntax;
#[cfg(all(feature = "check", debug_assertions))]
mod verify;
mod watch;
mod write;

use std::fmt;

use super::Target;
use super::arch::X86;
use super::instruction::{Backend, Imm, Instruction, Known, Modifiers, Operand, Overload, Typed};
use crate::abi::Convention;
use crate::code::{Layout, Machine, Section};
use crate::compiler::arch::Footprint;
use crate::error::Site;
use crate::{Code, Error, Label};

pub(super) use address::fault_error;
pub(super) use check::check_register;
use cleared::Cleared;
pub(super) use modrm::{FrameAddress, Indexing};
pub(super) use packed::Packed;
pub(super) use write::{Fields, Rm};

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
    /// While it takes the code of a `Compiler`'s `raw`.
    watch: Option<Box<Watch>>,
}

/// Adds what an instruction does to a footprint.
type See = fn(&mut Footprint, Target, &Instruction<'_>);

struct Watch {
    footprint: Footprint,
    see: See,
}

impl Assembler {
    #[cold]
    #[inline(never)]
    fn bind_watched(&mut self, label: Label, site: Site) {
        self.section.bind_label(label, site);
        self.watch
            .iter_mut()
            .for_each(|watch| watch.footprint.bound.push(label));
    }

    /// An empty assembler.
    pub fn new(target: Target) -> Self {
        let section = Section::new(match target.c_convention() {
            Convention::Sysv64 => Machine::SYSV64,
            Convention::Win64 => Machine::WIN64,
            _ => Machine::X86,
        });
        Self {
            cleared: Cleared::new(target, section.is_listing()),
            section,
            target,
            unloadable: None,
            watch: None,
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
            self.cleared = Cleared::new(self.target, listing || self.watch.is_some());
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
        let unloadable = self.unloadable.take();
        if unloadable.is_some() {
            // The next code must note again what this CPU lacks.
            self.cleared = Cleared::new(self.target, self.section.is_listing());
        }
        self.section.finish(|code, layout| {
            complete(code, layout);
            if unloadable.is_some() {
                code.uncommon_mut().unloadable = unloadable;
            }
        })
    }

    /// Emits one instruction with physical operands, whose native widths are already narrowed.
    /// The error says neither which instruction failed nor where.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn encode(
        &mut self,
        overload: Overload,
        operands: &[Operand<'_>],
        modifiers: &Modifiers,
    ) -> Result<(), Error> {
        if modifiers.flags == 0 && self.try_operands(overload, operands, None) {
            return Ok(());
        }
        self.general(overload, operands, modifiers, None)
    }

    /// Takes what `emit_known` declines. The operands move into a tuple, so that only this path
    /// needs them in memory.
    #[cold]
    #[inline(never)]
    fn emit_declined<const N: usize>(&mut self, declined: (Overload, impl Typed<X86, N>, Site)) {
        self.emit(&Instruction {
            overload: declined.0,
            operands: &declined.1.erase(),
            modifiers: &Modifiers::NONE,
            site: declined.2,
        });
    }
}

impl Backend for Assembler {
    type Arch = X86;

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
        if !self.is_64_bit() && operands.iter().any(Operand::is_native_memory) {
            self.emit_narrowed(instruction);
        } else if modifiers.flags != 0 || !self.try_operands(overload, operands, Some(site)) {
            self.emit_general(instruction);
        }
        if self.watch.is_some() {
            self.watch_instruction(instruction);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn emit_known<K: Known<X86>, const N: usize>(&mut self, typed: impl Typed<X86, N>, site: Site) {
        if !self.try_typed::<K>(&typed.erase(), site) {
            self.emit_declined((K::OVERLOAD, typed, site));
        }
    }

    #[inline]
    fn new_label(&mut self, site: Site) -> Label {
        self.section.new_label(site)
    }

    fn bind_label(&mut self, label: Label, site: Site) {
        match self.watch {
            None => self.section.bind_label(label, site),
            Some(_) => self.bind_watched(label, site),
        }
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
