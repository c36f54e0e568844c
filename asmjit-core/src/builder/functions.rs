//! Functions: declaring them, their parameters and their returns.

use std::borrow::Cow;
use std::panic::Location;

use super::dialect::Dialect;
use super::value::{AsValue, Half, Single, Source};
use super::var::Var;
use super::var_type::Variable;
use crate::abi::{Abi, C, FnType, Scalar};
use crate::arch::Arch;
use crate::compiler::Compiler;
use crate::compiler::request::Value;
use crate::error::Site;
use crate::operand::{Operand, Width};
use crate::view::View;
use crate::{Error, ErrorKind, Func, Label};

/// What `return` takes where the function's type is not known.
#[diagnostic::on_unimplemented(
    message = "a generated function cannot return `{Self}`",
    label = "expected a variable, memory, or a Rust number or pointer"
)]
pub trait Returned<A: Arch> {
    const MEMORY_BYTES: Option<u8> = None;

    fn returned(&self) -> Option<Value<'_, A>>;
}

#[diagnostic::do_not_recommend]
impl<A: Arch> Returned<A> for () {
    #[inline]
    fn returned(&self) -> Option<Value<'_, A>> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<A: Arch, V: AsValue<A> + Single> Returned<A> for V {
    const MEMORY_BYTES: Option<u8> = V::MEMORY_BYTES;

    #[inline]
    fn returned(&self) -> Option<Value<'_, A>> {
        Some(self.value())
    }
}

macro_rules! returned_pairs {
    ($($pair:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<A: Arch, L: Half, H: Half> Returned<A> for $pair {
            #[inline]
            fn returned(&self) -> Option<Value<'_, A>> {
                Some(self.value())
            }
        }
    )*};
}
returned_pairs!((Var<L>, Var<H>), &(Var<L>, Var<H>));

/// What a function whose result has the type `R` can return.
#[diagnostic::on_unimplemented(
    message = "this function returns `{R}`, not `{Self}`",
    label = "expected `{R}`",
    note = "a result is a variable or memory of the same class and width, or a Rust value of its kind; nothing widens implicitly"
)]
pub trait ReturnedAs<R, A: Arch>: Returned<A> {}

#[diagnostic::do_not_recommend]
impl<A: Arch> ReturnedAs<(), A> for () {}

#[diagnostic::do_not_recommend]
impl<A: Arch, R: Variable, V: Source<R, A> + Single> ReturnedAs<R, A> for V {}

#[diagnostic::do_not_recommend]
impl<A: Arch, L: Half, H: Half> ReturnedAs<i64, A> for (Var<L>, Var<H>) {}

#[diagnostic::do_not_recommend]
impl<A: Arch, L: Half, H: Half> ReturnedAs<u64, A> for (Var<L>, Var<H>) {}

/// # Functions
///
/// A function is declared, begun, given its parameters and its body, and ended.
///
/// ```
/// use asmjit::x86::{Compiler, Emitter, FrameStyle, Target};
///
/// let mut c = Compiler::new(Target::host());
/// let sum = c.declare::<fn(i32, i32) -> i32>();
/// c.begin(sum, FrameStyle::Framed);
/// let (a, b) = (c.param::<i32>(0), c.param::<i32>(1));
/// c.add(a, b);
/// c.return_value(a);
/// c.end();
///
/// let sum = c.finish()?.load()?.get(sum)?;
/// assert_eq!(unsafe { sum.call(2, 3) }, 5);
/// # Ok::<(), asmjit::Error>(())
/// ```
impl<A: Dialect> Compiler<A> {
    /// A function of type `F` with the target's C convention. It may be invoked at once, and given
    /// its body later.
    #[inline]
    #[track_caller]
    pub fn declare<F: FnType>(&mut self) -> Func<F> {
        self.declare_named::<F, C>("")
    }

