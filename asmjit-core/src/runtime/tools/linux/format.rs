//! The flavour of DWARF and ELF that this process has.

use gimli::write::EndianVec;
use gimli::{Encoding, Format, LittleEndian};

/// A section being written.
pub(super) type Section = EndianVec<LittleEndian>;

pub(super) const WORD: usize = size_of::<usize>();

/// DWARF for this process, in the given version of a section's format.
pub(super) const fn encoding(version: u16) -> Encoding {
    Encoding {
        format: Format::Dwarf32,
        version,
        address_size: WORD as u8,
    }
}
