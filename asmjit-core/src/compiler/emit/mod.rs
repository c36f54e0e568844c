//! Emits an allocated function through the assembler.
//!
//! An instruction goes the general way of `instruction` or `transfer`, unless the `short` one
//! takes it.

mod edge;
mod function;
mod instruction;
mod short;
mod transfer;
mod writer;

pub(super) use function::function;
pub(crate) use writer::Writer;
