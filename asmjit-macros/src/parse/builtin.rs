//! The calls that have a value, such as `label()`.

use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::ToTokens;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{AngleBracketedGenericArguments, Expr, ExprCall, Result, Token, parenthesized};

use super::label_list;
use super::peek::{at_end, peek_call, peek_fallible_with, peek_word};
use crate::ast::Builtin;
use crate::errors::mistake;
use crate::words::{BuiltinWord, builtin_word};

/// Reads a builtin, if that is all that is left of the statement or operand.
pub fn whole(input: ParseStream) -> Result<Option<Builtin>> {
    let cursor = input.cursor();
    let Some(word) = builtin_word(&peek_word(cursor)) else {
        return Ok(None);
    };
    if word.is_reserved {
        let is_call = peek_call(cursor).is_some_and(|(_, rest)| at_end(rest));
        let is_whole = is_call || peek_fallible_with(cursor);
        return is_whole.then(|| parse(input, word)).transpose();
    }
    if let Some(table) = table_of_named_labels(input) {
        return Ok(Some(table));
    }
    let attempt = input.fork();
    let builtin = parse(&attempt, word).ok();
    let builtin = builtin.filter(|call| call.question.is_none() && at_end(attempt.cursor()));
    if builtin.is_some() {
        input.advance_to(&attempt);
    }
    Ok(builtin)
}

/// Reads `table(&['a, 'b])`, whose argument is no Rust expression.
pub fn table_of_named_labels(input: ParseStream) -> Option<Builtin> {
    peek_call(input.cursor()).filter(|(name, rest)| name == "table" && at_end(*rest))?;
    let attempt = input.fork();
    let call = |input: ParseStream| {
        let (name, content) = (input.parse()?, input.parse::<Group>()?);
        let list = |input: ParseStream| Ok(label_list::whole(input));
        Ok::<_, syn::Error>((name, list.parse2(content.stream())?, content.span()))
    };
    let Ok((name, labels @ Some(_), parens)) = call(&attempt) else {
        return None;
    };
    input.advance_to(&attempt);
    Some(Builtin {
        word: builtin_word("table")?,
        name,
        turbofish: None,
        args: Vec::new(),
        labels,
        parens,
        question: None,
        is_shadowed: false,
    })
}

/// Reads a call of `word`, which must have the right shape.
pub fn parse(input: ParseStream, word: &'static BuiltinWord) -> Result<Builtin> {
    let name = input.parse()?;
    let turbofish = match input.peek(Token![::]) {
        true => Some(AngleBracketedGenericArguments::parse_turbofish(input)?),
        false => None,
    };
    let content;
    let parens = parenthesized!(content in input).span.join();
    let args = Vec::from_iter(content.parse_terminated(Expr::parse, Token![,])?);
    Ok(Builtin {
        question: input.parse()?,
        ..new(word, name, turbofish, args, parens)?
    })
}

/// The builtin that an operand is, if any.
pub fn of_call(call: &ExprCall) -> Result<Option<Builtin>> {
    let Expr::Path(path) = &*call.func else {
        return Ok(None);
    };
    let Some(word) = builtin_word(&path.path.segments[0].ident.to_string()) else {
        return Ok(None);
    };
    // As an operand, `table(k)` is far more likely to look a number up.
    if word.name == "table" && !matches!(call.args.first(), Some(Expr::Reference(_))) {
        return Ok(None);
    }
    let parser = |input: ParseStream| {
        let builtin = whole(input)?;
        input.parse::<TokenStream>().map(|_| builtin)
    };
    parser.parse2(call.to_token_stream())
}

fn new(
    word: &'static BuiltinWord,
    name: Ident,
    turbofish: Option<AngleBracketedGenericArguments>,
    args: Vec<Expr>,
    parens: Span,
) -> Result<Builtin> {
    let what = if word.arguments != args.len() {
        let count = ["no arguments", "1 argument", "2 arguments"][word.arguments];
        format!("`{name}` takes {count}, not {}", args.len())
    } else if word.takes_type() != turbofish.is_some() {
        let count = if word.takes_type() { "a" } else { "no" };
        format!("`{name}` takes {count} type")
    } else if matches!(word.name, "table" | "closure") && matches!(args[0], Expr::Lit(_)) {
        format!("`{name}` takes no literal")
    } else {
        return Ok(Builtin {
            word,
            name,
            turbofish,
            args,
            labels: None,
            parens,
            question: None,
            is_shadowed: false,
        });
    };
    Err(mistake(name, what, format!("write `{}`", word.usage)))
}
