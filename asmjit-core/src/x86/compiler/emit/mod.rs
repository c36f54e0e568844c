//! Emits an allocated function through the assembler.

mod edge;
mod frame;
mod instruction;
mod output;
mod packed;
mod transfer;

pub(super) use output::Output;

use super::Declared;
use super::body::Body;
use super::check::{self, Watch};
use super::encoders;
use super::frame::Frame;
use super::op::{Extra, Op, Opcode, Rest, Slot};
use super::usage::{Shape, Usage, own};
use crate::error::Site;
use crate::regalloc::{Edit, Edits, Use};
use crate::x86::Assembler;
use crate::x86::instruction::{Backend, Imm, Modifiers, Operand, Overload, RegClass};
use crate::{Error, Label};

/// Where functions start, so that a short one spans as few cache lines as it can.
const FUNCTION_ALIGNMENT: i64 = 16;

/// An allocated function.
pub(super) struct Job<'a> {
    /// Its place among the declared functions.
    pub index: usize,
    pub declared: &'a Declared,
    pub body: &'a Body,
    pub edits: &'a Edits,
    pub frame: Frame,
    pub slots: &'a [Slot],
}

struct Writer<'a> {
    job: &'a Job<'a>,
    body: &'a Body,
    asm: &'a mut Assembler,
    output: &'a mut Output,
    rest: Rest<'a>,
    /// The inline edits that have yet to be emitted.
    edits: &'a [Edit],
    /// The class of a pointer's register.
    native: RegClass,
    /// Instructions get comments or source lines.
    verbose: bool,
    /// The line that the current instruction is for.
    site: Site,
    /// The upper halves of the vector registers may be in use.
    upper_dirty: bool,
    /// The label of the epilog, once a return has needed it.
    epilog: Option<Label>,
    edges: edge::Cursor,
    watch: Watch,
}

pub(super) fn function(
    job: &Job<'_>,
    asm: &mut Assembler,
    output: &mut Output,
) -> Result<(), Error> {
    check::allocation(job, asm)?;
    let site = job.declared.site;
    if output.has_functions() {
        asm.align_code(Imm::new(FUNCTION_ALIGNMENT), site);
    }
    asm.bind_label(job.declared.label, site);
    let start = asm.section.position();
    output.keeps_lines = crate::code::lines_wanted();
    let mut writer = Writer {
        job,
        body: job.body,
        rest: Rest {
            uses: &job.body.function.uses,
            extras: &job.body.extras,
            edge: 0,
            next_stubbed_edge: edge::of_stub(job.edits, 0),
            jumps: &job.body.jumps,
            slots: job.slots,
        },
        edits: &job.edits.inline,
        native: if asm.is_64_bit() {
            RegClass::R64
        } else {
            RegClass::R32
        },
        verbose: asm.section.is_listing() || output.keeps_lines,
        watch: Watch::new(asm),
        edges: edge::Cursor::new(job.body, &asm.target()),
        asm,
        output,
        site,
        upper_dirty: false,
        epilog: None,
    };
    writer.note_line();
    writer.prolog()?;
    writer.instructions()?;
    writer.epilog()?;
    writer.output.add_function(
        job,
        start..writer.asm.section.position(),
        &writer.asm.target(),
    );
    writer.tables();
    Ok(())
}

