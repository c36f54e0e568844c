//! Jump tables. One holds distances from its start on 64 bits, and addresses on 32.

use std::collections::HashMap;

use super::control::Comparison;
use super::value::Value;
use crate::abi::Type;
use crate::error::Site;
use crate::regalloc::{Constraint, Kind, Use};
use crate::x86::compiler::Compiler;
use crate::x86::compiler::body::JumpTable;
use crate::x86::compiler::op::{Anchor, Extra, Memory, Opcode, part};
use crate::x86::compiler::registers::GP;
use crate::x86::compiler::usage::own;
use crate::x86::instruction::{Address, Backend, Base, Imm, Operand, Register, VarRef, View};
use crate::{Error, ErrorKind, Label};

/// What a jump table does with an index past its end.
#[derive(Clone, Copy)]
pub(crate) enum OutOfRange {
    Trap,
    JumpTo(Label),
    /// The user promises that there is none.
    Unchecked,
}

impl Compiler {
    pub(crate) fn jump_table(
        &mut self,
        index: VarRef,
        labels: &[Label],
        out_of_range: OutOfRange,
        site: Site,
    ) {
        self.in_body(site, |c| {
            c.expect_view(index, View::Native)?;
            if labels.len() > crate::code::MAX_CODE_SIZE / 4 {
                return Err(crate::code::too_large());
            }
            match (out_of_range, labels) {
                (OutOfRange::JumpTo(default), []) => c.jump(own::JMP_LABEL, default, site),
                (_, []) => {
                    let message = "`jmp_table` needs at least one label, or a default";
                    Err(Error::new(ErrorKind::Label, message))
                }
                (OutOfRange::Unchecked, _) => c.dispatch(index, labels, site),
                (OutOfRange::JumpTo(default), _) => c.dispatch_or(index, labels, default, site),
                (OutOfRange::Trap, _) => {
                    let trap = c.new_label(site);
                    c.dispatch_or(index, labels, trap, site)?;
                    c.place_label(trap, site)?;
                    c.lower(own::UD2, &[], site)
                }
            }
        });
    }

    /// The comparison is unsigned, so a negative index is past the end too.
    fn dispatch_or(
        &mut self,
        index: VarRef,
        labels: &[Label],
        default: Label,
        site: Site,
    ) -> Result<(), Error> {
        let count = Value::Operand(Operand::Imm(Imm::new(labels.len() as i64)));
        self.compare_integers(index, Type::Usize, Comparison::Ge, count, site)?;
        self.jump(own::JAE_LABEL, default, site)?;
        self.dispatch(index, labels, site)
    }

    fn dispatch(&mut self, index: VarRef, labels: &[Label], site: Site) -> Result<(), Error> {
        let table = self.new_label(site).0.index;
        let any = Constraint::any(GP);
        let overload = if self.is_64_bit {
            let target = self.look_up(table, index, site)?.handle.index;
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
        };
        let mut edges = HashMap::new();
        let mut entries = Vec::with_capacity(labels.len());
        for &label in labels {
            let next = self.body.jumps.len() as u32;
            let edge = *edges.entry(label).or_insert(next);
            if edge == next {
                self.add_edge(label, site)?;
            }
            entries.push(edge);
        }
        self.body.tables.push(JumpTable {
            label: table,
            entries,
            edge_count: edges.len(),
            site,
        });
        self.end_op(Opcode::TableJump, overload, Kind::Plain, site);
        self.cut_flow();
        Ok(())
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
