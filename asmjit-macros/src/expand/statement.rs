//! Blocks, declarations and the other simple statements.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;

use super::call::{Argument, label_variable, with_arguments};
use super::{Expander, hidden};
use crate::ast::{Block, Initializer, Source, Statement, StatementKind, Variable};
use crate::errors::stub;

/// What listings and errors call it.
pub fn name_of(name: &Ident) -> String {
    name.unraw().to_string()
}

impl Expander {
    pub(super) fn block(&mut self, block: &Block) -> TokenStream {
        let statements = self.statements(block);
        quote_spanned!(hidden(block.span)=> { #statements })
    }

    pub(super) fn statements(&mut self, block: &Block) -> TokenStream {
        let mut pieces = Vec::new();
        for statement in &block.statements {
            if let StatementKind::Label(label) = &statement.kind {
                let (variable, span) = (label_variable(label), statement.span);
                let (c, name) = (self.receiver(span), name_of(&label.name.ident));
                pieces.push(quote_spanned!(span=> let #variable = #c.named_label(#name);));
            }
        }
        pieces.extend(
            block
                .statements
                .iter()
                .map(|statement| self.statement(statement)),
        );
        pieces.into_iter().collect()
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> TokenStream {
        let (span, own) = (statement.span, hidden(statement.span));
        // Only Rust's own constructs and the builtins can be a block's value.
        let (tokens, has_value) = match &statement.kind {
            StatementKind::Instruction(instruction) => (self.instruction(instruction), false),
            StatementKind::Invoke(invoke) => {
                (self.invoke(invoke, Some(quote_spanned!(span=> ()))), false)
            }
            StatementKind::Declare(variable, initializer) => {
                (self.declaration(variable, initializer), false)
            }
            StatementKind::LetBuiltin(pattern, ty, builtin) => {
                let (ty, value) = (ty.iter(), self.builtin(builtin));
                (quote_spanned!(own=> let #pattern #(: #ty)* = #value), false)
            }
            StatementKind::Label(label) => (self.bind(&label_variable(label), span), false),
            StatementKind::Return(source) => (self.return_statement(source.as_ref(), span), false),
            StatementKind::Value(builtin) => (self.builtin(builtin), true),
            StatementKind::Exit(exit) => (self.exit(exit), true),
            StatementKind::Block(label, block) => {
                let (label, block) = (label.iter(), self.block(block));
                (quote!(#(#label:)* #block), true)
            }
            StatementKind::If(arms, otherwise) => {
                (self.if_chain(arms, otherwise.as_ref(), span), true)
            }
            StatementKind::Match(value, arms) => (self.match_arms(value, arms, own), true),
            StatementKind::Loop(repeat) => (self.repeat(repeat, span), true),
            StatementKind::Rust(rust) => (rust.to_token_stream(), true),
            StatementKind::Invalid(names) => {
                let stub = stub();
                (
                    quote_spanned!(own=> #(let mut #names = #stub;)* { #stub }),
                    true,
                )
            }
        };
        let attrs = &statement.attrs;
        if statement.semicolon || !has_value {
            quote_spanned!(own=> #(#attrs)* #tokens;)
        } else {
            quote!(#(#attrs)* #tokens)
        }
    }

    pub(super) fn bind(&self, label: &Ident, span: Span) -> TokenStream {
        let c = self.receiver(span);
        quote_spanned!(span=> #c.bind(#label))
    }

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

    fn declaration(&mut self, variable: &Variable, initializer: &Initializer) -> TokenStream {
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

    fn return_statement(&mut self, source: Option<&Source>, span: Span) -> TokenStream {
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
