//! Tells whether `let name: bool` declares a JIT variable.
//!
//! Generators have options of this type too, and no other `let` is so often Rust's. A Rust `bool`
//! is no operand, so the uses of the name decide.

use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};

use crate::dialect::Dialect;

/// Whether `rest` gives `name` to an instruction, a directive, `invoke`, `return` or a `jit`
/// condition.
pub fn is_operand(name: &Ident, rest: TokenStream, dialect: &dyn Dialect) -> bool {
    is_operand_in(Delimiter::Brace, name, rest, dialect)
}

fn is_operand_in(
    around: Delimiter,
    name: &Ident,
    rest: TokenStream,
    dialect: &dyn Dialect,
) -> bool {
    let tokens = Vec::from_iter(rest);
    (0..tokens.len()).any(|at| match (&tokens[at], &tokens[at + 1..]) {
        (TokenTree::Group(group), _) => {
            is_operand_in(group.delimiter(), name, group.stream(), dialect)
        }
        (TokenTree::Ident(word), [TokenTree::Ident(next), condition @ ..]) if word == "jit" => {
            (next == "if" || next == "while") && is_tested(name, condition)
        }
        (TokenTree::Ident(word), after) if word == "return" => match after {
            [TokenTree::Group(results), ..] => is_listed(name, results.stream()),
            _ => is_listed(name, after.iter().take(2).cloned().collect()),
        },
        (TokenTree::Ident(word), [TokenTree::Group(operands), ..]) => {
            let word = word.to_string();
            let is_known =
                dialect.is_mnemonic(&word) || dialect.vocabulary().directive(&word).is_some();
            (word == "invoke"
                || is_known && around == Delimiter::Brace && starts_statement(&tokens[..at]))
                && is_listed(name, operands.stream())
        }
        _ => false,
    })
}

fn is_one_of(token: &TokenTree, symbols: &str) -> bool {
    matches!(token, TokenTree::Punct(punct) if symbols.contains(punct.as_char()))
}

/// Whether a statement or the body of an arm starts after `before`, in braces.
fn starts_statement(before: &[TokenTree]) -> bool {
    match before {
        [.., TokenTree::Punct(first), last] if first.spacing() == Spacing::Joint => {
            is_one_of(last, ";") || (first.as_char() == '=' && is_one_of(last, ">"))
        }
        [] | [.., TokenTree::Group(_)] => true,
        [.., last] => is_one_of(last, ";:"),
    }
}

fn is_listed(name: &Ident, list: TokenStream) -> bool {
    let list = Vec::from_iter(list);
    let mut items = list.split(|token| is_one_of(token, ",;"));
    items.any(|item| matches!(item, [TokenTree::Ident(only)] if only == name))
}

/// Whether a part of the condition that `tokens` start with is `name`, or compares it.
fn is_tested(name: &Ident, tokens: &[TokenTree]) -> bool {
    let is_block = |token: &TokenTree| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
    let condition = tokens.split(is_block).next().unwrap_or_default();
    let mut parts = condition.split(|token| is_one_of(token, "&|!="));
    parts.any(|part| match part {
        [TokenTree::Ident(only)] => only == name,
        [TokenTree::Group(inner)] if inner.delimiter() == Delimiter::Parenthesis => {
            is_tested(name, &Vec::from_iter(inner.stream()))
        }
        _ => false,
    })
}
