//! The named conventions and the types of x86 and x86-64.

mod contents;
mod convention;
mod marker;
mod passing;
mod types;
pub(crate) mod var;

pub(crate) use contents::Contents;
pub use contents::DataModel;
pub use convention::Convention;
pub(crate) use convention::for_each_convention;
pub use marker::{Cdecl, Fastcall, Stdcall, Sysv64, Win64};
pub(crate) use passing::{Class, Family};
pub use types::Type;
pub(crate) use types::for_each_vector_width;
