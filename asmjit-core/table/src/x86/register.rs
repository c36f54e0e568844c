//! The names of the registers that a form can fix.

use super::kind::Kind;

const GENERAL: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
const SEGMENTS: [&str; 6] = ["es", "cs", "ss", "ds", "fs", "gs"];

/// Intel's name for a register.
pub fn register_name(kind: Kind, id: u8) -> String {
    let word = GENERAL.get(usize::from(id));
    match (kind, word) {
        (Kind::R8, Some(word)) => format!("{}l", word.trim_end_matches('x')),
        (Kind::R16, Some(word)) => (*word).to_owned(),
        (Kind::R32, Some(word)) => format!("e{word}"),
        (Kind::R64, Some(word)) => format!("r{word}"),
        (Kind::R64, None) => format!("r{id}"),
        (Kind::Segment, _) => SEGMENTS[usize::from(id)].to_owned(),
        _ => format!("{}{id}", kind.name()),
    }
}

pub fn general_id(name: &str) -> Option<u8> {
    position(&GENERAL, name)
}

pub fn named_register(name: &str) -> Option<(Kind, u8)> {
    Some(match name.as_bytes() {
        b"r11" => (Kind::R64, 11),
        [b'x', b'm', b'm', id @ b'0'..=b'7'] => (Kind::Xmm, id - b'0'),
        [b's', b't', id @ b'0'..=b'7'] => (Kind::St, id - b'0'),
        [b'r', _, _] => (Kind::R64, general_id(&name[1..])?),
        [b'e', _, _] => (Kind::R32, general_id(&name[1..])?),
        [_, b'l'] => (Kind::R8, position(&["al", "cl", "dl", "bl"], name)?),
        [_, b's'] => (Kind::Segment, position(&SEGMENTS, name)?),
        _ => (Kind::R16, general_id(name)?),
    })
}

fn position(names: &[&str], name: &str) -> Option<u8> {
    Some(names.iter().position(|&known| known == name)? as u8)
}
