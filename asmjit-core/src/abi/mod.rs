//! Calling conventions and function signatures, as types and as values.

mod arity;
mod custom;
mod extern_fn;
mod fn_ptr;
mod function;
mod layout;
mod marker;
mod param;
mod prototype;
mod results;
mod sealed;
mod signature;
mod x86;

pub(crate) use arity::for_each_arity;
pub(crate) use custom::RegisterClass;
pub use custom::{CustomConvention, Register};
pub use extern_fn::ExternFn;
#[doc(hidden)]
pub use extern_fn::{Fixed, Variadic};
pub use fn_ptr::FnPtr;
pub use function::FnType;
pub(crate) use layout::widest_vector;
pub use layout::{Layout, ValueType};
pub use marker::{Abi, AnyAbi, C, Jit};
#[doc(hidden)]
pub use param::{ByValue, CField};
pub use param::{CStruct, Param, Scalar};
pub(crate) use prototype::MAX_VALUES;
pub use prototype::Prototype;
#[doc(hidden)]
pub use results::Never;
pub use results::{Results, Return};
pub use signature::Signature;
pub use x86::{Cdecl, Convention, DataModel, Fastcall, Stdcall, Sysv64, Type, Win64};
pub(crate) use x86::{Class, Contents, Family, for_each_convention, for_each_vector_width, var};
