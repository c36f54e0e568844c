//! `jit match`: a switch over ranges, and then its arms.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::call::with_arguments;
use super::expander::{Expander, hidden};
use crate::ast::{Case, JitArm, Operand, OperandKind};

impl Expander {
    /// Without a `value`, which had a mistake, it leaves the arms for rustc to check.
    pub(super) fn jit_match(
        &mut self,
        value: Option<&Operand>,
        arms: &[JitArm],
        span: Span,
    ) -> TokenStream {
        let own = hidden(span);
        let end = self.fresh("end", own);
        let mut labels = self.new_label(&end, span);
        let (mut ranges, mut bodies, mut default) = (Vec::new(), TokenStream::new(), end.clone());
        for JitArm { attrs, cases, body } in arms {
            let cfgs: Vec<_> = (attrs.iter())
                .filter(|attr| attr.path().is_ident("cfg"))
                .collect();
            let target = match self.lone_jump(body) {
                Some(target) => target,
                None if body.statements.is_empty() && !body.cold => end.clone(),
                None => {
                    let label = self.fresh("arm", own);
                    let (new, bind) = (self.new_label(&label, span), self.bind(&label, body.span));
                    let block = self.emitted_block(body);
                    let leave = (!cases.is_empty()).then(|| self.jump(&end, body.end));
                    labels.extend(quote!(#(#cfgs)* #new));
                    bodies.extend(quote_spanned!(own=> #(#attrs)* { #bind; #block #leave; }));
                    label
                }
            };
            for case in cases {
                let (first, last) = self.bounds(case);
                ranges.push(quote_spanned!(own=> #(#cfgs)* (::core::ops::RangeInclusive::new(#first, #last), #target)));
            }
            default = target;
        }
        let c = self.compiler(span);
        let switch = value.map(|value| {
            with_arguments(vec![self.argument(value)], |value| {
                quote_spanned!(span=> #c.switch_ranges(#(#value)*, &[#(#ranges),*], #default))
            })
        });
        let end = self.bind(&end, span);
        quote_spanned!(own=> { #labels #switch; #bodies #end; })
    }

    /// The first and the last value, as `i128`s.
    fn bounds(&self, case: &Case) -> (TokenStream, TokenStream) {
        let bound = |operand: &Operand, past: i128| {
            let (tokens, span) = (&operand.tokens, operand.tokens.span());
            if let OperandKind::Integer { value, .. } = operand.kind {
                let value = Literal::i128_suffixed(value - past);
                return quote!(#value);
            }
            let (module, past) = (self.vocabulary.module(span), Literal::i128_suffixed(past));
            quote_spanned!(span=> ::asmjit::#module::__private::case(#tokens, #past))
        };
        match case {
            Case::Value(value) => (bound(value, 0), bound(value, 0)),
            Case::Range {
                start,
                end,
                is_inclusive,
            } => (
                (start.as_ref()).map_or(quote!(::core::primitive::i128::MIN), |start| {
                    bound(start, 0)
                }),
                (end.as_ref()).map_or(quote!(::core::primitive::i128::MAX), |end| {
                    bound(end, i128::from(!is_inclusive))
                }),
            ),
        }
    }
}
