//! Labels, jumps and conditions.

use super::value::{Value, fit, out_of_range};
use super::variable::foreign;
use crate::abi::Type;
use crate::error::Site;
use crate::regalloc::{Kind, NONE};
use crate::x86::compiler::convention::{is_signed, view_of};
use crate::x86::compiler::op::{Encoder, Extra, Op, Opcode};
use crate::x86::compiler::usage::{Shape, Usage, own};
use crate::x86::compiler::{Compiler, encoders};
use crate::x86::instruction::{Backend, Imm, ImmRange, Instruction, Operand};
use crate::x86::instruction::{Overload, VarRef, View};
use crate::x86::table::Kind as OperandKind;
use crate::{Error, ErrorKind, Label};

/// How a condition compares two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Comparison {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// `<`
    Lt,
    /// `<=`
    Le,
    /// `>`
    Gt,
    /// `>=`
    Ge,
}

/// What a label stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LabelRole {
    Unbound,
    /// The entry of the function with this index.
    Function(u32),
    Block {
        function: u32,
        block: u32,
    },
    /// A block of a finished function that no path leads to.
    Unreachable,
}

impl Compiler {
    #[inline]
    pub(super) fn role_of(&mut self, label: Label) -> Result<&mut LabelRole, Error> {
        let index = self.label_index(label)? as usize;
        let labels = &mut self.recorder.labels;
        if labels.len() <= index {
            labels.resize(index + 1, LabelRole::Unbound);
        }
        Ok(&mut labels[index])
    }

    /// Starts a block, unless the current one has no instruction yet, and counts a mark in it.
    #[inline]
    fn add_mark(&mut self) {
        let function = &mut self.body.function;
        let start = function.blocks.last().map_or(0, |block| block.first_inst);
        if function.insts.len() > start as usize + self.recorder.block_marks {
            function.start_block();
            self.recorder.block_marks = 0;
        }
        self.recorder.block_marks += 1;
    }

    pub(super) fn place_label(&mut self, label: Label, site: Site) -> Result<(), Error> {
        self.add_mark();
        let (function, block) = (
            self.current as u32,
            self.body.function.blocks.len() as u32 - 1,
        );
        match self.role_of(label)? {
            role @ LabelRole::Unbound => *role = LabelRole::Block { function, block },
            _ => return Err(Error::new(ErrorKind::Label, "the label is bound twice")),
        }
        self.recorder.cut_off = false;
        self.recorder.labels_bound += 1;
        let index = label.0.index;
        self.body.labels.push((index, block));
        self.body.extras.push(Extra::Label { at: 0, index });
        let op = Op::new(Opcode::Label, Overload(0), site);
        self.end_with(encoders::label, op, Kind::Plain);
        Ok(())
    }

    /// An alignment starts a block, so that no edge's moves come between it and a label.
    pub(super) fn place_alignment(&mut self, alignment: Imm, site: Site) -> Result<(), Error> {
        self.add_mark();
        self.add_imm(0, alignment);
        self.end_pseudo(Opcode::Align, Kind::Plain, site);
        Ok(())
    }

    #[inline]
    fn next_block(&mut self) {
        self.body.function.start_block();
        self.recorder.block_marks = 0;
    }

    /// Ends the block with an instruction that never continues.
    #[inline]
    pub(super) fn cut_flow(&mut self) {
        self.body.function.stop_flow();
        self.next_block();
        self.recorder.cut_off = true;
    }

    #[inline]
    pub(super) fn add_edge(&mut self, label: Label, site: Site) -> Result<(), Error> {
        self.body.jumps.push((self.label_index(label)?, site));
        self.body.function.edges.push(NONE);
        Ok(())
    }

    /// A `jmp` or a conditional jump on the flags.
    #[inline]
    pub(super) fn jump(
        &mut self,
        overload: Overload,
        label: Label,
        site: Site,
    ) -> Result<(), Error> {
        let always = overload == own::JMP_LABEL;
        // A `jit if` whose arm returns is followed by such a jump.
        if always && self.recorder.cut_off {
            return self.label_index(label).map(drop);
        }
        self.add_edge(label, site)?;
        let encoder = (!always).then_some(encoders::branch as Encoder);
        let op = Op::new(Opcode::Jump, overload, site);
        self.push_op(Op { encoder, ..op }, Kind::Plain);
        match always {
            true => self.cut_flow(),
            false => self.next_block(),
        }
        Ok(())
    }

