//! The operands column.

use crate::effect::Access;
use crate::isa::OperandKind;
use crate::source::Result;
use crate::x86::form::{Field, FormOperand};
use crate::x86::kind::Kind;
use crate::x86::register::{general_id, named_register};

/// The widths in bytes that a row's letters stand for in one form; 0 where there is none.
#[derive(Clone, Copy)]
pub struct Widths {
    /// `a`, `v` and `y`.
    pub operand: u8,
    /// `n`.
    pub native: u8,
    /// `V`.
    pub vector: u8,
}

/// One operand, as the row writes it.
pub struct Pattern<'a> {
    pub presence: Presence,
    access: Access,
    kinds: &'a str,
}

/// Which spellings have an operand.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Always,
    Explicit,
    Never,
}

impl<'a> Pattern<'a> {
    pub fn parse(word: &'a str) -> Result<Self> {
        let (presence, rest) = match word.as_bytes() {
            [b'(', .., b')'] => (Presence::Explicit, &word[1..word.len() - 1]),
            [b'~', ..] => (Presence::Never, &word[1..]),
            _ => (Presence::Always, word),
        };
        let (role, kinds) = rest.split_once(':').unwrap_or(("", rest));
        let access = access(role).ok_or_else(|| format!("bad access in `{word}`"))?;
        Ok(Self {
            presence,
            access,
            kinds,
        })
    }

    /// The operand sizes that it ranges over, if it does.
    pub fn sizes(&self) -> Option<&'static [u8]> {
        self.size_letters().find_map(|letter| match letter {
            b'a' => Some(&[1, 2, 4, 8][..]),
            b'v' => Some(&[2, 4, 8]),
            b'y' => Some(&[4, 8]),
            _ => None,
        })
    }

    /// Whether it differs between 32-bit and 64-bit mode.
    pub fn depends_on_mode(&self) -> bool {
        self.kinds.ends_with("@abs") || self.size_letters().any(|letter| letter == b'n')
    }

    fn size_letters(&self) -> impl Iterator<Item = u8> {
        self.kinds
            .split('/')
            .filter_map(|kind| match kind.as_bytes() {
                [b'r' | b'm', letter] | [b'r' | b'm', letter, b'.' | b'@', ..] => Some(*letter),
                _ => None,
            })
    }

    /// The operand at these widths. Its field is `Rm` if the encoding is to choose one.
    pub fn resolve(&self, widths: Widths) -> Result<FormOperand> {
        let (kinds, field, fixed) =
            shape(self.kinds, widths).ok_or_else(|| format!("bad operand `{}`", self.kinds))?;
        let implicit = self.presence != Presence::Always;
        if implicit && field != Field::Implied {
            return Err(format!("the implicit `{}` is not one register", self.kinds));
        }
        Ok(FormOperand {
            kinds,
            access: self.access,
            field,
            fixed,
            implicit,
        })
    }
}

fn access(role: &str) -> Option<Access> {
    Some(match role.as_bytes() {
        b"" => Access::Read,
        b"w" => Access::Write,
        b"x" => Access::ReadWrite,
        b"c" => Access::MaybeWrite,
        b"n" => Access::None,
        [b'l', ..] => Access::WriteLow(role[1..].parse().ok()?),
        [b'a', ..] => Access::ReadAbove(role[1..].parse().ok()?),
        _ => return None,
    })
}

fn shape(text: &str, widths: Widths) -> Option<(Vec<Kind>, Field, Option<u8>)> {
    if let Some(field) = immediate(text, widths) {
        let mut kinds = vec![Kind::Imm];
        // Whether an address really fits depends on the mode, which only the encoder knows.
        if matches!(field, Field::Imm { bytes: 4.., .. }) {
            kinds.push(Kind::Label);
        }
        return Some((kinds, field, None));
    }
    if let Some(bits) = text.strip_prefix("rel") {
        let field = Field::Rel(bits.parse::<u8>().ok()? / 8);
        return Some((vec![Kind::Label, Kind::Imm], field, None));
    }
    if text == "sib" {
        return Some((vec![Kind::Mem], Field::Sib, None));
    }
    if let Some((kind, id)) = named_register(text) {
        return Some((vec![kind], Field::Implied, Some(id)));
    }
    let (list, field, fixed) = match text.find(['*', '@', '.']).map(|at| text.split_at(at)) {
        None => (text, Field::Rm, None),
        Some((list, "@abs")) => (list, Field::Moffs, None),
        Some((list, suffix)) => match suffix.split_at(1) {
            ("*", index) => (list, Field::Vsib(kind(index, widths)?.0), None),
            ("@", base) => (list, Field::ImpliedMemory, Some(general_id(base)?)),
            (_, name) => (list, Field::Implied, Some(general_id(name)?)),
        },
    };
    let mut kinds = Vec::new();
    let mut bytes = 0;
    for word in list.split('/') {
        let next;
        (next, bytes) = match word {
            "m" => (Kind::memory(bytes)?, bytes),
            _ => kind(word, widths)?,
        };
        kinds.push(next);
    }
    Some((kinds, field, fixed))
}

fn immediate(text: &str, widths: Widths) -> Option<Field> {
    let size = widths.operand;
    let (bytes, extends_to) = match text {
        "1" => return Some(Field::One),
        "i4" => return Some(Field::Imm4),
        "i8" => (1, 1),
        "i16" => (2, 2),
        "i32" => (4, 4),
        "s8" => (1, size),
        "iz" => (size.min(4), size),
        "iv" => (size, size),
        _ => return None,
    };
    (extends_to != 0).then_some(Field::Imm { bytes, extends_to })
}

/// The kind that `word` names, and how many bytes of it count.
fn kind(word: &str, widths: Widths) -> Option<(Kind, u8)> {
    let width = |letter| match letter {
        b'a' | b'v' | b'y' => Some(widths.operand),
        b'n' => Some(widths.native),
        b'V' => Some(widths.vector),
        b'H' => Some(widths.vector / 2),
        b'Q' => Some(widths.vector / 4),
        b'O' => Some(widths.vector / 8),
        _ => None,
    };
    let (class, bytes): (fn(u8) -> Option<Kind>, _) = match *word.as_bytes() {
        [b'r', letter] => (Kind::general, width(letter)),
        [b'm', letter] => (Kind::memory, width(letter)),
        [letter] => (vector, width(letter)),
        _ => (vector, None),
    };
    match bytes {
        Some(bytes) => Some((class(bytes)?, bytes)),
        None => {
            let kind = *Kind::ALL.iter().find(|kind| kind.name() == word)?;
            (kind.is_register() || kind.is_memory()).then_some((kind, kind.bytes()))
        }
    }
}

fn vector(bytes: u8) -> Option<Kind> {
    match bytes {
        0 => None,
        1..=16 => Some(Kind::Xmm),
        17..=32 => Some(Kind::Ymm),
        _ => Some(Kind::Zmm),
    }
}
