//! What all recording goes through: it opens the body, keeps the first error, and ends each
//! instruction.

use super::errors::{MAX_INSTRUCTIONS, outside_function, too_many};
use crate::Error;
use crate::compiler::arch::{Assemble, Lower};
use crate::compiler::op::{Extra, Op, Opcode};
use crate::compiler::state::{Compiler, Phase};
use crate::error::Site;
use crate::imm::Imm;
use crate::regalloc::Kind;

impl<A: Lower> Compiler<A> {
    #[inline(always)]
    pub(in crate::compiler) fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        // On 32 bits, native widths must be narrowed first.
        self.known_limit = match phase == Phase::Body && self.is_64_bit {
            true => MAX_INSTRUCTIONS - 1,
            false => 0,
        };
    }

    /// Runs `record` in the body of a function, and keeps its error.
    #[inline(always)]
    pub(crate) fn in_body(
        &mut self,
        site: Site,
        record: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) {
        if self.phase != Phase::Body && !self.open_body(site) {
            return;
        }
        if let Err(error) = record(self) {
            self.report(error.at(site));
        }
    }

    /// Runs `declare` anywhere in a function, and keeps its error.
    #[inline(always)]
    pub(super) fn in_function<T>(
        &mut self,
        site: Site,
        declare: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Option<T> {
        let result = match self.phase {
            Phase::Idle if self.asm.section().has_failed() => return None,
            Phase::Idle => Err(outside_function()),
            _ => declare(self),
        };
        result.map_err(|error| self.report(error.at(site))).ok()
    }

    #[inline(never)]
    pub(super) fn open_body(&mut self, site: Site) -> bool {
        self.in_function(site, Self::receive_parameters).is_some()
    }

    /// Keeps `error` unless there is one already, and ignores everything until `finish`.
    #[cold]
    #[inline(never)]
    pub(crate) fn report(&mut self, error: Error) {
        self.asm.section_mut().fail(error);
        self.enter(Phase::Idle);
    }

    #[inline]
    pub(crate) fn add_imm(&mut self, at: u8, imm: Imm) {
        let (bits, range) = (imm.bits, imm.range);
        self.body.extras.push(Extra::Imm { at, bits, range });
    }

    /// Ends the instruction whose uses and extras have been added.
    #[inline]
    pub(crate) fn end_op(&mut self, code: Opcode<A>, kind: Kind, site: Site) {
        self.push_op(Op::new(code, site), kind);
    }

    /// The same, for an `Op` with more than its code.
    #[inline(always)]
    pub(super) fn push_op(&mut self, op: Op<A>, kind: Kind) {
        let total = self.body.extras.len();
        let extras = (total - std::mem::replace(&mut self.recorder.claimed_extras, total)) as u8;
        let uses = self.body.function.end_inst(kind);
        self.body.ops.push(Op { uses, extras, ..op });
        self.check_length(op.site);
    }

    /// Follows an instruction that may be one too many.
    #[inline(always)]
    pub(super) fn check_length(&mut self, site: Site) {
        if self.body.ops.len() == MAX_INSTRUCTIONS {
            self.refuse_more_instructions(site);
        }
    }

    #[cold]
    #[inline(never)]
    fn refuse_more_instructions(&mut self, site: Site) {
        self.report(too_many("instructions").at(site));
    }
}
