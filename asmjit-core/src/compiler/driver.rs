//! The life of a `Compiler`, and the stages that each of its functions goes through.

use super::arch::{Assemble, Emit, Lower, Spec};
use super::body::Body;
use super::declared::Declared;
use super::frame::Frame;
use super::globals::Globals;
use super::job::Job;
use super::output::Output;
use super::state::{Compiler, Passes, Phase, Recorder};
use super::{check, emit};
use crate::error::Site;
use crate::handle::Stamp;
use crate::regalloc::{Allocator, IdVec, RegSet};
use crate::{Code, Error};

/// A longer function is compiled in as little memory as it can be, unless the compiler has met such
/// a one before, and so is likely to need its buffers again.
const LARGE_FUNCTION: usize = 1 << 14;

/// After a longer function its buffers are freed, rather than kept for the next.
const MOST_KEPT_INSTRUCTIONS: usize = 1 << 17;

impl<A: Lower + Emit> Compiler<A> {
    /// Compiles the function that has been recorded.
    #[inline(never)]
    pub(crate) fn end_function(&mut self, site: Site) {
        self.in_body(site, |c| {
            let frame = &mut Frame::default();
            c.allocate(site, frame)?;
            c.emit_function(frame)?;
            if c.body.ops.len() > MOST_KEPT_INSTRUCTIONS {
                c.free_buffers();
            }
            Ok(())
        });
        self.enter(Phase::Idle);
        self.begun = None;
    }

    /// Gives each use its register or slot, and lays out the blank `frame`.
    #[inline]
    pub(crate) fn allocate(&mut self, end: Site, frame: &mut Frame) -> Result<(), Error> {
        self.seal_body(end)?;
        let has_globals = !self.globals.list.is_empty();
        let saved_globals = match self.passes.pin_globals {
            Some(pin) if has_globals => pin(self)?,
            _ => RegSet::EMPTY,
        };
        let length = self.body.ops.len();
        let frugal = length > LARGE_FUNCTION
            && (!std::mem::replace(&mut self.has_met_large_function, true)
                || length > MOST_KEPT_INSTRUCTIONS);
        if frugal {
            self.body.shrink_to_fit();
        }
        self.allocator.analyze(&mut self.body.function);
        self.judge_paths()?;
        let machine = self.allocator.machine();
        self.body.describe_machine(self.asm.target(), machine);
        if has_globals {
            machine.reserve(self.globals.registers);
        }
        A::before_allocation(&mut self.body, machine);
        let demands = self.allocator.run(&mut self.body.function, frugal);
        let mut demands = demands.map_err(|fault| self.body.explain(fault))?;
        if has_globals {
            self.unpin_globals();
            demands.changed = (demands.changed | saved_globals) - self.shared_globals();
        }
        frame.lay_out(&self.body.summary, demands)
    }

    #[inline]
    pub(crate) fn emit_function(&mut self, frame: &Frame) -> Result<(), Error> {
        frame.locate_slots::<A>(&self.body, &mut self.slots);
        let job = Job {
            index: self.current,
            declared: &self.declared[self.current],
            body: &self.body,
            globals: &self.globals,
            edits: &self.allocator.edits,
            frame,
            slots: &self.slots,
        };
        check::allocation(&job, self.asm.target())?;
        A::after_allocation(&job)?;
        emit::function(&job, &mut self.asm, &mut self.output)
    }

    #[cold]
    fn free_buffers(&mut self) {
        (self.body, self.allocator) = (Body::new(), Allocator::new());
        self.slots = IdVec::default();
    }
}

impl<A: Lower> Compiler<A> {
    /// A compiler for `target`.
    #[inline(never)]
    pub fn new(target: A::Target) -> Self {
        let mut asm = A::Assembler::new(target);
        asm.section_mut().drop_idle_jumps();
        Self {
            is_64_bit: A::is_64_bit(target),
            asm,
            phase: Phase::Idle,
            known_limit: 0,
            stamp: Stamp::fresh(),
            current: 0,
            begun: None,
            extension: None,
            declared: Vec::new(),
            globals: Globals::default(),
            passes: Passes {
                move_cold_code: None,
                pin_globals: None,
            },
            recorder: Recorder::default(),
            body: Body::new(),
            allocator: Allocator::new(),
            slots: IdVec::default(),
            has_met_large_function: false,
            output: Output::default(),
        }
    }

    /// What it generates code for.
    #[inline]
    pub fn target(&self) -> A::Target {
        self.asm.target()
    }

    /// Whether the [`Code`] has a listing. Switch it on before the first function ends.
    #[inline(never)]
    pub fn set_listing(&mut self, on: bool) {
        self.asm.set_listing(on);
    }

    /// The first error so far, which [`finish`](Self::finish) will return. A long generator can
    /// stop at it. Some errors are found only when their function ends, or by `finish`.
    pub fn error(&self) -> Option<&Error> {
        self.asm.section().error()
    }

    /// Returns the code of all functions so far, or the first error. Either way the compiler is
    /// then empty, and its variables, labels and functions are no longer valid.
    #[inline(never)]
    pub fn finish(&mut self) -> Result<Code, Error> {
        if let Err(error) = self
            .check_functions()
            .and_then(|()| self.check_addressed_labels())
        {
            self.report(error);
        }
        if self.globals.is_in_use() {
            self.finish_globals();
        }
        self.begun = None;
        self.recorder.clear();
        self.body.drop_hooks();
        let last = LastLook(&mut self.output, &mut self.declared);
        (self.asm).finish_with(|code, layout| last.0.describe(last.1, code, layout))
    }

    /// Whether it is as good as new, and its buffers are small enough to keep.
    #[inline]
    pub(crate) fn is_reusable(&self) -> bool {
        self.phase == Phase::Idle
            && self.declared.is_empty()
            && !self.globals.is_in_use()
            && !self.asm.section().has_failed()
            && self.body.ops.capacity() <= 2 * MOST_KEPT_INSTRUCTIONS
    }
}

/// Empties both when it is dropped, by which time `finish` has put its result in place.
struct LastLook<'a>(&'a mut Output, &'a mut Vec<Declared>);

impl Drop for LastLook<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.clear();
        self.1.clear();
    }
}

impl<A: Spec> std::fmt::Debug for Compiler<A> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Compiler")
            .field("target", &self.asm.target())
            .field("functions", &self.declared.len())
            .finish_non_exhaustive()
    }
}
