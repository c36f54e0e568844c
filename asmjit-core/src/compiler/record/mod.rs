//! Turns what the user asks for into the instructions and blocks of a `Body`.
//!
//! Calls, returns, conditions and initialisers are lowered here to ordinary instructions on
//! temporary variables, so the allocator needs no cases for them. An instruction goes the general
//! way of `instruction`, unless the short way of `simple` takes it. Calls and entries have
//! theirs in `simple_call` and `simple_entry`.

mod address;
mod assign;
mod call;
mod cold;
mod condition;
mod control;
mod errors;
mod extension;
mod function;
mod global;
mod insertion;
mod instruction;
mod jump_table;
mod leave;
mod linkage;
mod memory;
mod parameters;
mod partial;
mod push;
mod raw;
mod receive;
mod replay;
mod room;
mod seal;
mod send;
mod simple;
mod simple_call;
mod simple_entry;
mod switch;
mod tail_call;
mod variable;
#[cfg(feature = "check")]
mod verify;
mod widen;
mod write_back;

pub(crate) use errors::at_once;
pub(crate) use raw::RawOperands;
pub(crate) use simple::Facts;
