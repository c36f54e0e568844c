//! The entry of a function, where its parameters arrive.

use std::ops::Range;

use super::errors::misuse;
use crate::Error;
use crate::abi::ValueType;
use crate::compiler::arch::Lower;
use crate::compiler::arrival::Destination;
use crate::compiler::bank::GENERAL;
use crate::compiler::op::{Anchor, Opcode, part};
use crate::compiler::places::{Passing, Place};
use crate::compiler::request::Value;
use crate::compiler::spot::Spot;
use crate::compiler::state::{Compiler, Phase};
use crate::error::Site;
use crate::handle::Handle;
use crate::operand::{Operand, VarRef};
use crate::regalloc::{ClobberId, Constraint, Kind, Use, Var};
use crate::room::Room;
use crate::view::View;

impl<A: Lower> Compiler<A> {
    /// The type of a parameter of the function that has begun.
    pub(crate) fn param_type(&self, index: usize) -> Option<ValueType> {
        let signature = &self.declared[self.begun?].signature;
        signature.params().get(index).copied()
    }

    /// A new variable for a parameter.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn new_param(
        &mut self,
        index: usize,
        view: View,
        name: &'static str,
        site: Site,
    ) -> Handle {
        let Some(handle) = self.try_receive(index, view, name) else {
            return self.new_param_otherwise(index, view, name, site);
        };
        if index + 1 == self.recorder.parameters.len() {
            // This spares the first instruction a second try.
            self.open_body(site);
        }
        handle
    }

    #[inline(never)]
    fn new_param_otherwise(
        &mut self,
        index: usize,
        view: View,
        name: &'static str,
        site: Site,
    ) -> Handle {
        let handle = self.new_var(view, name, site);
        self.bind_param(
            index,
            Value::Operand(Operand::Var(VarRef { handle, view })),
            site,
        );
        handle
    }

    /// Adds a new variable to the entry, if that is open, and has this parameter next and in a
    /// register. It adds the very use that `receive` would.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_receive(&mut self, index: usize, view: View, name: &'static str) -> Option<Handle> {
        let is_ready = self.phase == Phase::Parameters
            && index == self.recorder.received
            && self.recorder.result_pointer.is_none()
            && self.can_declare(view)
            && self.body.function.uses.has_room_for(1);
        if !is_ready {
            return None;
        }
        let parameter = self.recorder.parameters.get_mut(index)?;
        let (Passing::Whole(Place::Register(register)), true) =
            (parameter.passing, parameter.suits(view))
        else {
            return None;
        };
        (parameter.destination, self.recorder.received) = (Destination::AsItArrives, index + 1);
        let id = self.declare_in_room(view, name);
        let (function, fixed) = (&mut self.body.function, Constraint::fixed(register));
        function.suggest_home(id, register);
        function.add_open_use_in_room(id, Use::WRITE, fixed, part::of_value(view));
        Some(self.handle(id.number()))
    }

    /// `target` is new.
    #[inline(never)]
    pub(crate) fn bind_param(&mut self, index: usize, target: Value<'_, A>, site: Site) {
        self.in_function(site, |c| {
            let count = c.recorder.parameters.len();
            let Some(parameter) = c.recorder.parameters.get(index) else {
                return Err(misuse(format!(
                    "there is no parameter {index} among {count}"
                )));
            };
            if !matches!(parameter.destination, Destination::Nowhere) {
                return Err(misuse(format!("parameter {index} was taken before")));
            }
            c.direct(
                |recorder| &mut recorder.parameters[index],
                &target,
                true,
                site,
            )?;
            match c.phase {
                Phase::Body => c.at_entry(|c| c.receive(index..index + 1, None)),
                _ => Ok(()),
            }
        });
    }

    /// Records the entry.
    #[inline]
    pub(super) fn receive_parameters(&mut self) -> Result<(), Error> {
        self.enter(Phase::Body);
        let rest = self.recorder.received..self.recorder.parameters.len();
        if rest.is_empty() && self.recorder.result_pointer.is_none() {
            self.end_entry(self.declared[self.current].site);
            return Ok(());
        }
        self.receive(rest, self.recorder.result_pointer)
    }

    #[inline(always)]
    fn end_entry(&mut self, site: Site) {
        self.end_op(Opcode::Note, Kind::Boundary(ClobberId::NOTHING), site);
    }

    /// First comes all that arrives in registers, before anything can disturb them.
    #[inline(never)]
    fn receive(
        &mut self,
        parameters: Range<usize>,
        result_pointer: Option<(VarRef, Place)>,
    ) -> Result<(), Error> {
        let site = self.declared[self.current].site;
        if let Some((pointer, Place::Register(register))) = result_pointer {
            self.add_fixed(pointer, Use::WRITE, register);
        }
        for k in parameters.clone() {
            self.add_arriving(|recorder| &recorder.parameters[k]);
        }
        self.end_entry(site);
        if let Some((pointer, Place::Stack(offset))) = result_pointer {
            self.receive_on_stack(pointer, offset, site);
        }
        for k in parameters {
            let parameter = self.recorder.parameters[k];
            for (var, offset) in Self::in_memory(&parameter) {
                self.receive_on_stack(var, offset, site);
            }
            if !matches!(parameter.destination, Destination::Nowhere) {
                self.deliver(&parameter, Spot::in_frame(Anchor::Incoming, 0), site)?;
            }
        }
        Ok(())
    }

    fn receive_on_stack(&mut self, var: VarRef, offset: u32, site: Site) {
        // A vector's place may lack the alignment that a slot has.
        if var.view.bank() != GENERAL && !matches!(var.view, View::F32 | View::F64) {
            return self.load_from(var, Spot::in_frame(Anchor::Incoming, offset), site);
        }
        let (function, any) = (&mut self.body.function, Constraint::any(var.view.bank()));
        function.add_use(var.id(), Use::WRITE, any, part::UNSEEN);
        let var = &mut function.vars[var.id()];
        var.flags |= Var::ON_STACK;
        var.slot = offset;
        self.end_op(Opcode::Note, Kind::StackParam, site);
    }
}
