//! The table's entry points.

use std::sync::LazyLock;

use super::feature::features;
use super::isa::X86;
use super::kind::Kind;
use crate::index::Index;
use crate::source::{File, file_of_rows};

/// The whole instruction set.
pub type Table = crate::Table<X86>;
/// A mnemonic and all that it takes.
pub type Mnemonic = crate::Mnemonic<X86>;
/// A mnemonic with one tuple of operand kinds.
pub type Overload = crate::Overload<Kind>;

const ROWS: &[File] = &[
    file_of_rows!("x86", "general"),
    file_of_rows!("x86", "system"),
    file_of_rows!("x86", "x87"),
    file_of_rows!("x86", "mmx"),
    file_of_rows!("x86", "sse"),
    file_of_rows!("x86", "crypto"),
    file_of_rows!("x86", "bmi"),
    file_of_rows!("x86", "avx_move"),
    file_of_rows!("x86", "avx_float"),
    file_of_rows!("x86", "avx_convert"),
    file_of_rows!("x86", "avx_shuffle"),
    file_of_rows!("x86", "avx_integer"),
    file_of_rows!("x86", "avx_mask"),
    file_of_rows!("x86", "avx_crypto"),
    file_of_rows!("x86", "fma"),
    file_of_rows!("x86", "fp16"),
    file_of_rows!("x86", "xop"),
    file_of_rows!("x86", "amx"),
];

static INDEX: LazyLock<Index<X86>> = LazyLock::new(|| Index::new(ROWS));

/// The whole table.
///
/// # Panics
///
/// Names the file and line of a bad row, which fails the build of `asmjit-core`.
pub fn table() -> &'static Table {
    static TABLE: LazyLock<Table> = LazyLock::new(|| INDEX.table(features()));
    &TABLE
}

/// The mnemonic called `name`, without the cost of parsing the others.
pub fn mnemonic(name: &str) -> Option<&'static Mnemonic> {
    INDEX.mnemonic(name)
}

/// The names of all mnemonics, sorted.
pub fn mnemonic_names() -> impl Iterator<Item = &'static str> {
    INDEX.names()
}
