//! `&['a, 'b]` and `&[(1, 'a), (2, 'b)]`, which syn would refuse.

use proc_macro2::Delimiter;
use syn::parse::ParseStream;
use syn::parse::discouraged::Speculative;
use syn::{Lifetime, Result, Token, bracketed, parenthesized, token};

use super::peek::at_end;
use crate::ast::{CodeLabel, Entry, LabelList, Target};

/// Reads a list, if it has a `'label` in it and is a whole operand.
pub fn whole(input: ParseStream) -> Option<LabelList> {
    let (_, rest) = input.cursor().punct()?;
    let (.., rest) = rest.group(Delimiter::Bracket)?;
    let attempt = input.fork();
    let list = parse(&attempt).ok().filter(|_| at_end(rest))?;
    let is_named = |entry: &Entry| matches!(entry.target, Target::Named(_));
    list.entries.iter().any(is_named).then(|| {
        input.advance_to(&attempt);
        list
    })
}

fn parse(input: ParseStream) -> Result<LabelList> {
    input.parse::<Token![&]>()?;
    let content;
    let span = bracketed!(content in input).span.join();
    let entries = Vec::from_iter(content.parse_terminated(entry, Token![,])?);
    Ok(LabelList { entries, span })
}

fn entry(input: ParseStream) -> Result<Entry> {
    if !input.peek(token::Paren) {
        return target(input).map(|target| Entry {
            value: None,
            target,
        });
    }
    let pair;
    parenthesized!(pair in input);
    let value = Some(pair.parse()?);
    pair.parse::<Token![,]>()?;
    let target = target(&pair)?;
    pair.parse::<Option<Token![,]>>()?;
    Ok(Entry { value, target })
}

fn target(input: ParseStream) -> Result<Target> {
    if input.peek(Lifetime) {
        input
            .parse()
            .map(|name| Target::Named(CodeLabel { name, id: 0 }))
    } else {
        input.parse().map(Target::Rust)
    }
}
