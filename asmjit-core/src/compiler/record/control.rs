//! Labels and jumps.

use super::errors::foreign;
use crate::compiler::arch::{Assemble, Lower};
use crate::compiler::op::{Extra, Op, Opcode};
use crate::compiler::request::Instruction;
use crate::compiler::state::{Compiler, LabelRole, Phase};
use crate::compiler::usage::{Shape, Usage};
use crate::error::Site;
use crate::imm::Imm;
use crate::operand::Operand;
use crate::regalloc::{BlockId, Kind};
use crate::room::Room;
use crate::{Error, ErrorKind, Label};

/// So many labels are given the role `Unbound` at a time.
const ROLES_AT_ONCE: usize = 8;

impl<A: Lower> Compiler<A> {
    #[inline]
    pub(crate) fn new_label(&mut self, site: Site) -> Label {
        self.asm.section_mut().new_label(site)
    }

    #[inline]
    pub(crate) fn label_index(&self, label: Label) -> Result<u32, Error> {
        Ok(self.asm.section().check_label(label)? as u32)
    }

    #[inline]
    pub(super) fn role_of(&mut self, label: Label) -> Result<&mut LabelRole, Error> {
        let index = self.label_index(label)? as usize;
        let labels = &mut self.recorder.labels;
        while labels.len() <= index {
            labels.extend([LabelRole::Unbound; ROLES_AT_ONCE]);
        }
        Ok(&mut labels[index])
    }

    /// Starts a block, unless the current one has no instruction yet, and counts a mark in it.
    #[inline(always)]
    pub(super) fn add_mark(&mut self) {
        let function = &mut self.body.function;
        let start = function
            .blocks
            .last()
            .map_or(0, |block| block.first_inst.index());
        if function.insts.len() > start + self.recorder.block_marks {
            function.start_block();
            self.recorder.block_marks = 0;
        }
        self.recorder.block_marks += 1;
    }

    #[inline]
    pub(super) fn current_block(&self) -> BlockId {
        self.body.function.blocks.next_id().previous()
    }

    /// Whether the function has no label so far, so that no jump can lead back to here.
    #[cfg(feature = "portable")]
    pub(crate) fn is_before_all_loops(&self) -> bool {
        self.body.labels.is_empty()
    }

    /// Says that the label of this index, which has a role, is the next instruction.
    #[inline(always)]
    pub(super) fn add_label(&mut self, index: u32) {
        self.add_mark();
        let (function, block) = (self.current as u32, self.current_block());
        self.recorder.labels[index as usize] = LabelRole::Block { function, block };
        self.recorder.cut_off = false;
        self.recorder.labels_bound += 1;
        self.body.labels.push_privately((index, block));
    }

    #[inline]
    pub(crate) fn place_label(&mut self, label: Label, site: Site) -> Result<(), Error> {
        if !self.try_place_label(label, site) {
            return self.place_label_with_room(label, site);
        }
        self.check_length(site);
        Ok(())
    }

    /// The same if there is room, and the label has a role and may be bound.
    #[inline(always)]
    fn try_place_label(&mut self, label: Label, site: Site) -> bool {
        let (index, body) = (label.0.index, &self.body);
        let op = Op {
            extras: 1,
            ..Op::new(Opcode::Label, site)
        };
        let is_ready = self.asm.section().labels().owns(label)
            && matches!(
                self.recorder.labels.get(index as usize),
                Some(LabelRole::Unbound)
            )
            && self.has_room_for(&op, Kind::Plain)
            && body.function.blocks.has_room_for(1)
            && body.labels.has_room_for(1);
        if is_ready {
            self.add_label(index);
            self.body.extras.push_in_room(Extra::Label { at: 0, index });
            self.begin_op_in_room(op, Kind::Plain);
        }
        is_ready
    }

    #[cold]
    #[inline(never)]
    fn place_label_with_room(&mut self, label: Label, site: Site) -> Result<(), Error> {
        if *self.role_of(label)? != LabelRole::Unbound {
            return Err(Error::new(ErrorKind::Label, "the label is bound twice"));
        }
        self.make_room_for_control();
        self.place_label(label, site)
    }

    fn make_room_for_control(&mut self) {
        self.make_room();
        let body = &mut self.body;
        body.function.blocks.reserve(1);
        body.function.edges.reserve(1);
        body.jumps.reserve(1);
        body.labels.reserve(1);
    }

    /// In a function an alignment starts a block, so that no edge's moves come between it and a
    /// label.
    pub(crate) fn place_alignment(&mut self, alignment: Imm, site: Site) {
        if self.phase == Phase::Idle {
            return self.asm.section_mut().align_code(alignment, site);
        }
        self.in_body(site, |c| {
            c.add_mark();
            c.add_imm(0, alignment);
            c.end_op(Opcode::Align, Kind::Plain, site);
            Ok(())
        });
    }

