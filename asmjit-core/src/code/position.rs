//! Places in code whose jumps and padding have no sizes yet.

/// A place in the buffer, which keeps its meaning when gaps open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub offset: u32,
    /// How many gaps lie before it.
    pub(super) gaps: u32,
}
