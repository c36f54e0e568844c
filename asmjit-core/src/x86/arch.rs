//! The type that stands for x86 in generic code.

/// x86 and x86-64, for the code that every architecture shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum X86 {}
