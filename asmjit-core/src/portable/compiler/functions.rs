//! Functions: declaring them, their parameters and their returns.

use std::borrow::Cow;
use std::panic::Location;

use super::arguments::{ReturnValues, Returns};
use super::dyn_value::AnyValue;
use super::results::{Arrives, Takes};
use super::state::{Compiler, forward, lower};
use crate::abi::{AnyAbi, C, FnType, Param, Prototype, Results, Type};
use crate::builder::callee::prototype;
use crate::compiler::Held;
use crate::compiler::body::FramePointer;
use crate::error::Site;
use crate::portable::typed::expression::Variable;
use crate::portable::typed::types::VarType;
use crate::{Func, Label};

/// How a function's prolog and epilog are built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameStyle {
    /// With a frame pointer.
    #[default]
    Framed,
    /// Without one, unless the stack must be realigned. Registers that the convention preserves are
    /// still saved.
    Naked,
    /// As `Naked`, and the frame pointer's register may hold variables.
    AllocableFp,
}

/// # Functions
///
/// A function is declared, begun, given its parameters and its body, and ended. It may take and
/// return a `Simd`, and if it is `extern "jit"` also a `Mask`. Only its own `Compiler` can then call it.
impl Compiler {
    /// A function of type `F` with the target's C convention. It may be invoked at once, and given
    /// its body later.
    #[inline]
    #[track_caller]
    pub fn declare<F: FnType>(&mut self) -> Func<F> {
        self.declare_named::<F, C>("")
    }

    /// A function with the convention `Conv`, which listings, errors, debuggers and profilers call
    /// `name`.
    #[inline]
    #[track_caller]
    pub fn declare_named<F: FnType, Conv: AnyAbi>(
        &mut self,
        name: impl Into<Cow<'static, str>>,
    ) -> Func<F, Conv> {
        let signature = Held::Fixed(prototype::<F, Conv>());
        Func::new(self.declare_erased(name.into(), signature, Location::caller()))
    }

    forward! {
        /// Makes `forward`, which has no body, another name for `real`.
        fn define[F, Conv](forward: Func<F, Conv>, real: Func<F, Conv>);
        /// Returns from a function without a result.
        fn return_void();
        /// Ends the function's body.
        fn end();
    }

    /// Starts the body of a declared function. Functions do not nest.
    #[inline]
    #[track_caller]
    pub fn begin(&mut self, function: impl Into<Label>, frame: FrameStyle) {
        let (function, site) = (function.into(), Location::caller());
        self.begun = function.0.index;
        let frame = match frame {
            FrameStyle::Framed => FramePointer::Kept,
            FrameStyle::Naked => FramePointer::Reserved,
            FrameStyle::AllocableFp => FramePointer::Allocable,
        };
        lower!(self, site, |cx| cx.c.begin_function(function, frame, site));
    }

    /// The parameter at `index`, as a writable variable. Take each parameter once, at any point of
    /// the body. A `T` of another class or width than the parameter's is an error from `finish`.
    #[inline]
    #[track_caller]
    pub fn param<T: VarType>(&mut self, index: usize) -> Variable<T> {
        self.named_param(index, "")
    }

    /// A [`param`](Self::param) that listings and errors call `name`.
    #[inline]
    #[track_caller]
    pub fn named_param<T: VarType>(&mut self, index: usize, name: &'static str) -> Variable<T> {
        let var = self.named_var::<T>(name);
        self.receive(index, &var.into(), Location::caller());
        var
    }

    /// A [`named_param`](Self::named_param) of any type. A struct is a [`local`](Self::local), and a
    /// reference is a pointer variable.
    #[inline]
    #[track_caller]
    pub fn param_as<T: Param<Seen: Arrives>>(
        &mut self,
        index: usize,
        name: &'static str,
    ) -> <T::Seen as Arrives>::Place {
        let place = T::Seen::new_place(self, name);
        if let Some(target) = place.place() {
            self.receive(index, &target, Location::caller());
        }
        place
    }

    /// Returns an expression, a [`DynVar`](crate::portable::DynVar) or a struct. Several results are a
    /// tuple or a slice of these. What does not fit the signature is an error from `finish`.
    #[inline]
    #[track_caller]
    pub fn return_value(&mut self, value: impl ReturnValues) {
        self.leave(value.erase().as_ref(), Location::caller());
    }

    /// [`return_value`](Self::return_value), with rustc checking the value against the result type
    /// `R`. For a struct it takes any pointer to one.
    #[inline]
    #[track_caller]
    pub fn return_as<R: Results>(&mut self, value: impl Returns<R::Seen>) {
        self.leave(value.erase().as_ref(), Location::caller());
    }

    pub(super) fn declare_erased(
        &mut self,
        name: Cow<'static, str>,
        signature: Held<Prototype>,
        site: Site,
    ) -> Label {
        let params = signature.params().iter().enumerate();
        let masks: Vec<_> = params
            .filter(|(_, ty)| **ty == Type::SimdMask.into())
            .map(|(k, _)| k)
            .collect();
        let label = lower!(self, site, |cx| cx.declare(name, signature));
        self.mask_params
            .extend(masks.into_iter().map(|k| (label.0.index, k)));
        label
    }

    pub(super) fn receive(&mut self, index: usize, place: &AnyValue, site: Site) {
        lower!(self, site, |cx| cx.receive(index, place));
    }

    fn leave(&mut self, values: &[AnyValue], site: Site) {
        lower!(self, site, |cx| cx.leave(values));
    }
}
