//! Checks `jit match`, and the value of a `switch`.

use std::ops::RangeInclusive;

use asmjit_table::either_sign;
use quote::quote;
use syn::Result;

use super::checker::Checker;
use crate::ast::{Case, JitArm, Operand};
use crate::class::Class;
use crate::errors::{all, mistake, quoted, show, show_range};
use crate::resolve::ConstructKind;
use crate::seen::{Place, Seen};

/// The values of an integer type, and its name.
type Domain = (RangeInclusive<i128>, String);

impl Checker<'_> {
    pub(super) fn jit_match(
        &mut self,
        value: &mut Option<Box<Operand>>,
        arms: &mut [JitArm],
        is_result: bool,
    ) {
        let outcome = value.as_mut().map_or(Ok(()), |value| {
            let domain = self.domain(value)?;
            let cases = arms.iter_mut().flat_map(|arm| &mut arm.cases);
            all(cases.map(|case| self.case(case, domain.as_ref()))).map(drop)
        });
        if !self.report(outcome) {
            *value = None;
        }
        let construct = ConstructKind::JitBranch("a `jit match`");
        self.context.flow.enter(construct, Vec::new());
        for arm in arms {
            self.block(&mut arm.body, is_result);
        }
        self.context.flow.leave();
    }

    /// What the `value` that chooses a case can be, unless only rustc knows its type.
    pub(super) fn domain(&self, value: &mut Operand) -> Result<Option<Domain>> {
        let seen = self.context.see(value, Place::Other)?;
        let text = quoted(&value.tokens);
        let help = match &seen {
            Seen::Unknown => return Ok(None),
            Seen::Variable(Class::Pointer { .. }, _) => format!("write `{text}.cast::<usize>()`"),
            Seen::Variable(class, ty) => match class.bytes() {
                Some(bytes) if class.is_general() && ty != "bool" => {
                    return Ok(Some((values(bytes, ty), ty.clone())));
                }
                _ => "choose with `jit if`".into(),
            },
            Seen::Memory(_) => {
                format!("load it into a variable first, as in `let op: u8 = {text};`")
            }
            _ => "to choose while generating, write `match`".into(),
        };
        let what = format!(
            "an integer variable chooses the case, and `{text}` ({}) is none",
            seen.describe()
        );
        Err(mistake(&value.tokens, what, help))
    }

    fn case(&self, case: &mut Case, domain: Option<&Domain>) -> Result<()> {
        // The bound, less `past`, if it is a literal.
        let bound = |operand: &mut Operand, past: i128| {
            let Seen::Integer(written) = self.context.see(operand, Place::Number)? else {
                return Ok(None);
            };
            match domain {
                Some((values, ty))
                    if !values.contains(&written) && !values.contains(&(written - past)) =>
                {
                    Err(mistake(
                        &operand.tokens,
                        format!("a variable of type `{ty}` is never {}", show(written)),
                        format!("it holds {}", show_range(values)),
                    ))
                }
                _ => Ok(Some(written - past)),
            }
        };
        let (start, end, is_inclusive) = match case {
            Case::Value(value) => return bound(value, 0).map(drop),
            Case::Range {
                start,
                end,
                is_inclusive,
            } => (start, end, *is_inclusive),
        };
        let first = match start {
            Some(start) => bound(start, 0)?,
            None => domain.map(|(values, _)| *values.start()),
        };
        let Some(end) = end else { return Ok(()) };
        match (first, bound(end, i128::from(!is_inclusive))?) {
            (Some(first), Some(last)) if first > last => {
                let (start, end) = (start.as_ref().map(|start| &start.tokens), &end.tokens);
                let help = "the smaller bound comes first, and `..=` includes the larger";
                Err(mistake(quote!(#start #end), "this range is empty", help))
            }
            _ => Ok(()),
        }
    }
}

/// The name of a view does not show its sign.
fn values(bytes: u8, ty: &str) -> RangeInclusive<i128> {
    let (lowest, highest) = either_sign(bytes).into_inner();
    match ty {
        // `native()` is called `usize`, whatever its sign.
        "usize" => lowest..=highest,
        _ if ty.starts_with('i') => lowest..=highest / 2,
        _ if ty.starts_with('u') => 0..=highest,
        _ => lowest..=highest,
    }
}
