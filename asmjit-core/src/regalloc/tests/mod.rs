//! Each algorithm against a plain model of its own, on seeded random inputs.

mod dominators;
mod liveness;
mod model;
mod mover;
pub(super) mod program;
pub(super) mod random;
mod slots;
mod worklist;
