//! Literals without a suffix, where Rust's default of `i32` or `f64` would silently give another
//! value than was meant.

use proc_macro2::TokenStream;
use syn::{BinOp, Block, Expr, Lit, Result, Stmt, UnOp};

use crate::errors::{mistake, quoted};

/// A `constant(..)` of nothing but such literals.
#[derive(Clone, Copy)]
pub struct UnsuffixedConstant {
    is_float: bool,
    pub count: u64,
}

impl UnsuffixedConstant {
    pub fn of(data: &Expr) -> Option<Self> {
        let one = |is_float| Some(Self { is_float, count: 1 });
        match data {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Float(float) if float.suffix().is_empty() => one(true),
                Lit::Int(int) if int.suffix().is_empty() => one(false),
                _ => None,
            },
            Expr::Paren(inner) => Self::of(&inner.expr),
            Expr::Unary(unary) => Self::of(&unary.expr),
            Expr::Reference(reference) => Self::of(&reference.expr),
            Expr::Binary(binary) => Self::of(&binary.right).and(Self::of(&binary.left)),
            Expr::Array(array) => {
                let elements = array.elems.iter().map(Self::of);
                let elements = elements.collect::<Option<Vec<_>>>()?;
                elements.first()?.times(elements.len() as u64)
            }
            Expr::Repeat(repeat) => match &*repeat.len {
                Expr::Lit(syn::ExprLit {
                    lit: Lit::Int(len), ..
                }) => Self::of(&repeat.expr)?.times(len.base10_parse().ok()?),
                _ => None,
            },
            _ => None,
        }
    }

    fn times(self, factor: u64) -> Option<Self> {
        let count = self.count.checked_mul(factor)?;
        Some(Self { count, ..self })
    }

    /// Refuses it if each of the possible `reads`, in bytes, stops short of its end, and one of
    /// them shows that narrower elements were meant.
    pub fn check_reads(self, reads: &[u8], operand: &TokenStream) -> Result<()> {
        let (default, element) = if self.is_float {
            ("f64", 8)
        } else {
            ("i32", 4)
        };
        let bytes = self.count.saturating_mul(element);
        let stops_short = |&read: &u8| read != 0 && u64::from(read) < bytes;
        let meant = |&read: &u8| {
            let fills = |element| self.count.checked_mul(element) == Some(read.into());
            let ty = match self.is_float {
                true if fills(4) || read == 4 => "f32",
                // The low bytes of one integer are that integer.
                false if self.count > 1 && fills(2) => "u16",
                false if self.count > 1 && fills(1) => "u8",
                _ => return None,
            };
            Some((read, ty))
        };
        match reads.iter().find_map(meant) {
            Some((read, ty)) if reads.iter().all(stops_short) => Err(mistake(
                operand,
                format!(
                    "this reads {read} of the {bytes} bytes of `{}`, because a literal without a suffix is an `{default}`",
                    quoted(operand)
                ),
                format!(
                    "give the constant's first literal a suffix, such as `{ty}`; `{default}` says that you mean this"
                ),
            )),
            _ => Ok(()),
        }
    }
}

/// The type that an expression such as `1 << k` takes from its variable, as with a `let` in Rust.
///
/// Narrower types need none, since an `i32` holds their values. Native ones get 64 bits, because
/// the target need not be the host.
pub fn adopted_type(expr: &Expr, variable_type: &str) -> Option<&'static str> {
    let (ty, is_signed) = match variable_type {
        "u32" => ("u32", false),
        "u64" => ("u64", false),
        "i64" | "isize" | "usize" => ("i64", true),
        _ => return None,
    };
    is_untyped(expr, is_signed).then_some(ty)
}

/// Whether only integer literals without a suffix decide its type.
fn is_untyped(expr: &Expr, may_negate: bool) -> bool {
    use BinOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};
    let untyped = |expr: &Expr| is_untyped(expr, may_negate);
    let ends_untyped =
        |block: &Block| matches!(block.stmts.last(), Some(Stmt::Expr(tail, None)) if untyped(tail));
    match expr {
        Expr::Lit(literal) => matches!(&literal.lit, Lit::Int(int) if int.suffix().is_empty()),
        Expr::Paren(inner) => untyped(&inner.expr),
        Expr::Unary(unary) => match unary.op {
            UnOp::Neg(_) => may_negate && untyped(&unary.expr),
            UnOp::Not(_) => untyped(&unary.expr),
            _ => false,
        },
        Expr::Binary(binary) => match binary.op {
            Shl(_) | Shr(_) => untyped(&binary.left),
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitAnd(_) | BitOr(_) | BitXor(_) => {
                untyped(&binary.left) && untyped(&binary.right)
            }
            _ => false,
        },
        Expr::Block(block) => ends_untyped(&block.block),
        Expr::If(choice) => {
            let otherwise = choice.else_branch.as_ref();
            ends_untyped(&choice.then_branch) && otherwise.is_some_and(|(_, expr)| untyped(expr))
        }
        Expr::Match(choice) => choice.arms.iter().all(|arm| untyped(&arm.body)),
        _ => false,
    }
}
