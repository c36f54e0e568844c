//! Jump tables.

use std::borrow::Borrow;
use std::panic::Location;

use super::dialect::Dialect;
use super::var_type::{Dynamic, Is, Variable};
use super::variables::AsVar;
use crate::Label;
use crate::compiler::Compiler;
use crate::compiler::request::OutOfRange;

#[diagnostic::on_unimplemented(
    message = "the index of a jump table cannot have the type `{Self}`",
    label = "expected a variable of native width",
    note = "widen a narrower variable into a `usize` with an instruction that extends it"
)]
pub trait TableIndex {}

#[diagnostic::do_not_recommend]
impl<T: Variable> TableIndex for T where T::Shape: Is<u64> {}
#[diagnostic::do_not_recommend]
impl TableIndex for Dynamic {}

/// # Branches
///
/// These may change the flags.
impl<A: Dialect> Compiler<A> {
    /// Jumps to `labels[index]`, or traps if there is none. The index has native width.
    #[inline]
    #[track_caller]
    pub fn jmp_table(&mut self, index: impl AsVar<Type: TableIndex>, labels: &[Label]) {
        let index = index.erased();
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
        let (index, default) = (index.erased(), OutOfRange::JumpTo(*default.borrow()));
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
        let index = index.erased();
        (self.0).jump_table(index, labels, OutOfRange::Unchecked, Location::caller());
    }
}
