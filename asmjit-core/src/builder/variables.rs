//! Making variables and stack areas, and steering the allocator.

use std::panic::Location;

use super::dialect::Dialect;
use super::int::Int;
use super::value::Source;
use super::var::Var;
use super::var_type::{Variable, VariableOf};
use crate::compiler::Compiler;
use crate::compiler::record::at_once;
use crate::error::Site;
use crate::operand::{Address, Base};

/// A variable, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "expected a variable of the generated function, found `{Self}`",
    label = "not a `Var`"
)]
pub trait AsVar: Copy {
    type Type: Variable;

    fn var(self) -> Var<Self::Type>;
}

#[diagnostic::do_not_recommend]
impl<T: Variable> AsVar for Var<T> {
    type Type = T;

    #[inline]
    fn var(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<V: AsVar> AsVar for &V {
    type Type = V::Type;

    #[inline]
    fn var(self) -> Var<V::Type> {
        (*self).var()
    }
}

/// # Variables
impl<A: Dialect> Compiler<A> {
    /// A new variable of the current function, with no value yet.
    #[inline]
    #[track_caller]
    pub fn var<T: VariableOf<A>>(&mut self) -> Var<T> {
        self.named_var("")
    }

    /// A new variable that listings and errors call `name`.
    #[inline]
    #[track_caller]
    pub fn named_var<T: VariableOf<A>>(&mut self, name: &'static str) -> Var<T> {
        self.var_at(name, Location::caller())
    }

    /// One copy for each type, in which all that depends on the view folds away.
    #[inline(never)]
    pub(super) fn var_at<T: Variable>(&mut self, name: &'static str, site: Site) -> Var<T> {
        Var::new(self.new_var(T::VIEW, name, site))
    }

    /// `count` new variables. More than 2²⁴ at once are an error, and give none.
    #[track_caller]
    pub fn vars<T: VariableOf<A>>(&mut self, count: usize) -> Vec<Var<T>> {
        self.named_vars("", count)
    }

    /// `count` new variables that listings and errors call `name`.
    #[track_caller]
    pub fn named_vars<T: VariableOf<A>>(
        &mut self,
        name: &'static str,
        count: usize,
    ) -> Vec<Var<T>> {
        let site = Location::caller();
        if let Err(error) = at_once(count, site) {
            self.report(error);
            return Vec::new();
        }
        (0..count).map(|_| self.var_at(name, site)).collect()
    }

    /// Gives `var` the value of a variable or memory of its class and width, or of a Rust number
    /// or pointer. It picks the instruction, and leaves the flags alone.
    #[inline]
    #[track_caller]
    pub fn assign<T: Variable>(&mut self, var: Var<T>, value: impl Source<T, A>) {
        self.assign_var(var.erased(), value.value(), Location::caller());
    }

    /// Gives all of `var` an arbitrary value, and emits nothing. It says that the next read does
    /// not depend on the value, as where two conditional moves cover every case.
    #[inline]
    #[track_caller]
    pub fn undefined(&mut self, var: impl AsVar) {
        self.forget_value(var.var().erased(), Location::caller());
    }

    /// `size` bytes of the function's frame, at a multiple of `alignment`, a power of two.
    #[inline]
    #[track_caller]
    pub fn stack(&mut self, size: impl Int, alignment: impl Int) -> A::Mem {
        let base = Base::Stack(self.new_stack(size.imm(), alignment.imm(), Location::caller()));
        A::mem(Address::at(base))
    }

    /// The lower its priority, the later a variable is spilled; the default is 10.
    ///
    /// Priority 0 is never spilled and has no slot. Where that is impossible, `finish` names the
    /// variable.
    #[inline]
    #[track_caller]
    pub fn set_priority(&mut self, var: impl AsVar, priority: impl Int) {
        self.set_var_priority(var.var().erased(), priority.imm(), Location::caller());
    }

    /// Puts `var` in a register here.
    #[inline]
    #[track_caller]
    pub fn alloc(&mut self, var: impl AsVar) {
        self.fetch(var.var().erased(), Location::caller());
    }

    /// Puts `var` in its slot here, which frees its register.
    #[inline]
    #[track_caller]
    pub fn spill(&mut self, var: impl AsVar) {
        self.evict(var.var().erased(), Location::caller());
    }
}
