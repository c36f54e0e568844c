//! Looks ahead without reading.

use proc_macro2::Delimiter;
use syn::Result;
use syn::buffer::Cursor;

use crate::errors::mistake;

/// Whether a statement, an operand or a match arm ends here.
pub fn at_end(cursor: Cursor) -> bool {
    cursor.eof()
        || cursor
            .punct()
            .is_some_and(|(punct, _)| matches!(punct.as_char(), ',' | ';'))
}

/// The name in `name(..)`, and what follows the call.
pub fn peek_call(cursor: Cursor) -> Option<(String, Cursor)> {
    let (name, rest) = cursor.ident()?;
    let (_, _, rest) = rest.group(Delimiter::Parenthesis)?;
    Some((name.to_string(), rest))
}

/// Whether `invoke(..)` is all that is left of the statement.
pub fn peek_invoke(cursor: Cursor) -> bool {
    peek_call(cursor).is_some_and(|(name, rest)| name == "invoke" && at_end(rest))
}

/// Whether `with(..)?` is all that is left of the statement or operand.
pub fn peek_fallible_with(cursor: Cursor) -> bool {
    let after = peek_call(cursor).and_then(|(name, rest)| rest.punct().filter(|_| name == "with"));
    after.is_some_and(|(question, rest)| question.as_char() == '?' && at_end(rest))
}

/// The identifier or keyword at `cursor`, or nothing.
pub fn peek_word(cursor: Cursor) -> String {
    cursor
        .ident()
        .map(|(word, _)| word.to_string())
        .unwrap_or_default()
}

/// `&['a, 'b]` and `&[(1, 'a), (2, 'b)]`.
pub fn refuse_label_list(cursor: Cursor) -> Result<()> {
    let reference = cursor.punct().filter(|(sign, _)| sign.as_char() == '&');
    let Some((mut first, ..)) = reference.and_then(|(_, rest)| rest.group(Delimiter::Bracket))
    else {
        return Ok(());
    };
    if let Some((mut pair, ..)) = first.group(Delimiter::Parenthesis) {
        while !at_end(pair)
            && let Some((_, rest)) = pair.token_tree()
        {
            pair = rest;
        }
        first = pair.punct().map_or(pair, |(_, rest)| rest);
    }
    match first.lifetime().filter(|&(_, rest)| at_end(rest)) {
        Some((label, _)) => Err(mistake(
            &label,
            format!("`{label}` is no Rust value, so it cannot be in a list"),
            "write `let cases = labels(n);`, and place each with `bind(cases[k]);`",
        )),
        None => Ok(()),
    }
}
