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
use crate::x86::table::Kind;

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

    pub(super) fn add_table_target(
        &mut self,
        table: u32,
        base: Option<VarRef>,
        index: VarRef,
        site: Site,
    ) -> Result<Overload, Error> {
        let any = Constraint::any(GENERAL);
        let (overload, scale, anchor) = match base {
            Some(base) => {
                (self.body.function).add_use(base.id(), Use::READ, any, part::BASE);
                (own::JMP_M64, 8, Anchor::None)
            }
            None if self.is_64_bit => {
                let target = self.look_up(table, index, site)?.id();
                self.body.function.add_use(target, Use::READ, any, 0);
                return Ok(own::JMP_R64);
            }
            None => (own::JMP_M32, 4, Anchor::Label),
        };
        let (index, entry) = (self.read(index)?, Memory::at(0, anchor, table, 0));
        (self.body.function).add_use(index, Use::READ, any, part::INDEX);
        (self.body.extras).push(Extra::Memory(Memory { scale, ..entry }));
        Ok(overload)
    }

    /// A variable with the address that entry `index` of a table of distances stands for.
    fn look_up(&mut self, table: u32, index: VarRef, site: Site) -> Result<VarRef, Error> {
        let (base, target) = (
            self.address_of(table, Anchor::Label, site),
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

pub(super) fn greatest_result(overload: Overload, extras: &[Extra]) -> Option<u64> {
    use Kind::{M8, M16, R8, R16, R32, R64};
    match (overload.mnemonic(), overload.kinds(), extras) {
        ("movzx", [R32 | R64, R8 | M8], _) => Some(u8::MAX.into()),
        ("movzx", [R32 | R64, R16 | M16], _) => Some(u16::MAX.into()),
        ("and", [R32 | R64, _], &[Extra::Imm { bits, .. }]) => bits.try_into().ok(),
        _ => None,
    }
}
