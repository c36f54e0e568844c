//! The syntax of a memory operand, `dword[FS: base + index * 4 + abs(8)]`, and its expansion.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::buffer::Cursor;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Result, Token, bracketed};

use super::address::{self, Term};
use super::kinds::width_kind;
use super::vocabulary::VOCABULARY;
use crate::ast::{Argument, Memory, Operand, See};
use crate::errors::mistake;
use crate::parse::{at_end, callee, sum};
use crate::seen::Address;

struct Brackets {
    /// `dword` and the like.
    width: Option<Ident>,
    segment: Option<Ident>,
    terms: Vec<Term>,
    span: Span,
}

pub fn parse(input: ParseStream) -> Result<Option<Box<dyn Memory>>> {
    if peek_memory(input.cursor()).is_some_and(at_end) {
        return Ok(Some(Box::new(input.parse::<Brackets>()?)));
    }
    refuse_ptr_keyword(input.cursor()).map(|()| None)
}

fn peek_memory(cursor: Cursor) -> Option<Cursor> {
    let brackets = match cursor.ident() {
        Some((width, rest)) => width_kind(&width.to_string()).map(|_| rest)?,
        None => cursor,
    };
    brackets.group(Delimiter::Bracket).map(|(_, _, rest)| rest)
}

fn refuse_ptr_keyword(cursor: Cursor) -> Result<()> {
    if let Some((width, rest)) = cursor.ident()
        && let Some((ptr, _)) = rest.ident()
        && ptr == "ptr"
    {
        return Err(mistake(
            ptr,
            "a width takes no `ptr` here",
            format!("write `{width}[..]`"),
        ));
    }
    Ok(())
}

impl Parse for Brackets {
    fn parse(input: ParseStream) -> Result<Self> {
        let width = if input.peek(syn::Ident) {
            Some(input.parse()?)
        } else {
            None
        };
        let content;
        let span = bracketed!(content in input).span.join();
        let mut segment = None;
        if content.peek(syn::Ident) && content.peek2(Token![:]) && !content.peek2(Token![::]) {
            segment = Some(content.parse()?);
            content.parse::<Token![:]>()?;
        }
        let shape = VOCABULARY.advice.address;
        let malformed =
            |_| Error::new(span, format!("this is not an address\nhelp: write {shape}"));
        let address = sum::with_labels(content.parse()?).map_err(malformed)?;
        let mut terms = Vec::new();
        sum::summands(address, false, &mut |summand, negative| {
            terms.push(term(summand, negative)?);
            Ok(())
        })?;
        Ok(Self {
            width,
            segment,
            terms,
            span,
        })
    }
}

fn term(summand: Expr, negative: bool) -> Result<Term> {
    let (absolute, factors) = match summand {
        Expr::Call(call) if callee(&call).is_some_and(|name| name == "abs") => {
            if call.args.len() != 1 {
                return Err(mistake(
                    call,
                    "`abs` takes one address",
                    "write `[abs(0x1000)]`",
                ));
            }
            (true, call.args.into_iter().map(sum::factor).collect())
        }
        product => (false, sum::factors(product)),
    };
    Ok(Term {
        negative,
        absolute,
        factors: factors?,
    })
}

impl Memory for Brackets {
    fn check(&mut self, written: &TokenStream, see: See) -> Result<Address> {
        Ok(Address {
            keyword: self
                .width
                .as_ref()
                .map(Ident::to_string)
                .unwrap_or_default(),
            ..address::check(&mut self.terms, written, see)?
        })
    }

    fn expand(&self, start: Span, argument: &dyn Fn(&Operand) -> Argument) -> TokenStream {
        let mut address = quote_spanned!(start=> ::asmjit::x86::__private::Terms::new());
        if let Some(segment) = &self.segment {
            address.extend(quote_spanned!(segment.span()=> .plus(#segment)));
        }
        for term in &self.terms {
            let mut factors = term.factors.iter().map(argument);
            let Some(first) = factors.next() else {
                continue;
            };
            let (mut value, span) = (first.tokens, first.span);
            for Argument {
                tokens, span: end, ..
            } in factors
            {
                let arguments = quote_spanned!(end=> (#value, #tokens));
                value = quote_spanned!(span=> ::asmjit::x86::__private::product #arguments);
            }
            if term.absolute {
                value = quote_spanned!(span=> ::asmjit::x86::Mem::absolute(#value));
            }
            address.extend(if term.negative {
                quote_spanned!(span=> .minus(#value))
            } else {
                quote_spanned!(span=> .plus(#value))
            });
        }
        let width = self
            .width
            .clone()
            .unwrap_or_else(|| Ident::new("bare", self.span));
        quote_spanned!(self.span=> #address.sum().#width())
    }
}
