//! Signatures as plain values, for functions and calls whose types are known only at run time.

use std::fmt;

use super::layout::ValueType;
use super::prototype::{MAX_VALUES, Prototype};
use super::{Convention, Type};

/// The parameters, result and convention of a function. For structs, several results or a
/// convention of your own, use a [`Prototype`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Signature {
    /// One too many is enough to be refused.
    params: [Type; MAX_VALUES + 1],
    param_count: u16,
    result: Option<Type>,
    convention: Convention,
    variadic: bool,
    unwinds: bool,
}

impl Signature {
    /// A signature with the C convention. Using one of more than 1,000 parameters is an error.
    pub const fn new(params: &[Type], result: Option<Type>) -> Self {
        let mut stored = [Type::Ptr; MAX_VALUES + 1];
        let mut k = 0;
        while k < params.len() && k < stored.len() {
            stored[k] = params[k];
            k += 1;
        }
        Self {
            params: stored,
            param_count: k as u16,
            result,
            convention: Convention::C,
            variadic: false,
            unwinds: false,
        }
    }

    /// The same signature in another convention.
    #[must_use]
    pub const fn with_convention(mut self, convention: Convention) -> Self {
        self.convention = convention;
        self
    }

    /// The same signature with `...` after its parameters. Only calls may be variadic.
    #[must_use]
    pub const fn variadic(mut self) -> Self {
        self.variadic = true;
        self
    }

    /// The same signature for a callee that may unwind, like an `extern "C-unwind"` one.
    #[must_use]
    pub const fn unwinding(mut self) -> Self {
        self.unwinds = true;
        self
    }

    /// For constants only: rustc reports its panics as errors.
    pub(super) const fn of(prototype: &Prototype) -> Self {
        const fn plain(ty: ValueType) -> Type {
            match ty {
                ValueType::Plain(ty) => ty,
                ValueType::Struct(_) => panic!("a `Signature` has no structs; use `PROTOTYPE`"),
            }
        }
        let result = match *prototype.results() {
            [] => None,
            [result] => Some(plain(result)),
            _ => panic!("a `Signature` has one result at most; use `PROTOTYPE`"),
        };
        let mut signature = Self {
            convention: prototype.convention,
            variadic: prototype.variadic,
            unwinds: prototype.unwinds,
            ..Self::new(&[], result)
        };
        while (signature.param_count as usize) < prototype.params().len() {
            let k = signature.param_count as usize;
            signature.params[k] = plain(prototype.params()[k]);
            signature.param_count += 1;
        }
        signature
    }

    fn params(&self) -> &[Type] {
        &self.params[..self.param_count.into()]
    }
}

impl From<&Signature> for Prototype {
    fn from(signature: &Signature) -> Self {
        let mut prototype = Self::new(signature.params(), signature.result);
        prototype.convention = signature.convention;
        (prototype.variadic, prototype.unwinds) = (signature.variadic, signature.unwinds);
        prototype
    }
}

impl fmt::Debug for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signature")
            .field("params", &self.params())
            .field("result", &self.result)
            .field("convention", &self.convention)
            .field("variadic", &self.variadic)
            .field("unwinds", &self.unwinds)
            .finish()
    }
}
