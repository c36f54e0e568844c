//! The checks that are too dear for every debug build.

use super::assigner::Assigner;
use super::registers::Registers;
use crate::regalloc::{BlockId, InstId, RegSet, Span, Use, UseId, Var};

/// All that the assignment of one instruction can change.
#[derive(Debug, PartialEq)]
struct Snapshot {
    inst: InstId,
    position: UseId,
    /// Each use of the instruction, with its variable.
    operands: Vec<(Use, Var)>,
    registers: Registers,
    changed: RegSet,
    spilled: usize,
    edits: usize,
}

impl Assigner<'_> {
    /// Takes the short way to the same end as `take_short_way`. Each instruction that it accepts is
    /// taken back and assigned the general way, which must decide the same.
    pub(super) fn verify_short_way(&mut self, end: InstId) {
        while self.inst < end {
            let inst = self.inst;
            let uses = self.function.insts[inst].uses_from(self.position);
            let before = self.snapshot(uses);
            self.take_short_way(inst.next());
            if self.inst == inst {
                return;
            }
            let short = self.snapshot(uses);
            self.restore(before);
            let result = self.take_general_way();
            assert!(result.is_ok(), "only the short way accepts: {result:?}");
            assert_eq!(short, self.snapshot(uses), "the two ways differ");
        }
    }

    fn snapshot(&self, uses: Span<UseId>) -> Snapshot {
        let with_var = |&used: &Use| (used, self.var(used.var).clone());
        Snapshot {
            inst: self.inst,
            position: self.position,
            operands: self.function.uses[uses].iter().map(with_var).collect(),
            registers: self.work.registers.clone(),
            changed: self.work.changed,
            spilled: self.work.spilled.len(),
            edits: self.edits.inline.len(),
        }
    }

    /// Takes back what the short way can change.
    fn restore(&mut self, snapshot: Snapshot) {
        (self.inst, self.position) = (snapshot.inst, snapshot.position);
        (self.work.registers, self.work.changed) = (snapshot.registers, snapshot.changed);
        self.work.spilled.truncate(snapshot.spilled);
        for (position, (used, var)) in
            Span::counted(self.position, snapshot.operands.len()).zip(snapshot.operands)
        {
            self.function.uses[position] = used;
            self.function.vars[used.var] = var;
        }
    }

    /// The registers and their variables agree, and no unspillable variable counts as saved.
    pub(super) fn verify_registers(&self) {
        let registers = &self.work.registers;
        assert_eq!(registers.dirty - registers.occupied, RegSet::EMPTY);
        for reg in registers.occupied {
            let var = self.holder(reg);
            assert!(var.reg == reg && self.work.machine.bank(var.bank).has(reg));
            assert!(registers.dirty.has(reg) || !var.is_unspillable());
        }
    }

    /// The same at the start of `block`, where each live unspillable variable has a register.
    pub(super) fn verify_entry(&self, block: BlockId) {
        self.verify_registers();
        assert_eq!(self.position, self.function.blocks[block].first_use);
        for nonlocal in self.liveness.unspillable_at(block) {
            assert!(self.var(self.function.nonlocals[nonlocal]).reg.is_some());
        }
    }
}
