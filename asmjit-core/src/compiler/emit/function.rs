//! The order in which a function is emitted: prolog, edits and instructions, tables.

use super::writer::Writer;
use crate::code::FrameChange;
use crate::compiler::arch::{Assemble, Emit};
use crate::compiler::check;
use crate::compiler::job::Job;
use crate::compiler::op::{Extra, Op, Opcode};
use crate::compiler::output::Output;
use crate::imm::Imm;
use crate::regalloc::{InstId, Span, Use};
use crate::{Error, ErrorKind, Label};

pub(in crate::compiler) fn function<A: Emit>(
    job: &Job<'_, A>,
    asm: &mut A::Assembler,
    output: &mut Output,
) -> Result<(), Error> {
    let (declared, target) = (job.declared, asm.target());
    let section = asm.section_mut();
    if output.has_functions() {
        section.align_code(Imm::new(A::FUNCTION_ALIGNMENT), declared.site);
    }
    section.bind_label(declared.label, declared.site);
    let start = section.position();

    let mut writer = Writer::new(job, asm, output);
    writer.tracked = A::tracked_at_entry(&job.body.summary);
    writer.note_line();
    if A::has_landing_pads(target) {
        A::landing_pad(&mut writer)?;
    }
    if !job.frame.is_empty() || job.body.summary.growth > 0 {
        A::prolog(&mut writer)?;
    }
    writer.instructions()?;
    writer.flush_stubs()?;
    let extent = start..writer.asm.section().position();
    writer.output.add_function(job.index, extent);
    if A::is_foreign(target, &declared.signature) {
        writer.output.foreign_entries.push(start);
    }
    if !job.body.tables.is_empty() {
        writer.tables();
    }
    Ok(())
}

impl<'a, A: Emit> Writer<'a, A> {
    #[inline(always)]
    fn instructions(&mut self) -> Result<(), Error> {
        let (body, mut index) = (self.body, InstId::FIRST);
        loop {
            let is_short = self.needs_only_bytes() && !check::is_on();
            if is_short {
                index = self.take_short_ways(index);
            }
            let Some(op) = body.ops.get(index) else {
                return Ok(());
            };
            self.site = op.site;
            if self.verbose && !matches!(op.code, Opcode::Label) {
                self.note_line();
            }
            let pending = self.edits.len();
            while let [edit, later @ ..] = self.edits
                && edit.before == index
            {
                self.edit(edit).map_err(|error| body.blame(index, error))?;
                self.edits = later;
            }
            if is_short && self.edits.len() < pending {
                continue;
            }
            // A label cannot be taken back.
            let is_tried = check::is_on() && self.needs_only_bytes() && op.code != Opcode::Label;
            let trial = is_tried.then(|| self.try_and_take_back(|w| w.try_op(op)));
            let trial = trial.flatten();
            let emitted = self.op(index, op).and_then(|()| self.compare_with(trial));
            emitted.map_err(|error| body.blame(index, error))?;
            index = index.next();
            if index == body.ops.next_id() {
                return Ok(());
            }
        }
    }

    /// The general way to emit instruction `index`.
    #[inline]
    fn op(&mut self, index: InstId, op: &Op<A>) -> Result<(), Error> {
        let (uses, extras) = self.rest.take(op);
        self.watch.expect_op(op);
        match op.code {
            Opcode::Return => self.leave(index),
            _ => self.other_op(index, op, uses, extras),
        }
    }

    #[inline(never)]
    fn other_op(
        &mut self,
        index: InstId,
        op: &Op<A>,
        uses: &'a [Use],
        extras: &'a [Extra],
    ) -> Result<(), Error> {
        match (op.code, uses, extras) {
            (Opcode::Copy(_) | Opcode::Move, [from, to], _) if from.location == to.location => {
                Ok(())
            }
            (Opcode::Instruction(overload) | Opcode::Copy(overload), ..) => {
                self.instruction(op, overload, uses, extras, None)
            }
            (Opcode::Adaptive(overload), ..) => self.instruction(
                op,
                A::adapt(&self.body.summary, overload),
                uses,
                extras,
                None,
            ),
            (Opcode::Move, [from, to], _) => self.copy(from, to),
            (Opcode::Constant | Opcode::Immediate(_), [target], [value]) => {
                self.constant(target, value)
            }
            (Opcode::Load | Opcode::Store(_), [.., used], [Extra::Memory(memory)]) => {
                self.load_or_store(op, used, memory, uses)
            }
            (Opcode::Jump(overload), ..) => self.jump(op, overload, uses, extras),
            (Opcode::TableJump(overload), ..) => self.table_jump(index, overload, uses, extras),
            (Opcode::MayJump, ..) => {
                self.edges.next = self.edges.next.next();
                Ok(())
            }
            (Opcode::Call(overload, _), ..) => {
                A::before_call(self, uses)?;
                self.instruction(op, overload, uses, extras, None)
            }
            (Opcode::Raw, _, &[Extra::Imm { bits, .. }]) => {
                self.tracked = A::tracked_at_label(&self.body.summary);
                self.body.raws[bits as usize](self.asm)
            }
            (Opcode::TailCall(overload), _, [callee @ .., Extra::Imm { bits, .. }]) => {
                A::before_tail_call(self, uses, *bits)?;
                self.instruction(op, overload, uses, callee, None)?;
                self.resume_after(index);
                self.flush_stubs()
            }
            (Opcode::Unpop, _, &[Extra::Imm { bits, .. }]) => A::lower_stack(self, bits),
            (Opcode::Label, _, &[Extra::Label { index, .. }]) => {
                self.bind_join(self.label(index));
                self.pad_if_table_target(index)
            }
            (Opcode::Align, _, &[Extra::Imm { bits, range, .. }]) => {
                self.asm
                    .section_mut()
                    .align_code(Imm { bits, range }, op.site);
                Ok(())
            }
            (Opcode::Note | Opcode::Cold, ..) => Ok(()),
            _ => Err(Error::new(ErrorKind::Internal, "it lacks its operands")),
        }
    }

    /// Binds a label that may be reached from anywhere in the function.
    fn bind_join(&mut self, label: Label) {
        self.tracked = A::tracked_at_label(&self.body.summary);
        self.bind(label);
    }

    /// The return at instruction `index`. One is the epilog, and the others jump to it.
    fn leave(&mut self, index: InstId) -> Result<(), Error> {
        if index == self.body.epilog {
            self.epilog(index)?;
        } else if self.body.epilog.is_some() && !A::try_bare_return(self)? {
            let epilog = self.epilog_label();
            A::jump(self, epilog)?;
        }
        self.flush_stubs()
    }

    fn epilog_label(&mut self) -> Label {
        let label = self.epilog.unwrap_or_else(|| self.new_label());
        *self.epilog.insert(label)
    }

    fn epilog(&mut self, index: InstId) -> Result<(), Error> {
        let later = &self.body.ops[Span::new(index.next(), self.body.ops.next_id())];
        self.watch.expect_frame();
        if self.epilog.is_some() || later.iter().any(|op| op.code == Opcode::Return) {
            let epilog = self.epilog_label();
            self.bind_join(epilog);
        }
        if !A::try_bare_return(self)? {
            A::epilog(self)?;
        }
        self.resume_after(index);
        Ok(())
    }

    /// Says that the frame is whole again, if any code follows the exit at instruction `index`.
    #[inline]
    fn resume_after(&mut self, index: InstId) {
        if index.next() < self.body.ops.next_id() || self.has_waiting_stubs() {
            self.step(FrameChange::Resume);
        }
    }
}
