//! The ways in which allocation can fail.

/// Why a function cannot be allocated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub cause: Cause,
    pub inst: u32,
    pub var: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The instruction must read the variable before anything writes it.
    Uninitialized,
    /// The variable has priority 0, and there is no register left for it.
    PinnedCrowdedOut,
    /// The variable has priority 0, and the instruction destroys every register that is left.
    PinnedClobbered,
    /// The variable has priority 0, and the user spills it.
    PinnedSpilled,
}
