//! The summands of an address or a subscript: how they are read, and what they expand to.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::{Expr, Result};

use super::address::Term;
use crate::ast::{Argument, Operand};
use crate::errors::mistake;
use crate::parse::{callee, sum};

pub fn parse(summand: Expr, negative: bool) -> Result<Term> {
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

/// The calls that add `terms` to a `Terms`.
pub fn expand(terms: &[Term], argument: &dyn Fn(&Operand) -> Argument) -> TokenStream {
    let mut address = TokenStream::new();
    for term in terms {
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
    address
}
