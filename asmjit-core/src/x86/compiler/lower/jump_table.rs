//! The jump through an entry of a table.

use crate::Error;
use crate::compiler::bank::GENERAL;
use crate::compiler::op::{Anchor, Extra, Memory, part};
use crate::compiler::request::Value;
use crate::error::Site;
use crate::imm::Imm;
use crate::operand::VarRef;
use crate::regalloc::{Constraint, Use};
use crate::view::View;
use crate::x86::compiler::alias::Compiler;
use crate::x86::compiler::usage::own;
use crate::x86::instruction::{Address, Base, Operand, Overload, Register};

impl Compiler {
    pub(super) fn subtract(&mut self, var: VarRef, amount: Imm, site: Site) -> Result<(), Error> {
        let (overload, amount) = match var.view.bytes(self.is_64_bit) {
            1 => (own::SUB_R8_IMM, Operand::Imm(amount)),
            2 => (own::SUB_R16_IMM, Operand::Imm(amount)),
            4 => (own::SUB_R32_IMM, Operand::Imm(amount)),
            _ if i32::try_from(amount.bits).is_ok() => (own::SUB_R64_IMM, Operand::Imm(amount)),
            _ => {
                let amount =
                    self.in_variable(Value::Operand(Operand::Imm(amount)), var.view, site)?;
                (own::SUB_R64_R64, Operand::Var(amount))
            }
        };
        self.lower(overload, &[Operand::Var(var), amount], site)
    }

    /// On 64 bits `entry` is the address to jump to, and on 32 the index.
    pub(super) fn add_table_target(
        &mut self,
        table: u32,
        entry: VarRef,
    ) -> Result<Overload, Error> {
        let (entry, any) = (self.read(entry)?, Constraint::any(GENERAL));
        Ok(if self.is_64_bit {
            self.body.function.add_use(entry, Use::READ, any, 0);
            own::JMP_R64
        } else {
            (self.body.function).add_use(entry, Use::READ, any, part::INDEX);
            let entry = Memory {
                scale: 4,
                ..Memory::at(0, Anchor::Label, table, 0)
            };
            self.body.extras.push(Extra::Memory(entry));
            own::JMP_M32
        })
    }

    /// A variable with the address that entry `index` of a table of distances stands for.
    pub(super) fn look_up(
        &mut self,
        table: u32,
        anchor: Anchor,
        index: VarRef,
        site: Site,
    ) -> Result<VarRef, Error> {
        let (base, target) = (
            self.address_of(table, anchor, site),
            self.temporary(View::R64),
        );
        let entry = Address {
            base: Base::Register(Register::Var(base)),
            index: Some(Register::Var(index)),
            scale: 4,
            ..Address::EMPTY
        };
        self.lower(
            own::MOVSXD_R64_M32,
            &[Operand::Var(target), Operand::Mem(&entry)],
            site,
        )?;
        self.lower(own::ADD_R64_R64, &[target, base].map(Operand::Var), site)?;
        Ok(target)
    }
}