    #[inline(always)]
    pub(super) fn next_block(&mut self) {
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
        self.push_edge(self.label_index(label)?, site);
        Ok(())
    }

    #[inline]
    pub(super) fn push_edge(&mut self, label: u32, site: Site) {
        self.body.jumps.push_privately((label, site));
        self.body.function.edges.push_privately(BlockId::NONE);
    }

    /// `may_jump_to`.
    #[inline(never)]
    pub(crate) fn add_pad_edge(&mut self, label: Label, site: Site) {
        self.in_body(site, |c| {
            let function = &mut c.body.function;
            function.pad_edges.push(function.edges.next_id());
            c.add_edge(label, site)?;
            c.expect_cold_code();
            c.end_op(Opcode::MayJump, Kind::Plain, site);
            c.next_block();
            Ok(())
        });
    }

    /// `Lower::JUMP`, or a conditional jump on the flags.
    #[inline]
    pub(crate) fn jump(
        &mut self,
        overload: A::Overload,
        to: Label,
        site: Site,
    ) -> Result<(), Error> {
        match self.try_jump(overload, to, site) {
            true => Ok(()),
            false => self.jump_with_room(overload, to, site),
        }
    }

    #[cold]
    #[inline(never)]
    fn jump_with_room(
        &mut self,
        overload: A::Overload,
        to: Label,
        site: Site,
    ) -> Result<(), Error> {
        self.label_index(to)?;
        self.make_room_for_control();
        self.jump(overload, to, site)
    }

    /// The same if there is room, and the label is this compiler's.
    #[inline(never)]
    pub(super) fn try_jump(&mut self, overload: A::Overload, to: Label, site: Site) -> bool {
        let is_recorded =
            self.asm.section().labels().owns(to) && self.try_jump_to(overload, to.0.index, site);
        self.check_length(site);
        is_recorded
    }

    #[inline(always)]
    fn try_jump_to(&mut self, overload: A::Overload, label: u32, site: Site) -> bool {
        let (always, body) = (overload == A::JUMP, &self.body);
        // A `jit if` whose arm returns is followed by such a jump.
        if always && self.recorder.cut_off {
            return true;
        }
        let has_room = body.jumps.has_room_for(1)
            && body.function.edges.has_room_for(1)
            && body.function.blocks.has_room_for(1);
        if !(has_room && self.try_begin_op(Op::new(Opcode::Jump(overload), site), Kind::Plain)) {
            return false;
        }
        self.push_edge(label, site);
        match always {
            true => self.cut_flow(),
            false => self.next_block(),
        }
        true
    }

    /// Ends a jump whose other operands and modifiers have been added.
    pub(super) fn end_jump(
        &mut self,
        instruction: &Instruction<'_, A>,
        usage: Usage,
        kind: Kind,
    ) -> Result<(), Error> {
        for operand in instruction.operands {
            if let Operand::Label(label) = *operand {
                self.add_edge(label, instruction.site)?;
            }
        }
        self.end_op(Opcode::Jump(instruction.overload), kind, instruction.site);
        match usage.shape {
            Shape::Jump => self.cut_flow(),
            _ => self.next_block(),
        }
        Ok(())
    }

    /// Follows a call that never returns.
    pub(crate) fn never_returns(&mut self, site: Site) -> Result<(), Error> {
        self.chill(site);
        A::halt(self, site)
    }

    /// Gives every edge the block of its label.
    #[inline(never)]
    pub(super) fn resolve_edges(&mut self) -> Result<(), Error> {
        let edges = self.body.function.edges.iter_mut();
        for (edge, &(label, site)) in edges.zip(self.body.jumps.iter()) {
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
    pub(crate) fn addressed(&mut self, label: Label, site: Site) -> Result<u32, Error> {
        let index = self.label_index(label)?;
        self.recorder.addressed_labels.push((index, site));
        Ok(index)
    }

    /// Takes the address from the labels of the analyzed function that no path leads to.
    #[inline(never)]
    pub(super) fn withdraw_unreachable_labels(&mut self) {
        for &(label, block) in &self.body.labels {
            if !self.allocator.is_reachable(block) {
                self.recorder.labels[label as usize] = LabelRole::Unreachable;
                self.output.unreachable_labels.push(label);
            }
        }
    }

    #[inline]
    pub(in crate::compiler) fn check_addressed_labels(&self) -> Result<(), Error> {
        for &(label, site) in &self.recorder.addressed_labels {
            if self.recorder.labels.get(label as usize) == Some(&LabelRole::Unreachable) {
                let message = "no path leads to this label, so its code has no registers set up \
                               and it has no address; jump to it, list it in a `jmp_table`, or \
                               say `may_jump_to`";
                return Err(Error::new(ErrorKind::Label, message).at(site));
            }
        }
        Ok(())
    }
}
