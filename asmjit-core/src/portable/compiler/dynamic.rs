//! Functions, calls and variables whose types are known only at run time.

use std::borrow::Cow;
use std::ops::Deref;
use std::panic::Location;

use super::dyn_value::AnyValue;
use super::dyn_var::{DynVariable, erased};
use super::signatures::Outcome;
use super::state::{Compiler, lower};
use crate::abi::{Prototype, Signature, Type, ValueType};
use crate::compiler::Held;
use crate::compiler::request::Callee;
use crate::error::Site;
use crate::portable::architectures::any;
use crate::portable::tree::{Build, Node, Op, Symbol, Term, Ty};
use crate::portable::typed::expression::{Expr, Expression};
use crate::portable::typed::pointers::{MutPointer, RawPointer};
use crate::portable::typed::types::VarType;
use crate::{Error, ErrorKind, Label};

/// A [`Signature`] or a [`Prototype`].
#[diagnostic::on_unimplemented(message = "expected a `Signature` or a `Prototype`, found `{Self}`")]
pub trait AnySignature {
    /// What a call gives.
    type Results;
    /// Whether its result is a `DynVar`, which cannot have 128 bits.
    const GIVES_VARIABLE: bool = false;

    fn prototype(&self) -> Cow<'_, Prototype>;
    fn results(results: Vec<AnyValue>) -> Self::Results;
}

impl AnySignature for Signature {
    type Results = Option<DynVariable>;
    const GIVES_VARIABLE: bool = true;

    fn prototype(&self) -> Cow<'_, Prototype> {
        Cow::Owned(self.into())
    }

    fn results(results: Vec<AnyValue>) -> Self::Results {
        results.first()?.var()
    }
}

impl AnySignature for Prototype {
    type Results = Vec<AnyValue>;

    fn prototype(&self) -> Cow<'_, Prototype> {
        Cow::Borrowed(self)
    }

    fn results(results: Vec<AnyValue>) -> Self::Results {
        results
    }
}

#[diagnostic::do_not_recommend]
impl<P: Deref<Target: AnySignature>> AnySignature for P {
    type Results = <P::Target as AnySignature>::Results;
    const GIVES_VARIABLE: bool = P::Target::GIVES_VARIABLE;

    fn prototype(&self) -> Cow<'_, Prototype> {
        (**self).prototype()
    }

    fn results(results: Vec<AnyValue>) -> Self::Results {
        P::Target::results(results)
    }
}

/// Where a function is.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the address of a function",
    label = "expected a pointer or a `usize`, as a Rust value or an expression, or a function's `Label`"
)]
pub trait Entry {
    fn entry(self) -> Term;
}

#[diagnostic::do_not_recommend]
impl<E: Expression<Type: VarType + crate::builder::var_type::Variable<Shape = u64>>> Entry for E {
    fn entry(self) -> Term {
        self.term()
    }
}

#[diagnostic::do_not_recommend]
impl Entry for DynVariable {
    fn entry(self) -> Term {
        self.cast::<usize>().term()
    }
}

#[diagnostic::do_not_recommend]
impl Entry for Label {
    fn entry(self) -> Term {
        Term::Symbol(Symbol::Function(self))
    }
}

/// # Types known only at run time
///
/// These mix freely with the typed methods. What rustc would have checked is an error from `finish`.
/// A vector has the type [`Type::Simd`], and a mask [`Type::SimdMask`].
///
/// ```
/// use asmjit::abi::{Prototype, Type};
/// use asmjit::portable::{Compiler, FrameStyle, Target};
///
/// let mut c = Compiler::new(Target::host());
/// let f = c.declare_dynamic("f", &Prototype::new([Type::I32, Type::F64], [Type::F64]));
/// c.begin(f, FrameStyle::Naked);
/// let stack = [c.dynamic_param(0), c.dynamic_param(1)];
/// let (n, x) = (stack[0].cast::<i32>(), stack[1].cast::<f64>());
/// c.assign(x, x * n.cast::<f64>());
/// c.return_value(&stack[1..]);
/// c.end();
///
/// let f = unsafe { c.finish()?.load()?.function_at::<fn(i32, f64) -> f64>(f)? };
/// assert_eq!(unsafe { f.call(3, 1.5) }, 4.5);
/// # Ok::<(), asmjit::Error>(())
/// ```
impl Compiler {
    /// A new variable of a type that is a value, with no value yet.
    #[inline]
    #[track_caller]
    pub fn dynamic_var(&mut self, ty: Type) -> DynVariable {
        self.named_dynamic_var("", ty)
    }

