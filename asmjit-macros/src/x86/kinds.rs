//! x86's variable types and width keywords, and the table's kind for each.

use asmjit_table::OperandKind;
use asmjit_table::x86::Kind;

use crate::class::{Class, VectorType};
use crate::seen::{Address, Seen};

pub const MM: VectorType = vector("Mm", Kind::Mm);
pub const XMM: VectorType = vector("Xmm", Kind::Xmm);
pub const YMM: VectorType = vector("Ymm", Kind::Ymm);
pub const ZMM: VectorType = vector("Zmm", Kind::Zmm);
pub const MASK: VectorType = VectorType {
    name: "Mask",
    bytes: None,
    has_common_name: true,
};

const fn vector(name: &'static str, kind: Kind) -> VectorType {
    VectorType {
        name,
        bytes: Some(kind.bytes()),
        has_common_name: false,
    }
}

pub const WIDTHS: [(&str, Kind); 13] = [
    ("byte", Kind::M8),
    ("word", Kind::M16),
    ("dword", Kind::M32),
    ("fword", Kind::M48),
    ("qword", Kind::M64),
    ("tbyte", Kind::M80),
    ("xmmword", Kind::M128),
    ("ymmword", Kind::M256),
    ("zmmword", Kind::M512),
    ("word_bcst", Kind::Bcst16),
    ("dword_bcst", Kind::Bcst32),
    ("qword_bcst", Kind::Bcst64),
    ("native", Kind::M64),
];

/// The kind of `keyword[..]`.
pub fn width_kind(keyword: &str) -> Option<Kind> {
    WIDTHS
        .iter()
        .find(|width| width.0 == keyword)
        .map(|width| width.1)
}

/// The keyword that gives memory this kind; empty for memory without a width.
pub fn width_keyword(kind: Kind) -> &'static str {
    WIDTHS
        .iter()
        .find(|width| width.1 == kind)
        .map_or("", |width| width.0)
}

/// What a variable is as an operand.
pub fn class_kind(class: Class) -> Kind {
    match class {
        Class::Float(_) | Class::Vector(&XMM) => Kind::Xmm,
        Class::Vector(&YMM) => Kind::Ymm,
        Class::Vector(&ZMM) => Kind::Zmm,
        Class::Vector(&MM) => Kind::Mm,
        Class::Vector(_) => Kind::Mask,
        _ => (class.bytes().and_then(Kind::general)).expect("an integer has a register's width"),
    }
}

pub fn address_kind(address: &Address) -> Kind {
    width_kind(&address.keyword).unwrap_or(Kind::Mem)
}

/// `None` if only rustc knows.
pub fn operand_kind(seen: &Seen) -> Option<Kind> {
    match seen {
        Seen::Variable(class, _) => Some(class_kind(*class)),
        Seen::Integer(_) => Some(Kind::Imm),
        Seen::Label => Some(Kind::Label),
        Seen::Memory(address) => Some(address_kind(address)),
        Seen::Float | Seen::Unknown => None,
    }
}
