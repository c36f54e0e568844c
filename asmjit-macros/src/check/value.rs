//! Checks initialisers, results, comparisons and the other operands that no table row describes.

use asmjit_table::x86::Kind;
use syn::{Expr, Result};

use super::Checker;
use super::address::Pointer;
use super::immediate::{either_sign, show, show_range};
use super::instruction::all;
use super::operand::Seen;
use super::times::Place;
use super::unsuffixed::adopt_type;
use crate::ast::{Comparison, Condition, Invoke, Operand, OperandKind, Source};
use crate::errors::{mistake, quoted};
use crate::types::{Class, Pointee, width_keyword, width_kind};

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
                let seen = self.see(operand, Place::Other)?;
                compatible(operand, &seen, wanted)
            }
        }
    }

    pub(super) fn invoke(&self, Invoke(call): &mut Invoke) -> Result<()> {
        all(call
            .operands
            .iter_mut()
            .map(|operand| self.see(operand, Place::Other)))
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
            self.see(left, Place::Condition)?,
            self.see(right, Place::Condition)?,
        );
        let name = quoted(&left.tokens);
        let (what, help) = match &left_seen {
            Seen::Unknown => return Ok(()),
            Seen::Variable(Class::Vector(_), ty) => (
                format!(
                    "`{name}` has type `{ty}`, and a condition compares integers, pointers and floats"
                ),
                "reduce it to an integer first, with `pmovmskb`, `movd` or `kmovw`",
            ),
            Seen::Variable(class, ty) => {
                let subject = format!("`{name}` has type");
                return compatible(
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
        match self.see(priority, Place::Number)? {
            Seen::Integer(0..=65535) | Seen::Unknown => Ok(()),
            _ => Err(mistake(
                &priority.tokens,
                "a priority is an integer from 0 to 65535",
                "the lower, the later it is spilled; the default is 10",
            )),
        }
    }
}

fn compatible(operand: &mut Operand, seen: &Seen, wanted: &Wanted) -> Result<()> {
    let Some(class) = wanted.class else {
        return Ok(());
    };
    adopt_type(operand, wanted.ty);
    if let (Seen::Memory(address), Some(read)) = (seen, class.memory()) {
        address.check_reads(&[read.bytes()], &operand.tokens)?;
    }
    let (text, ty) = (quoted(&operand.tokens), wanted.ty);
    let (found, help) = match seen {
        Seen::Unknown => return Ok(()),
        Seen::Variable(given, given_ty) => {
            let help = match (*given, class) {
                (Class::Float(a), Class::Float(b)) if a != b => "convert it with `cvtss2sd` or `cvtsd2ss`".into(),
                _ if given.kind() == class.kind() => return Ok(()),
                (Class::Float(_), _) if class.is_general() => "convert it with `cvttss2si` or `cvttsd2si`, or move its bits with `movd` or `movq`".into(),
                (_, Class::Float(_)) if given.is_general() => "convert it with `cvtsi2ss` or `cvtsi2sd`, or move its bits with `movd` or `movq`".into(),
                _ if given.is_general() != class.is_general() => "move its bits with `movd`, `movq` or `kmovw`".into(),
                _ if given.kind() > class.kind() && given.kind() != Kind::Mask && class.kind() != Kind::Mm => {
                    format!("`{text}.{}()` is its low part", class.kind().name())
                }
                _ if class.is_general() => "nothing widens implicitly; extend it with `movzx`, `movsx` or `movsxd`".into(),
                _ => "use a variable of the same class and width".into(),
            };
            (format!("`{text}` has type `{given_ty}`"), help)
        }
        Seen::Integer(value) if class.is_general() => {
            let range = either_sign(class.kind().bytes());
            if range.contains(value) {
                return Ok(());
            }
            (format!("{} does not fit in it", show(*value)), format!("{} bits hold {}", 8 * class.kind().bytes(), show_range(&range)))
        }
        Seen::Integer(value) if matches!(class, Class::Float(_)) => (format!("`{text}` is an integer"), format!("write `{value}.0`")),
        Seen::Float if matches!(class, Class::Float(_)) => return Ok(()),
        Seen::Float if class.is_general() => (format!("`{text}` is a float"), "write an integer, or use `f32` or `f64`".into()),
        Seen::Integer(_) | Seen::Float => (
            format!("`{text}` is a single number"),
            "load it from `constant([..])`, or declare it without a value and zero it with `pxor`, `vpxor` or `kxorw`".into(),
        ),
        Seen::Label => (format!("`{text}` is a label"), format!("take its address with `lea(p, [{text}])`")),
        Seen::Memory(address) => match class.memory() {
            Some(width) if address.kind != Kind::Mem && address.kind != width => (
                format!("this memory is a `{}`", address.keyword),
                format!("write `{}[..]`, or load it with an instruction such as `movzx` or `movd`; nothing converts it to `{ty}` implicitly", width_keyword(width)),
            ),
            Some(width) if address.kind == Kind::Mem && class.is_general() => match &address.pointer {
                Some(Pointer { name, pointee: Pointee::Scalar(pointee, keyword), .. })
                    if width_kind(keyword) != Some(width) =>
                {
                    (
                        format!("`{name}` points to `{pointee}`"),
                        format!("write `{}{text}` if you mean that, or widen the value with `movzx`, `movsx` or `movsxd`", width_keyword(width)),
                    )
                }
                _ => return Ok(()),
            },
            _ => return Ok(()),
        },
    };
    Err(mistake(
        &operand.tokens,
        format!("{} `{ty}`, but {found}", wanted.subject),
        help,
    ))
}
