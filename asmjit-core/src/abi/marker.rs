//! Calling conventions as types.

use super::{Convention, FnType, sealed};

/// A calling convention as a type: the second parameter of `Func` and `JitFn`.
///
/// Every convention exists on every host, so that code for any target can be built anywhere.
pub trait Abi: Copy + Send + Sync + 'static + sealed::Abi {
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

impl Abi for Jit {
    const CONVENTION: Convention = Convention::Jit;
    type Pointer<F: FnType> = *const u8;
}
