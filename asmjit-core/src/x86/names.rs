//! The names of the registers, and the other words that Intel's syntax reserves.

use std::fmt::{self, Display};

use super::instruction::{Reg, RegClass};

const WORDS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
const BYTES: [&str; 8] = ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"];
const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];
const SEGMENTS: [&str; 6] = ["es", "cs", "ss", "ds", "fs", "gs"];

/// Whether an assembler would take a label of this name for a register or an operator.
pub(super) fn is_reserved(name: &str) -> bool {
    const KEYWORDS: &str = "and axl bcst bxl byte cxl dword dxl eip eiz eq far flat fword ge gt le \
        length lt mmword mod ne near not offset or oword ptr qword rip riz shl short shr size st \
        tbyte type word xmmword xor xword ymmword zmmword";
    const NUMBERED: &str = "bnd cr db dr k mm r tmm tr xmm ymm zmm";
    let name = &*name.to_ascii_lowercase();
    let stem = name.split_once(|c: char| c.is_ascii_digit());
    let word = name.strip_prefix(['e', 'r']).unwrap_or(name);
    KEYWORDS.split(' ').any(|keyword| keyword == name)
        || stem.is_some_and(|(stem, _)| NUMBERED.split(' ').any(|class| class == stem))
        || WORDS.contains(&word)
        || [&BYTES[..], &HIGH_BYTES, &SEGMENTS]
            .concat()
            .contains(&name)
}

/// Shows a register, even one that does not exist.
pub(super) struct RegisterName(pub Reg);

impl Display for RegisterName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = usize::from(self.0.id);
        let (stem, suffix) = match self.0.class {
            RegClass::R8 if id < 8 => return f.write_str(BYTES[id]),
            RegClass::R8High => return f.write_str(HIGH_BYTES[id % 4]),
            RegClass::R16 if id < 8 => return f.write_str(WORDS[id]),
            RegClass::R32 if id < 8 => return write!(f, "e{}", WORDS[id]),
            RegClass::R64 if id < 8 => return write!(f, "r{}", WORDS[id]),
            RegClass::Segment if id < 6 => return f.write_str(SEGMENTS[id]),
            RegClass::Rip => return f.write_str("rip"),
            RegClass::R8 => ("r", "b"),
            RegClass::R16 => ("r", "w"),
            RegClass::R32 => ("r", "d"),
            RegClass::R64 => ("r", ""),
            RegClass::Mm => ("mm", ""),
            RegClass::Xmm => ("xmm", ""),
            RegClass::Ymm => ("ymm", ""),
            RegClass::Zmm => ("zmm", ""),
            RegClass::Mask => ("k", ""),
            RegClass::St => ("st(", ")"),
            RegClass::Segment => ("sreg", ""),
            RegClass::Control => ("cr", ""),
            RegClass::Debug => ("dr", ""),
            RegClass::Tile => ("tmm", ""),
            RegClass::Bound => ("bnd", ""),
        };
        write!(f, "{stem}{id}{suffix}")
    }
}
