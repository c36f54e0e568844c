//! The named conventions and the types of x86 and x86-64.

mod convention;
mod marker;
mod types;

pub use convention::Convention;
pub(crate) use convention::for_each_convention;
pub use marker::{Cdecl, Fastcall, Stdcall, Sysv64, Win64};
pub use types::Type;
