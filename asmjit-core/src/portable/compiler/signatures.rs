//! Signatures and their values, in a back end's terms.

use std::borrow::Cow;

use super::dyn_value::AnyValue;
use crate::abi::{Convention, Layout, Prototype, Type, ValueType};
use crate::compiler::Held;
use crate::compiler::request::{Call, Callee, Returning, Value};
use crate::operand::Address;
use crate::portable::lower::{Backend, Lowering};
use crate::{ErrorKind, Label};

/// A value whose expression has been evaluated.
enum Evaluated<A: Backend> {
    Plain(Value<'static, A>),
    Struct(Address<A>, Layout),
}

impl<A: Backend> Evaluated<A> {
    fn value(&self) -> Value<'_, A> {
        match self {
            Self::Plain(value) => *value,
            Self::Struct(address, layout) => Value::Struct(address, layout),
        }
    }
}

/// What becomes of a call's results.
#[derive(Clone, Copy)]
pub(super) enum Outcome<'a> {
    /// They go to places that were made for the call.
    New(&'a [Option<AnyValue>]),
    Into(&'a [Option<AnyValue>]),
    /// They are those of the calling function.
    Tail,
}

fn has(signature: &Prototype, ty: Type) -> bool {
    signature.params().contains(&ty.into()) || signature.results().contains(&ty.into())
}

fn has_lanes(signature: &Prototype) -> bool {
    has(signature, Type::Simd) || has(signature, Type::SimdMask)
}

impl<A: Backend> Lowering<A> {
    /// The back end's type for a portable one.
    pub(super) fn concrete(&self, ty: Type) -> Type {
        match ty {
            Type::Simd => A::vector_type(self.vector),
            Type::SimdMask => A::vector_type(self.mask),
            _ => ty,
        }
    }

    /// `signature` with the back end's types, if those differ.
    fn resolved(&mut self, signature: &Prototype) -> Option<Prototype> {
        // Only some targets could pass it otherwise.
        if has(signature, Type::SimdMask) && signature.convention != Convention::Jit {
            let message = "only an `extern \"jit\"` function takes or returns a `Mask`";
            self.fail(ErrorKind::Function, message.into());
        }
        let resolved = has_lanes(signature).then(|| signature.with_types(&|ty| self.concrete(ty)));
        self.c.prepare_for(resolved.as_ref().unwrap_or(signature));
        resolved
    }

    pub(super) fn declare(&mut self, name: Cow<'static, str>, signature: Held<Prototype>) -> Label {
        let signature = (self.resolved(&signature)).map_or(signature, |own| Held::Made(own.into()));
        self.c.declare_function(name, signature, self.site)
    }

    fn evaluated(&mut self, value: &AnyValue) -> Evaluated<A> {
        match (value.ty, value.high) {
            (_, Some(high)) => {
                Evaluated::Plain(Value::Pair(self.reg(&value.term).var(), high.var()))
            }
            (ValueType::Plain(_), None) => Evaluated::Plain(self.value(&value.term)),
            (ValueType::Struct(layout), None) => {
                Evaluated::Struct(self.address(&value.term), layout)
            }
        }
    }

    pub(super) fn receive(&mut self, index: usize, place: &AnyValue) {
        let place = self.evaluated(place);
        self.c.bind_param(index, place.value(), self.site);
    }

    pub(super) fn leave(&mut self, values: &[AnyValue]) {
        fn returning<A: Backend>(value: &Evaluated<A>) -> Returning<'_, A> {
            Returning {
                value: value.value(),
                memory_bytes: None,
            }
        }
        if let [only] = values {
            let only = self.evaluated(only);
            return self.c.leave_function(&[returning(&only)], self.site);
        }
        let values: Vec<_> = values.iter().map(|value| self.evaluated(value)).collect();
        let values: Vec<_> = values.iter().map(returning).collect();
        self.c.leave_function(&values, self.site);
    }

    pub(super) fn call(
        &mut self,
        callee: Callee,
        signature: &Prototype,
        arguments: &[AnyValue],
        outcome: Outcome<'_>,
    ) {
        if signature.is_on_host && has_lanes(signature) {
            let message = "a function that takes or returns a `Simd` or a `Mask` can be called only \
                           by its own `Compiler`, which knows their width";
            return self.fail(ErrorKind::Function, message.into());
        }
        let resolved = self.resolved(signature);
        let signature = resolved.as_ref().unwrap_or(signature);
        let places = match outcome {
            Outcome::New(places) | Outcome::Into(places) => places,
            Outcome::Tail => &[],
        };
        let mut evaluated = Vec::with_capacity(arguments.len() + places.len());
        evaluated.extend(arguments.iter().map(|argument| self.evaluated(argument)));
        evaluated.extend(places.iter().flatten().map(|place| self.evaluated(place)));

        let mut values = evaluated.iter().map(Evaluated::value);
        let types = arguments.iter().map(|argument| match argument.ty {
            ValueType::Plain(ty) => self.concrete(ty),
            ValueType::Struct(_) => Type::Ptr,
        });
        let arguments: Vec<_> = types.zip(&mut values).collect();
        let results = places
            .iter()
            .map(|place| place.as_ref().and_then(|_| values.next()));
        let call = Call {
            callee,
            signature,
            arguments: &arguments,
            results: &results.collect::<Vec<_>>(),
            results_are_new: matches!(outcome, Outcome::New(_)),
            site: self.site,
        };
        match outcome {
            Outcome::Tail => self.c.tail_call_function(&call),
            _ => self.c.call_function(&call),
        }
    }
}