    /// A function with the convention `A`, which listings, errors, debuggers and profilers call
    /// `name`.
    #[inline]
    #[track_caller]
    pub fn declare_named<F: FnType, Conv: Abi>(
        &mut self,
        name: impl Into<Cow<'static, str>>,
    ) -> Func<F, Conv> {
        let signature = const { &F::SIGNATURE.with_convention(Conv::CONVENTION) };
        Func::new(self.declare_function(name.into(), signature, Location::caller()))
    }

    /// Makes `forward`, which has no body, another name for `real`. This is how one `jit_fn!` calls
    /// a later one.
    #[track_caller]
    pub fn define<F, Conv>(&mut self, forward: Func<F, Conv>, real: Func<F, Conv>) {
        self.define_function(forward.label, real.label, Location::caller());
    }

    /// Starts the body of a declared function. Functions do not nest.
    #[inline]
    #[track_caller]
    pub fn begin(&mut self, function: impl Into<Label>, frame: A::FrameStyle) {
        self.begin_function(function.into(), A::frame_pointer(frame), Location::caller());
    }

    /// The parameter at `index`, as a writable variable. Take each parameter once, before the
    /// function's first instruction.
    ///
    /// A `T` of another class or width than the parameter's is an error from `finish`.
    #[inline]
    #[track_caller]
    pub fn param<T: Scalar + Variable>(&mut self, index: usize) -> Var<T> {
        self.named_param(index, "")
    }

    /// A [`param`](Self::param) that listings and errors call `name`.
    #[inline]
    #[track_caller]
    pub fn named_param<T: Scalar + Variable>(
        &mut self,
        index: usize,
        name: &'static str,
    ) -> Var<T> {
        let var = self.var_at::<T>(name, Location::caller());
        self.bind_param(index, var.value(), Location::caller());
        var
    }

    /// The low and the high half of the `i64` or `u64` parameter at `index`, on any target.
    #[track_caller]
    pub fn param_pair(&mut self, index: usize) -> (Var<u32>, Var<u32>) {
        let site = Location::caller();
        let pair: (Var<u32>, Var<u32>) = (self.var_at("", site), self.var_at("", site));
        self.bind_param(index, pair.value(), site);
        pair
    }

    /// Returns a variable, a [`DynVar`](super::dyn_var::DynVar), memory, a Rust number or pointer, or a pair `(low, high)`
    /// of 32-bit variables. One that does not fit the signature is an error from `finish`.
    #[inline]
    #[track_caller]
    pub fn return_value<V: Returned<A>>(&mut self, value: V) {
        let (value, site) = (value.returned(), Location::caller());
        if let (Some(bytes), Some(Value::Operand(Operand::Mem(address)))) = (V::MEMORY_BYTES, value)
        {
            self.check_result_width(bytes, address.width, site);
        }
        self.leave_function(value, site);
    }

    /// [`return_value`](Self::return_value), with rustc checking the value against the result
    /// type `R`.
    #[inline]
    #[track_caller]
    pub fn return_as<R>(&mut self, value: impl ReturnedAs<R, A>) {
        self.return_value(value);
    }

    /// Returns from a function without a result.
    #[inline]
    #[track_caller]
    pub fn return_void(&mut self) {
        self.leave_function(None, Location::caller());
    }

    /// Ends the function's body. Only a function without a result may run off its end.
    #[inline]
    #[track_caller]
    pub fn end(&mut self) {
        self.end_function(Location::caller());
    }

    fn check_result_width(&mut self, bytes: u8, width: Width, site: Site) {
        let Some(result) = self
            .current_signature()
            .and_then(|signature| signature.result)
        else {
            return;
        };
        let is_64_bit = self.is_64_bit;
        let given = if width == Width::Native && !is_64_bit {
            4
        } else {
            bytes
        };
        let wanted = View::of(result).bytes(is_64_bit);
        if given != wanted {
            let message = format!(
                "the result has {} bits, but this memory has {}",
                8 * wanted,
                8 * u16::from(given)
            );
            self.report(
                Error::new(ErrorKind::Function, message)
                    .within("return")
                    .at(site),
            );
        }
    }
}
