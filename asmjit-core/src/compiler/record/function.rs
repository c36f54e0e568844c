//! The life of a function: its declaration, parameters, returns and end.

use std::borrow::Cow;
use std::ops::Range;

use super::errors::misuse;
use crate::abi::{MAX_PARAMS, Signature, Type};
use crate::compiler::arch::{Assemble, Lower};
use crate::compiler::body::{FramePointer, Summary};
use crate::compiler::convention::{Place, Places};
use crate::compiler::declared::Declared;
use crate::compiler::op::{Opcode, part};
use crate::compiler::request::Value;
use crate::compiler::state::{Compiler, LabelRole, Parameter, Phase};
use crate::error::Site;
use crate::handle::Stamp;
use crate::operand::{Operand, VarRef};
use crate::regalloc::{ClobberId, Constraint, Kind, Use, Var};
use crate::view::View;
use crate::{Error, ErrorKind, Label};

impl<A: Lower> Compiler<A> {
    #[inline(never)]
    pub(crate) fn declare_function(
        &mut self,
        name: Cow<'static, str>,
        signature: &Signature,
        site: Site,
    ) -> Label {
        let label = self.new_label(site);
        if !name.is_empty() {
            self.asm.section_mut().label_name(label, &name);
        }
        let role = LabelRole::Function(self.declared.len() as u32);
        if let Ok(stored) = self.role_of(label) {
            *stored = role;
        }
        self.declared.push(Declared {
            label,
            name,
            signature: *signature,
            site,
            defined: false,
            needed_at: None,
        });
        label
    }

    /// The index of the function that `label` enters.
    pub(super) fn function_of(&mut self, label: Label) -> Result<usize, Error> {
        match self.role_of(label) {
            Ok(LabelRole::Function(index)) => Ok(*index as usize),
            Ok(_) => Err(misuse(
                "the label is not a function's; declare a function first",
            )),
            Err(_) => Err(Error::new(
                ErrorKind::ForeignHandle,
                "the function belongs to another `Compiler`, or to this one before its last `finish`",
            )),
        }
    }

    pub(super) fn expect_signature(
        &self,
        function: usize,
        signature: &Signature,
    ) -> Result<(), Error> {
        let declared = &self.declared[function];
        if declared.signature != *signature {
            let (title, site) = (declared.title(), declared.site);
            return Err(misuse(format!(
                "{title} was declared with another signature, at {site}"
            )));
        }
        Ok(())
    }

    /// Notes that the function of `label` gets its body now, and returns its index.
    fn claim(&mut self, label: Label) -> Result<usize, Error> {
        let index = self.function_of(label)?;
        let declared = &mut self.declared[index];
        match std::mem::replace(&mut declared.defined, true) {
            true => Err(misuse(format!("{} already has a body", declared.title()))),
            false => Ok(index),
        }
    }

    #[inline(never)]
    pub(crate) fn define_function(&mut self, forward: Label, real: Label, site: Site) {
        let checked = self.claim(forward).and_then(|forward| {
            let real = self.function_of(real)?;
            self.declared[real].needed_at.get_or_insert(site);
            self.expect_signature(forward, &self.declared[real].signature)
        });
        match checked {
            Ok(()) => self.asm.section_mut().bind_alias(forward, real),
            Err(error) => self.report(error.at(site)),
        }
    }

    #[inline(never)]
    pub(crate) fn begin_function(&mut self, label: Label, frame_pointer: FramePointer, site: Site) {
        self.begun = self.function_of(label).ok();
        if !self.asm.section().has_failed()
            && let Err(error) = self.try_begin(label, frame_pointer)
        {
            self.report(error.at(site));
        }
    }

    fn try_begin(&mut self, label: Label, frame_pointer: FramePointer) -> Result<(), Error> {
        if self.phase != Phase::Idle {
            let title = self.declared[self.current].title();
            return Err(misuse(format!(
                "{title} has not ended, and functions of one `Compiler` do not nest"
            )));
        }
        self.current = self.claim(label)?;
        let (signature, target) = (&self.declared[self.current].signature, self.asm.target());
        if signature.param_count > MAX_PARAMS {
            return Err(Error::new(
                ErrorKind::Limit,
                "a function has at most 16 parameters",
            ));
        }
        if signature.variadic {
            return Err(misuse("a generated function cannot be variadic"));
        }
        let rules = A::rules(target, signature)?;
        let mut places = Places::new(rules);
        let parameter = |&ty: &Type| Parameter {
            ty,
            place: places.next(ty),
            pieces: None,
            pair: None,
        };
        self.recorder.parameters.clear();
        self.recorder
            .parameters
            .extend(signature.params().iter().map(parameter));
        self.body.reset(Summary {
            incoming: places.stack_bytes,
            red_zone: A::red_zone(target, signature),
            ..Summary::new(rules, frame_pointer)
        });
        self.recorder.start_body();
        self.stamp = Stamp::fresh();
        self.phase = Phase::Parameters;
        Ok(())
    }

    /// The signature of the function that has begun.
    pub(crate) fn current_signature(&self) -> Option<&Signature> {
        self.begun.map(|index| &self.declared[index].signature)
    }

