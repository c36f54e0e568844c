//! A function reduced to what it does with values.

use std::fmt;

use super::facts::Damage;
use crate::regalloc::{EdgeId, IdVec, InstId, PhysReg, RegSet, VarId};

/// Somewhere that a value can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Register(PhysReg),
    /// This far above the body's stack pointer.
    Frame(i64),
    /// This far among the stack parameters.
    Parameter(i64),
    /// Wherever this variable's hooks keep it.
    Hook(VarId),
}

/// The low bytes of a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    pub place: Place,
    pub bytes: u8,
}

impl Cell {
    /// A write to a register is taken to destroy all of it.
    pub fn overlaps(self, other: Self) -> bool {
        use Place::{Frame, Parameter};
        match (self.place, other.place) {
            (Frame(a), Frame(b)) | (Parameter(a), Parameter(b)) => {
                a < b + i64::from(other.bytes) && b < a + i64::from(self.bytes)
            }
            (a, b) => a == b,
        }
    }

    pub fn covers(self, other: Self) -> bool {
        self.place == other.place && self.bytes >= other.bytes
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes of {:?}", self.bytes, self.place)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// The cell must hold the variable's latest value.
    Read(VarId, Cell),
    /// The variable gets a new value, in the cell.
    Write(VarId, Cell),
    /// The variable, which only ever has one value, gets it; in the cell, if there is one.
    WriteConstant(VarId, Option<Cell>),
    /// The cell gets that one value.
    Rematerialise(VarId, Cell),
    Copy {
        to: Cell,
        from: Place,
    },
    Swap(Cell, Cell),
    /// The first variable gets the value of the second, and no cell changes.
    Alias(VarId, VarId),
    /// The cell gets something that is no variable's.
    Overwrite(Cell),
    /// Execution may go on at any `Interrupt` that can be reached in another way.
    MayFault,
    /// Every register but these loses its value.
    Interrupt(RegSet),
    Clobber(Damage),
    Label(Destination),
    /// Execution may go on at the label.
    Jump(Destination),
    /// Execution does not go on to the next step.
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Destination {
    Label(u32),
    /// The stub of this edge.
    Stub(EdgeId),
}

#[derive(Default)]
pub(super) struct Program {
    pub steps: Vec<Step>,
    /// For each step, the instruction that it is part of, or comes before.
    pub origins: Vec<InstId>,
    /// How many of the first steps only say where the globals are.
    pub preamble: usize,
    /// For each variable, whether it has its value from the entry on, without a write.
    pub given: IdVec<VarId, bool>,
}
