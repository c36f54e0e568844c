//! Grows each variable to the widest view that is read, so that no spill or move loses a part.
//!
//! Recording takes every variable at its declared width, and notes the reads that go beyond. A
//! function that has one is recorded again here, since a write that was whole may now keep a part,
//! and a copy may no longer be left out.

use super::replay::Recorded;
use crate::compiler::arch::{Conversion, Lower};
use crate::compiler::bank::GENERAL;
use crate::compiler::op::{Extra, Op, Opcode};
use crate::compiler::state::Compiler;
use crate::compiler::usage::Usage;
use crate::error::Site;
use crate::regalloc::{Constraint, Flags, Kind, Use, Var, VarId};
use crate::view::View;

/// The bytes of `source`, up to `most`, go into those of `target`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Carry {
    target: VarId,
    source: VarId,
    most: u8,
}

impl<A: Lower> Compiler<A> {
    /// Notes that the low `bytes` of `var` are read, and returns whether it grows by that.
    #[inline]
    pub(super) fn note_read(&mut self, var: VarId, bytes: u8) -> bool {
        let declaration = &mut self.body.declarations[var];
        let grows = bytes > declaration.bytes && bytes > declaration.kept_bytes();
        if grows {
            declaration.kept = declaration.view.widened(bytes);
            self.body.has_wide_reads = true;
        }
        grows
    }

    #[cold]
    pub(super) fn widen(&mut self) {
        self.grow_sources();
        for id in self.body.declarations.ids() {
            let (size, width) = self.make_room_for(self.body.declarations[id].kept);
            let var = &mut self.body.function.vars[id];
            (var.size, var.width) = (size, width);
        }
        self.replay(|c, tape| {
            tape.forget_constants(|var| c.body.declarations[var].has_grown());
            let mut arrivals = Vec::new();
            for block in tape.code.block_ids() {
                c.replay_block(tape, block, &mut |c, recorded| {
                    let (site, is_displaced) = (recorded.op.site, recorded.displaces_stack);
                    if matches!(recorded.kind, Kind::Boundary(_) | Kind::StackParam) {
                        c.redirect_arrivals(recorded.uses, &mut arrivals);
                    }
                    c.record_widened(recorded);
                    if !is_displaced {
                        c.copy_arrivals(&mut arrivals, site);
                    }
                });
            }
        });
    }

    /// Grows the variables whose upper lanes are carried into those that have grown.
    fn grow_sources(&mut self) {
        let mut carries = Vec::new();
        for (_, op, uses) in self.body.instructions() {
            let Some(target) = uses.iter().find(|used| used.operand == 0) else {
                continue;
            };
            let declared = self.body.declarations[target.var];
            for source in uses.iter().filter(|used| used.operand != 0) {
                let most = match (op.role(source), op.role(target)) {
                    (Some(role), Some(written)) if role.carries => role.bytes_read(written, 64),
                    // A copy of a float may take 16 bytes.
                    _ if op.code == Opcode::Move && declared.view.bank() != GENERAL => 16,
                    _ => continue,
                };
                let (target, source) = (target.var, source.var);
                carries.push(Carry {
                    target,
                    source,
                    most,
                });
            }
        }
        carries.sort_unstable();
        let has_grown = |var: &VarId| self.body.declarations[*var].has_grown();
        let all = self.body.declarations.ids();
        let mut grown: Vec<_> = all.filter(has_grown).collect();
        while let Some(target) = grown.pop() {
            let bytes = self.body.declarations[target].kept_bytes();
            let first = carries.partition_point(|carry| carry.target < target);
            for carry in carries[first..].iter().take_while(|c| c.target == target) {
                if self.note_read(carry.source, bytes.min(carry.most)) {
                    grown.push(carry.source);
                }
            }
        }
    }

    fn copy_arrivals(&mut self, arrivals: &mut Vec<(VarId, VarId)>, site: Site) {
        for (var, temporary) in arrivals.drain(..) {
            match self.body.function.vars[var].bank {
                GENERAL if self.body.declarations[var].has_grown() => {
                    self.copy_and_clear(var, temporary, site)
                }
                _ => self.copy_parameter(var, temporary, site),
            }
        }
    }