    /// A [`dynamic_var`](Self::dynamic_var) that listings and errors call `name`.
    #[track_caller]
    pub fn named_dynamic_var(&mut self, name: &'static str, ty: Type) -> DynVariable {
        let site = Location::caller();
        let erased = erased(ty).unwrap_or_else(|| {
            let mut message = format!("a portable variable cannot have the type `{}`", ty.name());
            if matches!(ty, Type::I128 | Type::U128) {
                message += "; a `DynValue` can, from `param_value`, `value_at` or a call with a `Prototype`";
            }
            self.report(Error::new(ErrorKind::Operand, message).at(site));
            Ty::USIZE
        });
        let reg = self.new_reg(erased, name, site);
        DynVariable { reg, ty }
    }

    /// `count` of those. More than 2²⁴ at once are an error, and give none.
    #[track_caller]
    pub fn named_dynamic_vars(
        &mut self,
        name: &'static str,
        ty: Type,
        count: usize,
    ) -> Vec<DynVariable> {
        let mut vars = Vec::new();
        for _ in 0..self.at_once(count, Location::caller()) {
            vars.push(self.named_dynamic_var(name, ty));
        }
        vars
    }

    /// Declares a function, to [`begin`](Self::begin) and to invoke. The label is its entry.
    #[track_caller]
    pub fn declare_dynamic(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        signature: &impl AnySignature,
    ) -> Label {
        let signature = Held::Made(signature.prototype().into_owned().into());
        self.declare_erased(name.into(), signature, Location::caller())
    }

    /// [`param`](Self::param), with the type that the signature gives it.
    #[track_caller]
    pub fn dynamic_param(&mut self, index: usize) -> DynVariable {
        let var = self.dynamic_var(match self.param_type(index) {
            ValueType::Plain(ty) => ty,
            // Any type will do: binding it fails.
            ValueType::Struct(_) => Type::Ptr,
        });
        self.receive(index, &var.into(), Location::caller());
        var
    }

    /// [`dynamic_param`](Self::dynamic_param), for a parameter that may be a struct or have 128 bits.
    #[track_caller]
    pub fn param_value(&mut self, index: usize) -> AnyValue {
        let value = self.new_value(self.param_type(index));
        self.receive(index, &value, Location::caller());
        value
    }

    /// Reads a `ty` from memory into a new variable.
    #[track_caller]
    pub fn load(&mut self, ty: Type, from: impl Expression<Type: RawPointer>) -> DynVariable {
        let (var, site) = (self.dynamic_var(ty), Location::caller());
        self.refuse_mask(ty, site);
        self.assign_node(
            var.reg,
            Node::unary(Op::Read, var.reg.ty, from.term()),
            site,
        );
        var
    }

    /// Writes a variable to memory, at its type's width.
    #[track_caller]
    pub fn store(&mut self, to: impl Expression<Type: MutPointer>, var: DynVariable) {
        self.store_value(to, var);
    }

    /// The `ty` in memory as a value: a new variable, or for a struct that memory itself.
    #[track_caller]
    pub fn value_at(
        &mut self,
        ty: impl Into<ValueType>,
        from: impl Expression<Type: RawPointer>,
    ) -> AnyValue {
        match ty.into() {
            ty @ ValueType::Plain(Type::I128 | Type::U128) => {
                let from = self.var_from(Expr::<*const u64>::new(from.node()));
                let (low, high) = (
                    self.var_from(from.read()),
                    self.var_from(from.add(1).read()),
                );
                let (term, high) = (low.term(), Some(high.reg));
                AnyValue { term, high, ty }
            }
            ValueType::Plain(ty) => self.load(ty, from).into(),
            ValueType::Struct(layout) => AnyValue::structure(from, layout),
        }
    }

