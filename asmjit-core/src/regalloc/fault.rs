//! The ways in which allocation can fail.

use super::{InstId, VarId};

/// Why a function cannot be allocated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub cause: Cause,
    pub inst: InstId,
    pub var: VarId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The instruction must read the variable before anything writes it.
    Uninitialized,
    /// The variable is unspillable, and there is no register left for it.
    UnspillableCrowdedOut,
    /// The variable is unspillable, and the instruction destroys every register that is left.
    UnspillableClobbered,
    /// The variable is unspillable, and the user spills it.
    UnspillableSpilled,
    /// The variable is live at a landing pad, and has no slot, or is written by a jump.
    UnsavedAtPad,
}
