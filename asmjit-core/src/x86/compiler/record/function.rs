//! The life of a function: its declaration, parameters, returns and end.

use std::borrow::Cow;

use super::call::Pieces;
use super::control::LabelRole;
use super::value::Value;
use crate::abi::{Convention, MAX_PARAMS, Signature, Type};
use crate::error::Site;
use crate::handle::Stamp;
use crate::regalloc::{Constraint, Kind, Use, Var};
use crate::x86::Feature;
use crate::x86::compiler::body::{Body, FrameStyle, Summary};
use crate::x86::compiler::convention::{Place, Places, Rules, view_of};
use crate::x86::compiler::frame::Frame;
use crate::x86::compiler::op::{Anchor, Opcode, part};
use crate::x86::compiler::usage::{Usage, own};
use crate::x86::compiler::{
    Compiler, Declared, LARGE_FUNCTION, MOST_KEPT_INSTRUCTIONS, Phase, emit,
};
use crate::x86::instruction::{Backend, Operand, VarRef};
use crate::{Error, ErrorKind, Label};

/// A parameter of the current function.
#[derive(Clone, Copy)]
pub(super) struct Parameter {
    ty: Type,
    place: Place,
    /// The variables that it arrives in, once the user has asked for it.
    pieces: Option<Pieces>,
    /// The user's variables, if it is to be split.
    pair: Option<(VarRef, VarRef)>,
}

fn misuse(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Function, message)
}

impl Compiler {
    pub(crate) fn declare_function(
        &mut self,
        name: Cow<'static, str>,
        signature: &Signature,
        site: Site,
    ) -> Label {
        let label = self.new_label(site);
        if !name.is_empty() {
            self.label_name(label, &name);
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

    pub(crate) fn define_function(&mut self, forward: Label, real: Label, site: Site) {
        let checked = self.claim(forward).and_then(|forward| {
            let real = self.function_of(real)?;
            self.declared[real].needed_at.get_or_insert(site);
            self.expect_signature(forward, &self.declared[real].signature)
        });
        match checked {
            Ok(()) => self.asm.section.bind_alias(forward, real),
            Err(error) => self.report(error.at(site)),
        }
    }

    pub(crate) fn begin_function(&mut self, label: Label, style: FrameStyle, site: Site) {
        self.begun = self.function_of(label).ok();
        if !self.asm.section.has_failed()
            && let Err(error) = self.try_begin(label, style)
        {
            self.report(error.at(site));
        }
    }

    fn try_begin(&mut self, label: Label, style: FrameStyle) -> Result<(), Error> {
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
        let rules = Rules::of(signature, &target)?;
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
            // A function that names System V may run on Windows, which has no red zone.
            red_zone: signature.convention == Convention::C
                && target.c_convention() == Convention::Sysv64,
            ..Summary::new(rules, style)
        });
        let recorder = &mut self.recorder;
        (
            recorder.block_marks,
            recorder.cut_off,
            recorder.claimed_extras,
        ) = (0, false, 0);
        recorder.labels_bound = 0;
        self.stamp = Stamp::fresh();
        self.phase = Phase::Parameters;
        Ok(())
    }

    /// The signature of the function that has begun.
    pub(crate) fn current_signature(&self) -> Option<&Signature> {
        self.begun.map(|index| &self.declared[index].signature)
    }

