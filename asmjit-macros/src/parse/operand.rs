//! Operands, and the calls that take them.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use syn::buffer::Cursor;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Expr, Result, Token, parenthesized};

use super::expression::{builtin, classify};
use super::field::find_arrow;
use super::peek::{at_end, peek_call, peek_fallible_with};
use crate::ast::{Builtin, Call, CodeLabel, Invoke, Operand, OperandKind, Source};
use crate::dialect::Dialect;
use crate::errors::{mistake, quoted};

pub fn call(input: ParseStream, dialect: &dyn Dialect) -> Result<Call> {
    let name = Ident::parse_any(input)?;
    let content;
    let parens = parenthesized!(content in input).span.join();
    let mut operands = Vec::new();
    while !content.is_empty() {
        operands.push(operand(&content, dialect)?);
        if !content.is_empty() {
            content.parse::<Token![,]>()?;
        }
    }
    Ok(Call {
        name,
        operands,
        parens,
    })
}

impl Parse for Builtin {
    fn parse(input: ParseStream) -> Result<Self> {
        let name = input.parse()?;
        let content;
        let parens = parenthesized!(content in input).span.join();
        let args = content
            .parse_terminated(Expr::parse, Token![,])?
            .into_iter()
            .collect();
        Ok(Self {
            question: input.parse()?,
            ..builtin(name, args, parens)?
        })
    }
}

pub fn invoke(input: ParseStream, dialect: &dyn Dialect) -> Result<Invoke> {
    let call = call(input, dialect)?;
    if call.operands.is_empty() {
        return Err(mistake(
            call.name,
            "`invoke` needs a function to call",
            "write `invoke(f, a, b)`",
        ));
    }
    Ok(Invoke(call))
}

pub fn source(input: ParseStream, dialect: &dyn Dialect) -> Result<Source> {
    match peek_call(input.cursor()) {
        Some((name, rest)) if name == "invoke" && at_end(rest) => {
            invoke(input, dialect).map(Source::Invoke)
        }
        _ => operand(input, dialect).map(Source::Operand),
    }
}

/// All of `tokens` as one operand.
pub fn operand_of(tokens: TokenStream, dialect: &dyn Dialect) -> Result<Operand> {
    (|input: ParseStream| operand(input, dialect)).parse2(tokens)
}

pub fn operand(input: ParseStream, dialect: &dyn Dialect) -> Result<Operand> {
    let start = input.cursor();
    let kind = if start.lifetime().is_some_and(|(_, rest)| at_end(rest)) {
        OperandKind::Label(CodeLabel {
            name: input.parse()?,
            id: 0,
        })
    } else if let Some(memory) = dialect.parse_memory(input)? {
        OperandKind::Memory(memory)
    } else if peek_fallible_with(start) {
        OperandKind::Builtin(input.parse()?)
    } else {
        refuse_label_list(start)?;
        refuse_bare_field(start)?;
        classify(input.parse()?)?
    };
    Ok(Operand {
        kind,
        tokens: tokens_between(start, input.cursor()),
        ty: None,
    })
}

fn tokens_between(mut cursor: Cursor, end: Cursor) -> TokenStream {
    let mut tokens = Vec::new();
    while cursor < end
        && let Some((token, rest)) = cursor.token_tree()
    {
        tokens.push(token);
        cursor = rest;
    }
    tokens.into_iter().collect()
}

/// `vm->top`, without its brackets.
fn refuse_bare_field(start: Cursor) -> Result<()> {
    let mut end = start;
    while !at_end(end)
        && let Some((_, rest)) = end.token_tree()
    {
        end = rest;
    }
    let written = tokens_between(start, end);
    let tokens: Vec<_> = written.clone().into_iter().collect();
    let is_closure =
        |token: &TokenTree| matches!(token, TokenTree::Punct(bar) if bar.as_char() == '|');
    match find_arrow(&tokens) {
        Some(at) if !tokens[..at].iter().any(is_closure) => {
            let help = format!("write `[{}]`", quoted(&written));
            Err(mistake(
                written,
                "a field is memory, and goes in brackets",
                help,
            ))
        }
        _ => Ok(()),
    }
}

/// `&['a, 'b]`
fn refuse_label_list(cursor: Cursor) -> Result<()> {
    if let Some((_, rest)) = cursor.punct().filter(|(sign, _)| sign.as_char() == '&')
        && let Some((list, ..)) = rest.group(Delimiter::Bracket)
        && let Some((label, _)) = list.lifetime().filter(|&(_, rest)| at_end(rest))
    {
        return Err(mistake(
            &label,
            format!("`{label}` is no Rust value, so it cannot be in a list"),
            "write `let cases = labels(n);`, and place each with `bind(cases[k]);`",
        ));
    }
    Ok(())
}
