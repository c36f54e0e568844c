//! The named conventions of x86 and x86-64.

mod convention;
mod marker;

pub use convention::Convention;
pub(crate) use convention::for_each_convention;
pub use marker::{Cdecl, Fastcall, Stdcall, Sysv64, Win64};
