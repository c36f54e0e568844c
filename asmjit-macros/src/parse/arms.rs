//! `match` and `jit match`, whose arms are body code.

use syn::parse::ParseStream;
use syn::parse::discouraged::Speculative;
use syn::{Attribute, Expr, Pat, Result, Token, braced, token};

use super::block::{BlockParser, stands_alone};
use super::operand::operand_of;
use super::{cases, cold, condition};
use crate::ast::{Arm, Block, JitArm, Statement, StatementKind};
use crate::errors::mistake;

impl BlockParser<'_> {
    pub(super) fn match_arms(&mut self, input: ParseStream) -> Result<StatementKind> {
        input.parse::<Token![match]>()?;
        let value = Box::new(Expr::parse_without_eager_brace(input)?);
        let content;
        braced!(content in input);
        let mut arms = Vec::new();
        while !content.is_empty() {
            let mut attrs = Attribute::parse_outer(&content)?;
            if let Some(attribute) = cold::take(&mut attrs) {
                self.errors.push(cold::on_rust_branch(attribute));
            }
            let pattern = Pat::parse_multi_with_leading_vert(&content)?;
            let guard = match content.parse::<Option<Token![if]>>()? {
                Some(_) => Some(content.parse()?),
                None => None,
            };
            content.parse::<Token![=>]>()?;
            let body = self.arm_body(&content)?;
            arms.push(Arm {
                attrs,
                pattern,
                guard,
                body,
            });
        }
        Ok(StatementKind::Match(value, arms))
    }

    fn arm_body(&mut self, input: ParseStream) -> Result<Statement> {
        let body = self.statement(input, true)?;
        if !input.is_empty() && (input.peek(Token![,]) || !stands_alone(&body.kind)) {
            input.parse::<Token![,]>()?;
        }
        Ok(body)
    }

    pub(super) fn jit_match(&mut self, input: ParseStream) -> Result<StatementKind> {
        let keyword = input.parse::<Token![match]>()?;
        let value = condition::until_block(input)?;
        if value.is_empty() {
            let help = "write `jit match x { 0 => .., _ => .. }`";
            return Err(mistake(keyword, "expected an integer variable", help));
        }
        let value = operand_of(value.into_iter().collect(), self.dialect)?;
        let content;
        braced!(content in input);
        let mut arms = Vec::<JitArm>::new();
        while !content.is_empty() {
            let mut attrs = Attribute::parse_outer(&content)?;
            let pattern = Pat::parse_multi_with_leading_vert(&content)?;
            if arms.last().is_some_and(|last| last.cases.is_empty()) {
                let what = "this arm never runs, because `_` takes every value before it";
                return Err(mistake(pattern, what, "make `_` the last arm"));
            }
            let cases = cases::of(pattern)?;
            if let Some(guard) = content.parse::<Option<Token![if]>>()? {
                let what = "an arm of `jit match` has no guard";
                return Err(mistake(guard, what, "put a `jit if` in the arm"));
            }
            content.parse::<Token![=>]>()?;
            let mut is_cold = cold::take(&mut attrs).is_some();
            let ahead = content.fork();
            if cold::parse(&ahead)?.is_some() && ahead.peek(token::Brace) {
                content.advance_to(&ahead);
                is_cold = true;
            }
            let mut body = as_block(self.arm_body(&content)?);
            body.cold = is_cold;
            arms.push(JitArm { attrs, cases, body });
        }
        if arms.last().is_none_or(|last| !last.cases.is_empty()) {
            let what = "a `jit match` needs an arm for all other values";
            return Err(mistake(keyword, what, "end it with `_ => {}`"));
        }
        Ok(StatementKind::JitMatch(Some(Box::new(value)), arms))
    }
}

/// A block that does what `statement` does.
fn as_block(statement: Statement) -> Block {
    match statement.kind {
        StatementKind::Block(_, block) if statement.attrs.is_empty() => block,
        _ => Block {
            span: statement.span,
            end: statement.span,
            statements: vec![statement],
            cold: false,
        },
    }
}
