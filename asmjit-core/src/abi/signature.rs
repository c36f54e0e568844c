//! Signatures as values, for functions and calls whose types are known only at run time.

use super::{Convention, Type};

/// The most parameters that a function has, and the most arguments that a call passes.
pub(crate) const MAX_PARAMS: usize = 16;

/// The parameters, result and convention of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    params: [Type; MAX_PARAMS],
    /// May exceed `MAX_PARAMS`; the `Compiler` refuses such a signature.
    pub(crate) param_count: usize,
    pub(crate) result: Option<Type>,
    pub(crate) convention: Convention,
    pub(crate) variadic: bool,
}

impl Signature {
    /// A signature with the C convention. Using one of more than 16 parameters is an error.
    pub const fn new(params: &[Type], result: Option<Type>) -> Self {
        let mut stored = [Type::Ptr; MAX_PARAMS];
        let mut k = 0;
        while k < params.len() && k < MAX_PARAMS {
            stored[k] = params[k];
            k += 1;
        }
        Self {
            params: stored,
            param_count: params.len(),
            result,
            convention: Convention::C,
            variadic: false,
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

    pub(crate) fn params(&self) -> &[Type] {
        &self.params[..self.param_count.min(MAX_PARAMS)]
    }
}
