//! Finds Rust code that treats a JIT variable as if it had its value already.

use syn::{BinOp, Error, Expr, Pat, Result, UnOp};

use super::scope::{Known, Meaning, Scope};
use crate::errors::{mistake, quoted};
use crate::types::{Class, width_kind};

/// Where a Rust expression stands, which decides what its author meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    If,
    While,
    For,
    Match,
    Address,
    Condition,
    /// It must be a Rust value, not a variable.
    Number,
    Other,
}

fn no_value(variable: &Expr, help: impl std::fmt::Display) -> Error {
    let what = format!(
        "`{}` is a JIT variable: it has no value until the generated code runs",
        quoted(variable)
    );
    mistake(variable, what, help)
}

impl Scope {
    pub fn check_times(&self, expr: &Expr, place: Place) -> Result<()> {
        let needs_value = !matches!(place, Place::Address | Place::Condition | Place::Other);
        let Some((variable, user)) = self.first_misuse(expr, needs_value.then_some(expr)) else {
            return Ok(());
        };
        let name = quoted(variable);
        let or_rust =
            format!("if `{name}` is meant to be a Rust value, drop the type from its `let`");
        let help = match (place, user) {
            (Place::If, _) => format!("write `jit if` to test it at run time; {or_rust}"),
            (Place::While, _) => format!("write `jit while` to test it at run time; {or_rust}"),
            (Place::For, _) => format!("write `jit while i < {name} {{ .. }}` to loop at run time; {or_rust}"),
            (Place::Match, _) => "choose with `jit if`, or with `jmp_table(index, &labels)`".into(),
            (Place::Number, _) => format!("this number is needed while generating; {or_rust}"),
            (_, Expr::Index(index)) if std::ptr::eq(&*index.expr, variable) => {
                format!("memory is written `[{name} + offset]`, with the offset in bytes")
            }
            (_, Expr::Index(index)) if width_kind(&quoted(&index.expr)).is_some() => {
                format!("`{}` is memory only as an operand, or after a variable type: `let t: i32 = ..;`", quoted(user))
            }
            (_, Expr::Index(_)) => {
                format!("to look it up at run time, write `let t = constant(&table[..]);` and `dword[t + {name} * 4]`; {or_rust}")
            }
            (_, Expr::Unary(unary)) if matches!(unary.op, UnOp::Deref(_)) => format!("the memory that it points to is `[{name}]`"),
            (_, Expr::Cast(_)) => {
                format!("take a view such as `{name}.r32()` or `{name}.cast::<T>()`, or widen it with `movzx`, `movsx` or `movsxd`")
            }
            (Place::Address, _) => "an address is `[base + index * scale + displacement]`; compute anything else with instructions first".into(),
            (Place::Condition, _) => "a condition only compares; compute the value with instructions first".into(),
            _ => format!("compute with instructions, such as `add({name}, 1)`; {or_rust}"),
        };
        Err(no_value(variable, help))
    }

