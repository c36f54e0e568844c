//! What the macro can see of an operand.

use asmjit_table::x86::Kind;
use syn::{Expr, Lit, Result};

use super::Checker;
use super::address::Address;
use super::scope::{Known, Meaning};
use super::times::Place;
use super::unsuffixed::UnsuffixedConstant;
use crate::ast::{Builtin, Operand, OperandKind};
use crate::errors::{mistake, quoted};
use crate::types::{Class, width_kind};

pub enum Seen {
    Variable(Class, String),
    Integer(i128),
    Float,
    Label,
    Memory(Address),
    /// Only rustc knows its type.
    Unknown,
}

impl Seen {
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Variable(class, _) => Some(class.kind()),
            Self::Integer(_) => Some(Kind::Imm),
            Self::Label => Some(Kind::Label),
            Self::Memory(address) => Some(address.kind),
            Self::Float | Self::Unknown => None,
        }
    }

    /// Its type, in the user's terms.
    pub fn describe(&self) -> String {
        match self {
            Self::Variable(_, ty) => ty.clone(),
            Self::Integer(_) => "integer".into(),
            Self::Float => "float".into(),
            Self::Label => "label".into(),
            Self::Memory(address) if address.keyword.is_empty() => "memory".into(),
            Self::Memory(address) => format!("{}[..]", address.keyword),
            Self::Unknown => "_".into(),
        }
    }
}

impl Checker<'_> {
    pub(super) fn see(&self, operand: &mut Operand, place: Place) -> Result<Seen> {
        Ok(match &mut operand.kind {
            OperandKind::Integer { value, .. } => Seen::Integer(*value),
            OperandKind::Label(label) => self.flow.resolve(label).map(|()| Seen::Label)?,
            OperandKind::Memory(memory) => Seen::Memory(self.address(memory, &operand.tokens)?),
            OperandKind::Builtin(builtin) => {
                self.builtin(builtin)?;
                match builtin.name.to_string().as_str() {
                    "label" => Seen::Label,
                    "constant" | "stack" => {
                        Seen::Memory(Address::of_constant(UnsuffixedConstant::of(builtin)))
                    }
                    _ => Seen::Unknown,
                }
            }
            OperandKind::Rust(expr) => self.see_rust(expr, place)?,
        })
    }

    fn see_rust(&self, expr: &Expr, place: Place) -> Result<Seen> {
        self.refuse_misspelt_width(expr)?;
        self.scope.check_times(expr, place)?;
        if let Some(Known {
            class: Some(class),
            ty,
        }) = self.scope.variable(expr)
        {
            return Ok(Seen::Variable(class, ty));
        }
        if let Some(&Meaning::Constant(constant)) = self.scope.meaning(expr) {
            return Ok(Seen::Memory(Address::of_constant(Some(constant))));
        }
        match expr {
            Expr::Lit(literal) if matches!(literal.lit, Lit::Float(_)) => Ok(Seen::Float),
            Expr::Unary(negated) if matches!(&*negated.expr, Expr::Lit(inner) if matches!(inner.lit, Lit::Float(_))) => {
                Ok(Seen::Float)
            }
            _ => Ok(Seen::Unknown),
        }
    }

    /// `dwrod[p]` would read as indexing an array.
    fn refuse_misspelt_width(&self, expr: &Expr) -> Result<()> {
        let Expr::Index(index) = expr else {
            return Ok(());
        };
        let Expr::Path(path) = &*index.expr else {
            return Ok(());
        };
        let Some(name) = path.path.get_ident() else {
            return Ok(());
        };
        if self.scope.meaning(&index.expr).is_some()
            || self.scope.check_times(expr, Place::Other).is_ok()
        {
            return Ok(());
        }
        let word = name.to_string().to_lowercase();
        match super::spelling::nearest(&word, crate::types::width_keywords()).first() {
            Some(width) if width_kind(&name.to_string()).is_none() => Err(mistake(
                name,
                format!("there is no width `{name}`"),
                format!("did you mean `{width}`?"),
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn builtin(&self, builtin: &Builtin) -> Result<()> {
        let place = if builtin.name == "with" {
            Place::Other
        } else {
            Place::Number
        };
        builtin
            .args
            .iter()
            .try_for_each(|argument| self.scope.check_times(argument, place))
    }

    /// Refuses what can never be an instruction's operand.
    pub(super) fn refuse_non_operand(&self, operand: &Operand, seen: &Seen) -> Result<()> {
        let OperandKind::Rust(expr) = &operand.kind else {
            return Ok(());
        };
        let (what, help) = match (&**expr, seen) {
            (_, Seen::Float) => (
                "x86 has no floating-point immediates",
                format!(
                    "read it from memory, with its type: `constant({})`",
                    typed_float(&quoted(expr))
                ),
            ),
            (Expr::Lit(literal), _) => match &literal.lit {
                Lit::Char(char) => (
                    "a `char` is not an operand",
                    format!("write `b{:?}`", char.value()),
                ),
                Lit::Bool(_) => ("a `bool` is not an operand", "write `0` or `1`".into()),
                Lit::Int(_) => return Ok(()),
                _ => (
                    "a string is not an operand",
                    "put its bytes in memory: `constant(&b\"..\"[..])`".into(),
                ),
            },
            _ if matches!(self.scope.meaning(expr), Some(Meaning::Array { .. })) => (
                "an array of variables is not an operand",
                format!("pick one: `{}[0]`", quoted(expr)),
            ),
            _ => return Ok(()),
        };
        Err(mistake(expr, what, help))
    }
}

fn typed_float(literal: &str) -> String {
    if literal.contains('f') {
        literal.into()
    } else {
        format!("{literal}f32")
    }
}
