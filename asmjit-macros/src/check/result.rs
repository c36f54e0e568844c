//! Holds a `return` against the function's results.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{Expr, Result};

use super::checker::Checker;
use super::value::Wanted;
use crate::ast::{Operand, OperandKind, Results, Source};
use crate::class::Class;
use crate::errors::{all, mistake, quoted};
use crate::resolve::Known;
use crate::seen::{Place, Seen};

impl Checker<'_> {
    pub(super) fn return_statement(
        &self,
        source: &mut Option<Source>,
        keyword: Span,
    ) -> Result<()> {
        if let Some(Source::Operand(Operand {
            kind: OperandKind::Rust(expr),
            ..
        })) = source
            && let Expr::Call(call) = &**expr
            && ["Err", "Ok"].contains(&quoted(&call.func).as_str())
        {
            return Err(mistake(
                call,
                "this `return` is the generated function's, so it cannot return a Rust `Result`",
                "to leave the generator with an error, write `Err(..)?;`",
            ));
        }
        let types = match &self.function {
            Some(Results::Values(types)) => types,
            Some(Results::Never) => {
                let help =
                    "end it with `invoke` of a function that is `-> !` too, or drop the `-> !`";
                let what = format!("this function is `-> !`, so it cannot return\nhelp: {help}");
                return Err(syn::Error::new(keyword, what));
            }
            None => {
                return source
                    .as_mut()
                    .map_or(Ok(()), |source| self.source(source, &Wanted::ANY));
            }
        };
        let names: Vec<_> = types.iter().map(|known| known.ty.as_str()).collect();
        let whole = match names[..] {
            [one] => one.into(),
            _ => format!("({})", names.join(", ")),
        };
        let wrong_count = |at: Span, given: usize| {
            let what = format!(
                "this function returns `{whole}`, which is not {given} value{}",
                if given == 1 { "" } else { "s" }
            );
            let help = match types.len() {
                1 => "several results need `extern \"jit\" fn(..) -> (A, B)`",
                _ => "give one operand for each result, as in `return (a, b);`",
            };
            Err(syn::Error::new(at, format!("{what}\nhelp: {help}")))
        };
        let no_result = |at: TokenStream| {
            Err(mistake(
                at,
                "this function has no result, so `return` takes no value",
                "declare one after the parameters, as in `fn(..) -> i32`",
            ))
        };
        match (source, &types[..]) {
            (None, []) => Ok(()),
            (None, _) => Err(syn::Error::new(
                keyword,
                format!("this function returns `{whole}`, so `return` needs a value"),
            )),
            (Some(Source::Operand(operand)), []) => no_result(operand.tokens.clone()),
            (Some(Source::Tuple(_, parens)), []) => no_result(quote_spanned!(*parens=> ())),
            (Some(Source::Tuple(operands, _)), _) if operands.len() == types.len() => {
                let each = operands.iter_mut().zip(types);
                all(each.map(|(operand, ty)| {
                    self.value(operand, &Wanted::of(ty, "this result has type"))
                }))
                .map(drop)
            }
            (Some(Source::Tuple(operands, parens)), _) if !may_be_halves(operands, types) => {
                wrong_count(*parens, operands.len())
            }
            (Some(Source::Operand(operand)), [_, _, ..]) => {
                match self.context.see(operand, Place::Other)? {
                    Seen::Unknown => Ok(()),
                    _ => wrong_count(operand.tokens.span(), 1),
                }
            }
            (Some(source), [ty]) => self.source(source, &Wanted::of(ty, "this function returns")),
            (Some(source), _) => self.source(source, &Wanted::ANY),
        }
    }
}

/// Whether `(low, high)` may be the one result, an integer of 64 bits.
fn may_be_halves(operands: &[Operand], results: &[Known]) -> bool {
    matches!(
        (operands, results),
        (
            [_, _],
            [Known {
                class: None | Some(Class::Integer(8)),
                ..
            }]
        )
    )
}
