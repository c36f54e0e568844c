//! Directives: data among the instructions, and alignment.

use std::borrow::Borrow;
use std::panic::Location;

use super::Assembler;
use crate::Label;

impl Assembler {
    /// Emits bytes.
    #[track_caller]
    pub fn db(&mut self, bytes: &[u8]) {
        self.section.emit_bytes(bytes, Location::caller());
    }

    /// Emits 16-bit words.
    #[track_caller]
    pub fn dw(&mut self, words: &[u16]) {
        self.section
            .emit_words(".short", words, u16::to_le_bytes, Location::caller());
    }

    /// Emits 32-bit words.
    #[track_caller]
    pub fn dd(&mut self, words: &[u32]) {
        self.section
            .emit_words(".long", words, u32::to_le_bytes, Location::caller());
    }

    /// Emits 64-bit words.
    #[track_caller]
    pub fn dq(&mut self, words: &[u64]) {
        self.section
            .emit_words(".quad", words, u64::to_le_bytes, Location::caller());
    }

    /// Emits `count` zero bytes.
    #[track_caller]
    pub fn zeros(&mut self, count: usize) {
        self.section.emit_zeros(count, Location::caller());
    }

    /// Pads with zero bytes to a multiple of `alignment`, a power of two up to 4096.
    #[track_caller]
    pub fn align_data(&mut self, alignment: usize) {
        self.section.pad_data(alignment, Location::caller());
    }

    /// Emits a label's address, as wide as the target's pointers. Loading relocates it.
    #[track_caller]
    pub fn embed_address(&mut self, label: impl Borrow<Label>) {
        self.section
            .emit_address(*label.borrow(), Location::caller());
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
        self.section
            .emit_distance(*to.borrow(), *from.borrow(), Location::caller());
    }
}
