//! Directives: data among the instructions, and alignment.

use std::borrow::Borrow;
use std::fmt::LowerHex;
use std::panic::Location;

use super::Assembler;
use super::check::operand_error;
use super::finish::{Fixup, Value};
use super::syntax::Number;
use crate::code::{MAX_ALIGNMENT, Position};
use crate::error::Site;
use crate::x86::instruction::{Imm, ImmRange};
use crate::{Error, Label};

/// How many bytes of data a line of the listing shows.
const LINE_BYTES: usize = 16;

impl Assembler {
    /// Emits bytes.
    #[track_caller]
    pub fn db(&mut self, bytes: &[u8]) {
        let outcome = self.append_bytes(bytes);
        self.report(outcome, Location::caller());
    }

    /// Emits 16-bit words.
    #[track_caller]
    pub fn dw(&mut self, words: &[u16]) {
        let outcome = self.append_words(".short", words, u16::to_le_bytes);
        self.report(outcome, Location::caller());
    }

    /// Emits 32-bit words.
    #[track_caller]
    pub fn dd(&mut self, words: &[u32]) {
        let outcome = self.append_words(".long", words, u32::to_le_bytes);
        self.report(outcome, Location::caller());
    }

    /// Emits 64-bit words.
    #[track_caller]
    pub fn dq(&mut self, words: &[u64]) {
        let outcome = self.append_words(".quad", words, u64::to_le_bytes);
        self.report(outcome, Location::caller());
    }

    /// Emits `count` zero bytes.
    #[track_caller]
    pub fn zeros(&mut self, count: usize) {
        let start = self.position();
        let outcome = self.buffer.extend(count).map(|bytes| bytes.fill(0));
        self.list(start, |_| format!("    .zero {count}"));
        self.report(outcome, Location::caller());
    }

    /// Pads with zero bytes to a multiple of `alignment`, a power of two up to 4096.
    #[track_caller]
    pub fn align_data(&mut self, alignment: usize) {
        self.pad_data(alignment, Location::caller());
    }

    /// Emits a label's address, as wide as the target's pointers. Loading relocates it.
    #[track_caller]
    pub fn embed_address(&mut self, label: impl Borrow<Label>) {
        self.emit_address(*label.borrow(), Location::caller());
    }

    /// Emits the offset of `to` minus that of `from`, as an `i32`.
    ///
    /// ```
    /// use asmjit::x86::{Assembler, Emitter, Target};
    ///
    /// let mut a = Assembler::new(Target::X64);
    /// let (table, case) = (a.label(), a.label());
    /// a.bind(table);
    /// a.embed_distance(case, table);
    /// a.bind(case);
    /// a.ret();
    /// assert_eq!(a.finish()?.bytes(), [4, 0, 0, 0, 0xC3]);
    /// # Ok::<(), asmjit::Error>(())
    /// ```
    #[track_caller]
    pub fn embed_distance(&mut self, to: impl Borrow<Label>, from: impl Borrow<Label>) {
        self.emit_distance(*to.borrow(), *from.borrow(), Location::caller());
    }

    pub(crate) fn pad_data(&mut self, to: usize, site: Site) {
        let mut imm = Imm::new(to as i64);
        if i64::try_from(to).is_err() {
            imm.range = ImmRange::Unsigned;
        }
        let outcome = alignment(imm).and_then(|to| self.pad(to, Some(0)));
        self.report(outcome, site);
    }

    pub(crate) fn emit_address(&mut self, label: Label, site: Site) {
        let (directive, size) = match self.target.is_64_bit() {
            true => (".quad", 8),
            false => (".long", 4),
        };
        let outcome = self.labels.index(label).and_then(|label| {
            let start = self.append_field(size, Value::Address { label, addend: 0 }, site)?;
            self.list(start, |listing| {
                format!("    {directive} {}", listing.name_of(label))
            });
            Ok(())
        });
        self.report(outcome, site);
    }

    pub(crate) fn emit_distance(&mut self, to: Label, from: Label, site: Site) {
        let outcome = self.labels.index(to).and_then(|to| {
            let from = self.labels.index(from)?;
            let start = self.append_field(4, Value::Distance { to, from }, site)?;
            self.list(start, |listing| {
                let to = listing.name_of(to).to_owned();
                format!("    .long {to} - {}", listing.name_of(from))
            });
            Ok(())
        });
        self.report(outcome, site);
    }

    /// Pads with bytes of `fill`, or else with NOPs.
    pub(super) fn pad(&mut self, alignment: u16, fill: Option<u8>) -> Result<(), Error> {
        self.list(self.position(), |_| match fill {
            Some(fill) => format!("    .balign {alignment}, {fill:#x}"),
            None => format!("    .balign {alignment}"),
        });
        self.layout.add_padding(self.buffer.len(), alignment, fill)
    }

    pub(super) fn append_bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let start = self.position();
        self.buffer.append(bytes)?;
        self.list_words(start, ".byte", bytes);
        Ok(())
    }

    fn append_words<T: Copy + LowerHex, const N: usize>(
        &mut self,
        directive: &str,
        words: &[T],
        to_bytes: fn(T) -> [u8; N],
    ) -> Result<(), Error> {
        let start = self.position();
        let (out, _) = self.buffer.extend(size_of_val(words))?.as_chunks_mut();
        for (out, &word) in out.iter_mut().zip(words) {
            *out = to_bytes(word);
        }
        self.list_words(start, directive, words);
        Ok(())
    }

    fn list_words<T: LowerHex>(&mut self, mut start: Position, directive: &str, words: &[T]) {
        let Some(listing) = &mut self.listing else {
            return;
        };
        for line in words.chunks(LINE_BYTES / size_of::<T>()) {
            let words: Vec<_> = line.iter().map(|word| format!("{word:#x}")).collect();
            listing.push(start, format!("    {directive} {}", words.join(", ")));
            start.offset += LINE_BYTES as u32;
        }
    }

    fn append_field(&mut self, size: usize, value: Value, site: Site) -> Result<Position, Error> {
        let (field, site) = (self.position(), Some(site));
        self.buffer.extend(size)?;
        self.fixups.push(Fixup { field, value, site });
        Ok(field)
    }
}

/// Judges an alignment that the user gave.
pub(super) fn alignment(imm: Imm) -> Result<u16, Error> {
    match (imm.range, u16::try_from(imm.bits)) {
        (ImmRange::Signed, Ok(to)) if to.is_power_of_two() && usize::from(to) <= MAX_ALIGNMENT => {
            Ok(to)
        }
        _ => Err(operand_error(format!(
            "an alignment is a power of two from 1 to {MAX_ALIGNMENT}, not {}",
            Number(imm)
        ))),
    }
}
