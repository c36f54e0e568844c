//! Finds a `let` that was meant for a variable, but is Rust's because its type is an alias.
//!
//! The parser finds those without an initialiser.

use asmjit_table::x86::{Kind, Mnemonic};
use proc_macro2::Ident;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Expr, Local, Pat, Result, Type};

use super::scope::{Meaning, Scope};
use super::times::Place;
use crate::ast::{Call, OperandKind};
use crate::errors::quoted;
use crate::types::{not_a_variable_type, width_kind};

impl Scope {
    /// Checks the initialiser of `let name: Alias = ..`, and says what the name is if that shows.
    pub fn check_aliased_let(&self, local: &mut Local) -> Result<Option<(Ident, Meaning)>> {
        let (Pat::Type(typed), Some(init)) = (&mut local.pat, &local.init) else {
            return Ok(None);
        };
        let (Pat::Ident(name), Type::Path(path)) = (&*typed.pat, &*typed.ty) else {
            return Ok(None);
        };
        if path
            .path
            .segments
            .iter()
            .any(|segment| !segment.arguments.is_none())
        {
            return Ok(None);
        }
        let (name, value) = (name.ident.clone(), &*init.expr);
        if is_number(value) {
            let misuse = not_a_variable_type(&name, &typed.ty);
            return Ok(Some((name, Meaning::Number(misuse))));
        }
        if self.is_memory(value) {
            return Err(not_a_variable_type(&name, &typed.ty));
        }
        if self.variable(value).is_some() {
            // An alias of `Var<..>` is right, and only rustc can tell.
            *typed.ty = Type::Verbatim(quote_spanned! {path.span()=>
                <#path as ::asmjit::x86::__private::VarAlias>::Itself
            });
        }
        Ok(None)
    }

    /// Whether it is an address with a JIT variable in it.
    fn is_memory(&self, value: &Expr) -> bool {
        let address = match value {
            Expr::Array(array) if array.elems.len() == 1 => &array.elems[0],
            Expr::Index(index) if width_kind(&quoted(&index.expr)).is_some() => &index.index,
            _ => return false,
        };
        self.check_times(address, Place::Number).is_err()
    }

    /// Refuses such a Rust number where no immediate goes. The error is at the `let`, and the same
    /// for each use, so rustc shows it once.
    pub fn refuse_numbers_as_variables(&self, mnemonic: &Mnemonic, call: &Call) -> Result<()> {
        for (at, operand) in call.operands.iter().enumerate() {
            let overloads = mnemonic.overloads.iter();
            let mut kinds = overloads
                .filter(|overload| overload.kinds.len() == call.operands.len())
                .map(|overload| overload.kinds[at])
                .peekable();
            if let OperandKind::Rust(expr) = &operand.kind
                && let Some(Meaning::Number(misuse)) = self.meaning(expr)
                && kinds.peek().is_some()
                && kinds.all(|kind| kind != Kind::Imm)
            {
                return Err(misuse.clone());
            }
        }
        Ok(())
    }
}

fn is_number(value: &Expr) -> bool {
    match value {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => is_number(&unary.expr),
        Expr::Paren(inner) => is_number(&inner.expr),
        Expr::Binary(binary) => is_number(&binary.left) && is_number(&binary.right),
        _ => false,
    }
}
