//! Which instructions move and convert values, where a statement asks for more than it can do.

use asmjit_table::OperandKind;
use asmjit_table::x86::Kind;
use syn::BinOp;

use super::kinds::{XMM, YMM, ZMM, address_kind, class_kind, width_keyword};
use super::vocabulary::WIDEN;
use crate::class::{Class, Pointee};
use crate::seen::Address;

pub fn conversion(name: &str, given: Class, wanted: Class) -> Option<String> {
    let (from, to) = (class_kind(given), class_kind(wanted));
    let help = match (given, wanted) {
        (Class::Float(a), Class::Float(b)) if a != b => "convert it with `cvtss2sd` or `cvtsd2ss`",
        _ if from == to => return None,
        (Class::Float(_), _) if wanted.is_general() => {
            "convert it with `cvttss2si` or `cvttsd2si`, or move its bits with `movd` or `movq`"
        }
        (_, Class::Float(_)) if given.is_general() => {
            "convert it with `cvtsi2ss` or `cvtsi2sd`, or move its bits with `movd` or `movq`"
        }
        _ if given.is_general() != wanted.is_general() => {
            "move its bits with `movd`, `movq` or `kmovw`"
        }
        _ if from > to && from != Kind::Mask && to != Kind::Mm => {
            &format!("`{name}.{}()` is its low part", to.name())
        }
        _ if wanted.is_general() => &format!("nothing widens implicitly; extend it with {WIDEN}"),
        _ => "use a variable of the same class and width",
    };
    Some(help.into())
}

pub fn load_mismatch(
    text: &str,
    address: &Address,
    class: Class,
    ty: &str,
) -> Option<(String, String)> {
    let width = Kind::memory(class.bytes()?)?;
    let keyword = width_keyword(width);
    if !address.keyword.is_empty() {
        let found = format!("this memory is a `{}`", address.keyword);
        let help = format!(
            "write `{keyword}[..]`, or load it with an instruction such as `movzx` or `movd`; nothing converts it to `{ty}` implicitly"
        );
        return (address_kind(address) != width).then_some((found, help));
    }
    let pointer = address.pointer.as_ref()?;
    match pointer.pointee {
        Pointee::Scalar(pointee, bytes) if class.is_general() && bytes != width.bytes() => Some((
            format!("`{}` points to `{pointee}`", pointer.name),
            format!("write `{keyword}{text}` if you mean that, or widen the value with {WIDEN}"),
        )),
        _ => None,
    }
}

pub fn assignment(operator: Option<&BinOp>, class: Class, is_signed: bool) -> Option<String> {
    let stem = match (operator, class) {
        (None, Class::Vector(&XMM)) => "movaps",
        (None, Class::Vector(&YMM | &ZMM)) => "vmovaps",
        (_, Class::Vector(_)) => return None,
        (None, _) => "mov",
        (Some(BinOp::AddAssign(_)), _) => "add",
        (Some(BinOp::SubAssign(_)), _) => "sub",
        (Some(BinOp::MulAssign(_)), Class::Float(_)) => "mul",
        (Some(BinOp::DivAssign(_)), Class::Float(_)) => "div",
        (_, Class::Float(_)) => return None,
        (Some(BinOp::MulAssign(_)), _) => "imul",
        (Some(BinOp::BitAndAssign(_)), _) => "and",
        (Some(BinOp::BitOrAssign(_)), _) => "or",
        (Some(BinOp::BitXorAssign(_)), _) => "xor",
        (Some(BinOp::ShlAssign(_)), _) => "shl",
        (Some(BinOp::ShrAssign(_)), _) if is_signed => "sar",
        (Some(BinOp::ShrAssign(_)), _) => "shr",
        _ => return None,
    };
    Some(match class {
        Class::Float(4) => format!("{stem}ss"),
        Class::Float(_) => format!("{stem}sd"),
        _ => stem.into(),
    })
}
