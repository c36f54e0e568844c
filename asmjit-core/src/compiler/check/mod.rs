//! Proves that an allocated function computes what was recorded.
//!
//! It sees only the allocator's answer: the register of each use, the edits, the stubs and the
//! slots' offsets. It has a flow graph of its own, needs no liveness, and takes what calls destroy
//! from `Check`, not from the allocator's tables. `docs/testing.md` says when it runs.

mod facts;
mod fault;
mod frame;
mod lower;
mod operand;
mod search;
mod step;
mod trial;
mod watch;

use std::sync::atomic::{AtomicBool, Ordering};

use super::arch::Spec;
use super::job::Job;
use crate::Error;

pub(crate) use facts::{Check, Damage};
pub(super) use fault::fault;
pub(super) use trial::Trial;
pub(crate) use watch::Watch;

/// Longer functions are left alone, so that tests of scale measure the compiler.
const MAX_INSTRUCTIONS: usize = 1 << 16;

static IS_ON: AtomicBool = AtomicBool::new(cfg!(debug_assertions));

/// Switches the checker for the whole process. It starts on where there are debug assertions.
pub fn set_checking(on: bool) {
    IS_ON.store(on, Ordering::Relaxed);
}

#[inline]
pub(super) fn is_on() -> bool {
    IS_ON.load(Ordering::Relaxed)
}

pub(super) fn allocation<A: Spec + Check>(
    job: &Job<'_, A>,
    target: A::Target,
) -> Result<(), Error> {
    if !is_on() || job.body.ops.len() > MAX_INSTRUCTIONS {
        return Ok(());
    }
    let program = lower::function(job, target)?;
    frame::check_layout(job)?;
    frame::check_saves(job, &program, target)?;
    search::check_reads(job.body, &program)
}
