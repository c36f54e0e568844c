//! Calling conventions as types.

use super::{Convention, FnType, sealed};

/// A calling convention as a type: the second parameter of `Func` and `JitFn`. It is an [`Abi`], or
/// [`Jit`].
///
/// Every convention exists on every host, so that code for any target can be built anywhere.
pub trait AnyAbi: Copy + Send + Sync + 'static + sealed::Abi {
    /// The same convention as a value.
    const NAMED: Convention;
}

/// A calling convention that Rust has.
#[diagnostic::on_unimplemented(
    message = "Rust cannot call an `extern \"jit\"` function",
    label = "its convention is for calls among generated functions",
    note = "generate a plain `fn` that passes its parameters on with `invoke`, and call that"
)]
pub trait Abi: AnyAbi {
    /// The same convention as a value.
    const CONVENTION: Convention;

    /// The `unsafe extern` pointer to a function `F` of this convention.
    ///
    /// Where the host lacks the convention, no such function can be loaded, and this is the
    /// `extern "C"` type.
    type Pointer<F: FnType>: Copy;
}

macro_rules! markers {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {}

        impl sealed::Abi for $name {}

        impl AnyAbi for $name {
            const NAMED: Convention = Convention::$name;
        }

        #[diagnostic::do_not_recommend]
        impl Abi for $name {
            const CONVENTION: Convention = Convention::$name;
            type Pointer<F: FnType> = F::$name;
        }
    )*};
}
pub(super) use markers;

markers! {
    /// Plain `fn`: the target's C convention.
    C,
}

/// `extern "jit"`, for calls among generated functions. Rust cannot call it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Jit {}

impl sealed::Abi for Jit {}

impl AnyAbi for Jit {
    const NAMED: Convention = Convention::Jit;
}
