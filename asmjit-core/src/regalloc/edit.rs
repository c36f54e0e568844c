//! The code that the allocator inserts. None of it may change the flags.

use std::ops::Range;

/// One inserted step, in front of instruction `before`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edit {
    pub before: u32,
    pub var: u32,
    pub action: Action,
    /// It reconciles two blocks.
    pub on_edge: bool,
}

/// What an edit does with its variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Move {
        to: u8,
        from: u8,
    },
    /// Exchanges two registers. The edit's variable is the widest that they hold. The allocator
    /// keeps no register spare, so a machine that cannot exchange must reserve its own.
    Swap(u8, u8),
    /// To its slot, or through its hook.
    Store(u8),
    /// From its slot, through its hook, or as the constant that it is.
    Load(u8),
    /// From the place on the stack where it arrived as a parameter.
    Receive(u8),
}

/// The edits on one edge of a branch, which the other edges must not run.
#[derive(Clone, Debug)]
pub(crate) struct Stub {
    pub edge: u32,
    /// A range of `Edits::in_stubs`.
    pub edits: Range<u32>,
}

/// All inserted code of a function.
#[derive(Default)]
pub(crate) struct Edits {
    /// In the order of the code.
    pub inline: Vec<Edit>,
    /// By ascending edge.
    pub stubs: Vec<Stub>,
    pub in_stubs: Vec<Edit>,
}

impl Edits {
    pub fn clear(&mut self) {
        self.inline.clear();
        self.stubs.clear();
        self.in_stubs.clear();
    }

    pub fn of_stub(&self, stub: &Stub) -> &[Edit] {
        &self.in_stubs[stub.edits.start as usize..stub.edits.end as usize]
    }
}
