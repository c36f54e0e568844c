//! Integers as the user gave them, before anything has judged whether they fit.

/// Any Rust integer, kept exactly as far as an instruction could encode it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed(4))]
pub struct Imm {
    /// The low 64 bits.
    pub bits: i64,
    /// What they stand for.
    pub range: ImmRange,
}

/// Which integer the bits of an [`Imm`] stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImmRange {
    /// The bits as an `i64`.
    Signed,
    /// The bits as a `u64`, above `i64::MAX`.
    Unsigned,
    /// One that neither holds.
    TooWide,
}

impl Imm {
    /// Its value, unless that has more than 64 bits.
    #[inline]
    pub(crate) fn exact(self) -> Option<i128> {
        match self.range {
            ImmRange::Signed => Some(self.bits.into()),
            ImmRange::Unsigned => Some((self.bits as u64).into()),
            ImmRange::TooWide => None,
        }
    }

    /// The integer `bits`.
    #[inline]
    pub const fn new(bits: i64) -> Self {
        Self {
            bits,
            range: ImmRange::Signed,
        }
    }
}
