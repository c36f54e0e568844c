//! The parts of the frame are apart and aligned, and preserved registers are saved.

use super::facts::{Check, Damage};
use super::fault::ensure;
use super::step::{Cell, Place, Program, Step};
use crate::Error;
use crate::compiler::arch::Spec;
use crate::compiler::bank::{GENERAL, VECTOR};
use crate::compiler::job::Job;
use crate::compiler::places::Places;
use crate::regalloc::RegSet;

/// The lowest byte that is free for slots and areas, from the body's stack pointer.
fn floor<A: Spec + Check>(job: &Job<'_, A>) -> i64 {
    match job.body.summary.outgoing {
        Some(arguments) => arguments.into(),
        None => -i64::from(job.body.summary.red_zone),
    }
}

/// How far the body's stack pointer is below the caller's, at least.
fn depth<A: Spec + Check>(job: &Job<'_, A>) -> i64 {
    let frame = job.frame;
    let linkage = u32::from(frame.frame_pointer) + u32::from(frame.saves_link);
    let pushes = A::STACK.return_words + linkage + frame.pushed.len() as u32;
    let mut saves = pushes * job.body.summary.rules.word;
    if A::STACK.has_link_register {
        saves = saves.next_multiple_of(16) + 16 * frame.saved_vectors.len() as u32;
    }
    i64::from(saves + frame.allocated)
}

pub(super) fn has_room_for<A: Spec + Check>(job: &Job<'_, A>, slot: Cell) -> bool {
    let (start, room) = match slot.place {
        Place::Frame(start) => (start, floor(job)..job.frame.areas),
        Place::Parameter(start) => (start, 0..job.body.summary.incoming.into()),
        Place::Register(_) | Place::Hook(_) => return false,
    };
    room.start <= start && start + i64::from(slot.bytes) <= room.end
}

pub(super) fn is_aligned<A: Spec + Check>(job: &Job<'_, A>, place: Place, wanted: u32) -> bool {
    let of_caller = A::stack_alignment(job.body.summary.rules.convention);
    let (known, offset) = match (place, job.frame.realigned) {
        (Place::Frame(offset), Some(alignment)) => (alignment, offset),
        (Place::Frame(offset), None) => (of_caller, offset - depth(job)),
        (Place::Parameter(offset), _) => (of_caller, offset),
        _ => return false,
    };
    known >= wanted && offset % i64::from(wanted.max(1)) == 0
}

pub(super) fn check_layout<A: Spec + Check>(job: &Job<'_, A>) -> Result<(), Error> {
    let (frame, summary) = (job.frame, &job.body.summary);
    let pushes = depth(job) - i64::from(frame.allocated);
    let (mut saves, is_leaf) = (pushes, summary.outgoing.is_none());
    for (_, below) in (frame.vector_saves::<A>()).filter(|_| !A::STACK.has_link_register) {
        ensure(
            i64::from(below) >= saves + i64::from(A::STACK.saved_vector_bytes),
            "saved registers overlap",
        )?;
        saves = below.into();
    }
    let areas_end = frame.areas + i64::from(summary.areas_size);
    ensure(
        floor(job) <= frame.areas && areas_end <= depth(job) - saves,
        "the areas overlap the arguments or the saved registers",
    )?;
    ensure(
        is_aligned(job, Place::Frame(frame.areas), summary.areas_alignment),
        "the areas are not aligned",
    )?;
    ensure(
        (is_leaf && !A::STACK.has_link_register) || is_aligned(job, Place::Frame(0), 16),
        "the stack is not aligned for calls",
    )?;
    ensure(
        is_leaf || !A::STACK.has_link_register || frame.saves_link,
        "a call destroys the return address",
    )?;
    ensure(
        frame.realigned.is_none() || frame.frame_pointer,
        "the stack is realigned without a frame pointer",
    )
}

pub(super) fn check_saves<A: Spec + Check>(
    job: &Job<'_, A>,
    program: &Program,
    target: A::Target,
) -> Result<(), Error> {
    let register = |cell: Cell| match cell.place {
        Place::Register(reg) => RegSet::of(reg),
        _ => RegSet::EMPTY,
    };
    let (globals, summary) = (job.globals.registers, &job.body.summary);
    let mut changed = globals.only_if(summary.calls_jit);
    // Where vectors are saved whole or not at all, `cut` speaks of what no convention keeps.
    let (mut cut, has_halves) = (RegSet::EMPTY, A::damage_to_all().cut.is_empty());
    for step in &program.steps[program.preamble..] {
        changed |= match *step {
            Step::Write(_, to) | Step::WriteConstant(_, Some(to)) | Step::Rematerialise(_, to) => {
                register(to)
            }
            Step::Copy { to, .. } => register(to),
            Step::Swap(a, b) => register(a) | register(b),
            Step::Clobber(damage) => {
                cut |= damage.cut.only_if(has_halves);
                damage.lost
            }
            _ => RegSet::EMPTY,
        };
    }
    let frame = job.frame;
    let frame_pointer = RegSet::of(A::STACK.frame_pointer).only_if(frame.frame_pointer);
    let restored = frame.pushed | frame.saved_vectors | frame_pointer;
    let (rules, signature) = (&job.body.summary.rules, &job.declared.signature);
    let allowed = match signature.custom() {
        None => A::damage_of_call(rules.convention),
        Some(custom) => {
            let results = Places::after_results(rules, signature)?.in_use(rules);
            ensure((restored & results).is_empty(), "a result is overwritten")?;
            Damage::of_custom::<A>(custom, results)
        }
    };
    let may_change = allowed.lost;
    let halved = (cut | frame.pushed).only_if(has_halves) & A::registers(target, VECTOR);
    ensure(
        (halved - frame.saved_vectors - allowed.cut - may_change).is_empty(),
        "only half is kept of a register that the caller relies on",
    )?;
    // A custom convention destroys even registers that the target lacks.
    changed = changed & (A::registers(target, GENERAL) | A::registers(target, VECTOR));
    changed |= RegSet::of(rules.probe).only_if(frame.allocated >= 4096);
    let shared = globals.only_if(rules.is_jit);
    ensure(
        (restored & shared).is_empty(),
        "a shared global is restored",
    )?;
    ensure(
        (changed - restored - may_change - shared).is_empty(),
        "a register that the caller relies on is changed and not saved",
    )
}
