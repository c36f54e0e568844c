//! The branches that a condition becomes.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::call::with_arguments;
use super::expander::{Expander, hidden};
use crate::ast::{Argument, Comparison, Condition};

/// The variables that hold the operands of a condition which is emitted twice, in order.
type Evaluated<'a> = Option<std::slice::Iter<'a, Ident>>;

impl Expander {
    /// Puts each operand of `condition` in a variable.
    pub(super) fn evaluate(
        &mut self,
        condition: &Condition,
        names: &mut Vec<Ident>,
    ) -> TokenStream {
        match condition {
            Condition::Not(inner) => self.evaluate(inner, names),
            Condition::All(parts) | Condition::Any(parts) => parts
                .iter()
                .map(|part| self.evaluate(part, names))
                .collect(),
            Condition::Compare(comparison) => {
                let evaluate = |operand| {
                    let Argument { tokens, span, .. } = self.argument(operand);
                    let name = self.fresh("compared", span);
                    names.push(name.clone());
                    quote_spanned!(hidden(span)=> let #name = #tokens;)
                };
                [&comparison.left, &comparison.right]
                    .into_iter()
                    .map(evaluate)
                    .collect()
            }
        }
    }

    /// Jumps to `target` if the condition is `when`, and else falls through.
    pub(super) fn branch(
        &mut self,
        condition: &Condition,
        when: bool,
        target: &Ident,
        evaluated: &mut Evaluated,
    ) -> TokenStream {
        // One part with the value `decisive` settles the whole.
        let (parts, decisive) = match condition {
            Condition::Compare(comparison) => {
                return self.compare(comparison, when, target, evaluated);
            }
            Condition::Not(inner) => return self.branch(inner, !when, target, evaluated),
            Condition::All(parts) => (parts, false),
            Condition::Any(parts) => (parts, true),
        };
        match parts.split_last() {
            Some((last, earlier @ [_, ..])) if when != decisive => {
                let span = first_operator(condition);
                let skip = self.fresh("skip", hidden(span));
                let mut out = self.new_label(&skip, span);
                out.extend(
                    earlier
                        .iter()
                        .map(|part| self.branch(part, decisive, &skip, evaluated)),
                );
                let (last, bind) = (
                    self.branch(last, when, target, evaluated),
                    self.bind(&skip, span),
                );
                quote!(#out #last #bind;)
            }
            _ => parts
                .iter()
                .map(|part| self.branch(part, when, target, evaluated))
                .collect(),
        }
    }

    fn compare(
        &self,
        comparison: &Comparison,
        when: bool,
        target: &Ident,
        evaluated: &mut Evaluated,
    ) -> TokenStream {
        let Comparison {
            left,
            operator,
            right,
        } = comparison;
        let (span, c) = (operator.span(), self.compiler(operator.span()));
        let argument = |operand| match evaluated.as_mut().and_then(Iterator::next) {
            Some(name) => Argument {
                tokens: name.to_token_stream(),
                span,
                borrows: false,
            },
            None => self.argument(operand),
        };
        let module = self.vocabulary.module(span);
        let jump = with_arguments(
            [left, right].map(argument).into(),
            |operands| quote_spanned!(span=> #c.__compare(#(#operands,)* ::asmjit::#module::Comparison::#operator, #when, #target)),
        );
        quote!(#jump;)
    }
}

fn first_operator(condition: &Condition) -> Span {
    match condition {
        Condition::Compare(comparison) => comparison.operator.span(),
        Condition::Not(inner) => first_operator(inner),
        Condition::All(parts) | Condition::Any(parts) => {
            parts.first().map_or_else(Span::call_site, first_operator)
        }
    }
}
