//! Jump tables. One holds distances from its start on 64 bits, and addresses on 32.

use std::collections::HashMap;

use crate::abi::Type;
use crate::compiler::arch::Lower;
use crate::compiler::body::JumpTable;
use crate::compiler::op::Opcode;
use crate::compiler::request::{Comparison, Condition, OutOfRange, Value};
use crate::compiler::state::Compiler;
use crate::error::Site;
use crate::imm::Imm;
use crate::operand::{Operand, VarRef};
use crate::regalloc::Kind;
use crate::view::View;
use crate::{Error, ErrorKind, Label};

impl<A: Lower> Compiler<A> {
    #[inline(never)]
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
                (OutOfRange::JumpTo(default), []) => c.jump(A::JUMP, default, site),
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
                    c.lower(A::HALT, &[], site)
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
        let past_the_end = Condition {
            left: index,
            ty: Type::Usize,
            comparison: Comparison::Ge,
            right: Value::Operand(Operand::Imm(Imm::new(labels.len() as i64))),
        };
        A::branch(self, past_the_end, true, default, site)?;
        self.dispatch(index, labels, site)
    }

    fn dispatch(&mut self, index: VarRef, labels: &[Label], site: Site) -> Result<(), Error> {
        let table = self.new_label(site).0.index;
        let overload = A::add_table_target(self, table, index, site)?;
        let mut edges = HashMap::new();
        let mut entries = Vec::with_capacity(labels.len());
        for &label in labels {
            let next = self.body.jumps.next_id();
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
        self.end_op(Opcode::TableJump(overload), Kind::Plain, site);
        self.cut_flow();
        Ok(())
    }
}
