//! An allocated function, as the checker and the emitter get it.

use super::body::Body;
use super::declared::Declared;
use super::frame::Frame;
use super::globals::Globals;
use super::op::Slot;
use crate::arch::Arch;
use crate::regalloc::{Edits, IdVec, VarId};

pub(crate) struct Job<'a, A: Arch> {
    /// Its place among the declared functions.
    pub index: usize,
    pub declared: &'a Declared,
    pub body: &'a Body<A>,
    #[cfg_attr(not(feature = "check"), allow(dead_code))]
    pub globals: &'a Globals,
    pub edits: &'a Edits,
    pub frame: &'a Frame,
    /// Up to the last variable that has one.
    pub slots: &'a IdVec<VarId, Slot>,
}
