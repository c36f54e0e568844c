//! Tells what kind of operand a Rust expression is.

use proc_macro2::Ident;
use syn::{Error, Expr, Result};

use super::builtin;
use super::fold::{TOO_LARGE, fold};
use crate::ast::{CodeLabel, OperandKind};
use crate::errors::mistake;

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
        Expr::Call(call) if callee(&call).is_some_and(|name| name == "invoke") => Err(mistake(
            &call,
            "`invoke` cannot be an operand",
            "give its result a variable first: `let result: i32 = invoke(..);`",
        )),
        Expr::Call(call) => Ok(match builtin::of_call(&call)? {
            Some(builtin) => OperandKind::Builtin(builtin),
            None => OperandKind::Rust(Box::new(Expr::Call(call))),
        }),
        expr => Ok(OperandKind::Rust(Box::new(expr))),
    }
}

pub fn callee(call: &syn::ExprCall) -> Option<&Ident> {
    match &*call.func {
        Expr::Path(path) => path.path.get_ident(),
        _ => None,
    }
}
