//! The short way to record the commonest instructions. It reports no errors: whatever it is unsure
//! of, it leaves untouched for the general way.

use super::assign::fit;
use super::errors::MAX_INSTRUCTIONS;
use super::instruction::{fills_own_source, is_update};
use crate::arch::Arch;
use crate::compiler::arch::Lower;
use crate::compiler::bank::GENERAL;
use crate::compiler::op::{Anchor, Extra, Memory, Op, Opcode, part};
use crate::compiler::request::Instruction;
use crate::compiler::state::{Compiler, Phase};
use crate::compiler::usage::{Access, Effect, Role, Shape, Usage, width_class};
use crate::error::Site;
use crate::imm::Imm;
use crate::operand::{Address, Base, Mode, Operand, Register, VarRef};
use crate::regalloc::{Constraint, Kind, Use, Var, VarId};
use crate::room::Room;
use crate::view::View;

/// The facts of an overload.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'a, A: Arch> {
    pub overload: A::Overload,
    pub usage: Usage,
    pub roles: &'a [Role],
    /// These are constants, and so are the variants and views of the operands.
    pub is_constant: bool,
    /// For the operands at hand.
    pub shortcut: Option<A::Shortcut>,
    /// For a `Shape::Idiom` whose second operand is tied to its first.
    pub tied_shortcut: Option<A::Shortcut>,
}

