//! The allocator's edits, and the copies, loads, stores and constants of whole variables.

use std::cmp::min_by_key;

use super::writer::Writer;
use crate::compiler::arch::{Assemble, Emit};
use crate::compiler::check;
use crate::compiler::op::{Extra, Memory, Op, Opcode};
use crate::regalloc::{Action, Edit, Location, PhysReg, Use, Var, VarId};
use crate::view::View;
use crate::{Error, ErrorKind};

impl<A: Emit> Writer<'_, A> {
    /// The view that a spill or a move keeps.
    #[inline]
    fn kept_view(&self, var: VarId) -> View {
        self.body.declarations[var].kept
    }

    /// The view that an initialiser writes. Like an instruction of that width, it clears the rest.
    #[inline]
    fn declared_view(&self, var: VarId) -> View {
        self.body.declarations[var].view
    }

    pub(super) fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        let var = &self.body.function.vars[edit.var];
        let view = self.kept_view(edit.var);
        self.watch.expect_edit::<A>(self.asm.target(), view);
        let trial = match (self.verbose, check::is_on()) {
            (false, true) => self.try_and_take_back(|w| w.try_edit(edit)),
            (false, false) if self.try_edit(edit) => return Ok(()),
            _ => None,
        };
        self.general_edit(edit, var, view)?;
        self.compare_with(trial)
    }

    #[inline(never)]
    fn general_edit(&mut self, edit: &Edit, var: &Var, view: View) -> Result<(), Error> {
        let hooked = var.is(Var::HOOKED);
        let what = match edit.action {
            Action::Move { to, from } => A::copy(self, view, to, from).map(|()| "move"),
            Action::Swap(a, b) => A::swap(self, view, a, b).map(|()| "swap"),
            Action::Store(reg) if hooked => return self.run_hook(edit.var, 0, reg),
            Action::Load(reg) if hooked => return self.run_hook(edit.var, 1, reg),
            Action::Store(from) => {
                A::store(self, view, &self.slot(edit.var), from).map(|()| "spill")
            }
            Action::Load(to) if var.is_rematerialised() => {
                let value = &self.body.extras[var.constant.index()];
                A::materialize(self, view, to, value).map(|()| "remake")
            }
            Action::Load(to) | Action::Receive(to) => {
                let what = if var.is(Var::ON_STACK) {
                    "load"
                } else {
                    "reload"
                };
                A::load(self, view, to, &self.slot(edit.var)).map(|()| what)
            }
        }?;
        let edge = if edit.on_edge { "edge " } else { "" };
        self.comment(|body| format!("{edge}{what} {}", body.name(edit.var)));
        Ok(())
    }

    fn run_hook(&mut self, var: VarId, which: usize, reg: PhysReg) -> Result<(), Error> {
        let stamp = self.asm.section().stamp();
        A::run_hook(
            self,
            &self.body.hooks[&var].code[which],
            self.kept_view(var),
            reg,
        )?;
        if self.asm.section().stamp() != stamp {
            let message = "a `spill_with` hook finished or replaced the assembler";
            return Err(Error::new(ErrorKind::Function, message));
        }
        Ok(())
    }

    /// An `Opcode::Move` between different places.
    pub(super) fn copy(&mut self, from: &Use, to: &Use) -> Result<(), Error> {
        let view = self.kept_view(to.var);
        match (to.location, from.location) {
            (Location::SLOT, source) => A::store(self, view, &self.slot(to.var), source.reg()),
            (target, Location::SLOT) => {
                // A parameter's place on the stack may be narrower than its variable has grown.
                let slot_bytes = |view: &View| view.bytes(true).max(4);
                let stored = min_by_key(view, self.kept_view(from.var), slot_bytes);
                A::load(self, stored, target.reg(), &self.slot(from.var))
            }
            (target, source) => A::copy(self, view, target.reg(), source.reg()),
        }?;
        self.comment(|body| body.names(&[*to, *from]));
        Ok(())
    }

    pub(super) fn constant(&mut self, target: &Use, value: &Extra) -> Result<(), Error> {
        let view = self.declared_view(target.var);
        match (target.location, *value) {
            (Location::LEFT_OUT, _) => return Ok(()),
            (Location::SLOT, Extra::Imm { bits, .. }) => {
                A::store_integer(self, view, &self.slot(target.var), bits)
            }
            (to, _) => A::materialize(self, view, to.reg(), value),
        }?;
        self.comment(|body| body.name(target.var));
        Ok(())
    }

    /// An `Opcode::Load` or `Opcode::Store` of the variable of `used`, which is one of `uses`.
    pub(super) fn load_or_store(
        &mut self,
        op: &Op<A>,
        used: &Use,
        memory: &Memory,
        uses: &[Use],
    ) -> Result<(), Error> {
        let address = self.address(memory, uses);
        match op.code {
            Opcode::Store(view) => A::store_exactly(self, view, &address, used.location.reg()),
            _ => A::load_exactly(
                self,
                self.declared_view(used.var),
                used.location.reg(),
                &address,
            ),
        }?;
        self.comment(|body| body.names(uses));
        Ok(())
    }
}
