//! The conditions of `jit if` and `jit while`.
//!
//! They are split as tokens, because their operands are not all Rust expressions.

use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::{Error, Result};

use super::operand::operand_of;
use crate::ast::{Comparison, Condition};
use crate::dialect::Dialect;
use crate::errors::{mistake, quoted};

/// Reads up to the block that the condition guards.
pub fn parse(input: ParseStream, keyword: Span, dialect: &dyn Dialect) -> Result<Condition> {
    let mut tokens = Vec::new();
    while !input.is_empty() && !input.peek(syn::token::Brace) && !input.peek(syn::Token![;]) {
        tokens.push(input.parse()?);
    }
    if let Some(TokenTree::Ident(word)) = tokens.first()
        && word == "let"
    {
        return Err(mistake(
            word,
            "generated code cannot match a pattern",
            "drop the `jit` to match while generating",
        ));
    }
    any(&tokens, keyword, dialect)
}

fn any(tokens: &[TokenTree], around: Span, dialect: &dyn Dialect) -> Result<Condition> {
    let parts = split(tokens, '|')
        .into_iter()
        .map(|part| all(part, around, dialect));
    Ok(Condition::Any(parts.collect::<Result<_>>()?))
}

fn all(tokens: &[TokenTree], around: Span, dialect: &dyn Dialect) -> Result<Condition> {
    let parts = split(tokens, '&')
        .into_iter()
        .map(|part| single(part, around, dialect));
    Ok(Condition::All(parts.collect::<Result<_>>()?))
}

/// Splits at each doubled `symbol`.
fn split(mut tokens: &[TokenTree], symbol: char) -> Vec<&[TokenTree]> {
    let mut parts = Vec::new();
    while let Some(at) =
        (0..tokens.len()).find(|&at| operator(&tokens[at..]).starts_with(&[symbol; 2]))
    {
        parts.push(&tokens[..at]);
        tokens = &tokens[at + 2..];
    }
    parts.push(tokens);
    parts
}

/// The first one or two characters of the operator that `tokens` start with.
fn operator(tokens: &[TokenTree]) -> Vec<char> {
    match tokens {
        [TokenTree::Punct(a), TokenTree::Punct(b), ..] if a.spacing() == Spacing::Joint => {
            vec![a.as_char(), b.as_char()]
        }
        [TokenTree::Punct(a), ..] => vec![a.as_char()],
        _ => Vec::new(),
    }
}

fn single(tokens: &[TokenTree], around: Span, dialect: &dyn Dialect) -> Result<Condition> {
    let stream = |tokens: &[TokenTree]| tokens.iter().cloned().collect::<TokenStream>();
    match tokens {
        [] => return Err(Error::new(around, "expected a comparison, such as `i < n`")),
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Parenthesis => {
            return any(
                &group.stream().into_iter().collect::<Vec<_>>(),
                group.span(),
                dialect,
            );
        }
        [TokenTree::Punct(not), group @ TokenTree::Group(_)] if not.as_char() == '!' => {
            return Ok(Condition::Not(Box::new(single(
                std::slice::from_ref(group),
                around,
                dialect,
            )?)));
        }
        _ => {}
    }
    let Some((at, length, name)) = find_comparison(tokens) else {
        let text = quoted(stream(tokens));
        let help = match tokens {
            [TokenTree::Ident(word)] if word == "true" => "`jit loop { .. }` repeats until a `break`".into(),
            [TokenTree::Ident(_)] => format!("for a JIT variable write `{text} != 0`; for a Rust `bool` drop the `jit`"),
            _ => "compare a JIT variable with `==`, `!=`, `<`, `<=`, `>` or `>=`; for a Rust `bool` drop the `jit`".to_string(),
        };
        return Err(mistake(
            stream(tokens),
            format!("`{text}` is not a comparison"),
            help,
        ));
    };
    let (left, right) = (&tokens[..at], &tokens[at + length..]);
    if left.is_empty() || right.is_empty() {
        return Err(Error::new(
            tokens[at].span(),
            "a comparison needs an operand on each side",
        ));
    }
    Ok(Condition::Compare(Box::new(Comparison {
        left: operand_of(stream(left), dialect)?,
        operator: Ident::new(name, tokens[at].span()),
        right: operand_of(stream(right), dialect)?,
    })))
}

/// The position, length and name of the first comparison outside a turbofish.
fn find_comparison(tokens: &[TokenTree]) -> Option<(usize, usize, &'static str)> {
    let (mut at, mut generics) = (0, 0usize);
    while at < tokens.len() {
        let after_path = at > 0 && operator(&tokens[at - 1..]).starts_with(&[':']);
        match operator(&tokens[at..])[..] {
            ['<', ..] if generics > 0 || after_path => generics += 1,
            ['>', ..] if generics > 0 => generics -= 1,
            ['<', '<'] | ['>' | '-', '>'] => at += 1,
            ['=', '='] => return Some((at, 2, "Eq")),
            ['!', '='] => return Some((at, 2, "Ne")),
            ['<', '='] => return Some((at, 2, "Le")),
            ['>', '='] => return Some((at, 2, "Ge")),
            ['<', ..] => return Some((at, 1, "Lt")),
            ['>', ..] => return Some((at, 1, "Gt")),
            _ => {}
        }
        at += 1;
    }
    None
}
