//! Rewrites the type `extern "jit" fn(..)`, which rustc does not know, as `FnPtr<fn(..), Jit>`.
//!
//! It is done on tokens, so that the type may also stand in the Rust expressions of a body.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::{ReturnType, Type, TypeFnPtr};

use super::fragments::ends_in_macro_name;
use crate::class::Class;
use crate::types::class_of;
use crate::vocabulary::Vocabulary;

const CONVENTION: &str = "\"jit\"";

/// `None` if there is no such type in `tokens`.
fn rewritten(tokens: TokenStream, vocabulary: &Vocabulary) -> Option<TokenStream> {
    let (mut out, mut is_changed) = (Vec::new(), false);
    let mut rest = tokens.into_iter();
    while let Some(token) = rest.next() {
        match &token {
            // Another macro, such as a nested `jit_fn!`, reads its own arguments.
            TokenTree::Group(group)
                if group.delimiter() == Delimiter::None || !ends_in_macro_name(&out) =>
            {
                if let Some(inner) = rewritten(group.stream(), vocabulary) {
                    let mut new = Group::new(group.delimiter(), inner);
                    new.set_span(group.span());
                    out.push(new.into());
                    is_changed = true;
                    continue;
                }
            }
            TokenTree::Literal(name)
                if name.to_string() == CONVENTION && is_last(&out, "extern") =>
            {
                let parser =
                    |input: ParseStream| Ok((input.parse()?, input.parse::<TokenStream>()?));
                if let Ok((function, after)) = parser.parse2(rest.clone().collect()) {
                    out.pop();
                    if is_last(&out, "unsafe") {
                        out.pop();
                    }
                    let plain = rewrite(qualified(function, vocabulary), vocabulary);
                    out.extend(quote_spanned!(name.span()=> ::asmjit::abi::FnPtr<#plain, ::asmjit::abi::Jit>));
                    (rest, is_changed) = (after.into_iter(), true);
                    continue;
                }
            }
            _ => {}
        }
        out.push(token);
    }
    is_changed.then(|| out.into_iter().collect())
}

pub fn rewrite(tokens: TokenStream, vocabulary: &Vocabulary) -> TokenStream {
    rewritten(tokens.clone(), vocabulary).unwrap_or(tokens)
}

/// [`rewrite`] for the input of `jit_fn!`, whose own `extern "jit" fn` stays.
pub fn rewrite_after_fn(tokens: TokenStream, vocabulary: &Vocabulary) -> TokenStream {
    let (mut head, mut rest) = (Vec::new(), tokens.into_iter());
    while !is_last(&head, "fn")
        && let Some(token) = rest.next()
    {
        head.push(token);
    }
    head.into_iter()
        .chain(rewrite(rest.collect(), vocabulary))
        .collect()
}

fn is_last(tokens: &[TokenTree], word: &str) -> bool {
    matches!(tokens.last(), Some(TokenTree::Ident(last)) if last == word)
}

/// Spells out the dialect's own types, which need no import.
fn qualified(mut function: TypeFnPtr, vocabulary: &Vocabulary) -> TokenStream {
    let mut types = Vec::from_iter(function.inputs.iter_mut().map(|input| &mut input.ty));
    if let ReturnType::Type(_, output) = &mut function.output {
        match &mut **output {
            Type::Tuple(results) => types.extend(&mut results.elems),
            result => types.push(result),
        }
    }
    for ty in types {
        if let (Type::Path(path), Some(Class::Vector(_))) = (&*ty, class_of(ty, vocabulary))
            && let Some(name) = path.path.get_ident()
        {
            let module = vocabulary.module(name.span());
            *ty = Type::Verbatim(quote_spanned!(name.span()=> ::asmjit::#module::#name));
        }
    }
    function.into_token_stream()
}
