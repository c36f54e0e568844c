//! The `Compiler`'s typed methods: all that it has beyond `Emitter`.

mod arguments;
mod branches;
mod calls;
mod dynamic;
mod functions;
pub(in crate::x86) mod macro_support;
mod value;
mod variables;

pub use arguments::{AnyScalar, NoSuchParameter};
pub use branches::Unchecked;
pub use dynamic::{DynValue, DynVar};
