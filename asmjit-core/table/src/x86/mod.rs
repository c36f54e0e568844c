//! The x86 opcode table, with the shared types that its own are made of.

mod feature;
mod form;
mod immediate;
mod isa;
mod kind;
mod modifier;
mod parse;
mod register;
mod table;

pub use self::feature::{Cpuid, Detection, Feature, features};
pub use self::form::*;
pub use self::immediate::immediate_range;
pub use self::isa::X86;
pub use self::kind::Kind;
pub use self::modifier::Modifier;
pub use self::register::register_name;
pub use self::table::*;
pub use crate::{Access, Flow, Mismatch};
