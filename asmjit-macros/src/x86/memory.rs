//! The syntax of a memory operand, `dword[FS: base + index * 4 + abs(8)]`, and its expansion.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::buffer::Cursor;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Result, Token, bracketed};

use super::address::{self, Term};
use super::field::Field;
use super::kinds::width_kind;
use super::terms;
use super::vocabulary::VOCABULARY;
use crate::ast::{Argument, Memory, Operand, See};
use crate::errors::mistake;
use crate::parse::field::find_marker;
use crate::parse::{at_end, sum};
use crate::seen::Address;

struct Brackets {
    /// `dword` and the like.
    width: Option<Ident>,
    segment: Option<Ident>,
    field: Option<Field>,
    terms: Vec<Term>,
    span: Span,
    is_compared: bool,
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
        let (mut field, mut terms) = (None, Vec::new());
        sum::summands(address, false, &mut |summand, negative| {
            match find_marker(&summand) {
                None => terms.push(terms::parse(summand, negative)?),
                Some(_) if negative || field.is_some() => {
                    let what =
                        "a field is memory, so an address can only add numbers and an index to it";
                    let help =
                        "to compute with its value, load it first: `let n: usize = [p->field];`";
                    return Err(Error::new(span, format!("{what}\nhelp: {help}")));
                }
                Some(arrow) => field = Some(Field::parse(summand, arrow)?),
            }
            Ok(())
        })?;
        Ok(Self {
            width,
            segment,
            field,
            terms,
            span,
            is_compared: false,
        })
    }
}

impl Memory for Brackets {
    fn check(&mut self, written: &TokenStream, see: See) -> Result<Address> {
        let mut address = address::check(&mut self.terms, written, see)?;
        if let Some(field) = &mut self.field {
            let vector_index = field.check(written, see)?.or(address.vector_index);
            address = Address {
                vector_index,
                has_unknown_term: true,
                ..Address::default()
            };
        }
        Ok(Address {
            keyword: self
                .width
                .as_ref()
                .map(Ident::to_string)
                .unwrap_or_default(),
            ..address
        })
    }

    fn set_compared(&mut self) {
        self.is_compared = true;
    }

    fn expand(&self, start: Span, argument: &dyn Fn(&Operand) -> Argument) -> TokenStream {
        let mut address = quote_spanned!(start=> ::asmjit::x86::__private::Terms::new());
        if let Some(segment) = &self.segment {
            address.extend(quote_spanned!(segment.span()=> .plus(#segment)));
        }
        if let Some(field) = &self.field {
            let field = field.expand(self.span, argument);
            if self.segment.is_none() && self.terms.is_empty() {
                let width = self.width.iter();
                return quote_spanned!(self.span=> #field #(.#width())*);
            }
            address.extend(quote_spanned!(self.span=> .plus(#field)));
        }
        address.extend(terms::expand(&self.terms, argument));
        if let Some(width) = self.width.as_ref().filter(|_| self.is_compared) {
            let memory = Ident::new("memory", Span::mixed_site());
            return quote_spanned!(self.span=> #address.sum().compared(|#memory| #memory.#width()));
        }
        let width = self
            .width
            .clone()
            .unwrap_or_else(|| Ident::new("bare", self.span));
        quote_spanned!(self.span=> #address.sum().#width())
    }
}
