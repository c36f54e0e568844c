//! What an instruction set supplies to the shared table.

use std::fmt::Debug;
use std::hash::Hash;
use std::ops::RangeInclusive;

use crate::effect::Access;

/// An instruction set.
pub trait Isa: 'static {
    /// What is known of an operand before run time.
    type Kind: OperandKind;
    /// One encoding of one mnemonic.
    type Form: Debug;
    /// How the run time finds out whether the CPU has a feature.
    type Detection: Debug;

    /// The mnemonics that are keywords in Rust, and so are written with `r#`.
    const KEYWORDS: &[&str];

    /// The forms of a row, from the columns after its mnemonics, with the textual choices made.
    fn parse(mnemonic: &'static str, columns: &str) -> Result<Vec<Self::Form>, String>;

    /// How many operands the caller writes.
    fn arity(form: &Self::Form) -> usize;

    /// The kinds that fit the operand at `at`, and what the form does to it.
    fn operand(form: &Self::Form, at: usize) -> (&[Self::Kind], Access);

    /// Whether the operand at `at` can encode the immediate `value`.
    fn encodes(form: &Self::Form, at: usize, value: i128) -> bool;

    /// The form's bytes with the plainest operands. Shorter forms are tried first.
    fn length(form: &Self::Form) -> u8;

    /// The number of operands whose method has the mnemonic's plain name.
    fn usual_arity(mnemonic: &str, forms: &[Self::Form]) -> usize;

    /// Whether a bare `[p]` must be as wide as the scalar that `p` points to.
    fn checks_pointee(form: &Self::Form) -> bool;
}

/// The class and width of an operand. `Debug` gives the name of the builder's type for it.
pub trait OperandKind: Copy + Debug + Ord + Hash + 'static {
    /// An immediate.
    const IMM: Self;
    /// Memory without a width. In a form, memory whose size no width names.
    const MEM: Self;
    /// Memory of each width, narrowest first.
    const WIDTHS: &[Self];

    /// Whether it is memory of any sort.
    fn is_memory(self) -> bool;

    /// Whether it is one of `WIDTHS`.
    fn is_width(self) -> bool;

    /// Its width; 0 where the kind does not fix one.
    fn bytes(self) -> u8;

    /// The general-purpose register of this width.
    fn general(bytes: u8) -> Option<Self>;

    /// Memory of this width.
    fn memory(bytes: u8) -> Option<Self> {
        (Self::WIDTHS.iter().copied()).find(|kind| kind.bytes() == bytes)
    }

    /// Whether an operand of this kind may stand where an overload has `wanted`.
    fn fits(self, wanted: Self) -> bool {
        self == wanted
            || (self == Self::MEM && wanted.is_width())
            || (wanted == Self::MEM && self.is_width())
    }
}

/// What `bytes` bytes hold, in either signedness.
pub fn either_sign(bytes: u8) -> RangeInclusive<i128> {
    let bits = 8 * u32::from(bytes);
    -(1 << (bits - 1))..=(1 << bits) - 1
}
