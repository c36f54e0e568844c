//! The cell that an operand stands for, and whether its instruction can take it.

use super::step::{Cell, Place};
use super::{ensure, fault, frame};
use crate::Error;
use crate::regalloc::{RegSet, Use, Var};
use crate::x86::compiler::body::FrameStyle;
use crate::x86::compiler::emit::Job;
use crate::x86::compiler::op::{Extra, Op, Opcode, part};
use crate::x86::compiler::registers::{ALL_MASKS, ALL_MMX, BP, GP, MASK, MMX, SP, set_of, vectors};
use crate::x86::compiler::usage::{Access, Shape, Usage};
use crate::x86::instruction::Modifiers;
use crate::x86::{Feature, Target};

/// What one function's operands must obey.
pub(super) struct Rules<'a> {
    job: &'a Job<'a>,
    general: RegSet,
    /// Those with a low byte.
    bytes: RegSet,
    vectors: RegSet,
}

fn modifiers(extras: &[Extra]) -> u16 {
    let flags = extras.iter().find_map(|extra| match *extra {
        Extra::Modifiers { flags, .. } => Some(flags),
        _ => None,
    });
    flags.unwrap_or(0)
}

impl<'a> Rules<'a> {
    pub fn new(job: &'a Job<'a>, target: &Target) -> Self {
        let spares_bp =
            job.frame.frame_pointer || job.body.summary.style != FrameStyle::AllocableEbp;
        let taken = set_of(if spares_bp { &[SP, BP] } else { &[SP] });
        let (general, bytes, vector_count) = match target.is_64_bit() {
            true if target.has(Feature::Avx512F) => (0xFFFF, 0xFFFF, 32),
            true => (0xFFFF, 0xFFFF, 16),
            false => (0xFF, 0xF, 8),
        };
        Self {
            job,
            general: RegSet(general) - taken,
            bytes: RegSet(bytes),
            vectors: vectors(vector_count),
        }
    }

    fn var(&self, id: u32) -> &Var {
        &self.job.body.function.vars[id as usize]
    }

    fn kept(&self, id: u32) -> u8 {
        self.job.body.declarations[id as usize].kept_bytes()
    }

    fn fault(&self, id: u32, what: &str) -> Error {
        fault(format_args!("`{}` {what}", self.job.body.name(id)))
    }

    pub fn spilled_despite_priority(&self, id: u32) -> Error {
        self.fault(id, "has priority 0, and is spilled")
    }

    /// As much of `reg` as an edit of the variable moves.
    pub fn register(&self, id: u32, reg: u8) -> Result<Cell, Error> {
        let bank = match self.job.body.declarations[id as usize].view.bank() {
            GP => self.general,
            MASK => ALL_MASKS,
            MMX => ALL_MMX,
            _ => self.vectors,
        };
        if !bank.has(reg) {
            return Err(self.fault(id, "is in a register that is not for it"));
        }
        let (place, bytes) = (Place::Register(reg), self.kept(id).max(4));
        Ok(Cell { place, bytes })
    }

    pub fn slot(&self, id: u32) -> Result<Cell, Error> {
        let var = self.var(id);
        let place = match var.is(Var::ON_STACK) {
            true => Place::Parameter(var.slot.into()),
            false => Place::Frame(self.job.frame.slots + i64::from(var.slot)),
        };
        let bytes = self.kept(id).max(4);
        let cell = Cell { place, bytes };
        if !frame::has_room_for(self.job, cell) {
            return Err(self.fault(id, "has a slot outside the room for slots"));
        }
        Ok(cell)
    }

    /// Where the caller put a parameter.
    pub fn arrival(&self, used: &Use) -> Result<Cell, Error> {
        match used.constraint.fixed_reg() {
            Some(reg) => self.register(used.var, reg),
            None => self.slot(used.var),
        }
    }

    fn cell(&self, used: &Use) -> Result<Cell, Error> {
        match used.reg {
            Use::IN_SLOT => self.slot(used.var),
            reg => self.register(used.var, reg),
        }
    }

    pub fn read_cell(&self, used: &Use) -> Result<Cell, Error> {
        let bytes = self.kept(used.var);
        self.cell(used).map(|cell| Cell { bytes, ..cell })
    }

    pub fn written_cell(&self, op: &Op, used: &Use) -> Result<Cell, Error> {
        let (cell, kept) = (self.cell(used)?, self.kept(used.var));
        if let (Use::IN_SLOT, Some(role)) = (used.reg, op.role(used))
            && role.twin_bytes < role.reach.min(kept)
        {
            return Err(self.fault(used.var, "keeps bytes in its slot that the write replaces"));
        }
        Ok(cell)
    }

