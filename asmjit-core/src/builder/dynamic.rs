//! Functions, calls and variables whose types are known only at run time.

use std::borrow::Cow;
use std::panic::Location;

use super::dialect::{AsAddress, Dialect};
use super::dyn_var::DynVar;
use super::value::{AsNumber, Number};
use super::var::Var;
use super::var_type::Variable;
use crate::Label;
use crate::abi::{Scalar, Signature, Type};
use crate::arch::Arch;
use crate::compiler::Compiler;
use crate::compiler::request::{Callee, Value};
use crate::operand::Operand;

/// An argument of [`Compiler::invoke_dynamic`]: a variable, or a Rust number or pointer.
#[derive(Clone, Copy, Debug)]
pub struct DynValue(Type, Content);

#[derive(Clone, Copy, Debug)]
enum Content {
    Var(DynVar),
    Number(Number),
}

impl From<DynVar> for DynValue {
    fn from(var: DynVar) -> Self {
        Self(var.ty(), Content::Var(var))
    }
}

impl<T: Variable> From<Var<T>> for DynValue {
    fn from(var: Var<T>) -> Self {
        DynVar::from(var).into()
    }
}

impl<T: Scalar + AsNumber> From<T> for DynValue {
    fn from(scalar: T) -> Self {
        Self(T::TYPE, Content::Number(scalar.number()))
    }
}

impl DynValue {
    fn erased<A: Arch>(self) -> Value<'static, A> {
        match self.1 {
            Content::Var(var) => var.erased(),
            Content::Number(number) => number.value(),
        }
    }
}

/// Where a function is.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the address of a function",
    label = "expected a `usize`, a raw pointer, a variable or a function's `Label`"
)]
pub trait DynCallable {
    fn callee(self) -> Callee;
}

macro_rules! callables {
    ($([$($generics:tt)*] $type:ty: |$this:ident| $callee:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> DynCallable for $type {
            fn callee(self) -> Callee {
                let $this = self;
                $callee
            }
        }
    )*};
}

callables! {
    [] usize: |address| Callee::Address(address as u64);
    [T] *const T: |pointer| pointer.expose_provenance().callee();
    [T] *mut T: |pointer| pointer.expose_provenance().callee();
    [T: Variable<Shape = u64>] Var<T>: |var| Callee::Var(var.erased());
    [] DynVar: |var| Callee::Var(var.whole());
    [] Label: |label| Callee::Function(label);
}

/// # Signatures known only at run time
///
/// These mix freely with the typed methods. What rustc would have checked is an error from `finish`.
///
/// ```
/// use asmjit::abi::{Signature, Type};
/// use asmjit::x86::{Compiler, DynValue, FrameStyle, Mem, Target};
///
/// extern "C" fn scale(x: f64, n: i32) -> f64 {
///     x * f64::from(n)
/// }
/// let (address, params) = (scale as *const (), [Type::F64, Type::I32]);
///
/// // A thunk that takes the arguments from 8-byte cells, and leaves the result in the first.
/// let mut c = Compiler::new(Target::host());
/// let thunk = c.declare::<fn(*mut u64)>();
/// c.begin(thunk, FrameStyle::Framed);
/// let cells = Mem::at(c.param::<*mut u64>(0));
/// let arguments: Vec<DynValue> =
///     (0..params.len()).map(|k| c.load(params[k], cells.plus(8 * k)).into()).collect();
/// let signature = Signature::new(&params, Some(Type::F64));
/// if let Some(result) = c.invoke_dynamic(address, &signature, &arguments) {
///     c.store(cells, result);
/// }
/// c.end();
///
/// let mut cells = [1.5f64.to_bits(), 4];
/// unsafe { c.finish()?.load()?.get(thunk)?.call(cells.as_mut_ptr()) };
/// assert_eq!(f64::from_bits(cells[0]), 6.0);
/// # Ok::<(), asmjit::Error>(())
/// ```
impl<A: Dialect> Compiler<A> {
    /// Declares a function, to [`begin`](Self::begin) and to invoke. The label is its entry.
    #[track_caller]
    pub fn declare_dynamic(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        signature: &Signature,
    ) -> Label {
        self.declare_function(name.into(), signature, Location::caller())
    }

    /// [`param`](Self::param), with the type that the signature gives it.
    #[track_caller]
    pub fn dynamic_param(&mut self, index: usize) -> DynVar {
        let ty = self
            .current_signature()
            .and_then(|signature| signature.params().get(index).copied());
        // Without such a parameter any type will do: binding it fails.
        let var = self.dynamic_var(ty.unwrap_or(Type::Ptr));
        self.bind_param(index, var.erased(), Location::caller());
        var
    }

    /// Reads a `ty` from memory into a new variable.
    #[track_caller]
    pub fn load(&mut self, ty: Type, from: impl AsAddress<A>) -> DynVar {
        let var = self.dynamic_var(ty);
        for (part, address) in var.parts_at(*from.address()) {
            self.assign_var(
                part,
                Value::Operand(Operand::Mem(&address)),
                Location::caller(),
            );
        }
        var
    }

    /// Writes a variable to memory, at its type's width.
    #[track_caller]
    pub fn store(&mut self, to: A::Mem, var: DynVar) {
        for (part, address) in var.parts_at(*to.address()) {
            self.store_var(&address, part, Location::caller());
        }
    }

    /// Calls the function at an address, in a variable or at a declared label, and gives its
    /// result, if the signature has one.
    ///
    /// Each argument has its parameter's class and width. Those for a `...` keep their own types.
    #[track_caller]
    pub fn invoke_dynamic(
        &mut self,
        function: impl DynCallable,
        signature: &Signature,
        arguments: &[DynValue],
    ) -> Option<DynVar> {
        let mut params = signature.params().iter().copied();
        let arguments: Vec<_> = (arguments.iter())
            .map(|argument| (params.next().unwrap_or(argument.0), argument.erased()))
            .collect();
        let site = Location::caller();
        let result = signature
            .result
            .map(|ty| self.new_dynamic_var(ty, "", site));
        let place = result.map(DynVar::erased);
        self.call_function(function.callee(), signature, &arguments, place, site);
        result
    }
}
