//! Functions: declaring them, their parameters and their returns.

use std::borrow::Cow;
use std::panic::Location;

use super::callee::prototype;
use super::destination::{CallResult, Receives};
use super::dialect::Dialect;
use super::mem::{Mem, Typed};
use super::returned::{Returned, ReturnedAs};
use super::value::AsValue;
use super::var::Var;
use super::var_type::Variable;
use crate::abi::{AnyAbi, C, CStruct, FnType, Param, Results};
use crate::compiler::{Compiler, Held};
use crate::error::Site;
use crate::operand::{Address, Base};
use crate::{Func, Label};

/// # Functions
///
/// A function is declared, begun, given its parameters and its body, and ended.
///
/// ```ignore-aarch64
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
    pub fn declare_named<F: FnType, Conv: AnyAbi>(
        &mut self,
        name: impl Into<Cow<'static, str>>,
    ) -> Func<F, Conv> {
        self.prepare_for(prototype::<F, Conv>());
        let signature = Held::Fixed(prototype::<F, Conv>());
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

    /// The parameter at `index`, as a writable variable. Take each parameter once, at any point
    /// of the body. A struct needs [`param_as`](Self::param_as).
    ///
    /// A `T` of another class or width than the parameter's is an error from `finish`.
    #[inline]
    #[track_caller]
    pub fn param<T: Variable>(&mut self, index: usize) -> Var<T> {
        self.named_param(index, "")
    }

    /// A [`param`](Self::param) that listings and errors call `name`.
    #[inline]
    #[track_caller]
    pub fn named_param<T: Variable>(&mut self, index: usize, name: &'static str) -> Var<T> {
        self.param_at(index, name, Location::caller())
    }

    /// One copy for each type, as `var_at`.
    #[inline(never)]
    fn param_at<T: Variable>(&mut self, index: usize, name: &'static str, site: Site) -> Var<T> {
        Var::new(self.new_param(index, T::VIEW, name, site))
    }

    /// A [`named_param`](Self::named_param) of any type. A struct is memory in the frame, like a
    /// [`local`](Self::local), and a reference is a pointer variable.
    #[inline]
    #[track_caller]
    pub fn param_as<T: Param<Seen: CallResult<A>>>(
        &mut self,
        index: usize,
        name: &'static str,
    ) -> <T::Seen as CallResult<A>>::Place {
        let place = T::Seen::new_place(self, name);
        if let Some(target) = place.place() {
            self.bind_param(index, target, Location::caller());
        }
        place
    }

    /// Memory in the function's frame for a struct, with no value yet. `->` reaches its fields, and
    /// [`invoke`](Self::invoke) and [`return_value`](Self::return_value) copy it.
    #[inline]
    #[track_caller]
    pub fn local<S: CStruct>(&mut self) -> Mem<A, Typed<S>> {
        let area = self.new_struct(const { &S::LAYOUT }, Location::caller());
        Mem::new(Address::at(Base::Stack(area)))
    }

    /// The low and the high half of the `i64` or `u64` parameter at `index`, on any target.
    #[track_caller]
    pub fn param_pair(&mut self, index: usize) -> (Var<u32>, Var<u32>) {
        let site = Location::caller();
        let pair: (Var<u32>, Var<u32>) = (self.var_at("", site), self.var_at("", site));
        self.bind_param(index, pair.value(), site);
        pair
    }

    /// Returns a variable, a [`DynVar`](super::dyn_var::DynVar), memory, a struct, a Rust number or
    /// pointer, or a pair `(low, high)` of an integer's halves. Several results are a tuple or a
    /// slice of these. What does not fit the signature is an error from `finish`.
    #[inline]
    #[track_caller]
    pub fn return_value<V: Returned<A>>(&mut self, value: V) {
        self.leave_function(value.returned().as_ref(), Location::caller());
    }

    /// [`return_value`](Self::return_value), with rustc checking the value against the result
    /// type `R`.
    #[inline]
    #[track_caller]
    pub fn return_as<R: Results>(&mut self, value: impl ReturnedAs<R::Seen, A>) {
        self.return_value(value);
    }

    /// Returns from a function without a result.
    #[inline]
    #[track_caller]
    pub fn return_void(&mut self) {
        self.leave_function(&[], Location::caller());
    }

    /// Ends the function's body. Only a function without a result may run off its end.
    #[inline]
    #[track_caller]
    pub fn end(&mut self) {
        self.end_function(Location::caller());
    }
}
