//! Turns what the user asks for into the instructions and blocks of a `Body`.
//!
//! Calls, returns, conditions and initialisers are lowered here to ordinary instructions on
//! temporary variables, so the allocator needs no cases for them.

mod address;
mod call;
mod control;
mod function;
mod instruction;
mod jump_table;
mod narrow;
mod operand;
mod partial;
mod simple;
mod value;
mod variable;
mod widen;

pub(crate) use call::Callee;
pub use control::Comparison;
pub(super) use instruction::MAX_OPERANDS;
pub(crate) use jump_table::OutOfRange;
pub(crate) use value::Value;

use super::op::{Encoder, Op, Opcode};
use super::{Compiler, Phase};
use crate::error::Site;
use crate::regalloc::Kind;
use crate::x86::instruction::{Backend, Imm, Instruction, Known, Overload, Typed};
use crate::{Error, ErrorKind, Label};

/// The most instructions in one function, and the most variables.
const MAX_INSTRUCTIONS: usize = 1 << 27;

/// What recording keeps beside the `Body`.
#[derive(Default)]
pub(super) struct State {
    /// What each label stands for, as far as any was used.
    labels: Vec<control::LabelRole>,
    parameters: Vec<function::Parameter>,
    /// The labels and alignments that the current block starts with.
    block_marks: usize,
    /// Execution cannot get here, because no label has come since a jump or return.
    cut_off: bool,
    /// How many labels of the function lie behind.
    labels_bound: u32,
    /// The labels whose address an instruction takes, in any function.
    addressed_labels: Vec<(u32, Site)>,
    /// The extras of all instructions before the current one.
    claimed_extras: usize,
}

impl State {
    pub fn clear(&mut self) {
        self.labels.clear();
        self.addressed_labels.clear();
    }
}

impl Compiler {
    /// Runs `record` in the body of a function, and keeps its error.
    #[inline(always)]
    fn in_body(&mut self, site: Site, record: impl FnOnce(&mut Self) -> Result<(), Error>) {
        if self.phase != Phase::Body && !self.open_body(site) {
            return;
        }
        if let Err(error) = record(self) {
            self.report(error.at(site));
        }
    }

    /// Runs `declare` anywhere in a function, and keeps its error.
    #[inline(always)]
    fn in_function<T>(
        &mut self,
        site: Site,
        declare: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Option<T> {
        let result = match self.phase {
            Phase::Idle if self.asm.section.has_failed() => return None,
            Phase::Idle => Err(outside_function()),
            _ => declare(self),
        };
        result.map_err(|error| self.report(error.at(site))).ok()
    }

    #[inline(never)]
    fn open_body(&mut self, site: Site) -> bool {
        self.in_function(site, Self::receive_parameters).is_some()
    }

    /// Ends the instruction whose uses and extras have been added.
    #[inline]
    fn end_op(&mut self, code: Opcode, overload: Overload, kind: Kind, site: Site) {
        self.push_op(Op::new(code, overload, site), kind);
    }

    /// The same, for one that has a short way to be emitted.
    #[inline(always)]
    fn end_with(&mut self, encoder: Encoder, op: Op, kind: Kind) {
        let encoder = Some(encoder);
        self.push_op(Op { encoder, ..op }, kind);
    }

    #[inline(always)]
    fn push_op(&mut self, op: Op, kind: Kind) {
        let total = self.body.extras.len();
        let extras = (total - std::mem::replace(&mut self.recorder.claimed_extras, total)) as u8;
        self.body.function.end_inst(kind);
        self.body.ops.push(Op { extras, ..op });
        if self.body.ops.len() == MAX_INSTRUCTIONS {
            self.refuse_more_instructions(op.site);
        }
    }

    #[cold]
    #[inline(never)]
    fn refuse_more_instructions(&mut self, site: Site) {
        self.report(too_many("instructions").at(site));
    }

    /// Ends an instruction that is no overload.
    #[inline]
    fn end_pseudo(&mut self, code: Opcode, kind: Kind, site: Site) {
        self.end_op(code, Overload(0), kind, site);
    }
}

#[cold]
fn outside_function() -> Error {
    let message = "a `Compiler` takes variables and instructions only inside a function; \
                   start one with `jit_fn!(c, fn ..)` or `begin`";
    Error::new(ErrorKind::Function, message)
}

#[cold]
fn too_many(things: &str) -> Error {
    let message = format!("a function may have at most 2^27 {things}");
    Error::new(ErrorKind::Limit, message)
}

impl Backend for Compiler {
    fn emit(&mut self, instruction: &Instruction<'_>) {
        self.record_instruction(instruction);
    }

    #[inline(never)]
    fn emit_known<K: Known, const N: usize>(&mut self, typed: impl Typed<N>, site: Site) {
        if !self.try_known::<K>(&typed.erase(), site) {
            self.record_unmodified(K::OVERLOAD, &typed.erase(), site);
        }
    }

    #[inline]
    fn new_label(&mut self, site: Site) -> Label {
        self.asm.new_label(site)
    }

    fn bind_label(&mut self, label: Label, site: Site) {
        self.in_body(site, |c| c.place_label(label, site));
    }

    fn pool_constant(&mut self, bytes: &[u8], site: Site) -> Label {
        self.asm.pool_constant(bytes, site)
    }

    fn align_code(&mut self, alignment: Imm, site: Site) {
        match self.phase {
            Phase::Idle => self.asm.align_code(alignment, site),
            _ => self.in_body(site, |c| c.place_alignment(alignment, site)),
        }
    }

    fn fail(&mut self, error: Error) {
        self.report(error);
    }

    #[inline]
    fn label_name(&mut self, label: Label, name: &str) {
        self.asm.label_name(label, name);
    }

    #[inline]
    fn is_64_bit(&self) -> bool {
        self.is_64_bit
    }
}
