//! Tells what kind of operand a Rust expression is.

use proc_macro2::{Ident, Span};
use syn::{Error, Expr, Result};

use super::fold::{TOO_LARGE, fold};
use crate::ast::{Builtin, CodeLabel, OperandKind};
use crate::errors::mistake;
use crate::words::{BUILTINS, is_builtin};

/// Stands for a label while syn, which knows no such expression, reads an address.
pub const LABEL_MARKER: &str = "__asmjit_label";

pub fn classify(expr: Expr) -> Result<OperandKind> {
    if let Some(folded) = fold(&expr)? {
        if i64::try_from(folded.value).is_err() && u64::try_from(folded.value).is_err() {
            return Err(Error::new_spanned(expr, TOO_LARGE));
        }
        return Ok(OperandKind::Integer {
            value: folded.value,
            typed: folded.ty.is_some(),
        });
    }
    match expr {
        Expr::Macro(marker) if marker.mac.path.is_ident(LABEL_MARKER) => {
            Ok(OperandKind::Label(CodeLabel {
                name: marker.mac.parse_body()?,
                id: 0,
            }))
        }
        Expr::Call(call) => match callee(&call).cloned() {
            Some(name) if is_builtin(&name.to_string()) => builtin(
                name,
                call.args.into_iter().collect(),
                call.paren_token.span.join(),
            )
            .map(OperandKind::Builtin),
            Some(name) if name == "invoke" => Err(mistake(
                &call,
                "`invoke` cannot be an operand",
                "give its result a variable first: `let result: i32 = invoke(..);`",
            )),
            _ => Ok(OperandKind::Rust(Box::new(Expr::Call(call)))),
        },
        expr => Ok(OperandKind::Rust(Box::new(expr))),
    }
}

pub fn callee(call: &syn::ExprCall) -> Option<&Ident> {
    match &*call.func {
        Expr::Path(path) => path.path.get_ident(),
        _ => None,
    }
}

pub fn builtin(name: Ident, args: Vec<Expr>, parens: Span) -> Result<Builtin> {
    match BUILTINS.iter().find(|builtin| name == builtin.0) {
        Some((_, count, usage)) if *count != args.len() => {
            let count = ["no arguments", "1 argument", "2 arguments"][*count];
            Err(mistake(
                &name,
                format!("`{name}` takes {count}, not {}", args.len()),
                format!("write `{usage}`"),
            ))
        }
        _ => Ok(Builtin {
            name,
            args,
            parens,
            question: None,
        }),
    }
}
