//! Dissolves the invisible groups that `macro_rules!` puts around `$x`.
//!
//! rustc ignores them in what a procedural macro returns, so `$n * 4` with `a + b` for `$n` would
//! change its meaning. Here they become parentheses where that matters, and vanish elsewhere.

use proc_macro2::{Delimiter, Group, Punct, Spacing, Span, TokenStream, TokenTree};
use syn::Expr;

pub fn dissolve(tokens: TokenStream) -> TokenStream {
    rewrite(tokens, false).into_iter().collect()
}

/// The arguments of another macro keep their groups, because it may match one as a `tt`.
fn rewrite(tokens: TokenStream, in_macro: bool) -> Vec<TokenTree> {
    let mut out = Vec::new();
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let TokenTree::Group(group) = token else {
            out.push(token);
            continue;
        };
        let delimiter = group.delimiter();
        let inner = rewrite(
            group.stream(),
            in_macro || (delimiter != Delimiter::None && ends_in_macro_name(&out)),
        );
        if delimiter != Delimiter::None {
            out.push(regroup(delimiter, inner, group.span()));
        } else if needs_parentheses(&out, &inner, tokens.peek()) {
            // With the macro's own hygiene, they draw no `unused_parens`.
            out.push(regroup(
                Delimiter::Parenthesis,
                inner,
                group.span().resolved_at(Span::mixed_site()),
            ));
        } else if in_macro {
            out.push(regroup(delimiter, inner, group.span()));
        } else {
            let unterminated = lacks_semicolon(out.last(), &inner, tokens.peek());
            out.extend(inner);
            if unterminated {
                out.push(Punct::new(';', Spacing::Alone).into());
            }
        }
    }
    out
}

fn regroup(delimiter: Delimiter, tokens: Vec<TokenTree>, span: Span) -> TokenTree {
    let mut group = Group::new(delimiter, tokens.into_iter().collect());
    group.set_span(span);
    group.into()
}

pub fn ends_in_macro_name(tokens: &[TokenTree]) -> bool {
    match tokens {
        [.., TokenTree::Ident(name), TokenTree::Punct(bang)] => {
            bang.as_char() == '!' && name != "if" && name != "while"
        }
        [
            ..,
            TokenTree::Ident(rules),
            TokenTree::Punct(_),
            TokenTree::Ident(_),
        ] => rules == "macro_rules",
        _ => false,
    }
}

fn needs_parentheses(before: &[TokenTree], inner: &[TokenTree], next: Option<&TokenTree>) -> bool {
    if inner.len() < 2 {
        return false;
    }
    let after_operator = match before {
        [.., TokenTree::Punct(first), TokenTree::Punct(last)]
            if first.spacing() == Spacing::Joint =>
        {
            !matches!(
                (first.as_char(), last.as_char()),
                ('=' | '-', '>') | (_, ',' | ';' | ':')
            )
        }
        [.., TokenTree::Punct(punct)] => !matches!(punct.as_char(), ',' | ';' | ':' | '='),
        [.., TokenTree::Ident(word)] => word == "mut",
        _ => false,
    };
    let before_postfix = match next {
        // A range's `..` is joint, and a range pattern takes no parentheses.
        Some(TokenTree::Punct(punct)) => {
            punct.as_char() == '?' || (punct.as_char() == '.' && punct.spacing() == Spacing::Alone)
        }
        Some(TokenTree::Group(group)) => matches!(
            group.delimiter(),
            Delimiter::Parenthesis | Delimiter::Bracket
        ),
        _ => false,
    };
    let before_operator = match next {
        Some(TokenTree::Punct(punct)) => !matches!(punct.as_char(), ',' | ';' | ':'),
        Some(TokenTree::Ident(word)) => word == "as",
        _ => false,
    };
    if !(after_operator || before_postfix || before_operator) {
        return false;
    }
    match syn::parse2(inner.iter().cloned().collect()) {
        Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_)) => before_postfix,
        Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_) | Expr::Closure(_)) => true,
        Ok(Expr::If(_) | Expr::Match(_)) => {
            before_operator
                && !matches!(next, Some(TokenTree::Punct(p)) if matches!(p.as_char(), '>' | '\'' | '#'))
        }
        _ => false,
    }
}

/// Whether `inner` is a `$statement` that another follows directly, as Rust allows.
fn lacks_semicolon(
    previous: Option<&TokenTree>,
    inner: &[TokenTree],
    next: Option<&TokenTree>,
) -> bool {
    let starts_statement = match previous {
        None => true,
        Some(TokenTree::Punct(punct)) => matches!(punct.as_char(), ';' | ':'),
        Some(TokenTree::Group(group)) => group.delimiter() == Delimiter::Brace,
        Some(_) => false,
    };
    let statement_follows = match next {
        Some(TokenTree::Group(group)) => group.delimiter() == Delimiter::None,
        Some(TokenTree::Ident(word)) => !["as", "else", "if", "in"]
            .iter()
            .any(|keyword| word == keyword),
        _ => false,
    };
    let is_statement = || {
        matches!(inner.first(), Some(TokenTree::Ident(word)) if word == "let")
            || matches!(
                syn::parse2(inner.iter().cloned().collect()),
                Ok(Expr::Call(_)
                    | Expr::MethodCall(_)
                    | Expr::Macro(_)
                    | Expr::Assign(_)
                    | Expr::Binary(_)
                    | Expr::Return(_))
            )
    };
    starts_statement && statement_follows && is_statement()
}
