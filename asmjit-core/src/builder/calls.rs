//! Calls whose signature rustc knows.

use std::panic::Location;

use super::arguments::Arguments;
use super::closure::Closure;
use super::dialect::Dialect;
use super::import::{Import, Importable};
use super::value::{AsValue, Half};
use super::var::Var;
use super::var_type::{Is, Variable};
use crate::abi::{Abi, ExternFn, Fixed, FnType, Signature};
use crate::arch::Arch;
use crate::compiler::Compiler;
use crate::compiler::request::{Callee, Value};
use crate::{Func, JitFn, Link, WeakLink};

/// Something to call.
#[diagnostic::on_unimplemented(
    message = "generated code cannot call `{Self}`",
    label = "expected an `extern` function pointer, a variable of such a type, a `&JitFn` or a `Func`",
    note = "cast a function's name to its type: `sin as unsafe extern \"C\" fn(f64) -> f64`"
)]
pub trait Callable {
    /// A tuple.
    type Params;
    type Output;
    /// `Fixed` or `Variadic`.
    type Arity;

    #[track_caller]
    fn resolve<A: Dialect>(&self, compiler: &mut Compiler<A>) -> (Callee, Signature);
}

/// A function of this process, whose C convention is the host's even where the target's differs.
#[inline]
fn on_host<A: Arch>(
    compiler: &Compiler<A>,
    address: usize,
    mut signature: Signature,
) -> (Callee, Signature) {
    if compiler.is_64_bit == cfg!(target_pointer_width = "64") {
        signature.convention = signature.convention.on_host();
    }
    (Callee::Address(address as u64), signature)
}

macro_rules! callables {
    ($([$($generics:tt)*] $($type:ty),+: $fn:ty, $arity:ty, |$this:ident, $compiler:pat_param| $resolve:expr;)*) => {
        $(callables!(@ [$($generics)*] [$($type),+] $fn, $arity, |$this, $compiler| $resolve);)*
    };
    (@ $generics:tt [$($type:ty),+] $fn:ty, $arity:ty, |$this:ident, $compiler:pat_param| $resolve:expr) => {
        $(callables!(@@ $generics $type, $fn, $arity, |$this, $compiler| $resolve);)+
    };
    (@@ [$($generics:tt)*] $type:ty, $fn:ty, $arity:ty, |$this:ident, $compiler:pat_param| $resolve:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Callable for $type {
            type Params = <$fn as FnType>::Params;
            type Output = <$fn as FnType>::Output;
            type Arity = $arity;

            #[inline]
            fn resolve<A: Dialect>(&self, $compiler: &mut Compiler<A>) -> (Callee, Signature) {
                let $this = self;
                $resolve
            }
        }
    };
}

callables! {
    [F: ExternFn] F: F::Fn, F::Arity,
        |pointer, compiler| on_host(compiler, pointer.address(), F::SIGNATURE);
    [F: ExternFn] Var<F>, &Var<F>: F::Fn, F::Arity,
        |var, _| (Callee::Var(var.erased()), F::SIGNATURE);
    [F: FnType, Conv: Abi] Func<F, Conv>, &Func<F, Conv>: F, Fixed,
        |func, _| (Callee::Function(func.label), F::SIGNATURE.with_convention(Conv::CONVENTION));
    [F: FnType, Conv: Abi] &JitFn<F, Conv>: F, Fixed, |function, compiler| {
        compiler.keep_alive(function.owner(), Location::caller());
        if function.may_unwind() {
            compiler.may_unwind();
        }
        on_host(compiler, function.address(), F::SIGNATURE.with_convention(Conv::CONVENTION))
    };
    [F: FnType, Conv: Abi] &Link<F, Conv>: F, Fixed,
        |link, compiler| (&link.downgrade()).resolve(compiler);
    [F: FnType, Conv: Abi] &WeakLink<F, Conv>: F, Fixed, |link, compiler| {
        let (cell, owner) = WeakLink::clone(link).into_cell();
        compiler.keep_alive(owner, Location::caller());
        (Callee::Cell(cell), F::SIGNATURE.with_convention(Conv::CONVENTION.on_host()))
    };
    [F: FnType] Closure<F>, &Closure<F>: F, Fixed,
        |closure, _| (Callee::Closure(closure.kept), *closure.signature);
    [F: Importable] Import<F>, &Import<F>: F::Fn, F::Arity,
        |import, _| (Callee::Import(import.label), F::SIGNATURE);
}

