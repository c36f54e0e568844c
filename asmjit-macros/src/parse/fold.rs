//! Evaluates an expression of integer literals exactly, so that `1 << 31` is positive.

use syn::{BinOp, Error, Expr, Lit, Result, Type, UnOp};

/// A value, with the type that a suffix or a cast gave it.
#[derive(Clone, Copy)]
pub struct Folded {
    pub value: i128,
    pub ty: Option<IntegerType>,
}

#[derive(Clone, Copy)]
pub struct IntegerType {
    signed: bool,
    bits: u32,
    /// `isize` or `usize`, which may have fewer bits on the user's platform.
    native: bool,
}

impl IntegerType {
    fn named(name: &str) -> Option<Self> {
        let (sign, bits) = name.split_at_checked(1)?;
        let native = bits == "size";
        let bits = if native {
            64
        } else {
            bits.parse()
                .ok()
                .filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?
        };
        matches!(sign, "i" | "u").then_some(Self {
            signed: sign == "i",
            bits,
            native,
        })
    }

    fn wrap(self, value: i128) -> i128 {
        let unused = 128 - self.bits;
        if self.signed {
            (value << unused) >> unused
        } else {
            value & ((1 << self.bits) - 1)
        }
    }
}

/// `None` if it is not made of literals alone, or overflows its own type, which rustc reports.
pub fn fold(expr: &Expr) -> Result<Option<Folded>> {
    match evaluate(expr) {
        Ok(folded) => {
            Ok(Some(folded).filter(|f| f.ty.is_none_or(|ty| ty.wrap(f.value) == f.value)))
        }
        Err(Stop::NotLiteral) => Ok(None),
        Err(Stop::Undefined(why)) => Err(Error::new_spanned(expr, why)),
    }
}

enum Stop {
    NotLiteral,
    Undefined(&'static str),
}

pub const TOO_LARGE: &str = "this number is too large: an operand has at most 64 bits";
const OVERFLOW: Stop = Stop::Undefined(TOO_LARGE);

fn evaluate(expr: &Expr) -> std::result::Result<Folded, Stop> {
    match expr {
        Expr::Paren(inner) => evaluate(&inner.expr),
        Expr::Lit(literal) => match &literal.lit {
            Lit::Byte(byte) => Ok(Folded {
                value: byte.value().into(),
                ty: IntegerType::named("u8"),
            }),
            Lit::Int(int) => {
                let ty = match int.suffix() {
                    "" => None,
                    suffix => Some(IntegerType::named(suffix).ok_or(Stop::NotLiteral)?),
                };
                Ok(Folded {
                    value: int.base10_parse().map_err(|_| OVERFLOW)?,
                    ty,
                })
            }
            _ => Err(Stop::NotLiteral),
        },
        Expr::Unary(unary) => {
            let Folded { value, ty } = evaluate(&unary.expr)?;
            let value = match unary.op {
                UnOp::Neg(_) => value.checked_neg().ok_or(OVERFLOW)?,
                UnOp::Not(_) if ty.is_some_and(|ty| ty.native) => return Err(Stop::NotLiteral),
                UnOp::Not(_) => ty.map_or(!value, |ty| ty.wrap(!value)),
                _ => return Err(Stop::NotLiteral),
            };
            Ok(Folded { value, ty })
        }
        Expr::Cast(cast) => {
            let Type::Path(path) = &*cast.ty else {
                return Err(Stop::NotLiteral);
            };
            let ty = path
                .path
                .get_ident()
                .and_then(|name| IntegerType::named(&name.to_string()));
            let value = ty
                .ok_or(Stop::NotLiteral)?
                .wrap(evaluate(&cast.expr)?.value);
            Ok(Folded { value, ty })
        }
        Expr::Binary(binary) => {
            let (left, right) = (evaluate(&binary.left)?, evaluate(&binary.right)?);
            let (a, b) = (left.value, right.value);
            let shift =
                u32::try_from(b).map_err(|_| Stop::Undefined("this shift's count is out of range"));
            let mut ty = left.ty.or(right.ty);
            let value = match binary.op {
                BinOp::Div(_) | BinOp::Rem(_) if b == 0 => {
                    return Err(Stop::Undefined("this divides by zero"));
                }
                BinOp::Add(_) => a.checked_add(b),
                BinOp::Sub(_) => a.checked_sub(b),
                BinOp::Mul(_) => a.checked_mul(b),
                BinOp::Div(_) => a.checked_div(b),
                BinOp::Rem(_) => a.checked_rem(b),
                BinOp::BitAnd(_) => Some(a & b),
                BinOp::BitOr(_) => Some(a | b),
                BinOp::BitXor(_) => Some(a ^ b),
                BinOp::Shl(_) => {
                    ty = left.ty;
                    let exact = 2i128
                        .checked_pow(shift?)
                        .and_then(|power| a.checked_mul(power));
                    exact.map(|value| ty.map_or(value, |ty| ty.wrap(value)))
                }
                BinOp::Shr(_) => {
                    ty = left.ty;
                    Some(a >> shift?.min(127))
                }
                _ => return Err(Stop::NotLiteral),
            };
            Ok(Folded {
                value: value.ok_or(OVERFLOW)?,
                ty,
            })
        }
        _ => Err(Stop::NotLiteral),
    }
}
