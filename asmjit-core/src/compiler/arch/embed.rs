//! What the `Compiler` needs to put the user's assembler code inside a function.

use super::Lower;
use crate::compiler::usage::Usage;
use crate::regalloc::{Flags, PhysReg, RegSet};
use crate::view::View;
use crate::{Error, Label};

/// How an architecture takes part in `raw`.
pub(crate) trait Embed: Lower {
    /// The registers that a variable can ever be in, and those of the frame.
    fn allocatable(target: Self::Target) -> RegSet;

    /// What the allocator makes of `reg`, unless the target lacks it.
    fn physical(target: Self::Target, reg: Self::Reg) -> Result<Physical, Error>;

    /// That of a variable that stands for a clobber of `reg`.
    fn narrowest_view(reg: PhysReg) -> View;

    /// Has `asm` note the footprint of what it is given, until `stop_watching`.
    fn start_watching(asm: &mut Self::Assembler);
    fn stop_watching(asm: &mut Self::Assembler) -> Footprint;
}

/// A register that the user named.
#[derive(Clone, Copy)]
pub(crate) struct Physical {
    /// The allocator's registers that change with it.
    pub overlaps: RegSet,
    /// How much of a variable it holds, if it can hold one. It then overlaps one register.
    pub view: Option<View>,
    /// What a function is marked with that has a variable in it.
    pub marks: Flags<Usage>,
}

/// What some assembler code does, as far as its instructions tell.
pub(crate) struct Footprint {
    pub changed: RegSet,
    pub marks: Flags<Usage>,
    /// If it calls: the bytes above the stack pointer that a callee may use.
    pub outgoing: Option<u32>,
    /// The labels that it jumps to or calls.
    pub targets: Vec<Label>,
    pub bound: Vec<Label>,
}

impl Default for Footprint {
    fn default() -> Self {
        Self {
            changed: RegSet::EMPTY,
            marks: Flags::EMPTY,
            outgoing: None,
            targets: Vec::new(),
            bound: Vec::new(),
        }
    }
}
