//! Checks initialisers, results, comparisons and the other operands that no table row describes.

use asmjit_table::either_sign;
use syn::{Expr, Result};

use super::checker::Checker;
use crate::ast::{Comparison, Condition, Invoke, Operand, OperandKind, Source};
use crate::class::Class;
use crate::errors::{all, mistake, quoted, show, show_range};
use crate::seen::{Place, Seen};
use crate::unsuffixed::adopted_type;

/// What an operand must be compatible with.
pub struct Wanted<'a> {
    pub class: Option<Class>,
    pub ty: &'a str,
    /// Completes to a clause with the type: "`t` has type".
    pub subject: &'a str,
}

impl Checker<'_> {
    pub(super) fn source(&self, source: &mut Source, wanted: &Wanted) -> Result<()> {
        match source {
            Source::Invoke(invoke) => self.invoke(invoke),
            Source::Operand(operand) => {
                let seen = self.context.see(operand, Place::Other)?;
                self.compatible(operand, &seen, wanted)
            }
        }
    }

    pub(super) fn invoke(&self, Invoke(call): &mut Invoke) -> Result<()> {
        all(call
            .operands
            .iter_mut()
            .map(|operand| self.context.see(operand, Place::Other)))
        .map(drop)
    }

    pub(super) fn return_statement(
        &self,
        source: &mut Option<Source>,
        keyword: proc_macro2::Span,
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
        match (source, &self.function) {
            (None, Some(Some((_, ty)))) => Err(syn::Error::new(
                keyword,
                format!("this function returns `{ty}`, so `return` needs a value"),
            )),
            (Some(Source::Operand(operand)), Some(None)) => Err(mistake(
                &operand.tokens,
                "this function has no result, so `return` takes no value",
                "declare one after the parameters, as in `fn(..) -> i32`",
            )),
            (Some(source), Some(Some((class, ty)))) => self.source(
                source,
                &Wanted {
                    class: *class,
                    ty,
                    subject: "this function returns",
                },
            ),
            (Some(source), _) => self.source(
                source,
                &Wanted {
                    class: None,
                    ty: "",
                    subject: "",
                },
            ),
            (None, _) => Ok(()),
        }
    }

    pub(super) fn condition(&self, condition: &mut Condition) -> Result<()> {
        match condition {
            Condition::Compare(comparison) => self.comparison(comparison),
            Condition::Not(inner) => self.condition(inner),
            Condition::All(parts) | Condition::Any(parts) => {
                all(parts.iter_mut().map(|part| self.condition(part))).map(drop)
            }
        }
    }

    fn comparison(&self, Comparison { left, right, .. }: &mut Comparison) -> Result<()> {
        let (left_seen, right_seen) = (
            self.context.see(left, Place::Condition)?,
            self.context.see(right, Place::Condition)?,
        );
        let name = quoted(&left.tokens);
        let (what, help) = match &left_seen {
            Seen::Unknown => return Ok(()),
            Seen::Variable(Class::Vector(_), ty) => (
                format!(
                    "`{name}` has type `{ty}`, and a condition compares integers, pointers and floats"
                ),
                &*format!(
                    "reduce it to an integer first, with {}",
                    self.context.vocabulary().advice.reduce
                ),
            ),
            Seen::Variable(class, ty) => {
                let subject = format!("`{name}` has type");
                return self.compatible(
                    right,
                    &right_seen,
                    &Wanted {
                        class: Some(*class),
                        ty,
                        subject: &subject,
                    },
                );
            }
            _ => (
                format!(
                    "a comparison starts with a JIT variable, whose type says how to compare, and `{name}` is none"
                ),
                match (&left_seen, &right_seen) {
                    (_, Seen::Variable(..)) => "swap the two sides",
                    (Seen::Memory(_), _) => "load it into a variable first",
                    _ => "to compare Rust values while generating, drop the `jit`",
                },
            ),
        };
        Err(mistake(&left.tokens, what, help))
    }

    pub(super) fn priority(&self, priority: &mut Operand) -> Result<()> {
        match self.context.see(priority, Place::Number)? {
            Seen::Integer(0..=65535) | Seen::Unknown => Ok(()),
            _ => Err(mistake(
                &priority.tokens,
                "a priority is an integer from 0 to 65535",
                "the lower, the later it is spilled; the default is 10",
            )),
        }
    }

    fn compatible(&self, operand: &mut Operand, seen: &Seen, wanted: &Wanted) -> Result<()> {
        let Some(class) = wanted.class else {
            return Ok(());
        };
        if let OperandKind::Rust(expr) = &operand.kind {
            operand.ty = adopted_type(expr, wanted.ty);
        }
        if let (Seen::Memory(address), Some(bytes)) = (seen, class.bytes()) {
            address.check_reads(&[bytes], &operand.tokens)?;
        }
        let (subject, ty) = (wanted.subject, wanted.ty);
        match self.mismatch(&quoted(&operand.tokens), seen, class, ty) {
            Some((found, help)) => Err(mistake(
                &operand.tokens,
                format!("{subject} `{ty}`, but {found}"),
                help,
            )),
            None => Ok(()),
        }
    }

    /// What is amiss and what to do, if the operand `text` cannot be a value of the type `ty`.
    fn mismatch(
        &self,
        text: &str,
        seen: &Seen,
        class: Class,
        ty: &str,
    ) -> Option<(String, String)> {
        let advice = &self.context.vocabulary().advice;
        let is_float = matches!(class, Class::Float(_));
        Some(match seen {
            Seen::Unknown => return None,
            Seen::Variable(given, given_ty) => {
                let help = self.dialect.conversion(text, *given, class)?;
                (format!("`{text}` has type `{given_ty}`"), help)
            }
            Seen::Memory(address) => self.dialect.load_mismatch(text, address, class, ty)?,
            Seen::Integer(value) if class.is_general() => {
                let bytes = class.bytes()?;
                let range = either_sign(bytes);
                if range.contains(value) {
                    return None;
                }
                (
                    format!("{} does not fit in it", show(*value)),
                    format!("{} bits hold {}", 8 * bytes, show_range(&range)),
                )
            }
            Seen::Integer(value) if is_float => (
                format!("`{text}` is an integer"),
                format!("write `{value}.0`"),
            ),
            Seen::Float if is_float => return None,
            Seen::Float if class.is_general() => (
                format!("`{text}` is a float"),
                "write an integer, or use `f32` or `f64`".into(),
            ),
            Seen::Integer(_) | Seen::Float => (
                format!("`{text}` is a single number"),
                format!(
                    "load it from `constant([..])`, or declare it without a value and zero it with {}",
                    advice.zero
                ),
            ),
            Seen::Label => (
                format!("`{text}` is a label"),
                format!("take its address with `{}`", (advice.address_of)(text)),
            ),
        })
    }
}
