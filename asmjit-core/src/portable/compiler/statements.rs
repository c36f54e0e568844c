//! The statements that evaluate expressions: assignments, stores and conditional jumps.

use std::borrow::Borrow;
use std::panic::Location;
use std::sync::atomic::Ordering;

use super::arguments::Passes;
use super::dyn_value::AnyValue;
use super::dyn_var::{Assignable, are_alike};
use super::state::{Compiler, lower};
use crate::abi::ValueType;
use crate::compiler::request::Comparison;
use crate::error::Site;
use crate::portable::tree::{Checked, Lane, Node, Op, Reg, Term, Ty};
use crate::portable::typed::classes::{Boolean, Ordered, Stores, Vector};
use crate::portable::typed::expression::{Beside, Expression, Operand, term_as};
use crate::portable::typed::pointers::MutPointer;
use crate::portable::typed::types::{Integer, Number, Simd, VarType};
use crate::{ErrorKind, Label};

macro_rules! checked {
    ($($(#[$doc:meta])* $name:ident: $how:ident;)*) => {$(
        $(#[$doc])*
        #[inline]
        #[track_caller]
        pub fn $name<T: Integer>(
            &mut self,
            var: impl Assignable<Type = T>,
            a: impl Operand<T>,
            b: impl Operand<T>,
            overflow: impl Borrow<Label>,
        ) {
            let operands = Node::binary(Op::Identity, <T as VarType>::TY, a.term(), b.term());
            self.check(Checked::$how, var.reg(), operands, *overflow.borrow(), Location::caller());
        }
    )*};
}

/// # Statements
///
/// Each evaluates its expressions here, and may change the flags.
impl Compiler {
    /// Gives `var` the value of an expression, which may mention it.
    #[inline]
    #[track_caller]
    pub fn assign<T, V: Passes<T>>(&mut self, var: impl Assignable<Type = T>, value: V) {
        match V::IS_DYNAMIC {
            false => self.assign_node(var.reg(), value.node(), Location::caller()),
            true => self.assign_dynamic(var.reg(), value.erase(), Location::caller()),
        }
    }

    /// Evaluates an expression for its effect, such as an atomic store or update.
    #[inline]
    #[track_caller]
    pub fn evaluate(&mut self, expression: impl Expression) {
        self.perform(expression.node(), Location::caller());
    }

    /// Stores a scalar, or all lanes of a vector, from `pointer` on. It need not be aligned.
    #[inline]
    #[track_caller]
    pub fn write<P: MutPointer>(
        &mut self,
        pointer: impl Expression<Type = P>,
        value: impl Expression<Type: Stores<P::Pointee>>,
    ) {
        self.put(
            Op::Write,
            [pointer.term(), value.term(), Term::None],
            Location::caller(),
        );
    }

    /// Stores the first `count` lanes, and touches no other memory. `count` may be more than there
    /// are lanes.
    #[inline]
    #[track_caller]
    pub fn write_first<P: MutPointer<Pointee: Number>>(
        &mut self,
        pointer: impl Expression<Type = P>,
        count: impl Operand<usize>,
        value: impl Operand<Simd<P::Pointee>>,
    ) {
        let args = [
            pointer.term(),
            term_as::<Simd<P::Pointee>>(value),
            count.term(),
        ];
        self.put(Op::WriteFirst, args, Location::caller());
    }

    /// Stores each lane `as` the pointee, from `pointer` on.
    #[inline]
    #[track_caller]
    pub fn write_cast<P: MutPointer<Pointee: Number>>(
        &mut self,
        pointer: impl Expression<Type = P>,
        value: impl Expression<Type: Vector>,
    ) {
        let op = Op::WriteCast(<P::Pointee as VarType>::TY.lane);
        self.put(
            op,
            [pointer.term(), value.term(), Term::None],
            Location::caller(),
        );
    }

    /// Orders memory as `std::sync::atomic::fence` does.
    #[track_caller]
    pub fn fence(&mut self, order: Ordering) {
        self.put(
            Op::Fence(order),
            [Term::None, Term::None, Term::None],
            Location::caller(),
        );
    }

    checked! {
        /// Gives `var` the sum, or if that overflows leaves it as it is and jumps.
        checked_add: Add;
        /// Gives `var` the difference, or if that overflows leaves it as it is and jumps.
        checked_sub: Sub;
        /// Gives `var` the product, or if that overflows leaves it as it is and jumps.
        checked_mul: Mul;
        /// Gives `var` the quotient, or for a zero `b` or `MIN / -1` leaves it as it is and jumps.
        checked_div: Div;
    }

    /// Jumps to `label` if `left comparison right` holds. As in Rust, only `Ne` holds for NaN.
    #[inline]
    #[track_caller]
    pub fn jump_if<L: Expression>(
        &mut self,
        left: L,
        comparison: Comparison,
        right: impl Beside<L::Type, Joint: Ordered>,
        label: impl Borrow<Label>,
    ) {
        let truth = Node::binary(Op::Compare(comparison), Ty::BOOL, left.term(), right.term());
        self.branch(truth, true, *label.borrow(), Location::caller());
    }

    /// Jumps to `label` exactly when [`jump_if`](Self::jump_if) would not.
    #[inline]
    #[track_caller]
    pub fn jump_unless<L: Expression>(
        &mut self,
        left: L,
        comparison: Comparison,
        right: impl Beside<L::Type, Joint: Ordered>,
        label: impl Borrow<Label>,
    ) {
        let truth = Node::binary(Op::Compare(comparison), Ty::BOOL, left.term(), right.term());
        self.branch(truth, false, *label.borrow(), Location::caller());
    }

    /// Jumps to `label` if a `bool` is true, such as `a.lt(b).and(!m.any())`.
    #[inline]
    #[track_caller]
    pub fn jump_if_true(
        &mut self,
        truth: impl Expression<Type: Boolean>,
        label: impl Borrow<Label>,
    ) {
        self.branch(truth.node(), true, *label.borrow(), Location::caller());
    }

    /// Jumps to `label` if a `bool` is false.
    #[inline]
    #[track_caller]
    pub fn jump_if_false(
        &mut self,
        truth: impl Expression<Type: Boolean>,
        label: impl Borrow<Label>,
    ) {
        self.branch(truth.node(), false, *label.borrow(), Location::caller());
    }

    pub(in crate::portable) fn assign_node(&mut self, to: Reg, node: Node, site: Site) {
        lower!(self, site, |cx| cx.assign_at_once(to, &node));
        node.release();
    }

    /// A Rust number takes the variable's type, since nothing has told rustc that of a literal.
    fn assign_dynamic(&mut self, to: Reg, value: AnyValue, site: Site) {
        let is_plain = matches!(value.ty, ValueType::Plain(_)) && value.high.is_none();
        let ty = value.term.ty();
        lower!(self, site, |cx| match value.term {
            Term::Const(..) if ty.is_general() && to.ty.is_general() => {
                let number = cx.value(&value.term);
                cx.c.assign_var(to.var(), number, site);
            }
            Term::Const(bits, _)
                if (ty, to.ty) == (Lane::F64.scalar(), Lane::F32.scalar()) && fits_single(bits) =>
            {
                cx.set(to, Term::float(f64::from_bits(bits), to.ty));
            }
            _ if is_plain && are_alike(ty, to.ty) => cx.assign_at_once(to, &value.term.into()),
            _ => {
                let found = if is_plain {
                    format!("one of type `{ty:?}`")
                } else if value.high.is_some() {
                    "one of 128 bits".into()
                } else {
                    "a struct".into()
                };
                cx.fail(
                    ErrorKind::Operand,
                    format!("expected a value of type `{:?}`, found {found}", to.ty),
                );
            }
        });
    }

    pub(in crate::portable) fn branch(
        &mut self,
        truth: Node,
        when: bool,
        label: Label,
        site: Site,
    ) {
        lower!(self, site, |cx| cx.branch_on_node(&truth, when, label));
        truth.release();
    }

    fn put(&mut self, op: Op, args: [Term; 3], site: Site) {
        let node = Node::new(op, args[1].ty(), args);
        lower!(self, site, |cx| cx.store(&node));
        node.release();
    }

    fn perform(&mut self, node: Node, site: Site) {
        lower!(self, site, |cx| match node.op {
            Op::AtomicStore(_) => cx.store(&node),
            _ => cx.discard(&node),
        });
    }

    fn check(&mut self, how: Checked, to: Reg, operands: Node, overflow: Label, site: Site) {
        lower!(self, site, |cx| cx.checked(how, to, &operands, overflow));
    }
}

/// Whether the `f64` with these bits stays finite as an `f32`, if it is.
fn fits_single(bits: u64) -> bool {
    let wide = f64::from_bits(bits);
    (wide as f32).is_finite() == wide.is_finite()
}
