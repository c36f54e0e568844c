//! Where values enter and leave variables: parameters, `let` and `return`.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::call::with_arguments;
use super::expander::{Expander, hidden, name_of};
use crate::ast::{Argument, Initializer, Source, Variable};

impl Expander {
    pub(super) fn parameters(&mut self, params: &[Variable]) -> TokenStream {
        // A priority is set once all the parameters are bound, and cannot see them.
        let (mut created, mut priorities, mut bound) =
            (TokenStream::new(), TokenStream::new(), TokenStream::new());
        for (index, param) in params.iter().enumerate() {
            let span = param.name.span();
            let (c, ty, name) = (
                self.receiver(span),
                self.signature_type(&param.ty, "Parameter"),
                name_of(&param.name),
            );
            let (variable, index) = (
                self.fresh("parameter", hidden(span)),
                Literal::usize_unsuffixed(index),
            );
            created.extend(
                quote_spanned!(span=> let #variable = #c.named_param::<#ty>(#index, #name);),
            );
            priorities.extend(self.priority(param, &variable));
            let pattern = pattern(param);
            bound.extend(quote_spanned!(hidden(span)=> let #pattern = #variable;));
        }
        quote!(#created #priorities #bound)
    }

    pub(super) fn declaration(
        &mut self,
        variable: &Variable,
        initializer: &Initializer,
    ) -> TokenStream {
        let (span, own) = (variable.name.span(), hidden(variable.name.span()));
        let (c, ty, name) = (
            self.compiler(span),
            self.ty(&variable.ty),
            name_of(&variable.name),
        );
        // The initialiser may name an older variable that this one shadows.
        let new = Ident::new("__variable", own);
        let mut setup = self.priority(variable, &new);
        let mut create = quote_spanned!(span=> #c.named_var::<#ty>(#name));
        match initializer {
            Initializer::None => {}
            Initializer::Array(length) => {
                let length = vec![self.rust_argument(length)];
                create = with_arguments(
                    length,
                    |length| quote_spanned!(span=> #c.named_vars::<#ty>(#name, #(#length)*)),
                );
                if let Some(priority) = &variable.priority {
                    let priority = self.argument(priority).tokens;
                    let set = quote_spanned!(span=> #c.set_priority);
                    let (element, value) =
                        (Ident::new("__element", own), Ident::new("__priority", span));
                    let arguments = quote_spanned!(span=> (#element, #value));
                    setup = quote_spanned!(own=> let #value = #priority; for #element in &#new { #set #arguments; });
                }
            }
            Initializer::Value(Source::Invoke(invoke)) => {
                let call = self.invoke(
                    invoke,
                    Some(Ident::new("__result", span).into_token_stream()),
                );
                let result = Ident::new("__result", span);
                setup.extend(quote_spanned!(own=> let #result = #new; #call;));
            }
            Initializer::Value(Source::Operand(operand)) => {
                let assign = with_arguments(
                    vec![self.argument(operand)],
                    |value| quote_spanned!(span=> #c.assign(#new, #(#value)*)),
                );
                setup.extend(quote_spanned!(own=> #assign;));
            }
        }
        let pattern = pattern(variable);
        if setup.is_empty() {
            quote_spanned!(own=> let #pattern = #create)
        } else {
            quote_spanned!(own=> let #pattern = { let #new = #create; #setup #new })
        }
    }

    fn priority(&self, variable: &Variable, new: &Ident) -> TokenStream {
        let Some(priority) = &variable.priority else {
            return TokenStream::new();
        };
        let priority = self.argument(priority);
        let (c, span) = (self.compiler(variable.name.span()), priority.span);
        let set = with_arguments(
            vec![priority],
            |priority| quote_spanned!(span=> #c.set_priority(#new, #(#priority)*)),
        );
        quote!(#set;)
    }

    pub(super) fn return_statement(&mut self, source: Option<&Source>, span: Span) -> TokenStream {
        let c = self.compiler(span);
        let value = match source {
            None => return quote_spanned!(span=> #c.return_void()),
            Some(Source::Operand(operand)) => self.argument(operand),
            Some(Source::Invoke(invoke)) => Argument {
                tokens: self.invoke(invoke, None),
                span: invoke.0.name.span(),
                borrows: true,
            },
        };
        with_arguments(vec![value], |value| match &self.result {
            Some(result) => quote_spanned!(span=> #c.return_as::<#result>(#(#value)*)),
            None => quote_spanned!(span=> #c.return_value(#(#value)*)),
        })
    }
}

/// Every JIT variable is writable, so a `mut` is never wrong: its hygiene keeps `unused_mut` quiet.
fn pattern(variable: &Variable) -> TokenStream {
    let name = &variable.name;
    if variable.mutable {
        quote_spanned!(hidden(name.span())=> mut #name)
    } else {
        name.to_token_stream()
    }
}