    /// Ends a jump whose other operands and modifiers have been added.
    pub(super) fn end_jump(
        &mut self,
        instruction: &Instruction<'_>,
        usage: Usage,
        kind: Kind,
    ) -> Result<(), Error> {
        for operand in instruction.operands {
            if let Operand::Label(label) = *operand {
                self.add_edge(label, instruction.site)?;
            }
        }
        self.end_op(Opcode::Jump, instruction.overload, kind, instruction.site);
        match usage.shape {
            Shape::Jump => self.cut_flow(),
            _ => self.next_block(),
        }
        Ok(())
    }

    /// Gives every edge the block of its label.
    pub(super) fn resolve_edges(&mut self) -> Result<(), Error> {
        let edges = self.body.function.edges.iter_mut();
        for (edge, &(label, site)) in edges.zip(&self.body.jumps) {
            let role = self.recorder.labels.get(label as usize);
            *edge = match role.copied().unwrap_or(LabelRole::Unbound) {
                LabelRole::Block { function, block } if function as usize == self.current => block,
                LabelRole::Unbound => {
                    let message = "the label is jumped to here, but never bound in this function";
                    return Err(Error::new(ErrorKind::Label, message).at(site));
                }
                _ => return Err(foreign("label").at(site)),
            };
        }
        Ok(())
    }

    /// The index of a label whose address an instruction takes.
    pub(super) fn addressed(&mut self, label: Label, site: Site) -> Result<u32, Error> {
        let index = self.label_index(label)?;
        self.recorder.addressed_labels.push((index, site));
        Ok(index)
    }

    /// Takes the address from the labels of the analyzed function that no path leads to.
    #[inline]
    pub(super) fn withdraw_unreachable_labels(&mut self) {
        for &(label, block) in &self.body.labels {
            if !self.allocator.is_reachable(block as usize) {
                self.recorder.labels[label as usize] = LabelRole::Unreachable;
                self.output.unreachable_labels.push(label);
            }
        }
    }

    #[inline]
    pub(in crate::x86::compiler) fn check_addressed_labels(&self) -> Result<(), Error> {
        for &(label, site) in &self.recorder.addressed_labels {
            if self.recorder.labels.get(label as usize) == Some(&LabelRole::Unreachable) {
                let message = "no path leads to this label, so its code has no registers set up \
                               and it has no address; jump to it, or list it in a `jmp_table`";
                return Err(Error::new(ErrorKind::Label, message).at(site));
            }
        }
        Ok(())
    }