impl<A: Lower> Compiler<A> {
    /// Records the instruction if it is simple or a jump, and if `prepare` has nothing to do. With
    /// constant `facts`, all that depends on them and on the operands' types folds away.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn try_known(
        &mut self,
        facts: Facts<'_, A>,
        operands: &[Operand<'_, A>],
        site: Site,
    ) -> bool {
        match (facts.usage.shape, operands) {
            (Shape::Jump | Shape::Branch, &[Operand::Label(label)]) => {
                self.phase == Phase::Body && self.try_jump(facts.overload, label, site)
            }
            _ => {
                self.body.ops.len() < self.known_limit
                    && self.record_verified(facts, operands, site)
            }
        }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn record_unmodified(
        &mut self,
        overload: A::Overload,
        operands: &[Operand<'_, A>],
        site: Site,
    ) {
        self.record_instruction(&Instruction {
            overload,
            operands,
            modifiers: None,
            site,
        });
    }

    /// Records the instruction if it is simple, and its native widths are those of its overload.
    pub(super) fn try_simple(
        &mut self,
        overload: A::Overload,
        operands: &[Operand<'_, A>],
        site: Site,
    ) -> bool {
        let facts = self.look_up_facts(overload, operands);
        self.make_room();
        facts.roles.len() == operands.len()
            && self.body.ops.len() < MAX_INSTRUCTIONS - 1
            && self.record_verified(facts, operands, site)
    }

    /// The facts of an overload that is no constant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn look_up_facts(
        &self,
        overload: A::Overload,
        operands: &[Operand<'_, A>],
    ) -> Facts<'static, A> {
        let usage = A::usage(overload);
        Facts {
            overload,
            usage,
            roles: A::roles(usage),
            is_constant: false,
            shortcut: A::shortcut(overload, operands, self.is_64_bit),
            tied_shortcut: None,
        }
    }

    /// One more instruction must not reach the limit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record_verified(
        &mut self,
        facts: Facts<'_, A>,
        operands: &[Operand<'_, A>],
        site: Site,
    ) -> bool {
        #[cfg(feature = "check")]
        self.compare_instructions(facts.overload, operands, site, &|c| {
            c.record_simple(facts, operands, site)
        });
        self.record_simple(facts, operands, site)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn record_simple(
        &mut self,
        facts: Facts<'_, A>,
        operands: &[Operand<'_, A>],
        site: Site,
    ) -> bool {
        use Operand::Var as V;
        // No loops: the optimiser would not unroll them early enough to fold them.
        if !(facts.usage.is_simple
            && operands.len() <= 4
            && self.is_simple(0, facts, operands)
            && self.is_simple(1, facts, operands)
            && self.is_simple(2, facts, operands)
            && self.is_simple(3, facts, operands))
        {
            return false;
        }
        let mut op = Op {
            shortcut: facts.shortcut,
            ..Op::new(Opcode::Instruction(facts.overload), site)
        };
        let mut kind = Kind::Plain;
        match (facts.usage.shape, operands) {
            (Shape::Idiom | Shape::Zeroing, &[V(a), V(b)]) if a.id() == b.id() => {
                return self.try_idiom(facts, a, site);
            }
            (Shape::Idiom | Shape::Zeroing, [.., V(a), V(b)]) if a.id() == b.id() => {
                return false;
            }
            (_, [V(to), ..]) if fills_own_source(facts.usage, operands) => {
                self.start_life_if_new(to.id(), site);
                if self.phase != Phase::Body || self.body.ops.len() == MAX_INSTRUCTIONS - 1 {
                    return false;
                }
                self.make_room();
            }
            (Shape::Copy, &[V(to), V(_)]) if self.effect(facts, 0, to).is_whole() => {
                (op.code, kind) = (Opcode::Copy(facts.overload), Kind::Copy);
            }
            (Shape::Immediate, &[V(to), Operand::Imm(imm)])
                if self.effect(facts, 0, to).is_whole() =>
            {
                if let Some(value) = self.moved_constant(facts.overload, to, imm) {
                    let code = Opcode::Immediate(facts.overload);
                    return self.try_constant(to.id(), value, (code, Kind::Constant), site);
                }
            }
            _ => {}
        }
        let is_tied = is_update(facts.usage, facts.roles, operands);
        op.tied = u8::from(is_tied) << 1;
        count(operands.first(), &mut op);
        count(operands.get(1).filter(|_| !is_tied), &mut op);
        count(operands.get(2), &mut op);
        count(operands.get(3), &mut op);
        if !self.try_begin_op(op, kind) {
            return false;
        }
        self.add_marks(facts.usage);
        if let (Kind::Copy, &[V(to), V(from)]) = (kind, operands) {
            self.body.function.vars[from.id()].copied_to = to.id();
        }

        // Only the first operand can be written, and writes come last.
        self.add_simple(3, facts, operands);
        self.add_simple(2, facts, operands);
        if let (true, [V(var), ..]) = (is_tied, operands) {
            let (flags, constraint) = (Use::READ | Use::WRITE, facts.roles[0].constraint);
            (self.body.function).add_use_in_room(var.id(), flags, constraint, 0);
        } else {
            self.add_simple(1, facts, operands);
            self.add_simple(0, facts, operands);
        }
        true
    }

    #[inline(always)]
    pub(super) fn add_marks(&mut self, usage: Usage) {
        self.body.summary.marks |= usage.marks & Usage::OF_ARCHITECTURE;
    }

    /// Records an idiom on one variable, if it replaces all of that.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_idiom(&mut self, facts: Facts<'_, A>, var: VarRef, site: Site) -> bool {
        let role = &facts.roles[0];
        let replaces = role.access == Access::ReadWrite && !self.effect(facts, 0, var).merges();
        let is_zero = facts.usage.shape == Shape::Zeroing && self.is_first_write(role, var.id());
        let op = Op {
            shortcut: facts.tied_shortcut,
            uses: 1,
            tied: 0b10,
            ..Op::new(Opcode::Instruction(facts.overload), site)
        };
        if !(replaces && self.try_begin_op(op, Kind::Plain)) {
            return false;
        }
        self.add_marks(facts.usage);
        (self.body.function).add_use_in_room(var.id(), Use::WRITE, role.constraint, 0);
        if is_zero {
            self.note_constant(var.id(), Extra::zero(), site);
        }
        true
    }

    /// Whether `role` writes all of a variable that has no value yet.
    #[inline(always)]
    pub(super) fn is_first_write(&self, role: &Role, var: VarId) -> bool {
        !self.body.function.vars[var].is(Var::WRITTEN)
            && role.reach >= self.body.declarations[var].bytes
    }

    /// The value that the instruction `mov` gives all of `target`, if it is a constant's.
    #[inline(always)]
    pub(super) fn moved_constant(
        &self,
        mov: A::Overload,
        target: VarRef,
        imm: Imm,
    ) -> Option<Extra> {
        // Through a wider view, the immediate may not fit the variable itself.
        let value = fit(imm, self.body.declarations[target.id()].bytes);
        value.filter(|_| A::moves_constant(mov, imm.bits))
    }

    /// What the operand at `at` does to `var`. Where the view is a constant, so is this: it is
    /// taken to have the declared width, which `is_simple` has confirmed.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn effect(&self, facts: Facts<'_, A>, at: usize, var: VarRef) -> Effect {
        match facts.is_constant {
            true => facts.roles[at].effect_at(width_class(var.view.bytes(true), true)),
            false => self.true_effect(facts, at, var),
        }
    }

    #[inline(always)]
    fn true_effect(&self, facts: Facts<'_, A>, at: usize, var: VarRef) -> Effect {
        facts.roles[at].effect_on(&self.body.function.vars[var.id()])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_simple(&self, at: usize, facts: Facts<'_, A>, operands: &[Operand<'_, A>]) -> bool {
        match operands.get(at) {
            Some(&Operand::Var(var)) => {
                self.owns(var) && self.is_simple_variable(at, facts, operands, var)
            }
            Some(Operand::Mem(address)) => {
                // Constant facts come this far only on 64 bits; see `known_limit`.
                self.is_simple_address(address, facts.is_constant || self.is_64_bit)
                    && (address.field.is_none() || A::takes_field(facts.overload, address))
            }
            Some(Operand::Imm(_)) | None => true,
            Some(Operand::Reg(_) | Operand::Label(_)) => false,
        }
    }

    /// The operands before it are known to be simple.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_simple_variable(
        &self,
        at: usize,
        facts: Facts<'_, A>,
        operands: &[Operand<'_, A>],
        var: VarRef,
    ) -> bool {
        let effect = self.effect(facts, at, var);
        let bytes = |var: VarRef| self.body.declarations[var.id()].bytes;
        // No closure: one that stays a call would keep the operands in memory, and unfolded.
        let carries_too_much = effect.may_overread()
            && match facts.roles[at].is_lane {
                true => var.view.bytes(true) > bytes(var),
                false => matches!(operands[0], Operand::Var(to) if bytes(to) > bytes(var)),
            };
        let is_written = || self.body.function.vars[var.id()].is(Var::WRITTEN);
        let is_whole =
            self.body.function.vars[var.id()].width == width_class(var.view.bytes(true), true);
        (is_whole || effect.is_like(self.true_effect(facts, at, var)))
            && !effect.overreads()
            && !carries_too_much
            && (!effect.flags().has(Use::OPTIONAL) || is_written())
    }

    /// An integer variable or a global as the base, and perhaps another as the index.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_simple_address(&self, address: &Address<A>, is_64_bit: bool) -> bool {
        let is_whole = |register| match register {
            Register::Var(var @ VarRef { handle, view }) => {
                let bytes = match view {
                    View::R32 => 4,
                    View::R64 => 8,
                    View::Native => view.bytes(is_64_bit),
                    _ => return false,
                };
                let state = self.body.function.vars.get(var.id());
                (handle.stamp == self.stamp || self.globals.owns(handle))
                    && state.is_some_and(|state| state.width == width_class(bytes, true))
            }
            Register::Physical(_) => false,
        };
        matches!(address.base, Base::Register(base) if is_whole(base))
            && address.index.is_none_or(is_whole)
            && address.fault.is_none()
            && !address.is_absolute
            && address.segment.is_none()
            && (!A::HAS_ADDRESS_MODES || address.mode == Mode::Offset)
            && !address.is_special_field(is_64_bit)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_simple(&mut self, at: u8, facts: Facts<'_, A>, operands: &[Operand<'_, A>]) {
        match operands.get(usize::from(at)) {
            Some(&Operand::Var(var)) => {
                let mut flags = self.effect(facts, at.into(), var).flags();
                if matches!(facts.usage.shape, Shape::Immediate) {
                    // A store does not take every immediate.
                    flags -= Use::FOLDABLE;
                }
                if at == 1 && fills_own_source(facts.usage, operands) {
                    flags |= Use::OPTIONAL;
                }
                let constraint = facts.roles[usize::from(at)].constraint;
                (self.body.function).add_use_in_room(var.id(), flags, constraint, at);
            }
            Some(&Operand::Imm(imm)) => {
                let (bits, range) = (imm.bits, imm.range);
                (self.body.extras).push_in_room(Extra::Imm { at, bits, range });
            }
            Some(Operand::Mem(address)) => {
                if let Base::Register(base) = address.base {
                    self.add_address_register(base, part::BASE);
                }
                if let Some(index) = address.index {
                    self.add_address_register(index, part::INDEX);
                }
                let memory = Memory::of(address, at, Anchor::None, 0);
                self.body.extras.push_in_room(Extra::Memory(memory));
            }
            _ => {}
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_address_register(&mut self, register: Register<A>, part: u8) {
        if let Register::Var(var) = register {
            let (function, any) = (&mut self.body.function, Constraint::any(GENERAL));
            function.add_use_in_room(var.id(), Use::READ, any, part);
        }
    }
}

/// Adds to `op` the uses and extras that a simple operand will have.
#[cfg_attr(not(debug_assertions), inline(always))]
fn count<A: Arch>(operand: Option<&Operand<'_, A>>, op: &mut Op<A>) {
    match operand {
        Some(Operand::Var(_)) => op.uses += 1,
        Some(Operand::Imm(_)) => op.extras += 1,
        Some(Operand::Mem(address)) => {
            op.is_indexed = address.index.is_some();
            (op.uses, op.extras) = (op.uses + 1 + u8::from(op.is_indexed), op.extras + 1);
        }
        _ => {}
    }
}
