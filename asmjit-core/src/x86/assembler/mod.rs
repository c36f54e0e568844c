//! The emitter that encodes each instruction as it comes.
//!
//! An unmodified instruction with `plain` operands may have a `shortcut`. Everything else, and every
//! mistake, goes the `general` way: `check` and `address` judge the operands, `fields` fits them to
//! a form and `encode` writes the bytes. `finish` sizes the jumps and resolves the labels.

mod address;
mod check;
mod data;
mod encode;
mod fields;
mod finish;
mod general;
mod plain;
mod shortcut;
mod syntax;

use std::fmt;

use once_cell::race::OnceBool;

use super::Target;
use super::instruction::{Backend, Imm, Instruction, Known, Modifiers, Operand, Typed};
use crate::code::{Binding, Buffer, Labels, Layout, Listing, Pool, Position, switched_on};
use crate::error::Site;
use crate::handle::Stamp;
use crate::{Error, Label};

pub(super) use address::fault_error;
use finish::Fixup;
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
    target: Target,
    buffer: Buffer,
    labels: Labels,
    layout: Layout,
    pool: Pool,
    fixups: Vec<Fixup>,
    cleared: Cleared,
    /// Present if the user or `ASMJIT_LOG` wants one.
    listing: Option<Box<Listing>>,
    keeps_listing: bool,
    error: Option<Error>,
    /// The first instruction that the target has and this CPU lacks.
    unloadable: Option<Error>,
}

/// Whether every listing is to be printed.
fn logs() -> bool {
    static LOGS: OnceBool = OnceBool::new();
    LOGS.get_or_init(|| switched_on("ASMJIT_LOG"))
}

impl Assembler {
    /// An empty assembler.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            buffer: Buffer::default(),
            labels: Labels::new(),
            layout: Layout::default(),
            pool: Pool::default(),
            fixups: Vec::new(),
            cleared: Cleared::new(target, logs()),
            listing: logs().then(Box::default),
            keeps_listing: false,
            error: None,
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
        if listing != self.keeps_listing {
            self.keeps_listing = listing;
            if !logs() {
                self.listing = listing.then(Box::default);
                self.cleared = Cleared::new(self.target, listing);
            }
        }
    }

    /// The first error so far, which [`finish`](Self::finish) will return. Those of labels are
    /// found only by `finish`.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Puts a line of comment in the listing, if there is one.
    pub fn comment(&mut self, text: &str) {
        self.list(self.position(), |_| String::new());
        self.annotate(text);
    }

    #[inline]
    pub(crate) fn is_listing(&self) -> bool {
        self.listing.is_some()
    }

    /// Adds to the comment on the listing's last line.
    pub(crate) fn annotate(&mut self, text: &str) {
        if let Some(listing) = &mut self.listing {
            listing.annotate(text);
        }
    }

    /// Adds the line for what was emitted at `start`.
    #[inline]
    fn list(&mut self, start: Position, line: impl FnOnce(&mut Listing) -> String) {
        if let Some(listing) = &mut self.listing {
            let text = line(listing);
            listing.push(start, text);
        }
    }

    /// Where the next byte goes.
    #[inline]
    pub(crate) fn position(&self) -> Position {
        self.layout.position(self.buffer.len())
    }

    /// The owner of its labels, until the next `finish`.
    #[inline]
    pub(crate) fn stamp(&self) -> Stamp {
        self.labels.stamp()
    }

    #[inline]
    pub(crate) fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// The index of a label that this emitter made.
    #[inline]
    pub(crate) fn check_label(&self, label: Label) -> Result<usize, Error> {
        self.labels.index(label).map(|index| index as usize)
    }

    /// Binds `label` to wherever `other` is, or will be.
    pub(crate) fn bind_alias(&mut self, label: Label, other: Label) {
        let other = self.labels.index(other);
        let bound = other.and_then(|other| {
            self.labels.bind(label, Binding::Alias(other))?;
            self.list(self.position(), |listing| {
                let name = listing.name_of(label.0.index).to_owned();
                format!(".set {name}, {}", listing.name_of(other))
            });
            Ok(())
        });
        if let Err(error) = bound {
            self.fail(error);
        }
    }

    /// Keeps the error of a directive, if it is the first.
    #[inline]
    fn report(&mut self, outcome: Result<(), Error>, site: Site) {
        if let Err(error) = outcome {
            self.fail(error.at(site));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn needs_narrowing(&self, operands: &[Operand<'_>]) -> bool {
        let is_native = |place| operands.get(place).is_some_and(Operand::is_native_memory);
        (is_native(0) || is_native(1) || is_native(2) || is_native(3)) && !self.is_64_bit()
    }

    #[cold]
    fn list_label(&mut self, index: u32) {
        self.list(self.position(), |listing| {
            format!("{}:", listing.name_of(index))
        });
    }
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
        self.report(outcome, site);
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
        self.labels
            .create(Binding::Unbound)
            .unwrap_or_else(|error| {
                self.fail(error.at(site));
                self.labels.label(0)
            })
    }

    fn bind_label(&mut self, label: Label, site: Site) {
        match self.labels.bind(label, Binding::At(self.position())) {
            Ok(()) if self.is_listing() => self.list_label(label.0.index),
            outcome => self.report(outcome, site),
        }
    }

    #[inline]
    fn label_name(&mut self, label: Label, name: &str) {
        if let Some(listing) = &mut self.listing
            && let Ok(index) = self.labels.index(label)
        {
            listing.name(index, name, syntax::is_reserved);
        }
    }

    fn pool_constant(&mut self, bytes: &[u8], site: Site) -> Label {
        let alignment = 1 << bytes.len().clamp(1, 64).ilog2();
        let constant = self.pool.intern(bytes, alignment, &mut self.labels);
        constant.unwrap_or_else(|error| {
            self.fail(error.at(site));
            self.new_label(site)
        })
    }

    fn align_code(&mut self, alignment: Imm, site: Site) {
        let outcome = data::alignment(alignment).and_then(|to| self.pad(to, None));
        self.report(outcome, site);
    }

    #[cold]
    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }
}

impl fmt::Debug for Assembler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assembler")
            .field("target", &self.target)
            .field("error", &self.error)
            .finish_non_exhaustive()
    }
}
