//! Looks ahead without reading.

use proc_macro2::Delimiter;
use syn::buffer::Cursor;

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