    /// The first variable whose value Rust would need, and the expression that needs it.
    fn first_misuse<'a>(
        &self,
        expr: &'a Expr,
        user: Option<&'a Expr>,
    ) -> Option<(&'a Expr, &'a Expr)> {
        if let Some(user) = user
            && self.variable(expr).is_some()
        {
            return Some((expr, user));
        }
        let value = |inner: &'a Expr| self.first_misuse(inner, Some(expr));
        let passed = |inner: &'a Expr| self.first_misuse(inner, None);
        match expr {
            Expr::Paren(inner) => self.first_misuse(&inner.expr, user),
            Expr::Binary(binary) => value(&binary.left).or_else(|| value(&binary.right)),
            Expr::Unary(unary) => value(&unary.expr),
            Expr::Cast(cast) => value(&cast.expr),
            Expr::Range(range) => range
                .start
                .iter()
                .chain(&range.end)
                .find_map(|end| value(end)),
            // A map could have variables as keys, but only by reference.
            Expr::Index(index) => value(&index.expr).or_else(|| value(&index.index)),
            Expr::If(choice) => value(&choice.cond),
            Expr::Let(binding) => passed(&binding.expr),
            Expr::Assign(assignment) => passed(&assignment.right),
            Expr::Reference(reference) => passed(&reference.expr),
            Expr::Call(call) => call.args.iter().find_map(passed),
            Expr::MethodCall(call) => {
                passed(&call.receiver).or_else(|| call.args.iter().find_map(passed))
            }
            _ => None,
        }
    }

    /// `let t = x;`
    pub fn check_rust_let(&self, pattern: &Pat, value: &Expr) -> Result<()> {
        match (pattern, self.meaning(value)) {
            (Pat::Ident(name), Some(Meaning::Variable(known))) => {
                let (name, variable, ty) = (&name.ident, quoted(value), &known.ty);
                Err(mistake(
                    value,
                    format!(
                        "this would make `{name}` another name for the JIT variable `{variable}`, not a copy of its value"
                    ),
                    format!("for a copy, write `let {name}: {ty} = {variable};`"),
                ))
            }
            _ => self.check_times(value, Place::Other),
        }
    }

    /// `x = y;` and `x += 1;`
    pub fn check_rust_statement(&self, expr: &Expr) -> Result<()> {
        let (target, operator, value) = match expr {
            Expr::Assign(assignment) => (&*assignment.left, None, &assignment.right),
            Expr::Binary(binary) if is_assignment(&binary.op) => {
                (&*binary.left, Some(&binary.op), &binary.right)
            }
            _ => return self.check_times(expr, Place::Other),
        };
        if let Expr::Unary(syn::ExprUnary {
            op: UnOp::Deref(_),
            expr: pointer,
            ..
        }) = target
            && self.variable(pointer).is_some()
        {
            let mnemonic = instruction_for(operator, None).unwrap_or("mov".into());
            return Err(no_value(
                pointer,
                format!(
                    "store through it with `{mnemonic}([{}], {})`",
                    quoted(pointer),
                    quoted(value)
                ),
            ));
        }
        // Rust may rearrange a `mut` array of variables.
        let rearranges = operator.is_none()
            && matches!(target, Expr::Index(index) if matches!(self.meaning(&index.expr), Some(Meaning::Array { mutable: true, .. })));
        let Some(known) = self.variable(target).filter(|_| !rearranges) else {
            return self
                .check_times(target, Place::Other)
                .and(self.check_times(expr, Place::Other));
        };
        let name = quoted(target);
        let is_simple = !matches!(**value, Expr::Binary(_));
        let fix = match instruction_for(operator, Some(&known)) {
            Some(mnemonic) => format!(
                "write `{mnemonic}({name}, {})`",
                if is_simple {
                    quoted(value)
                } else {
                    "..".into()
                }
            ),
            None => "use an instruction".into(),
        };
        Err(mistake(
            target,
            format!(
                "`{name}` is a JIT variable, and `{}` would run while generating, not in the generated code",
                operator.map_or("=".into(), quoted)
            ),
            format!("{fix}; if `{name}` is meant to be a Rust value, drop the type from its `let`"),
        ))
    }
}

fn is_assignment(operator: &BinOp) -> bool {
    let text = quoted(operator);
    text.ends_with('=') && !["==", "!=", "<=", ">="].contains(&text.as_str())
}

/// The instruction that does what `=` or `+=` says, to this variable or to memory.
fn instruction_for(operator: Option<&BinOp>, variable: Option<&Known>) -> Option<String> {
    use asmjit_table::x86::Kind;
    let signed = variable.is_some_and(|known| known.ty.starts_with('i'));
    let class = variable
        .and_then(|known| known.class)
        .unwrap_or(Class::Native);
    let stem = match (operator, class) {
        (None, Class::Vector(Kind::Xmm)) => "movaps",
        (None, Class::Vector(Kind::Ymm | Kind::Zmm)) => "vmovaps",
        (_, Class::Vector(_)) => return None,
        (None, _) => "mov",
        (Some(BinOp::AddAssign(_)), _) => "add",
        (Some(BinOp::SubAssign(_)), _) => "sub",
        (Some(BinOp::MulAssign(_)), Class::Float(_)) => "mul",
        (Some(BinOp::DivAssign(_)), Class::Float(_)) => "div",
        (_, Class::Float(_)) => return None,
        (Some(BinOp::MulAssign(_)), _) => "imul",
        (Some(BinOp::BitAndAssign(_)), _) => "and",
        (Some(BinOp::BitOrAssign(_)), _) => "or",
        (Some(BinOp::BitXorAssign(_)), _) => "xor",
        (Some(BinOp::ShlAssign(_)), _) => "shl",
        (Some(BinOp::ShrAssign(_)), _) => {
            if signed {
                "sar"
            } else {
                "shr"
            }
        }
        _ => return None,
    };
    Some(match class {
        Class::Float(Kind::M32) => format!("{stem}ss"),
        Class::Float(_) => format!("{stem}sd"),
        _ => stem.into(),
    })
}
