//! `let`, which declares a JIT variable or is Rust's, by the spelling of its type.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::buffer::Cursor;
use syn::parse::ParseStream;
use syn::parse::discouraged::Speculative;
use syn::{Attribute, Expr, Pat, Result, Token, Type};

use super::field::find_arrow;
use super::operand::{operand, source};
use super::peek::{peek_builtin, peek_call};
use crate::ast::{Initializer, Operand, StatementKind, Variable};
use crate::dialect::Dialect;
use crate::errors::{mistake, quoted};
use crate::tokens::identifiers;
use crate::types::{VarType, class_of, not_a_variable_type};

pub fn declaration(input: ParseStream, dialect: &dyn Dialect) -> Result<StatementKind> {
    let vocabulary = dialect.vocabulary();
    let ahead = input.fork();
    ahead.parse::<Token![let]>()?;
    let pattern = Pat::parse_single(&ahead)?;
    let mut ty = match ahead.parse::<Option<Token![:]>>()? {
        Some(_) => Some(ahead.parse::<Box<Type>>()?),
        None => None,
    };
    let initialized = ahead.parse::<Option<Token![=]>>()?.is_some();

    if let Some((name, mutable)) = simple_name(&pattern)
        && let Some(written) = ty.take()
    {
        let (written, length) = match *written {
            Type::Array(array) if !initialized && class_of(&array.elem, vocabulary).is_some() => {
                (array.elem, Some(array.len))
            }
            written => (Box::new(written), None),
        };
        match VarType::new(written, vocabulary) {
            Ok(ty) => {
                let initializer = match length {
                    Some(length) => Initializer::Array(Box::new(length)),
                    None if initialized => Initializer::Value(source(&ahead, dialect)?),
                    None => Initializer::None,
                };
                input.advance_to(&ahead);
                return Ok(StatementKind::Declare(
                    Box::new(Variable {
                        name,
                        mutable,
                        ty,
                        priority: None,
                    }),
                    initializer,
                ));
            }
            Err(written) if !initialized && is_used_without_value(&name, ahead.cursor()) => {
                return Err(not_a_variable_type(&name, &written, vocabulary));
            }
            Err(written) => ty = Some(written),
        }
    }
    if initialized && peek_builtin(ahead.cursor()) {
        let builtin = ahead.parse()?;
        input.advance_to(&ahead);
        return Ok(StatementKind::LetBuiltin(Box::new(pattern), ty, builtin));
    }
    if initialized && peek_call(ahead.cursor()).is_some_and(|(name, _)| name == "invoke") {
        let name = simple_name(&pattern).map(|(name, _)| name);
        if let (Some(name), Some(ty)) = (&name, &ty) {
            return Err(not_a_variable_type(name, ty, vocabulary));
        }
        let name = name.map_or("result".into(), |name| name.to_string());
        return Err(mistake(
            pattern,
            "the result of `invoke` goes in a JIT variable, which needs a variable type",
            format!("write the function's result type, as in `let {name}: i32 = invoke(..);`"),
        ));
    }
    if initialized && is_field(ahead.cursor()) {
        return Err(match (simple_name(&pattern), &ty) {
            (Some((name, _)), Some(ty)) => not_a_variable_type(&name, ty, vocabulary),
            _ => mistake(
                &pattern,
                "a field is loaded into a JIT variable, which needs a variable type",
                format!(
                    "write the field's type, as in `let {}: i32 = ..;`; its address as a Rust value is `asmjit::field!(p->name)`",
                    quoted(&pattern)
                ),
            ),
        });
    }
    Ok(StatementKind::Rust(Box::new(input.parse()?)))
}

/// Whether `[p->name]` follows, which no Rust array looks like.
fn is_field(cursor: Cursor) -> bool {
    let Some((inside, ..)) = cursor.group(Delimiter::Bracket) else {
        return false;
    };
    let tokens = inside.token_stream();
    find_arrow(&Vec::from_iter(tokens.clone())).is_some()
        && syn::parse2::<Expr>(quote!([#tokens])).is_err()
}

/// Whether the rest of a block mentions `name` and cannot assign to it, which Rust would refuse.
fn is_used_without_value(name: &Ident, rest: Cursor) -> bool {
    fn may_assign(name: &Ident, tokens: TokenStream) -> bool {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let is_sign = |at: usize, sign| matches!(tokens.get(at), Some(TokenTree::Punct(punct)) if punct.as_char() == sign);
        tokens.iter().enumerate().any(|(at, token)| {
            let is_target = is_sign(at + 1, '=') && !is_sign(at + 2, '=');
            let is_in_macro = is_sign(at.wrapping_sub(1), '!');
            match token {
                _ if is_target || is_in_macro => identifiers(token.clone().into()).contains(name),
                TokenTree::Group(group) => may_assign(name, group.stream()),
                _ => false,
            }
        })
    }
    let rest = rest.token_stream();
    name != "_" && identifiers(rest.clone()).contains(name) && !may_assign(name, rest)
}

/// The name in `name`, `mut name` or `_`, and whether it has the `mut`.
pub fn simple_name(pattern: &Pat) -> Option<(Ident, bool)> {
    match pattern {
        Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
            Some((name.ident.clone(), name.mutability.is_some()))
        }
        Pat::Wild(wild) => Some((Ident::new("_", wild.underscore_token.span), false)),
        _ => None,
    }
}

/// Takes `#[priority(..)]` out of `attrs`.
pub fn take_priority(
    attrs: &mut Vec<Attribute>,
    dialect: &dyn Dialect,
) -> Result<Option<(Attribute, Operand)>> {
    let Some(at) = attrs
        .iter()
        .position(|attribute| attribute.path().is_ident("priority"))
    else {
        return Ok(None);
    };
    let attribute = attrs.remove(at);
    let priority = attribute.parse_args_with(|input: ParseStream| operand(input, dialect))?;
    Ok(Some((attribute, priority)))
}
