//! The code that the allocator inserts. None of it may change the flags.

use std::ops::Range;

use super::{EdgeId, InstId, PhysReg, VarId};

/// One inserted step, in front of instruction `before`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edit {
    pub before: InstId,
    pub var: VarId,
    pub action: Action,
    /// It reconciles two blocks.
    pub on_edge: bool,
}

/// What an edit does with its variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Move {
        to: PhysReg,
        from: PhysReg,
    },
    /// Exchanges two registers. The edit's variable is the widest that they hold. The allocator
    /// keeps no register spare, so a machine that cannot exchange must reserve its own.
    Swap(PhysReg, PhysReg),
    /// To its slot, or through its hook.
    Store(PhysReg),
    /// From its slot, through its hook, or as the constant that it is.
    Load(PhysReg),
    /// From the place on the stack where it arrived as a parameter.
    Receive(PhysReg),
}

/// The edits on one edge of a branch, which the other edges must not run.
#[derive(Clone, Debug)]
pub(crate) struct Stub {
    pub edge: EdgeId,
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
