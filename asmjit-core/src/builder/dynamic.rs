//! Functions, calls and variables whose types are known only at run time.

use std::borrow::Cow;
use std::ops::Deref;
use std::panic::Location;

use super::dialect::{AsAddress, Dialect};
use super::dyn_value::{Content, DynValue};
use super::dyn_var::DynVar;
use super::mem::Mem;
use super::value::{AsValue, Number};
use super::var::Var;
use super::var_type::Variable;
use crate::Label;
use crate::abi::{Layout, Prototype, Signature, Type, ValueType};
use crate::compiler::request::{Call, Callee, Value};
use crate::compiler::{Compiler, Held};
use crate::imm::Imm;
use crate::operand::{Address, Base, Operand};

/// A [`Signature`] or a [`Prototype`].
#[diagnostic::on_unimplemented(message = "expected a `Signature` or a `Prototype`, found `{Self}`")]
pub trait DynSignature {
    /// What a call gives.
    type Results<A: Dialect>;

    fn prototype(&self) -> Cow<'_, Prototype>;
    fn results<A: Dialect>(results: Vec<DynValue<A>>) -> Self::Results<A>;
}

impl DynSignature for Signature {
    type Results<A: Dialect> = Option<DynVar>;

    fn prototype(&self) -> Cow<'_, Prototype> {
        Cow::Owned(self.into())
    }

    fn results<A: Dialect>(results: Vec<DynValue<A>>) -> Option<DynVar> {
        results.first()?.var()
    }
}

impl DynSignature for Prototype {
    type Results<A: Dialect> = Vec<DynValue<A>>;

    fn prototype(&self) -> Cow<'_, Prototype> {
        Cow::Borrowed(self)
    }

    fn results<A: Dialect>(results: Vec<DynValue<A>>) -> Vec<DynValue<A>> {
        results
    }
}

#[diagnostic::do_not_recommend]
impl<P: Deref<Target: DynSignature>> DynSignature for P {
    type Results<A: Dialect> = <P::Target as DynSignature>::Results<A>;

    fn prototype(&self) -> Cow<'_, Prototype> {
        (**self).prototype()
    }

    fn results<A: Dialect>(results: Vec<DynValue<A>>) -> Self::Results<A> {
        P::Target::results(results)
    }
}

/// The arguments of a call, as the recorder takes them.
pub(super) fn erase<A: Dialect>(arguments: &[DynValue<A>]) -> Vec<(Type, Value<'_, A>)> {
    let erased = arguments.iter().map(|argument| match argument.ty() {
        ValueType::Plain(ty) => (ty, argument.value()),
        ValueType::Struct(_) => (Type::Ptr, argument.value()),
    });
    erased.collect()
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
/// ```ignore-aarch64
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
        signature: &impl DynSignature,
    ) -> Label {
        let signature = signature.prototype().into_owned();
        self.prepare_for(&signature);
        let signature = Held::Made(signature.into());
        self.declare_function(name.into(), signature, Location::caller())
    }

    /// [`param`](Self::param), with the type that the signature gives it.
    #[track_caller]
    pub fn dynamic_param(&mut self, index: usize) -> DynVar {
        let var = self.dynamic_var(match self.param_type(index) {
            Some(ValueType::Plain(ty)) => ty,
            // Any type will do: binding it fails.
            _ => Type::Ptr,
        });
        self.bind_param(index, var.erased(), Location::caller());
        var
    }

    /// [`dynamic_param`](Self::dynamic_param), for a parameter that may be a struct.
    #[track_caller]
    pub fn param_value(&mut self, index: usize) -> DynValue<A> {
        let value = self.new_value(self.param_type(index).unwrap_or(Type::Ptr.into()));
        self.bind_param(index, value.value(), Location::caller());
        value
    }

    /// [`local`](Self::local), for a struct whose layout is a value.
    #[track_caller]
    pub fn dynamic_local(&mut self, layout: Layout) -> Mem<A> {
        let area = self.new_struct(&layout, Location::caller());
        Mem::new(Address::at(Base::Stack(area)))
    }

    #[track_caller]
    fn new_value(&mut self, ty: ValueType) -> DynValue<A> {
        match ty {
            ValueType::Plain(ty) => self.dynamic_var(ty).into(),
            ValueType::Struct(layout) => DynValue::structure(self.dynamic_local(layout), layout),
        }
    }

    /// The `ty` in memory as a value: a new variable, or for a struct that memory itself.
    #[track_caller]
    pub fn value_at(&mut self, ty: impl Into<ValueType>, from: impl AsAddress<A>) -> DynValue<A> {
        match ty.into() {
            ValueType::Plain(ty) => self.load(ty, from).into(),
            ValueType::Struct(layout) => DynValue::structure(from, layout),
        }
    }

    /// Writes exactly the bytes of a value to memory. A struct must not overlap that in part, and
    /// its copy may change the flags.
    #[track_caller]
    pub fn store_value(&mut self, to: Mem<A>, value: impl Into<DynValue<A>>) {
        let site = Location::caller();
        match value.into().0 {
            Content::Var(var) => self.store(to, var),
            Content::Struct(from, layout) => self.store_struct(to.address(), &from, &layout, site),
            Content::Number(ty, number) => {
                let var = self.dynamic_var(ty);
                if let (Some((low, high)), Number::Integer(Imm { bits, .. })) = (var.pair(), number)
                {
                    for (half, bits) in [(low, bits & 0xFFFF_FFFF), (high, bits >> 32)] {
                        self.assign_var(half, Number::Integer(Imm::new(bits)).value(), site);
                    }
                } else {
                    self.assign_var(var.whole(), number.value(), site);
                }
                self.store(to, var);
            }
        }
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
    pub fn store(&mut self, to: Mem<A>, var: DynVar) {
        for (part, address) in var.parts_at(*to.address()) {
            self.store_var(&address, part, Location::caller());
        }
    }

    /// Calls the function at an address, in a variable or at a declared label. With a [`Signature`]
    /// it gives an `Option<DynVar>`, and with a [`Prototype`] a `Vec` with a [`DynValue`] for each
    /// result.
    ///
    /// Each argument has its parameter's class and width, or its layout. Those for a `...` keep
    /// their own types.
    #[track_caller]
    pub fn invoke_dynamic<S: DynSignature>(
        &mut self,
        function: impl DynCallable,
        signature: &S,
        arguments: &[DynValue<A>],
    ) -> S::Results<A> {
        S::results(self.invoke_erased(function.callee(), &signature.prototype(), arguments))
    }

    #[track_caller]
    fn invoke_erased(
        &mut self,
        callee: Callee,
        signature: &Prototype,
        arguments: &[DynValue<A>],
    ) -> Vec<DynValue<A>> {
        let mut results = Vec::with_capacity(signature.results().len());
        for &ty in signature.results() {
            results.push(self.new_value(ty));
        }
        let places: Vec<_> = results.iter().map(|result| Some(result.value())).collect();
        self.prepare_for(signature);
        self.call_function(&Call {
            callee,
            signature,
            arguments: &erase(arguments),
            results: &places,
            results_are_new: true,
            site: Location::caller(),
        });
        results
    }
}