/// The result type of a callee.
pub trait CallResult: Sized {
    /// `Var<Self>`, or `()`.
    type Place: Receives<Self>;

    #[track_caller]
    fn new_place<A: Dialect>(compiler: &mut Compiler<A>) -> Self::Place;
}

impl CallResult for () {
    type Place = ();

    #[inline]
    fn new_place<A: Dialect>(_: &mut Compiler<A>) {}
}

impl<T: Variable> CallResult for T {
    type Place = Var<T>;

    #[inline]
    fn new_place<A: Dialect>(compiler: &mut Compiler<A>) -> Var<T> {
        compiler.var_at("", Location::caller())
    }
}

/// Where a result of type `R` can go.
#[diagnostic::on_unimplemented(
    message = "the function returns `{R}`, which does not fit `{Self}`",
    label = "expected a variable of the result's class and width"
)]
pub trait Receives<R>: Copy {
    fn place<A: Arch>(&self) -> Option<Value<'_, A>>;
}

macro_rules! receivers {
    ($([$($generics:tt)*] $type:ty: $result:ty $(where [$($bounds:tt)*])?, |$this:pat_param| $place:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Receives<$result> for $type where $($($bounds)*)? {
            #[inline]
            fn place<A: Arch>(&self) -> Option<Value<'_, A>> {
                let $this = self;
                $place
            }
        }
    )*};
}

receivers! {
    [R] (): R, |_| None;
    [R: Variable, T: Variable] Var<T>: R where [T::Shape: Is<R::Shape>], |var| Some(var.value());
    [L: Half, H: Half] (Var<L>, Var<H>): i64, |pair| Some(pair.value());
    [L: Half, H: Half] (Var<L>, Var<H>): u64, |pair| Some(pair.value());
}

/// # Calls
///
/// Live variables survive a call; the flags do not.
impl<A: Dialect> Compiler<A> {
    /// Calls `function` with a tuple of arguments, and gives its result as a new variable, or `()`.
    ///
    /// `function` is an `extern` function pointer, variadic or not; a variable of such a type; a
    /// `&JitFn`, of which the new code holds a clone; a `&Link`; or a `Func`, a
    /// [`closure`](Self::closure) or an [`import`](Self::import) of this `Compiler`.
    ///
    /// An argument is a variable or a Rust value of the parameter's type, or memory of its width.
    /// A `*mut T` passes for a `*const T`, a pair `(low, high)` of 32-bit variables for a 64-bit
    /// integer, and a variadic `f32` is promoted.
    ///
    /// ```
    /// use asmjit::x86::{Compiler, FrameStyle, Target};
    ///
    /// extern "C" fn power(base: f64, exponent: i32) -> f64 {
    ///     base.powi(exponent)
    /// }
    ///
    /// let mut c = Compiler::new(Target::host());
    /// let cube = c.declare::<fn(f64) -> f64>();
    /// c.begin(cube, FrameStyle::Framed);
    /// let x = c.param::<f64>(0);
    /// let result = c.invoke(power as extern "C" fn(f64, i32) -> f64, (x, 3));
    /// c.return_value(result);
    /// c.end();
    ///
    /// let cube = c.finish()?.load()?.get(cube)?;
    /// assert_eq!(unsafe { cube.call(2.0) }, 8.0);
    /// # Ok::<(), asmjit::Error>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn invoke<P, V, R: CallResult>(
        &mut self,
        function: impl Callable<Params = P, Arity = V, Output = R>,
        arguments: impl Arguments<P, V, A>,
    ) -> R::Place {
        let result = R::new_place(self);
        self.invoke_into(result, function, arguments);
        result
    }

    /// [`invoke`](Self::invoke) with a place for the result: a variable, a pair `(low, high)` of
    /// 32-bit variables for a 64-bit integer, or `()` to drop it.
    #[inline]
    #[track_caller]
    pub fn invoke_into<P, V, R>(
        &mut self,
        result: impl Receives<R>,
        function: impl Callable<Params = P, Arity = V, Output = R>,
        arguments: impl Arguments<P, V, A>,
    ) {
        let (callee, signature) = function.resolve(self);
        let arguments = arguments.erase();
        self.call_function(
            callee,
            &signature,
            arguments.as_ref(),
            result.place(),
            Location::caller(),
        );
    }
}