    /// Has a parameter or result arrive in a temporary, if its variable has grown: an integer
    /// comes with garbage above it, and a place on the stack is too small for a slot. The same goes
    /// for a place that a tail call overwrites.
    fn redirect_arrivals(&mut self, uses: &mut [Use], arrivals: &mut Vec<(VarId, VarId)>) {
        for used in uses.iter_mut().filter(|used| used.is(Use::WRITE)) {
            let declaration = self.body.declarations[used.var];
            let var = &self.body.function.vars[used.var];
            let (on_stack, slot) = (var.is(Var::ON_STACK), var.slot);
            let is_displaced = on_stack && self.body.overwrites_parameters;
            if is_displaced || (declaration.has_grown() && (var.bank == GENERAL || on_stack)) {
                let temporary = self.temporary(declaration.view).id();
                let vars = &mut self.body.function.vars;
                vars[used.var].flags -= Var::ON_STACK;
                vars[temporary].flags |= Var::ON_STACK.only_if(on_stack);
                vars[temporary].slot = slot;
                arrivals.push((std::mem::replace(&mut used.var, temporary), temporary));
            }
        }
    }

    fn record_widened(&mut self, mut recorded: Recorded<'_, A>) {
        let Recorded {
            op,
            kind,
            uses,
            extras,
            ..
        } = &mut recorded;
        let declaration = |used: &Use| self.body.declarations[used.var];
        let grown_target = uses.last().map(declaration).filter(|to| to.has_grown());
        match (op.code, grown_target, &mut **uses) {
            (Opcode::Move, Some(to), [source, target])
                if to.view.bank() == GENERAL || to.kept_bytes() > 16 =>
            {
                return self.copy_and_clear(target.var, source.var, op.site);
            }
            (Opcode::Copy(overload), Some(_), [_, target]) if !self.is_whole(op, target) => {
                (op.code, *kind) = (Opcode::Instruction(overload), Kind::Plain);
            }
            (Opcode::Constant | Opcode::Immediate(_), Some(to), [target]) => {
                (op.shortcut, *kind) = (None, Kind::Plain);
                target.flags -= Use::FOLDABLE;
                if let Opcode::Immediate(overload) = op.code {
                    op.code = Opcode::Instruction(overload);
                    target.constraint = op.roles()[0].constraint;
                } else if let (Extra::Imm { bits, .. }, View::R8 | View::R16) =
                    (&mut extras[0], to.view)
                {
                    *bits &= (1 << (8 * to.bytes)) - 1;
                }
            }
            _ => {}
        }
        for used in uses.iter_mut() {
            used.flags = self.widened_flags(op, used);
            if used.is(Use::OPTIONAL) && op.overload().is_some() {
                self.start_life_if_new(used.var, op.site);
            }
        }
        self.record_again(recorded);
    }

    fn is_whole(&self, op: &Op<A>, used: &Use) -> bool {
        let var = &self.body.function.vars[used.var];
        op.role(used)
            .is_some_and(|role| role.effect_on(var).is_whole())
    }

    /// The flags to record `used` with, now that its variable has its final width.
    fn widened_flags(&self, op: &Op<A>, used: &Use) -> Flags<Use> {
        let mut flags = used.flags & Use::RECORDED;
        let declaration = self.body.declarations[used.var];
        let Some(role) = op.role(used).filter(|_| declaration.has_grown()) else {
            return flags;
        };

        let effect = role.effect_on(&self.body.function.vars[used.var]);
        let is_own_source = op.tied != 0 && op.usage().is_some_and(|usage| usage.is(Usage::MERGES));
        let keeps =
            effect.merges() || (is_own_source && declaration.kept_bytes() > op.roles()[1].reach);
        if keeps && !used.is(Use::READ) {
            flags |= Use::READ | Use::OPTIONAL;
        }
        flags - (Use::FOLDABLE - effect.flags())
    }

    /// Copies the declared width of `target` by an instruction that clears the rest.
    fn copy_and_clear(&mut self, target: VarId, source: VarId, site: Site) {
        let view = self.body.declarations[target].view;
        let overload = A::conversion(Conversion::ZeroExtend(view));
        let role = A::roles(A::usage(overload));
        let function = &mut self.body.function;
        let flags = role[1].effect_on(&function.vars[source]).flags();
        function.add_use(source, flags, role[1].constraint, 1);
        function.add_use(target, Use::WRITE, role[0].constraint, 0);
        self.end_op(Opcode::Instruction(overload), Kind::Plain, site);
    }

    /// Copies a parameter from its place on the stack, which may be narrower than `target`.
    fn copy_parameter(&mut self, target: VarId, source: VarId, site: Site) {
        let function = &mut self.body.function;
        let any = Constraint::any(function.vars[target].bank);
        function.add_use(source, Use::READ | Use::FOLDABLE, any, 1);
        function.add_use(target, Use::WRITE, any, 0);
        self.end_op(Opcode::Move, Kind::Copy, site);
    }
}
