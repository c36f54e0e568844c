//! Calling conventions and function signatures, as types and as values.

mod extern_fn;
mod function;
mod marker;
mod scalar;
mod sealed;
mod signature;
mod x86;

pub use extern_fn::ExternFn;
#[doc(hidden)]
pub use extern_fn::{Fixed, Variadic};
pub use function::FnType;
pub(crate) use function::for_each_arity;
pub use marker::{Abi, C, Jit};
pub use scalar::{Return, Scalar};
pub(crate) use signature::MAX_PARAMS;
pub use signature::Signature;
pub(crate) use x86::for_each_convention;
pub use x86::{Cdecl, Convention, Fastcall, Stdcall, Sysv64, Type, Win64};
