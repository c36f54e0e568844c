//! `#[cold]`, and where it may stand.

use syn::parse::ParseStream;
use syn::{Attribute, Result};

use crate::ast::{StatementKind, Test};
use crate::errors::mistake;

/// Takes `#[cold]` out of `attrs`.
pub fn take(attrs: &mut Vec<Attribute>) -> Option<Attribute> {
    let at = attrs.iter().position(is_cold)?;
    Some(attrs.remove(at))
}

/// Reads `#[cold]`, if it is the only attribute here.
pub fn parse(input: ParseStream) -> Result<Option<Attribute>> {
    match Attribute::parse_outer(&input.fork()).as_deref() {
        Ok([only]) if is_cold(only) => Ok(Attribute::parse_outer(input)?.pop()),
        _ => Ok(None),
    }
}

fn is_cold(attribute: &Attribute) -> bool {
    matches!(&attribute.meta, syn::Meta::Path(path) if path.is_ident("cold"))
}

/// Marks the first arm of a `jit if`. Says whether the statement binds a label, and so is to be
/// marked itself.
pub fn apply(attribute: Attribute, statement: &mut StatementKind) -> Result<bool> {
    match statement {
        StatementKind::Label(_) => Ok(true),
        StatementKind::Instruction(bind) if bind.call.name == "bind" && bind.as_rust.is_none() => {
            Ok(true)
        }
        StatementKind::If(arms, _) => match &mut arms[0] {
            (Test::Jit(_), block) => {
                block.cold = true;
                Ok(false)
            }
            (Test::Rust(_), _) => Err(on_rust_branch(attribute)),
        },
        _ => Err(mistake(
            attribute,
            "this statement cannot be `#[cold]`",
            "put it on a `jit if`, an `else`, an arm of a `jit match` or a label: `#[cold] 'slow:`",
        )),
    }
}

pub fn on_rust_branch(attribute: Attribute) -> syn::Error {
    mistake(
        attribute,
        "this branch is taken while generating, so it cannot be `#[cold]`",
        "write `jit if` or `jit match` to branch at run time",
    )
}
