//! Jump tables, switches, and what is said about labels.

use std::borrow::Borrow;
use std::ops::RangeInclusive;
use std::panic::Location;

use super::dialect::Dialect;
use super::int::Int;
use super::var_type::{Dynamic, Is, Variable};
use super::variables::AsVar;
use crate::Label;
use crate::compiler::Compiler;
use crate::compiler::request::{OutOfRange, Targets};
use crate::imm::Imm;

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

#[diagnostic::on_unimplemented(
    message = "a variable of type `{Self}` cannot be matched",
    label = "expected an integer variable",
    note = "compare a float, a pointer or a `bool` with `jit if`"
)]
pub trait Switchable {}

macro_rules! switchable {
    ($($type:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Switchable for $type {}
    )*};
}
switchable!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize Dynamic);

/// Labels that many jumps go through, from [`Compiler::table`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    data: Label,
    index: usize,
}

#[diagnostic::on_unimplemented(
    message = "expected labels to jump to, found `{Self}`",
    label = "not a list of labels",
    note = "give a reference such as `&labels`, or the result of `table(&labels)`"
)]
pub trait Labels {
    fn targets(&self) -> Targets<'_>;
}

#[diagnostic::do_not_recommend]
impl<L: AsRef<[Label]> + ?Sized> Labels for &L {
    fn targets(&self) -> Targets<'_> {
        Targets::Labels((**self).as_ref())
    }
}

#[diagnostic::do_not_recommend]
impl<L: AsRef<[Label]> + ?Sized> Labels for &mut L {
    fn targets(&self) -> Targets<'_> {
        Targets::Labels((**self).as_ref())
    }
}

#[diagnostic::do_not_recommend]
impl Labels for Table {
    fn targets(&self) -> Targets<'_> {
        Targets::Shared(self.data, self.index)
    }
}

#[diagnostic::do_not_recommend]
impl Labels for &Table {
    fn targets(&self) -> Targets<'_> {
        (**self).targets()
    }
}

/// # Branches
///
/// These may change the flags.
impl<A: Dialect> Compiler<A> {
    /// Jumps to `labels[index]`, or traps if there is none. The index has native width, and
    /// `labels` is a reference to a list of them, or a [`Table`].
    #[inline]
    #[track_caller]
    pub fn jmp_table(&mut self, index: impl AsVar<Type: TableIndex>, labels: impl Labels) {
        let index = index.erased();
        self.jump_table(
            index,
            labels.targets(),
            OutOfRange::Trap,
            Location::caller(),
        );
    }

    /// Jumps to `labels[index]`, or to `default` if there is none. `labels` may be empty.
    #[inline]
    #[track_caller]
    pub fn jmp_table_or(
        &mut self,
        index: impl AsVar<Type: TableIndex>,
        labels: impl Labels,
        default: impl Borrow<Label>,
    ) {
        let (index, default) = (index.erased(), OutOfRange::JumpTo(*default.borrow()));
        self.jump_table(index, labels.targets(), default, Location::caller());
    }

    /// One table for any number of `jmp_table`s in one function. They share its bytes and agree on
    /// the registers, so a threaded interpreter grows only in step with its handlers.
    #[inline]
    #[track_caller]
    pub fn table(&mut self, labels: &[Label]) -> Table {
        let (data, index) = self.share_table(labels, Location::caller());
        Table { data, index }
    }

    /// Jumps to the label of the case that equals `value`, or to `default`. Dense cases get a
    /// table, and others a search. It is an error if one comes twice, or does not fit the type.
    #[track_caller]
    pub fn switch(
        &mut self,
        value: impl AsVar<Type: Switchable>,
        cases: &[(impl Int, Label)],
        default: impl Borrow<Label>,
    ) {
        // What is too wide for any variable stays so.
        let exact = |number: Imm| number.exact().unwrap_or(i128::MAX);
        let single = |&(number, label): &(_, Label)| {
            let number = exact(Int::imm(number));
            (number..=number, label)
        };
        let (value, site) = ((value.erased(), value.dynamic().ty()), Location::caller());
        let cases = &mut cases.iter().map(single);
        self.switch_on(value, cases, false, *default.borrow(), site);
    }

    /// The same for ranges, of which the first that holds `value` wins, as in a `match`.
    /// `i128::MIN` and `i128::MAX` stand for open ends.
    #[track_caller]
    pub fn switch_ranges(
        &mut self,
        value: impl AsVar<Type: Switchable>,
        cases: &[(RangeInclusive<i128>, Label)],
        default: impl Borrow<Label>,
    ) {
        let (value, site) = ((value.erased(), value.dynamic().ty()), Location::caller());
        let cases = &mut cases.iter().cloned();
        self.switch_on(value, cases, true, *default.borrow(), site);
    }

    /// Says that the code at `label` seldom runs, and so does all that only such code leads to. It
    /// goes after the epilog, and saves and restores by itself what its calls would destroy.
    #[inline]
    #[track_caller]
    pub fn set_cold(&mut self, label: impl Borrow<Label>) {
        self.mark_cold(*label.borrow(), Location::caller());
    }

    /// Says that from here on a signal handler may send execution to `label`, and emits nothing.
    ///
    /// The code at `label` expects only the function's stack pointer, frame pointer and globals.
    /// Each variable that it reads is stored whenever it is written, so it has its latest value.
    #[inline]
    #[track_caller]
    pub fn may_jump_to(&mut self, label: impl Borrow<Label>) {
        self.add_pad_edge(*label.borrow(), Location::caller());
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
    pub fn jmp_table(self, index: impl AsVar<Type: TableIndex>, labels: impl Labels) {
        let index = index.erased();
        (self.0).jump_table(
            index,
            labels.targets(),
            OutOfRange::Unchecked,
            Location::caller(),
        );
    }
}
