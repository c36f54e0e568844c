//! From the checked tree to calls on the typed builder.
//!
//! Spans do three jobs here. A method's name and parentheses have the span of the user's statement,
//! which gives `#[track_caller]` its line and the editor its target. Operands keep theirs, so that
//! rustc's errors point at them. All else has the macro's own hygiene, and so neither collides with
//! the user's names nor draws lints.

mod call;
mod control;
mod statement;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use crate::ast::{Emitter, Fragment, Frame, Function};
use crate::tokens::identifiers;
use crate::types::{Class, VarType};

struct Expander {
    /// An expression for the emitter's place.
    emitter: TokenStream,
    /// The names in the user's place. An operand that has one of them may borrow the emitter.
    emitter_names: Vec<String>,
    /// In `jit_fn!`: the result's type, which may be `()`.
    result: Option<TokenStream>,
    next_id: usize,
    /// The user's names that the expansion replaced by paths.
    replaced: Vec<Ident>,
}

/// The place of `span`, with the macro's own hygiene.
fn hidden(span: Span) -> Span {
    span.resolved_at(Span::mixed_site())
}

pub fn function(function: &Function, errors: TokenStream) -> TokenStream {
    let (at, own) = (function.fn_span, hidden(function.fn_span));
    let (mut expander, prelude) = Expander::new(function.emitter.as_ref(), own);
    let result = function.result.as_ref().map_or_else(
        || quote_spanned!(own=> ()),
        |ty| expander.signature_type(ty, "Outcome"),
    );
    let params: Vec<_> = function
        .params
        .iter()
        .map(|param| expander.signature_type(&param.ty, "Parameter"))
        .collect();
    let (c, convention) = (expander.receiver(at), &function.convention);
    let (func, name) = (
        Ident::new("__function", own),
        function
            .name
            .as_ref()
            .map_or(String::new(), statement::name_of),
    );
    let frame = Ident::new(
        match function.frame {
            Frame::Framed => "Framed",
            Frame::Naked => "Naked",
            Frame::AllocableEbp => "AllocableEbp",
        },
        own,
    );
    let signature = quote_spanned!(own=> fn(#(#params),*) -> #result, ::asmjit::abi::#convention);
    let listing = function
        .listing
        .then(|| quote_spanned!(at=> #c.set_listing(true);));
    let begin = quote_spanned! {at=>
        let #func = #c.declare_named::<#signature>(#name);
        #c.begin(#func, ::asmjit::x86::FrameStyle::#frame);
    };
    let own_name = function
        .name
        .iter()
        .map(|name| quote_spanned!(own=> let #name = #func; let _ = #name;));
    expander.result = Some(result);
    let params = expander.parameters(&function.params);
    let body = expander.block(&function.body);
    let end = quote_spanned!(function.body.end=> #c.end(););
    let value = match function.emitter {
        Some(_) => func.to_token_stream(),
        None => quote_spanned!(at=> ::asmjit::x86::__private::finish_and_load(#c, #func)),
    };
    let imports = expander.use_imports();
    quote_spanned!(Span::mixed_site()=> {
        #errors #prelude #imports #listing #begin #(#own_name)* #params
        let () = #body;
        #end
        #value
    })
}

pub fn fragment(fragment: &Fragment, errors: TokenStream) -> TokenStream {
    let (mut expander, prelude) =
        Expander::new(Some(&fragment.emitter), hidden(fragment.body.span));
    let body = expander.statements(&fragment.body);
    let imports = expander.use_imports();
    quote_spanned!(Span::mixed_site()=> { #errors #prelude #imports #body })
}

impl Expander {
    /// Also gives the statements that the body needs before it.
    fn new(emitter: Option<&Emitter>, own: Span) -> (Self, TokenStream) {
        let mut expander = Self {
            emitter: quote_spanned!(own=> __compiler),
            emitter_names: Vec::new(),
            result: None,
            next_id: 0,
            replaced: Vec::new(),
        };
        let setup = match emitter {
            None => quote_spanned! {own=>
                let mut __scratch = ::asmjit::__private::Scratch::host();
                let __compiler = &mut *__scratch;
            },
            Some(Emitter { place, shadowed }) => {
                expander.emitter = place.to_token_stream();
                expander.emitter_names = identifiers(place.to_token_stream())
                    .iter()
                    .map(Ident::to_string)
                    .collect();
                // A `macro_rules!` resolves names where it is defined, before the body's own `c`.
                let alias = shadowed.then(|| {
                    expander.emitter = quote_spanned!(own=> __emitter!());
                    quote_spanned!(own=> macro_rules! __emitter { () => { #place } })
                });
                // A body may emit nothing, and the emitter still counts as used.
                quote_spanned!(own=> #alias (#place).__emitter();)
            }
        };
        (
            expander,
            quote_spanned!(own=> use ::asmjit::x86::__private::methods::*; #setup),
        )
    }

    /// The emitter, borrowed anew by the statement at `span`.
    fn receiver(&self, span: Span) -> TokenStream {
        let emitter = &self.emitter;
        quote_spanned!(hidden(span)=> (#emitter))
    }

    /// The emitter, where only a `Compiler` will do.
    fn compiler(&self, span: Span) -> TokenStream {
        let emitter = self.receiver(span);
        if self.result.is_some() {
            emitter
        } else {
            quote_spanned!(span=> #emitter.__compiler())
        }
    }

    fn fresh(&mut self, stem: &str, span: Span) -> Ident {
        self.next_id += 1;
        Ident::new(&format!("__{stem}{}", self.next_id), span)
    }

    fn ty(&mut self, ty: &VarType) -> TokenStream {
        self.qualify(&ty.written)
    }

    /// A type that only rustc can judge goes through the trait `role`. If that fails, rustc does not
    /// know the type, and so finds no fault with its uses.
    fn signature_type(&mut self, ty: &VarType, role: &str) -> TokenStream {
        let (written, span) = (self.ty(ty), ty.written.span());
        let role = Ident::new(role, span);
        match ty.class {
            Some(_) => written,
            None => quote_spanned!(span=> <#written as ::asmjit::x86::__private::#role<_>>::Itself),
        }
    }

    /// Spells out `Xmm` and its like, which need no import.
    fn qualify(&mut self, ty: &Type) -> TokenStream {
        match ty {
            Type::Ptr(pointer) => {
                let (star, mutability, pointee) =
                    (&pointer.star_token, &pointer.mutability, &*pointer.elem);
                // `*const Mask` may well point to a type of the user's.
                let is_own = matches!(
                    Class::of(pointee),
                    Some(Class::Vector(asmjit_table::x86::Kind::Mask))
                );
                let pointee = if is_own {
                    pointee.to_token_stream()
                } else {
                    self.qualify(pointee)
                };
                quote!(#star #mutability #pointee)
            }
            Type::Path(path) if matches!(Class::of(ty), Some(Class::Vector(_))) => {
                match path.path.get_ident() {
                    Some(name) => self.replace_by_path(name),
                    None => ty.to_token_stream(),
                }
            }
            _ => ty.to_token_stream(),
        }
    }

    fn replace_by_path(&mut self, name: &Ident) -> TokenStream {
        if !self.replaced.contains(name) {
            self.replaced.push(name.clone());
        }
        quote_spanned!(name.span()=> ::asmjit::x86::#name)
    }

    /// Keeps `use asmjit::x86::Xmm` from being an unused import.
    ///
    /// As a pattern, `Xmm` names the unit struct if it is imported, and else is a new variable.
    fn use_imports(&self) -> TokenStream {
        let uses = self.replaced.iter().map(|name| {
            let name = Ident::new(&name.to_string(), hidden(name.span()));
            quote_spanned!(name.span()=> { let #name = ::asmjit::x86::#name; })
        });
        uses.collect()
    }
}