    /// Writes exactly the bytes of a value to memory. A struct must not overlap that in part.
    #[track_caller]
    pub fn store_value(
        &mut self,
        to: impl Expression<Type: MutPointer>,
        value: impl Into<AnyValue>,
    ) {
        self.store_erased(to.term(), value.into(), Location::caller());
    }

    /// Calls the function at an address or at a declared label. With a [`Signature`] it gives an
    /// `Option<DynVar>`, and with a [`Prototype`] a `Vec` with a `DynValue` for each result.
    #[track_caller]
    pub fn invoke_dynamic<S: AnySignature>(
        &mut self,
        function: impl Entry,
        signature: &S,
        arguments: &[AnyValue],
    ) -> S::Results {
        S::results(self.invoke_erased(
            function.entry(),
            &signature.prototype(),
            arguments,
            S::GIVES_VARIABLE,
        ))
    }

    /// [`invoke_dynamic`](Self::invoke_dynamic) as a tail call.
    #[track_caller]
    pub fn tail_invoke_dynamic(
        &mut self,
        function: impl Entry,
        signature: &impl AnySignature,
        arguments: &[AnyValue],
    ) {
        let callee = self.entry(function.entry(), Location::caller());
        self.call(
            (callee, &signature.prototype()),
            arguments,
            Outcome::Tail,
            Location::caller(),
        );
    }

    #[track_caller]
    fn invoke_erased(
        &mut self,
        function: Term,
        signature: &Prototype,
        arguments: &[AnyValue],
        gives_variable: bool,
    ) -> Vec<AnyValue> {
        let mut places = Vec::with_capacity(signature.results().len());
        for &ty in signature.results() {
            places.push(Some(match ty {
                ValueType::Plain(ty) if gives_variable => self.dynamic_var(ty).into(),
                _ => self.new_value(ty),
            }));
        }
        let callee = self.entry(function, Location::caller());
        self.call(
            (callee, signature),
            arguments,
            Outcome::New(&places),
            Location::caller(),
        );
        places.into_iter().flatten().collect()
    }

    fn entry(&mut self, function: Term, site: Site) -> Callee {
        match function {
            Term::Symbol(Symbol::Function(label)) => Callee::Function(label),
            Term::Symbol(Symbol::Process(address)) => Callee::Address(address as u64),
            Term::Const(address, _) => Callee::Address(address),
            _ => self.callee(function, site),
        }
    }

    fn param_type(&self, index: usize) -> ValueType {
        any!(&self.lowering, |cx| match cx.c.param_type(index) {
            _ if self.mask_params.contains(&(self.begun, index)) => Type::SimdMask.into(),
            Some(ty) if ty == cx.concrete(Type::Simd).into() => Type::Simd.into(),
            other => other.unwrap_or(Type::Ptr.into()),
        })
    }

    #[track_caller]
    fn new_value(&mut self, ty: ValueType) -> AnyValue {
        match ty {
            ValueType::Plain(Type::I128 | Type::U128) => {
                let (term, high) = (self.var::<u64>().term(), Some(self.var::<u64>().reg));
                AnyValue { term, high, ty }
            }
            ValueType::Plain(ty) => self.dynamic_var(ty).into(),
            ValueType::Struct(layout) => AnyValue::structure(self.dynamic_local(layout), layout),
        }
    }

    fn store_erased(&mut self, to: Term, value: AnyValue, site: Site) {
        if let Some(high) = value.high {
            return lower!(self, site, |cx| {
                let to = cx.reg(&to);
                cx.write(to, value.term);
                cx.write(to.offset(1, 8), high);
            });
        }
        match value.ty {
            ValueType::Plain(ty) => {
                self.refuse_mask(ty, site);
                lower!(self, site, |cx| cx.write(to, value.term));
            }
            ValueType::Struct(layout) => lower!(self, site, |cx| {
                let (to, from) = (cx.address(&to), cx.address(&value.term));
                cx.c.store_struct(&to, &from, &layout, site);
            }),
        }
    }

    fn refuse_mask(&mut self, ty: Type, site: Site) {
        if ty == Type::SimdMask {
            let message =
                "a mask has no form in memory; store its `to_bitmask`, or a vector from `select`";
            self.report(Error::new(ErrorKind::Operand, message).at(site));
        }
    }
}