impl Writer<'_> {
    fn instructions(&mut self) -> Result<(), Error> {
        let (body, mut index) = (self.body, 0);
        while let Some(op) = body.ops.get(index) {
            self.site = op.site;
            if self.verbose && op.code != Opcode::Label {
                self.note_line();
            }
            while let [edit, later @ ..] = self.edits
                && edit.before as usize == index
            {
                self.edit(edit).map_err(|error| body.blame(index, error))?;
                self.edits = later;
            }
            if self.needs_only_bytes() {
                let next_edit = self.edits.first().map(|edit| edit.before as usize);
                let count =
                    self.run_encoders(&body.ops[index..next_edit.unwrap_or(body.ops.len())]);
                if count > 0 {
                    index += count;
                    continue;
                }
            }
            let (rest, use_count) = (&mut self.rest, body.function.insts[index].use_count);
            let (uses, extras);
            (uses, rest.uses) = rest.uses.split_at(use_count.into());
            (extras, rest.extras) = rest.extras.split_at(op.extras.into());
            self.watch.expect_op(op);
            let emitted = self.op(index, op, uses, extras);
            emitted.map_err(|error| body.blame(index, error))?;
            index += 1;
        }
        Ok(())
    }

    /// Whether instructions need no comment, line or landing pad, and no look at the upper halves.
    #[inline]
    fn needs_only_bytes(&self) -> bool {
        !(self.verbose || self.edges.has_padded_labels())
            && (self.upper_dirty || !self.body.summary.uses(Usage::WIDE))
    }

    /// Returns how many of `ops` their encoders have emitted.
    #[inline(never)]
    fn run_encoders(&mut self, ops: &[Op]) -> usize {
        let (asm, rest) = (&mut *self.asm, &mut self.rest);
        let declined = |op: &Op| !op.encoder.is_some_and(|encode| encode(asm, rest, op));
        ops.iter().position(declined).unwrap_or(ops.len())
    }

    #[inline]
    fn op(&mut self, index: usize, op: &Op, uses: &[Use], extras: &[Extra]) -> Result<(), Error> {
        match (op.code, uses, extras) {
            (Opcode::Copy | Opcode::Move, [from, to], _) if from.reg == to.reg => Ok(()),
            (Opcode::Instruction | Opcode::Copy, ..) if self.try_packed(op, uses, extras) => Ok(()),
            (Opcode::Move, [from, to], _) => self.copy(from, to),
            (Opcode::Constant, [target], [value]) => self.constant(target, value),
            (Opcode::Load | Opcode::Store(_), ..) => self.load_or_store(op, uses, extras),
            (Opcode::Jump, ..) => self.jump(op, uses, extras),
            (Opcode::TableJump, ..) => self.table_jump(op, uses, extras),
            (Opcode::Return, ..) => self.leave(index),
            (Opcode::FloatCompare, ..) if self.body.summary.is_vex() => {
                let overload = match op.overload {
                    own::UCOMISS_XMM_XMM => own::VUCOMISS_XMM_XMM,
                    _ => own::VUCOMISD_XMM_XMM,
                };
                self.instruction(op, overload, uses, extras, None)
            }
            (Opcode::Call, ..) => {
                self.clean_vector_state()?;
                self.instruction(op, op.overload, uses, extras, None)
            }
            (Opcode::Unpop, _, &[Extra::Imm { bits, .. }]) => self.lower_stack(bits),
            (Opcode::Label, _, &[Extra::Label { index, .. }]) => {
                self.upper_dirty = self.body.summary.uses(Usage::WIDE);
                self.asm.bind_label(self.label(index), op.site);
                self.pad_if_table_target(index)
            }
            (Opcode::Align, _, &[Extra::Imm { bits, range, .. }]) => {
                self.asm.align_code(Imm { bits, range }, op.site);
                Ok(())
            }
            (Opcode::Note, ..) => Ok(()),
            _ => self.instruction(op, op.overload, uses, extras, None),
        }
    }

    /// Leaves the vector and MMX units as code of any kind expects them.
    fn clean_vector_state(&mut self) -> Result<(), Error> {
        if self.upper_dirty {
            self.put(own::VZEROUPPER, &[])?;
        }
        if self.body.summary.uses(Usage::MMX) {
            self.put(own::EMMS, &[])?;
        }
        Ok(())
    }

    /// Encodes an instruction of the compiler's own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put(&mut self, overload: Overload, operands: &[Operand]) -> Result<(), Error> {
        self.encode(overload, operands, &Modifiers::NONE)
    }

    /// Every instruction passes through here, unless it is one of the user's that packs.
    #[inline(always)]
    fn encode(
        &mut self,
        overload: Overload,
        operands: &[Operand],
        modifiers: &Modifiers,
    ) -> Result<(), Error> {
        self.watch.see(overload)?;
        self.track_upper_halves(overload);
        self.asm.encode(overload, operands, modifiers)
    }

    #[inline(always)]
    fn track_upper_halves(&mut self, overload: Overload) {
        if self.body.summary.uses(Usage::WIDE) {
            let usage = Usage::of(overload);
            let cleans = matches!(usage.shape, Shape::ZeroUpper | Shape::ZeroAll);
            self.upper_dirty = (self.upper_dirty | usage.is(Usage::WIDE)) & !cleans;
        }
    }

    fn label(&self, index: u32) -> Label {
        encoders::label_of(self.asm, index)
    }

    fn note_line(&mut self) {
        self.output.add_line(self.asm.section.position(), self.site);
    }

    /// Comments on the latest instruction, if there is a listing.
    #[inline]
    fn comment(&mut self, text: impl FnOnce(&Body) -> String) {
        if self.verbose && self.asm.section.is_listing() {
            let (text, site) = (text(self.body), self.site);
            let place = format!("{}:{}", site.file(), site.line());
            match text.is_empty() {
                true => self.asm.section.annotate(&place),
                false => self.asm.section.annotate(&format!("{text} @ {place}")),
            }
        }
    }
}
