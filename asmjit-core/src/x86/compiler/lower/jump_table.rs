//! The jump through an entry of a table.

use crate::Error;
use crate::compiler::bank::GENERAL;
use crate::compiler::op::{Anchor, Extra, Memory, part};
use crate::error::Site;
use crate::operand::VarRef;
use crate::regalloc::{Constraint, Use};
use crate::view::View;
use crate::x86::compiler::alias::Compiler;
use crate::x86::compiler::usage::own;
use crate::x86::instruction::{Address, Base, Operand, Overload, Register};

impl Compiler {
    pub(super) fn add_table_target(
        &mut self,
        table: u32,
        index: VarRef,
        site: Site,
    ) -> Result<Overload, Error> {
        let any = Constraint::any(GENERAL);
        Ok(if self.is_64_bit {
            let target = self.look_up(table, index, site)?.id();
            self.body.function.add_use(target, Use::READ, any, 0);
            own::JMP_R64
        } else {
            let index = self.read(index)?;
            (self.body.function).add_use(index, Use::READ, any, part::INDEX);
            let entry = Memory {
                scale: 4,
                ..Memory::at(0, Anchor::Label, table, 0)
            };
            self.body.extras.push(Extra::Memory(entry));
            own::JMP_M32
        })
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