    /// Jumps to `label` if the comparison's truth is `when`.
    #[expect(
        clippy::too_many_arguments,
        reason = "the builder has the readable spellings"
    )]
    pub(crate) fn branch_if(
        &mut self,
        left: VarRef,
        ty: Type,
        comparison: Comparison,
        right: Value<'_>,
        when: bool,
        label: Label,
        site: Site,
    ) {
        use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
        self.in_body(site, |c| {
            c.expect_view(left, view_of(ty))?;
            c.refuse_qword_as_native(right, left.view)?;
            if matches!(ty, Type::F32 | Type::F64) {
                return c.branch_on_floats(left, comparison, right, when, label, site);
            }
            c.compare_integers(left, ty, comparison, right, site)?;
            let [taken, not_taken] = match (comparison, is_signed(ty)) {
                (Eq, _) => [own::JE_LABEL, own::JNE_LABEL],
                (Ne, _) => [own::JNE_LABEL, own::JE_LABEL],
                (Lt, true) => [own::JL_LABEL, own::JGE_LABEL],
                (Le, true) => [own::JLE_LABEL, own::JG_LABEL],
                (Gt, true) => [own::JG_LABEL, own::JLE_LABEL],
                (Ge, true) => [own::JGE_LABEL, own::JL_LABEL],
                (Lt, false) => [own::JB_LABEL, own::JAE_LABEL],
                (Le, false) => [own::JBE_LABEL, own::JA_LABEL],
                (Gt, false) => [own::JA_LABEL, own::JBE_LABEL],
                (Ge, false) => [own::JAE_LABEL, own::JB_LABEL],
            };
            c.jump(if when { taken } else { not_taken }, label, site)
        });
    }

    pub(super) fn compare_integers(
        &mut self,
        left: VarRef,
        ty: Type,
        comparison: Comparison,
        right: Value<'_>,
        site: Site,
    ) -> Result<(), Error> {
        use OperandKind::{M8, M16, M32, M64, R8, R16, R32, R64};
        let bytes = left.view.bytes(self.is_64_bit);
        let (register, memory) =
            [(R8, M8), (R16, M16), (R32, M32), (R64, M64)][bytes.ilog2() as usize];
        let (family, kind, right) = match right {
            Value::Operand(Operand::Imm(imm)) if !in_range(imm, bytes, ty, comparison) => {
                return Err(out_of_range(imm, &format!("`{ty:?}`").to_ascii_lowercase()));
            }
            Value::Operand(Operand::Imm(Imm { bits: 0, .. })) => {
                (own::TEST_R32_R32, register, Operand::Var(left))
            }
            Value::Operand(right @ Operand::Imm(imm))
                if bytes < 8 || i32::try_from(imm.bits).is_ok() =>
            {
                (own::CMP_R32_R32, OperandKind::Imm, right)
            }
            Value::Operand(right @ Operand::Mem(_)) => (own::CMP_R32_R32, memory, right),
            _ => {
                let right = self.in_variable(right, left.view, site)?;
                (own::CMP_R32_R32, register, Operand::Var(right))
            }
        };
        let overload = family.sibling(&[register, kind]);
        let overload = overload.ok_or_else(|| Error::new(ErrorKind::Internal, "no such `cmp`"))?;
        self.lower(overload, &[Operand::Var(left), right], site)
    }

    /// An unordered result sets the zero, parity and carry flags, so "above" is false for NaN.
    fn branch_on_floats(
        &mut self,
        left: VarRef,
        comparison: Comparison,
        right: Value<'_>,
        when: bool,
        label: Label,
        site: Site,
    ) -> Result<(), Error> {
        use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
        let right = self.in_variable(right, left.view, site)?;
        let operands = match comparison {
            Lt | Le => [right, left],
            _ => [left, right],
        };
        let overload = match left.view {
            View::F32 => own::UCOMISS_XMM_XMM,
            _ => own::UCOMISD_XMM_XMM,
        };
        self.lower(overload, &operands.map(Operand::Var), site)?;
        if let Some(op) = self.body.ops.last_mut() {
            op.code = Opcode::FloatCompare;
        }
        match (comparison, when) {
            (Lt | Gt, true) => self.jump(own::JA_LABEL, label, site),
            (Lt | Gt, false) => self.jump(own::JBE_LABEL, label, site),
            (Le | Ge, true) => self.jump(own::JAE_LABEL, label, site),
            (Le | Ge, false) => self.jump(own::JB_LABEL, label, site),
            (Ne, true) | (Eq, false) => {
                self.jump(own::JNE_LABEL, label, site)?;
                self.jump(own::JP_LABEL, label, site)
            }
            (Eq, true) | (Ne, false) => {
                let unordered = self.new_label(site);
                self.jump(own::JP_LABEL, unordered, site)?;
                self.jump(own::JE_LABEL, label, site)?;
                self.place_label(unordered, site)
            }
        }
    }
}

/// An ordering must see the value that the user wrote; equality only needs its bits.
fn in_range(imm: Imm, bytes: u8, ty: Type, comparison: Comparison) -> bool {
    let negative = imm.range == ImmRange::Signed && imm.bits < 0;
    let top_bit = imm.bits >> (8 * bytes - 1) & 1 != 0;
    let same_value = if is_signed(ty) {
        negative == top_bit
    } else {
        !negative
    };
    fit(imm, bytes).is_some()
        && (same_value || matches!(comparison, Comparison::Eq | Comparison::Ne))
}
