//! Splits `vm->frames[i].pc` into its base and its steps.

use proc_macro2::{Ident, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::{Expr, Member, Result};

use crate::errors::{mistake, quoted};
use crate::tokens::identifiers;

/// `->name` is `.MARKER.name` while syn, which knows no such operator, reads an address.
const MARKER: &str = "__asmjit_arrow";

pub enum Step<Subscript> {
    Member(Member),
    Element(Subscript),
}

/// Where the first `->` is that is not part of a function's type.
pub fn find_arrow(tokens: &[TokenTree]) -> Option<usize> {
    (0..tokens.len()).find(|&at| match (&tokens[..at], &tokens[at..]) {
        ([.., TokenTree::Ident(word), TokenTree::Group(_)], _)
            if ["fn", "Fn", "FnMut", "FnOnce"].iter().any(|f| word == f) =>
        {
            false
        }
        (_, [TokenTree::Punct(dash), TokenTree::Punct(tip), ..]) => {
            (dash.as_char(), dash.spacing(), tip.as_char()) == ('-', Spacing::Joint, '>')
        }
        _ => false,
    })
}

pub fn mark_arrows(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let (mut out, mut rest) = (TokenStream::new(), &tokens[..]);
    while let Some(at) = find_arrow(rest) {
        let marker = Ident::new(MARKER, rest[at].span());
        out.extend(rest[..at].iter().cloned());
        out.extend(quote_spanned!(marker.span()=> .#marker.));
        rest = &rest[at + 2..];
    }
    out.extend(rest.iter().cloned());
    out
}

/// The first `->` in `expr`.
pub fn find_marker(expr: &Expr) -> Option<Ident> {
    let names = identifiers(expr.to_token_stream());
    names.into_iter().find(|name| name == MARKER)
}

/// `arrow` is the first in the summand `expr`.
pub fn split(mut expr: Expr, arrow: Ident) -> Result<(Expr, Vec<Step<Expr>>)> {
    let mut steps = Vec::new();
    let base = loop {
        expr = match expr {
            Expr::Field(field) if quoted(&field.member) == MARKER => break *field.base,
            Expr::Field(field) => {
                steps.push(Step::Member(field.member));
                *field.base
            }
            Expr::Index(index) => {
                steps.push(Step::Element(*index.index));
                *index.expr
            }
            _ => {
                return Err(mistake(
                    arrow,
                    "a field is memory, so an address can only add numbers and an index to it",
                    "to compute with its value, load it first: `let n: usize = [p->field];`",
                ));
            }
        };
    };
    let subscripts = steps.iter().filter_map(|step| match step {
        Step::Element(subscript) => Some(subscript),
        Step::Member(_) => None,
    });
    if let Some(arrow) = subscripts.chain([&base]).find_map(find_marker) {
        return Err(mistake(
            arrow,
            "an address cannot use the value of a field",
            "load it into a variable first, as in `let next: *mut T = [p->next];` and `[next->field]`",
        ));
    }
    steps.reverse();
    Ok((base, steps))
}