    pub(crate) fn bind_param(&mut self, index: usize, target: Value<'_>, site: Site) {
        self.in_function(site, |c| {
            let count = c.recorder.parameters.len();
            let ty = match c.recorder.parameters.get(index) {
                _ if c.phase != Phase::Parameters => {
                    return Err(misuse("take the parameters before the first instruction"));
                }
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
                && c.is_whole_of(var, view_of(ty))
            {
                c.recorder.parameters[index].pieces = Some((var, None));
                return Ok(());
            }
            let pieces = c.incoming(ty, target)?;
            let parameter = &mut c.recorder.parameters[index];
            parameter.pieces = Some(pieces);
            if let Value::Pair(low, high) = target {
                parameter.pair = Some((low, high));
            }
            Ok(())
        });
    }

    /// Records the entry: first all that arrives in registers, before anything can disturb them.
    pub(super) fn receive_parameters(&mut self) -> Result<(), Error> {
        self.phase = Phase::Body;
        let site = self.declared[self.current].site;
        let count = self.recorder.parameters.len();
        for k in 0..count {
            let parameter = self.recorder.parameters[k];
            if let (Some((var, _)), Place::Register(register)) = (parameter.pieces, parameter.place)
            {
                self.add_fixed(var.handle.index, Use::WRITE, register);
            }
        }
        self.end_pseudo(Opcode::Note, Kind::Boundary(0), site);
        for k in 0..count {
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
        function.add_use(var.handle.index, Use::WRITE, any, part::UNSEEN);
        let var = &mut function.vars[var.handle.index as usize];
        var.flags |= Var::ON_STACK;
        var.slot = offset;
        self.end_pseudo(Opcode::Note, Kind::StackParam, site);
    }

    pub(crate) fn leave_function(&mut self, value: Option<Value<'_>>, site: Site) {
        self.in_body(site, |c| {
            let recorded = c.record_return(value, site);
            recorded.map_err(|error| error.within("return"))
        });
    }

    fn record_return(&mut self, value: Option<Value<'_>>, site: Site) -> Result<(), Error> {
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
            (Some(ty), Some(value)) if self.travels_on_x87(ty) => {
                let (var, area) = (
                    self.in_variable(value, view_of(ty), site)?,
                    self.x87_area()?,
                );
                self.store_in_frame(var, Anchor::Area, area, site);
                let load = if ty == Type::F32 {
                    own::FLD_M32
                } else {
                    own::FLD_M64
                };
                self.body.summary.x87_result = Some(load);
            }
            (Some(ty), Some(value)) => {
                let pieces = self.outgoing(ty, value, site)?;
                self.add_result(pieces, Use::READ);
            }
        }
        self.end_pseudo(Opcode::Return, Kind::Boundary(0), site);
        self.cut_flow();
        Ok(())
    }

    pub(crate) fn end_function(&mut self, site: Site) {
        self.in_body(site, |c| c.compile(site));
        (self.phase, self.begun) = (Phase::Idle, None);
    }

    fn compile(&mut self, site: Site) -> Result<(), Error> {
        if !self.recorder.cut_off {
            self.end_pseudo(Opcode::Return, Kind::Plain, site);
        }
        if self.body.has_wide_reads {
            self.widen();
        }
        if !self.body.hooks.is_empty() {
            self.check_hooks()?;
        }
        self.body.function.seal();
        self.resolve_edges()?;
        let length = self.body.ops.len();
        let frugal = length > LARGE_FUNCTION
            && (!std::mem::replace(&mut self.has_met_large_function, true)
                || length > MOST_KEPT_INSTRUCTIONS);
        if frugal {
            self.body.shrink_to_fit();
        }
        self.allocator.analyze(&mut self.body.function);
        self.withdraw_unreachable_labels();
        if !self.body.partly_written.is_empty() {
            self.check_partial_writes()?;
        }
        let declared = &self.declared[self.current];
        let runs_off = self
            .allocator
            .is_reachable(self.body.function.block_count() - 1);
        if runs_off && declared.signature.result.is_some() {
            let title = declared.title();
            return Err(misuse(format!(
                "{title} has a result, but a path reaches its end without `return`"
            )));
        }
        if !self.asm.target().has(Feature::Avx) {
            // The error belongs to the instruction that needs AVX, not to a move before it.
            self.body.summary.marks &= !(Usage::VEX | Usage::WIDE);
        }
        let machine = self.body.summary.machine(&self.asm.target(), length);
        let demands = self
            .allocator
            .run(&mut self.body.function, &machine, frugal);
        let demands = demands.map_err(|fault| self.body.explain(fault))?;
        let frame = Frame::new(&self.body.summary, demands)?;
        let word = self.body.summary.rules.word;
        frame.locate_slots(&self.body.function.vars, word, &mut self.slots);
        let job = emit::Job {
            index: self.current,
            declared,
            body: &self.body,
            edits: &self.allocator.edits,
            frame,
            slots: &self.slots,
        };
        emit::function(&job, &mut self.asm, &mut self.output)?;
        if length > MOST_KEPT_INSTRUCTIONS {
            self.free_buffers();
        }
        Ok(())
    }

    #[cold]
    fn free_buffers(&mut self) {
        (self.body, self.allocator) = (Body::new(), Default::default());
        self.slots = Vec::new();
    }
}
