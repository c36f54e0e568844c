//! Turns the instructions, edits and stubs into steps, in the order that they are emitted.

use std::collections::HashMap;

use super::facts::{Check, Damage};
use super::fault::{ensure, fault};
use super::operand::Operands;
use super::step::{Cell, Destination, Place, Program, Step};
use crate::Error;
use crate::abi::Convention;
use crate::arch::Arch;
use crate::compiler::arch::Spec;
use crate::compiler::job::Job;
use crate::compiler::op::{Anchor, Extra, Op, Opcode};
use crate::compiler::usage::Shape;
use crate::regalloc::{
    Action, EdgeId, Edit, IdVec, InstId, Kind, Location, Span, Use, UseId, Var, VarId,
};

struct Lowering<'a, A: Arch> {
    job: &'a Job<'a, A>,
    operands: Operands<'a, A>,
    program: Program,
    /// How many uses write each variable.
    writes: IdVec<VarId, u32>,
    /// The jump of each edge that has a stub, once it has been seen.
    stubbed: HashMap<EdgeId, InstId>,
    /// The edges of `may_jump_to` so far, with their instructions.
    pad_edges: Vec<(EdgeId, InstId)>,
    /// The variable that each forwarded read was recorded with.
    forwarded: HashMap<UseId, VarId>,
    inst: InstId,
    /// That of the first use of `inst`.
    position: UseId,
    edge: EdgeId,
    table: usize,
}

pub(super) fn function<A: Spec + Check>(
    job: &Job<'_, A>,
    target: A::Target,
) -> Result<Program, Error> {
    let (body, function) = (job.body, &job.body.function);
    let mut writes = IdVec::<VarId, u32>::filled(function.vars.len(), 0);
    for used in function.uses.iter().filter(|used| used.is(Use::WRITE)) {
        writes[used.var] += 1;
    }
    let given = |(var, &writes): (&Var, &u32)| writes == 0 && var.constant.is_some();
    let mut lowering = Lowering {
        job,
        operands: Operands::new(job, target),
        program: Program {
            given: function.vars.iter().zip(writes.iter()).map(given).collect(),
            ..Program::default()
        },
        writes,
        stubbed: job
            .edits
            .stubs
            .iter()
            .map(|stub| (stub.edge, InstId::NONE))
            .collect(),
        pad_edges: Vec::new(),
        // A read that was forwarded twice comes twice, and the first is as it was recorded.
        forwarded: function.forwarded.iter().rev().copied().collect(),
        inst: InstId::FIRST,
        position: UseId::FIRST,
        edge: EdgeId::FIRST,
        table: 0,
    };
    lowering.for_each_global(Step::Write)?;
    lowering.program.preamble = lowering.program.steps.len();
    let (mut uses, mut extras) = (function.uses.as_slice(), &body.extras[..]);
    let mut edits = &job.edits.inline[..];
    for ((index, op), inst) in body.ops.with_ids().zip(function.insts.iter()) {
        let (own_uses, own_extras, own_edits);
        let is_own = |edit: &&Edit| edit.before == index;
        (own_uses, uses) = uses.split_at(inst.use_count.into());
        (own_extras, extras) = extras.split_at(op.extras.into());
        (own_edits, edits) = edits.split_at(edits.iter().take_while(is_own).count());
        lowering.inst = index;
        lowering
            .instruction(op, inst.kind, own_uses, own_extras, own_edits)
            .map_err(|error| body.blame(index, error))?;
        lowering.position = inst.uses_from(lowering.position).end;
    }
    ensure(edits.is_empty(), "an edit is out of order")?;
    lowering.stubs()?;
    Ok(lowering.program)
}

