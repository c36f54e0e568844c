//! Guesses what the author of a wrong instruction meant.

use asmjit_table::x86::{Kind, Overload, mnemonic};

use super::kinds::{MASK, XMM, YMM, ZMM, class_kind};
use super::table::Candidates;
use super::vocabulary::WIDEN;
use crate::class::Class;
use crate::errors::{in_backticks, quoted};
use crate::seen::Seen;

/// A relative of the mnemonic that takes the operands, or would with one more.
pub fn other_mnemonic(candidates: &Candidates) -> Option<String> {
    let (name, seen) = (candidates.mnemonic.name, candidates.seen);
    let overloads = |other: &str| mnemonic(other).map_or(&[][..], |mnemonic| &mnemonic.overloads);
    let takes = |other: &String| {
        overloads(other)
            .iter()
            .any(|overload| candidates.may_have(&overload.kinds))
    };
    let vector = seen
        .iter()
        .filter_map(Seen::class)
        .find(|class| !class.is_general());

    let avx = format!("v{name}");
    if takes(&avx) {
        return Some(format!(
            "`{name}` is SSE, and its AVX form `{avx}` takes these operands"
        ));
    }
    let takes_with_destination = |overload: &Overload| {
        (overload.kinds.split_first()).is_some_and(|(_, sources)| candidates.may_have(sources))
    };
    if let Some(Class::Vector(wide @ (&YMM | &ZMM))) = vector
        && overloads(&avx).iter().any(takes_with_destination)
    {
        let operands: Vec<_> = candidates
            .call
            .operands
            .iter()
            .map(|operand| quoted(&operand.tokens))
            .collect();
        return Some(format!(
            "`{}` needs the AVX form, `{avx}({}, {})`",
            wide.name,
            operands[0],
            operands.join(", ")
        ));
    }
    if name.starts_with('v')
        && candidates
            .mnemonic
            .overloads
            .iter()
            .any(takes_with_destination)
        && !seen.is_empty()
    {
        return Some("an AVX instruction names its destination apart from its sources".into());
    }

    let (purpose, relatives): (&str, Vec<String>) = match (name, vector) {
        ("mov" | "movzx" | "movsx" | "movsxd", None) => (
            "for these widths",
            ["mov", "movzx", "movsx", "movsxd"].map(Into::into).into(),
        ),
        ("mov", Some(Class::Vector(&MASK))) => {
            ("for masks", ["kmovw", "kmovq"].map(Into::into).into())
        }
        ("mov", Some(Class::Vector(_)))
            if !seen.iter().filter_map(Seen::class).any(Class::is_general) =>
        {
            (
                "for vectors",
                ["movups", "vmovups", "movq"].map(Into::into).into(),
            )
        }
        ("mov", Some(_)) if seen.iter().filter_map(Seen::class).any(Class::is_general) => {
            ("to move the bits", ["movd", "movq"].map(Into::into).into())
        }
        (_, Some(Class::Float(bytes))) => {
            let stem = match name {
                "imul" => "mul",
                "cmp" => "ucomi",
                _ => name,
            };
            (
                "for floats",
                vec![format!("{stem}{}", if bytes == 4 { "ss" } else { "sd" })],
            )
        }
        (_, Some(Class::Vector(vector))) => {
            let packed = match name {
                "add" | "sub" => format!("p{name}d"),
                "and" | "or" | "xor" => format!("p{name}"),
                "imul" | "mul" => "pmulld".into(),
                "cmp" => "pcmpeqd".into(),
                "shl" => "pslld".into(),
                "shr" => "psrld".into(),
                "sar" => "psrad".into(),
                _ => return None,
            };
            let prefix = if matches!(*vector, YMM | ZMM) {
                "v"
            } else {
                ""
            };
            return (*vector != MASK)
                .then(|| format!("for packed integers see `{prefix}{packed}`"));
        }
        _ => return None,
    };
    let mut relatives: Vec<_> = relatives.into_iter().filter(takes).collect();
    if vector.is_some() {
        relatives.truncate(1);
    }
    (!relatives.is_empty()).then(|| format!("{purpose} see {}", in_backticks(relatives)))
}

/// What to do to the operand at fault.
pub fn other_operand(candidates: &Candidates, at: usize) -> Option<String> {
    let text = quoted(&candidates.call.operands[at].tokens);
    let wanted = || {
        candidates
            .overloads
            .iter()
            .map(|overload| overload.kinds[at])
    };
    match &candidates.seen[at] {
        Seen::Memory(_)
            if candidates.seen[..at]
                .iter()
                .any(|seen| matches!(seen, Seen::Memory(_))) =>
        {
            Some("only one operand can be memory, so load the other into a variable first".into())
        }
        Seen::Integer(_) if at == 0 && candidates.seen.len() > 1 => {
            Some("the destination comes first".into())
        }
        Seen::Integer(_) if wanted().any(Kind::is_register) => {
            Some(format!("put {text} in a variable first"))
        }
        Seen::Variable(class, _) => {
            let family: &[Kind] = match *class {
                Class::Vector(&XMM | &YMM | &ZMM) => &[Kind::Xmm, Kind::Ymm, Kind::Zmm],
                _ if class.is_general() => &[Kind::R8, Kind::R16, Kind::R32, Kind::R64],
                _ => &[],
            };
            match wanted().filter(|kind| family.contains(kind)).min() {
                Some(kind) if kind < class_kind(*class) => Some(format!(
                    "`{text}.{}()` is the low part of `{text}`",
                    kind.name()
                )),
                Some(_) if class.is_general() => Some(format!(
                    "nothing widens implicitly, so extend `{text}` first, with {WIDEN}"
                )),
                None if class_kind(*class) == Kind::R64 && wanted().any(Kind::is_memory) => {
                    Some(format!("the memory at `{text}` is `[{text}]`"))
                }
                _ => None,
            }
        }
        _ => None,
    }
}