    #[inline(never)]
    pub(crate) fn bind_param(&mut self, index: usize, target: Value<'_, A>, site: Site) {
        self.in_function(site, |c| {
            let count = c.recorder.parameters.len();
            let ty = match c.recorder.parameters.get(index) {
                None => {
                    return Err(misuse(format!(
                        "there is no parameter {index} among {count}"
                    )));
                }
                Some(Parameter {
                    pieces: Some(_), ..
                }) => {
                    return Err(misuse(format!("parameter {index} was taken before")));
                }
                Some(parameter) => parameter.ty,
            };
            if let Value::Operand(Operand::Var(var)) = target
                && c.is_whole_of(var, View::of(ty))
            {
                c.recorder.parameters[index].pieces = Some((var, None));
            } else {
                let pieces = c.incoming(ty, target)?;
                let parameter = &mut c.recorder.parameters[index];
                parameter.pieces = Some(pieces);
                if let Value::Pair(low, high) = target {
                    parameter.pair = Some((low, high));
                }
            }
            match c.phase {
                Phase::Body => c.at_entry(|c| c.receive(index..index + 1)),
                _ => Ok(()),
            }
        });
    }

    /// Records the entry.
    pub(super) fn receive_parameters(&mut self) -> Result<(), Error> {
        self.phase = Phase::Body;
        self.receive(0..self.recorder.parameters.len())
    }

    /// First comes all that arrives in registers, before anything can disturb them.
    fn receive(&mut self, parameters: Range<usize>) -> Result<(), Error> {
        let site = self.declared[self.current].site;
        for k in parameters.clone() {
            let parameter = self.recorder.parameters[k];
            if let (Some((var, _)), Place::Register(register)) = (parameter.pieces, parameter.place)
            {
                self.add_fixed(var.id(), Use::WRITE, register);
            }
        }
        self.end_op(Opcode::Note, Kind::Boundary(ClobberId::NOTHING), site);
        for k in parameters {
            let parameter = self.recorder.parameters[k];
            let Some(pieces @ (low, high)) = parameter.pieces else {
                continue;
            };
            if let Place::Stack(offset) = parameter.place {
                self.receive_on_stack(low, offset, site);
                if let Some(high) = high {
                    self.receive_on_stack(high, offset + 4, site);
                }
            }
            if let Some((low, high)) = parameter.pair {
                self.distribute(pieces, Value::Pair(low, high), site)?;
            }
        }
        Ok(())
    }

    fn receive_on_stack(&mut self, var: VarRef, offset: u32, site: Site) {
        let (function, any) = (&mut self.body.function, Constraint::any(var.view.bank()));
        function.add_use(var.id(), Use::WRITE, any, part::UNSEEN);
        let var = &mut function.vars[var.id()];
        var.flags |= Var::ON_STACK;
        var.slot = offset;
        self.end_op(Opcode::Note, Kind::StackParam, site);
    }

    #[inline(never)]
    pub(crate) fn leave_function(&mut self, value: Option<Value<'_, A>>, site: Site) {
        self.in_body(site, |c| {
            let recorded = c.record_return(value, site);
            recorded.map_err(|error| error.within("return"))
        });
    }

    fn record_return(&mut self, value: Option<Value<'_, A>>, site: Site) -> Result<(), Error> {
        let declared = &self.declared[self.current];
        let value = match (declared.signature.result, value) {
            // In a fragment nothing tells rustc the type of `return 1.5`, so it picks `f64`.
            (Some(Type::F32), Some(Value::F64(float))) if (float as f32).is_finite() => {
                Some(Value::F32(float as f32))
            }
            _ => value,
        };
        match (declared.signature.result, value) {
            (None, None) => {}
            (None, Some(_)) => return Err(misuse(format!("{} returns nothing", declared.title()))),
            (Some(_), None) => {
                return Err(misuse(format!("{} must return a value", declared.title())));
            }
            (Some(ty), Some(value)) => {
                let (pieces, rules) = (self.outgoing(ty, value, site)?, self.body.summary.rules);
                match rules.returns_in_register(ty) {
                    true => self.add_result(rules, pieces, Use::READ),
                    false => A::send_float(self, pieces.0, site)?,
                }
            }
        }
        self.end_op(Opcode::Return, Kind::Boundary(ClobberId::NOTHING), site);
        self.cut_flow();
        Ok(())
    }

    /// Every function that has begun or is needed must be complete.
    #[inline]
    pub(in crate::compiler) fn check_functions(&self) -> Result<(), Error> {
        if self.phase != Phase::Idle {
            let open = &self.declared[self.current];
            return Err(
                misuse(format!("{} was begun and never ended", open.title())).at(open.site),
            );
        }
        let mut bodiless = self.declared.iter().filter(|function| !function.defined);
        match bodiless.find_map(|function| Some((function, function.needed_at?))) {
            Some((function, site)) => {
                let title = function.title();
                Err(misuse(format!("{title} was declared, but never given a body")).at(site))
            }
            None => Ok(()),
        }
    }
}