impl<A: Spec + Check> Lowering<'_, A> {
    fn push(&mut self, step: Step) {
        self.program.steps.push(step);
        self.program.origins.push(self.inst);
    }

    fn instruction(
        &mut self,
        op: &Op<A>,
        kind: Kind,
        uses: &[Use],
        extras: &[Extra],
        edits: &[Edit],
    ) -> Result<(), Error> {
        if let (Opcode::Note, Kind::Boundary(_) | Kind::StackParam) = (op.code, kind) {
            // Parameters are in their places before any edit runs.
            for used in uses {
                let cell = self.operands.arrival(used)?;
                self.push(Step::Write(used.var, cell));
            }
            return self.edits(edits);
        }
        ensure(
            op.code != Opcode::Unpop || edits.is_empty(),
            "an edit runs while the stack pointer is displaced",
        )?;
        self.edits(edits)?;
        if kind == Kind::Spill {
            return Ok(());
        }
        if let (Kind::Forwarded, [source, target]) = (kind, uses) {
            ensure(
                source.location == target.location,
                "a forwarded copy is emitted",
            )?;
            self.push(Step::Alias(target.var, self.recorded_var(0, source)));
            return Ok(());
        }
        if let (
            Opcode::Constant | Opcode::Immediate(_),
            [
                used @ Use {
                    location: Location::LEFT_OUT,
                    ..
                },
            ],
        ) = (op.code, uses)
        {
            ensure(self.has_one_value(used.var), "a write is left out")?;
            self.push(Step::WriteConstant(used.var, None));
            return Ok(());
        }
        let may_fault = matches!(
            op.code,
            Opcode::Instruction(_) | Opcode::Load | Opcode::Store(_)
        );
        if may_fault && !self.job.body.function.pad_edges.is_empty() {
            self.push(Step::MayFault);
        }
        self.operands.check_instruction(op, uses)?;
        self.operands.check_widths(op, uses)?;
        for (k, used) in uses.iter().enumerate() {
            if self.operands.reads(op, used, extras) {
                let var = self.recorded_var(k, used);
                self.push(Step::Read(var, self.operands.read_cell(used)?));
            }
        }
        if let Opcode::Call(..) | Opcode::TailCall(_) | Opcode::Return = op.code {
            self.for_each_global(Step::Read)?;
        }
        let damage = match op.code {
            Opcode::Call(_, convention) => Some(self.damage_of_call(convention, kind)),
            Opcode::Raw => Some(Damage::to_operands(uses)),
            _ => op.overload().and_then(A::damage_of),
        };
        if let Some(damage) = damage {
            self.push(Step::Clobber(damage));
        }
        for used in uses.iter().filter(|used| used.is(Use::WRITE)) {
            let cell = self.operands.written_cell(op, used)?;
            self.push(match self.has_one_value(used.var) {
                true => Step::WriteConstant(used.var, Some(cell)),
                false => Step::Write(used.var, cell),
            });
        }
        if let (Opcode::Store(view), [Extra::Memory(memory)]) = (op.code, extras)
            && memory.anchor == Anchor::Incoming
        {
            let (place, bytes) = (Place::Parameter(memory.displacement), view.bytes(true));
            self.push(Step::Overwrite(Cell { place, bytes }));
        }
        self.flow(op, extras);
        Ok(())
    }

    /// What the current instruction's use `k` must read. A constant may be made anew for its copy.
    fn recorded_var(&self, k: usize, used: &Use) -> VarId {
        match self.forwarded.get(&Span::counted(self.position, k).end) {
            Some(&var) if !self.has_one_value(used.var) => var,
            _ => used.var,
        }
    }

    fn damage_of_call(&self, convention: Convention, kind: Kind) -> Damage {
        match kind {
            Kind::Boundary(id) if id.index() >= A::CLOBBERS.len() => {
                let call = &self.job.body.custom_calls[id.index() - A::CLOBBERS.len()];
                Damage::of_custom::<A>(&call.convention, call.results)
            }
            _ => A::damage_of_call(convention),
        }
    }

    fn for_each_global(&mut self, step: fn(VarId, Cell) -> Step) -> Result<(), Error> {
        for global in &self.job.globals.list {
            self.push(step(
                global.var,
                self.operands.register(global.var, global.reg)?,
            ));
        }
        Ok(())
    }

    fn has_one_value(&self, var: VarId) -> bool {
        let is_constant = self.job.body.function.vars[var].constant.is_some();
        is_constant && self.writes[var] <= 1
    }

    fn flow(&mut self, op: &Op<A>, extras: &[Extra]) {
        let shape = op.usage().map(|usage| usage.shape);
        match (op.code, extras) {
            (Opcode::Label, &[Extra::Label { index, .. }]) => {
                self.push(Step::Label(Destination::Label(index)));
            }
            (Opcode::Jump(_), _) => self.jump(),
            (Opcode::MayJump, _) => self.may_jump(),
            (Opcode::TableJump(_), _) => {
                (0..self.job.body.tables[self.table].edge_count).for_each(|_| self.jump());
                self.table += 1;
            }
            _ => {}
        }
        let stops = matches!(
            op.code,
            Opcode::TableJump(_) | Opcode::TailCall(_) | Opcode::Return
        );
        if stops || matches!(shape, Some(Shape::Jump | Shape::Trap)) {
            self.push(Step::Stop);
        }
    }

    fn jump(&mut self) {
        let target = match self.stubbed.get_mut(&self.edge) {
            Some(jump) => {
                *jump = self.inst;
                Destination::Stub(self.edge)
            }
            None => self.destination(self.edge),
        };
        self.push(Step::Jump(target));
        self.edge = self.edge.next();
    }

    /// A landing pad may be entered with anything in the registers.
    fn may_jump(&mut self) {
        self.pad_edges.push((self.edge, self.inst));
        self.push(Step::Jump(Destination::Stub(self.edge)));
        self.edge = self.edge.next();
    }

    fn destination(&self, edge: EdgeId) -> Destination {
        Destination::Label(self.job.body.jumps[edge].0)
    }

    fn stubs(&mut self) -> Result<(), Error> {
        let (edits, body) = (self.job.edits, self.job.body);
        let ascending = edits.stubs.is_sorted_by(|a, b| a.edge < b.edge);
        ensure(ascending, "a stub is out of order")?;
        for stub in &edits.stubs {
            self.inst = self.stubbed[&stub.edge];
            self.push(Step::Stop);
            self.push(Step::Label(Destination::Stub(stub.edge)));
            self.edits(edits.of_stub(stub))
                .map_err(|error| body.blame(self.inst, error))?;
            self.push(Step::Jump(self.destination(stub.edge)));
        }
        for (edge, inst) in std::mem::take(&mut self.pad_edges) {
            self.inst = inst;
            self.push(Step::Stop);
            self.push(Step::Label(Destination::Stub(edge)));
            self.push(Step::Interrupt(self.job.globals.registers));
            self.push(Step::Jump(self.destination(edge)));
        }
        Ok(())
    }

    fn edits(&mut self, edits: &[Edit]) -> Result<(), Error> {
        for edit in edits {
            let step = self.edit(edit)?;
            self.push(step);
        }
        Ok(())
    }

    fn edit(&self, edit: &Edit) -> Result<Step, Error> {
        let (id, operands) = (edit.var, &self.operands);
        let var = &self.job.body.function.vars[id];
        let register = |reg| operands.register(id, reg);
        let storage = || match var.is(Var::HOOKED) {
            _ if var.priority == 0 => Err(operands.spilled_despite_priority(id)),
            true => Ok(Cell {
                place: Place::Hook(id),
                bytes: var.size,
            }),
            false => operands.slot(id),
        };
        let copy = |to, from: Cell| Step::Copy {
            to,
            from: from.place,
        };
        Ok(match edit.action {
            Action::Move { to, from } => copy(register(to)?, register(from)?),
            Action::Swap(a, b) if a == b => return Err(fault("a register swaps with itself")),
            Action::Swap(a, b) => Step::Swap(register(a)?, register(b)?),
            Action::Store(from) => copy(storage()?, register(from)?),
            Action::Load(to) if var.is_rematerialised() => {
                ensure(self.has_one_value(id), "a variable that changes is remade")?;
                Step::Rematerialise(id, register(to)?)
            }
            Action::Load(to) => copy(register(to)?, storage()?),
            Action::Receive(to) => copy(register(to)?, operands.slot(id)?),
        })
    }
}
