//! Making variables and stack areas, and steering the allocator.

use std::cell::RefCell;
use std::panic::Location;

use super::value::Source;
use crate::error::Site;
use crate::x86::builder::emitter::allows_at_once;
use crate::x86::builder::int::Int;
use crate::x86::builder::var_type::{Physical, VarType};
use crate::x86::instruction::{Address, Base, Reg};
use crate::x86::{Assembler, Compiler, Mem, Var};

/// A variable, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "expected a variable of the generated function, found `{Self}`",
    label = "not a `Var`"
)]
pub trait AsVar: Copy {
    type Type: VarType;

    fn var(self) -> Var<Self::Type>;
}

#[diagnostic::do_not_recommend]
impl<T: VarType> AsVar for Var<T> {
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
impl Compiler {
    /// A new variable of the current function, with no value yet.
    #[inline]
    #[track_caller]
    pub fn var<T: VarType>(&mut self) -> Var<T> {
        self.named_var("")
    }

    /// A new variable that listings and errors call `name`.
    #[inline]
    #[track_caller]
    pub fn named_var<T: VarType>(&mut self, name: &'static str) -> Var<T> {
        self.var_at(name, Location::caller())
    }

    /// One copy for each type, in which all that depends on the view folds away.
    #[inline(never)]
    fn var_at<T: VarType>(&mut self, name: &'static str, site: Site) -> Var<T> {
        Var::new(self.new_var(T::VIEW, name, site))
    }

    /// `count` new variables. More than 2²⁴ at once are an error, and give none.
    #[track_caller]
    pub fn vars<T: VarType>(&mut self, count: usize) -> Vec<Var<T>> {
        self.named_vars("", count)
    }

    /// `count` new variables that listings and errors call `name`.
    #[track_caller]
    pub fn named_vars<T: VarType>(&mut self, name: &'static str, count: usize) -> Vec<Var<T>> {
        let site = Location::caller();
        if !allows_at_once(self, count, site) {
            return Vec::new();
        }
        (0..count).map(|_| self.var_at(name, site)).collect()
    }

    /// Gives `var` the value of a variable or memory of its class and width, or of a Rust number
    /// or pointer. It picks the instruction, and leaves the flags alone.
    #[inline]
    #[track_caller]
    pub fn assign<T: VarType>(&mut self, var: Var<T>, value: impl Source<T>) {
        self.assign_var(var.erased(), value.value(), Location::caller());
    }

    /// Gives all of `var` an arbitrary value, and emits nothing. It says that the next read does
    /// not depend on the value, as in `cmovz(var, a); cmovnz(var, b)`.
    #[inline]
    #[track_caller]
    pub fn undefined(&mut self, var: impl AsVar) {
        self.forget_value(var.var().erased(), Location::caller());
    }

    /// `size` bytes of the function's frame, at a multiple of `alignment`, a power of two.
    #[inline]
    #[track_caller]
    pub fn stack(&mut self, size: impl Int, alignment: impl Int) -> Mem {
        let base = Base::Stack(self.new_stack(size.imm(), alignment.imm(), Location::caller()));
        Mem::new(Address {
            base,
            ..Address::EMPTY
        })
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
        self.pin(var.var().erased(), Location::caller());
    }

    /// Puts `var` in its slot here, which frees its register.
    #[inline]
    #[track_caller]
    pub fn spill(&mut self, var: impl AsVar) {
        self.evict(var.var().erased(), Location::caller());
    }

    /// Emits your own code in place of the store and the load of `var`.
    ///
    /// Each hook gets the register that holds the variable, or is to hold it. It must keep the
    /// flags and every other register. A variable of native width comes as a `Reg64` on any
    /// target: take its `r32()` on 32 bits. `var` must be a view of all the bytes that the function
    /// uses.
    #[track_caller]
    pub fn spill_with<T: VarType>(
        &mut self,
        var: Var<T>,
        on_spill: impl FnMut(&mut Assembler, T::Reg) + 'static,
        on_reload: impl FnMut(&mut Assembler, T::Reg) + 'static,
    ) {
        self.set_spill_hooks(
            var.erased(),
            erase_hook(on_spill),
            erase_hook(on_reload),
            Location::caller(),
        );
    }
}

type Hook = Box<dyn Fn(&mut Assembler, Reg)>;

fn erase_hook<R: Physical>(hook: impl FnMut(&mut Assembler, R) + 'static) -> Hook {
    // A hook cannot reach the `Compiler` that runs it, so it is never borrowed twice.
    let hook = RefCell::new(hook);
    Box::new(move |assembler, register| hook.borrow_mut()(assembler, R::of(register)))
}
