//! The targets of calls, 64-bit integers in halves, and floats that return on the x87 stack.

use crate::Error;
use crate::compiler::arch::Conversion;
use crate::compiler::op::{Anchor, Extra, Memory, Opcode, part};
use crate::compiler::request::Callee;
use crate::compiler::spot::Spot;
use crate::error::Site;
use crate::imm::{Imm, ImmRange};
use crate::operand::VarRef;
use crate::regalloc::{Constraint, Kind, PhysReg, Use};
use crate::view::View;
use crate::x86::compiler::alias::Compiler;
use crate::x86::compiler::usage::own;
use crate::x86::instruction::{Operand, Overload};

impl Compiler {
    pub(super) fn add_callee(&mut self, callee: Callee, scratch: PhysReg, site: Site) -> Overload {
        let spare = Constraint::fixed(scratch);
        let (by_register, by_memory) = match self.is_64_bit {
            true => (own::CALL_R64, own::CALL_M64),
            false => (own::CALL_R32, own::CALL_M32),
        };
        match callee {
            // Rust's code is usually too far from the pool for a relative call.
            Callee::Address(address) if self.is_64_bit => {
                let entry = self.asm.section.pool_constant(&address.to_le_bytes(), site);
                let memory = Memory::at(0, Anchor::Constant, entry.0.index, 0);
                self.body.extras.push(Extra::Memory(memory));
                own::CALL_M64
            }
            Callee::Address(address) => {
                let bits = address as i64;
                let range = if bits < 0 {
                    ImmRange::Unsigned
                } else {
                    ImmRange::Signed
                };
                self.add_imm(0, Imm { bits, range });
                own::CALL_IMM
            }
            Callee::Var(var) => {
                (self.body.function).add_use(var.id(), Use::READ, spare, 0);
                by_register
            }
            // The runtime's detour looks for the cell in this register.
            Callee::Cell(address) => {
                let cell = self.temporary(View::Native).id();
                let address = Extra::integer(address as i64);
                self.define_constant(cell, address, Kind::Rematerialised, site);
                (self.body.function).add_use(cell, Use::READ, spare, part::BASE);
                let memory = Memory::at(0, Anchor::None, 0, 0);
                self.body.extras.push(Extra::Memory(memory));
                by_memory
            }
            Callee::Closure(closure) => self.add_callee(closure.callee(), scratch, site),
            Callee::Function(label) | Callee::Import(label) => {
                let index = label.0.index;
                self.body.extras.push(Extra::Label { at: 0, index });
                own::CALL_LABEL
            }
        }
    }

    pub(super) fn join_halves(
        &mut self,
        low: VarRef,
        high: VarRef,
        site: Site,
    ) -> Result<VarRef, Error> {
        let extend = Conversion::ZeroExtend(View::R32);
        let whole = self.converted(extend, View::R64, low, site)?;
        let shifted = self.converted(extend, View::R64, high, site)?;
        self.shift_by_half(own::SHL_R64_IMM, shifted, site)?;
        self.lower(own::OR_R64_R64, &[whole, shifted].map(Operand::Var), site)?;
        Ok(whole)
    }

    pub(super) fn shift_by_half(
        &mut self,
        shift: Overload,
        var: VarRef,
        site: Site,
    ) -> Result<(), Error> {
        self.lower(
            shift,
            &[Operand::Var(var), Operand::Imm(Imm::new(32))],
            site,
        )
    }

    /// Leaves a result where the epilog will load it onto the x87 stack.
    pub(super) fn stage_for_x87(&mut self, var: VarRef, site: Site) -> Result<(), Error> {
        let area = self.x87_area()?;
        self.store_to(Spot::in_frame(Anchor::Area, area), var, site);
        self.body.summary.notes.x87_result = Some(match var.view {
            View::F32 => own::FLD_M32,
            _ => own::FLD_M64,
        });
        Ok(())
    }

    /// Takes a result off the x87 stack, which must be left empty even if nothing wants it.
    pub(super) fn pop_x87(
        &mut self,
        view: View,
        target: Option<VarRef>,
        site: Site,
    ) -> Result<(), Error> {
        let area = self.x87_area()?;
        let at = |at| Extra::Memory(Memory::at(at, Anchor::Area, area, 0));
        self.body.extras.push(at(0));
        let pop = match view {
            View::F32 => own::FSTP_M32,
            _ => own::FSTP_M64,
        };
        self.end_op(Opcode::Instruction(pop), Kind::Plain, site);
        if let Some(target) = target {
            self.body.extras.push(at(1));
            self.end_load(target.id(), site);
        }
        Ok(())
    }

    fn x87_area(&mut self) -> Result<u32, Error> {
        let offset = match self.body.summary.notes.x87_area {
            Some(offset) => offset,
            None => self.reserve_area(8, 4)?,
        };
        Ok(*self.body.summary.notes.x87_area.insert(offset))
    }
}