    /// Whether the old value matters. The table is asked again, in case recording missed a read.
    pub fn reads(&self, op: &Op, used: &Use, extras: &[Extra]) -> bool {
        let Some(role) = op.role(used).filter(|_| !used.is(Use::READ)) else {
            return used.is(Use::READ);
        };
        let usage = Usage::of(op.overload);
        let masking = modifiers(extras) & (Modifiers::MASK | Modifiers::ZEROING);
        let merges = masking == Modifiers::MASK && !usage.is(Usage::MASK_SELECTS);
        let keeps = (merges && used.operand == 0) || role.reach < self.kept(used.var);
        match role.access {
            Access::Write if usage.is(Usage::MERGES) && op.mirrors != 0 => {
                keeps || usage.roles()[1].reach < self.kept(used.var)
            }
            Access::Write => keeps,
            Access::ReadWrite => keeps || (op.mirrors == 0 && usage.shape != Shape::Ternary),
            Access::Read | Access::ReadAbove | Access::MaybeWrite => true,
        }
    }

    /// No use sees bytes that a spill would lose, and a write that is left out changes none.
    pub fn check_widths(&self, op: &Op, uses: &[Use]) -> Result<(), Error> {
        let target = uses.iter().find(|used| used.operand == 0);
        let target = target.map_or(0, |target| self.kept(target.var));
        let word = self.job.body.summary.rules.word as u8;
        for used in uses {
            let is_read = used.is(Use::READ);
            let seen = match (op.role(used), used.operand, op.code) {
                (Some(role), 0, Opcode::Copy) if role.bytes.min(role.reach) < target => {
                    return Err(self.fault(used.var, "is wider than a copy that may be left out"));
                }
                (Some(role), ..) if is_read => {
                    role.bytes_read(&Usage::of(op.overload).roles()[0], target)
                }
                (_, part::BASE | part::INDEX, _) => word,
                (_, part::XMM_INDEX, _) => 16,
                (_, part::YMM_INDEX, _) => 32,
                (_, part::ZMM_INDEX, _) => 64,
                (_, _, Opcode::Store(view)) => view.bytes(word == 8),
                (_, 1, Opcode::Move) if !self.var(used.var).is(Var::ON_STACK) => target,
                _ => 0,
            };
            if seen > self.kept(used.var) {
                return Err(self.fault(used.var, "is read beyond what a spill keeps"));
            }
        }
        Ok(())
    }

    pub fn check_instruction(&self, op: &Op, uses: &[Use]) -> Result<(), Error> {
        for used in uses {
            match used.reg {
                Use::IN_SLOT => self.check_slot_operand(op, used)?,
                _ => self.check_register_operand(op, used)?,
            }
        }
        let slots = uses.iter().filter(|used| used.reg == Use::IN_SLOT);
        ensure(slots.count() <= 1, "two operands are slots")?;

        let distinct = op.is_overload() && Usage::of(op.overload).shape == Shape::Distinct;
        for (k, output) in uses.iter().enumerate().filter(|(_, u)| u.is(Use::WRITE)) {
            let clashes = |(j, other): (usize, &Use)| {
                j != k && other.reg == output.reg && (distinct || other.is(Use::WRITE))
            };
            if uses.iter().enumerate().any(clashes) {
                return Err(self.fault(output.var, "shares a register that it must have alone"));
            }
        }
        Ok(())
    }

    fn check_register_operand(&self, op: &Op, used: &Use) -> Result<(), Error> {
        let of_role = op.role(used).map(|role| role.constraint);
        for constraint in of_role.into_iter().chain([used.constraint]) {
            let obeys = match constraint.fixed_reg() {
                Some(fixed) => used.reg == fixed,
                None => !constraint.is_restricted() || (self.bytes | vectors(16)).has(used.reg),
            };
            if !obeys {
                return Err(self.fault(used.var, "is in a register that the operand cannot be"));
            }
        }
        Ok(())
    }

    fn check_slot_operand(&self, op: &Op, used: &Use) -> Result<(), Error> {
        let (var, slot) = (self.var(used.var), self.slot(used.var)?);
        if var.priority == 0 {
            return Err(self.spilled_despite_priority(used.var));
        }
        let allowed = match op.role(used) {
            Some(role) => {
                let aligned = frame::is_aligned(self.job, slot.place, role.twin_bytes.into());
                (1..=slot.bytes).contains(&role.twin_bytes) && (aligned || !role.twin_aligned)
            }
            None => matches!(op.code, Opcode::Move | Opcode::Constant),
        };
        if !allowed || var.is(Var::HOOKED) {
            return Err(self.fault(used.var, "has a slot that cannot be this operand"));
        }
        Ok(())
    }
}
