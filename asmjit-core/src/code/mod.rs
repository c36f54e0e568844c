//! A `Section` of code in the making, its parts, and the finished `Code`.

mod buffer;
mod data;
mod finish;
mod finished;
mod fixup;
mod function;
mod isa;
mod labels;
mod layout;
mod listing;
mod patch;
mod pool;
mod position;
mod relocation;
mod section;
mod switches;

pub(crate) use buffer::*;
pub use finished::Code;
pub(crate) use fixup::FixupValue;
pub(crate) use function::*;
pub(crate) use isa::{Isa, JumpKind};
pub use labels::Label;
pub(crate) use labels::{Binding, Labels};
pub(crate) use layout::*;
pub(crate) use listing::{Listing, Number};
pub(crate) use patch::PatchLimits;
pub(crate) use pool::Pool;
pub(crate) use position::Position;
pub(crate) use relocation::*;
pub(crate) use section::Section;
pub(crate) use switches::*;
