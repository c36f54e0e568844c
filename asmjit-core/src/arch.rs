//! The types by which shared code handles an architecture's things, without looking inside.

use std::fmt::Debug;
use std::ops::Not;

/// An architecture. `compiler::arch` says what it must be able to do.
pub trait Arch: Copy + Debug + Eq + 'static {
    /// What code is generated for: a mode, a system and CPU features.
    type Target: Copy + Debug;
    /// The emitter that encodes instructions on physical registers.
    type Assembler;
    /// A physical register, at one width.
    type Reg: Copy + Debug + Eq;
    /// A condition on the flags.
    type Cond: Copy + Debug + Eq + Not<Output = Self::Cond>;
    /// A mnemonic with the kinds of its operands.
    type Overload: Copy + Debug + Eq;
    /// What is recorded with a simple instruction, for the short way to emit it.
    type Shortcut: Copy;
    /// What its lowering notes about a function, for its own prolog and epilog.
    type Notes: Copy + Debug + Default;
    /// What its emitter tracks of the CPU's state, from one instruction to the next.
    type Tracked: Copy + Default;
}
