//! Comparisons that jump, and jump tables.

use std::borrow::Borrow;
use std::panic::Location;

use super::dialect::Dialect;
use super::value::Source;
use super::var::Var;
use super::var_type::{Is, Variable};
use super::variables::AsVar;
use crate::Label;
use crate::abi::Scalar;
use crate::arch::Arch;
use crate::compiler::Compiler;
use crate::compiler::request::{Comparison, Condition, OutOfRange, Value};

#[diagnostic::on_unimplemented(
    message = "a variable of type `{Self}` cannot be compared",
    label = "expected an integer, pointer or float variable",
    note = "test a vector or a mask with an instruction that sets the flags"
)]
pub trait Comparable: Scalar {}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Comparable for T {}

#[diagnostic::on_unimplemented(
    message = "the index of a jump table cannot have the type `{Self}`",
    label = "expected a variable of native width",
    note = "widen a narrower variable into a `usize` with an instruction that extends it"
)]
pub trait TableIndex {}

#[diagnostic::do_not_recommend]
impl<T: Variable> TableIndex for T where T::Shape: Is<u64> {}

#[inline]
fn condition<T: Variable + Scalar, A: Arch>(
    left: Var<T>,
    comparison: Comparison,
    right: Value<'_, A>,
) -> Condition<'_, A> {
    Condition {
        left: left.erased(),
        ty: T::TYPE,
        comparison,
        right,
    }
}

/// # Branches
///
/// These may change the flags.
impl<A: Dialect> Compiler<A> {
    /// Jumps to `label` if `left comparison right` holds.
    ///
    /// The type of `left` picks the signed, unsigned or float comparison. As in Rust, only `Ne`
    /// holds for NaN.
    #[inline]
    #[track_caller]
    pub fn jump_if<V: AsVar<Type: Comparable>>(
        &mut self,
        left: V,
        comparison: Comparison,
        right: impl Source<V::Type, A>,
        label: Label,
    ) {
        let condition = condition(left.var(), comparison, right.value());
        self.branch_if(condition, true, label, Location::caller());
    }

    /// Jumps to `label` exactly when [`jump_if`](Self::jump_if) would not. With NaN, that differs
    /// from the opposite comparison.
    #[inline]
    #[track_caller]
    pub fn jump_unless<V: AsVar<Type: Comparable>>(
        &mut self,
        left: V,
        comparison: Comparison,
        right: impl Source<V::Type, A>,
        label: Label,
    ) {
        let condition = condition(left.var(), comparison, right.value());
        self.branch_if(condition, false, label, Location::caller());
    }

    /// Jumps to `labels[index]`, or traps if there is none. The index has native width.
    #[inline]
    #[track_caller]
    pub fn jmp_table(&mut self, index: impl AsVar<Type: TableIndex>, labels: &[Label]) {
        let index = index.var().erased();
        self.jump_table(index, labels, OutOfRange::Trap, Location::caller());
    }

    /// Jumps to `labels[index]`, or to `default` if there is none. `labels` may be empty.
    #[inline]
    #[track_caller]
    pub fn jmp_table_or(
        &mut self,
        index: impl AsVar<Type: TableIndex>,
        labels: &[Label],
        default: impl Borrow<Label>,
    ) {
        let (index, default) = (index.var().erased(), OutOfRange::JumpTo(*default.borrow()));
        self.jump_table(index, labels, default, Location::caller());
    }

    /// Leaves the range check out of a jump table: `c.unchecked().jmp_table(index, &labels)`.
    #[inline]
    pub fn unchecked(&mut self) -> Unchecked<'_, A> {
        Unchecked(self)
    }
}

/// The value of [`Compiler::unchecked`].
#[derive(Debug)]
#[must_use = "it does nothing without a jump: `c.unchecked().jmp_table(..)`"]
pub struct Unchecked<'a, A: Dialect>(&'a mut Compiler<A>);

impl<A: Dialect> Unchecked<'_, A> {
    /// Jumps to `labels[index]`. It is undefined behaviour to run this with an index past the end.
    #[inline]
    #[track_caller]
    pub fn jmp_table(self, index: impl AsVar<Type: TableIndex>, labels: &[Label]) {
        let index = index.var().erased();
        (self.0).jump_table(index, labels, OutOfRange::Unchecked, Location::caller());
    }
}
