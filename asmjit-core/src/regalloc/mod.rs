//! Register allocation, for any architecture.
//!
//! A [`Function`] is recorded in one pass. [`Allocator::run`] then finds its flow graph and
//! liveness, assigns registers in one forward pass, and lays out the spill slots. The result is a
//! register in every [`Use`], and the [`Edit`]s to insert. `docs/allocator.md` has the design.

mod allocator;
mod assign;
mod dominators;
mod edit;
mod fault;
mod flow;
mod function;
mod ids;
mod inst;
mod live_set;
mod liveness;
mod machine;
mod mover;
mod presumed_new;
mod reg_set;
mod slots;
#[cfg(test)]
mod tests;
mod uninitialized;
mod var;
mod worklist;

pub(crate) use allocator::{Allocator, Demands};
pub(crate) use edit::{Action, Edit, Edits};
pub(crate) use fault::{Cause, Fault};
pub(crate) use function::Function;
pub(crate) use ids::NONE;
pub(crate) use inst::{Inst, Kind, Use};
pub(crate) use machine::{Clobber, Constraint, Machine};
pub(crate) use reg_set::{NO_REG, RegSet};
pub(crate) use slots::SlotArea;
pub(crate) use var::Var;
