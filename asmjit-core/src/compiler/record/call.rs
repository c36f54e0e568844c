//! Calls.

use std::sync::Arc;

use super::errors::{misuse, two_outputs};
use crate::abi::{CustomConvention, MAX_VALUES, Prototype, Type, ValueType};
use crate::compiler::arch::{Conversion, Lower};
use crate::compiler::arrival::{Arrival, Destination};
use crate::compiler::body::CustomCall;
use crate::compiler::convention::Rules;
use crate::compiler::op::{Anchor, Op, Opcode};
use crate::compiler::places::{Passing, Place, Places, check_result_count};
use crate::compiler::request::{Call, Callee, Value};
use crate::compiler::spot::Spot;
use crate::compiler::state::Compiler;
use crate::error::Site;
use crate::imm::Imm;
use crate::operand::{Operand, VarRef};
use crate::regalloc::{Clobber, ClobberId, Kind};
use crate::view::View;
use crate::{Error, ErrorKind};

/// A `ClobberId` has eight bits.
const MAX_CUSTOM_CALLS: usize = 200;

impl<A: Lower> Compiler<A> {
    #[inline(never)]
    pub(crate) fn call_function(&mut self, call: &Call<'_, A>) {
        self.in_body(call.site, |c| {
            #[cfg(feature = "check")]
            c.compare_calls(call);
            let recorded = match c.try_simple_call(call) {
                Ok(false) => c.record_call(call),
                outcome => outcome.map(drop),
            };
            recorded.map_err(|error| error.within("invoke"))
        });
    }

    #[inline(never)]
    pub(super) fn record_call(&mut self, call: &Call<'_, A>) -> Result<(), Error> {
        let &Call {
            callee,
            signature,
            site,
            ..
        } = call;
        if let Callee::Closure(closure) = callee {
            return self.call_closure(closure, call, Self::record_call);
        }
        check_limits(signature)?;
        let rules = &*self.rules_of(signature)?;
        self.check_callee(callee, signature, rules, site)?;

        let result_places = self.direct_results(call, rules)?;
        let mut places = Places::of_arguments(rules, signature, &result_places);
        let outgoing = Spot::in_frame(Anchor::Outgoing, 0);
        let mut memory = outgoing;
        if let Some(place) = places.result_pointer {
            memory = self.memory_for_results(rules, &result_places)?;
            let pointer = self.pointer_to(memory, site);
            self.send_var(pointer, place, outgoing, site);
        }
        self.send_arguments(call, rules, &mut places, outgoing)?;

        let overload = A::add_callee(self, callee, self.scratch_of(rules), site);
        self.add_sent();
        let (clobber, destroyed) = match signature.custom() {
            None => (rules.clobber, A::CLOBBERS[rules.clobber.index()]),
            Some(custom) => (self.extension().custom_clobber)(self, custom, rules, &result_places)?,
        };
        self.body.function.mark_call(destroyed.whole);
        let (results, mut is_complete) = (0..self.recorder.results.len(), true);
        for k in results.clone() {
            is_complete &= self.add_arriving(|recorder| &recorder.results[k]);
        }
        self.end_call(overload, rules, clobber, places.stack_bytes(rules), site);
        let summary = &mut self.body.summary;
        // The stack pointer is aligned as the areas are.
        summary.areas_alignment = summary.areas_alignment.max(places.alignment);
        if signature.diverges {
            return self.never_returns(site);
        }
        if let popped @ 1.. = places.popped_bytes(rules)? {
            self.add_imm(0, Imm::new(popped.into()));
            self.end_op(Opcode::Unpop, Kind::Unpop, site);
        }
        for k in results.filter(|_| !is_complete) {
            let result = self.recorder.results[k];
            for (var, offset) in Self::in_memory(&result) {
                self.load_from(var, memory.plus(offset), site);
            }
            self.deliver(&result, memory, site)?;
        }
        Ok(())
    }

    /// Ends the instruction of a call whose arguments take `outgoing` bytes of the stack.
    #[inline]
    pub(super) fn end_call(
        &mut self,
        overload: A::Overload,
        rules: &Rules,
        clobber: ClobberId,
        outgoing: u32,
        site: Site,
    ) {
        let op = Op::new(Opcode::Call(overload, rules.convention), site);
        self.push_op(op, Kind::Boundary(clobber));
        let summary = &mut self.body.summary;
        summary.calls_jit |= rules.is_jit;
        summary.halved |= rules.half_saved;
        summary.outgoing = summary.outgoing.max(Some(outgoing));
    }

    /// What a call in a custom convention destroys, and the id that this function has for that.
    #[cold]
    pub(super) fn custom_clobber(
        &mut self,
        convention: &Arc<CustomConvention>,
        rules: &Rules,
        results: &Places,
    ) -> Result<(ClobberId, Clobber), Error> {
        let call = CustomCall {
            convention: convention.clone(),
            results: results.in_use(rules),
            preserved: rules.callee_saved,
            halved: rules.half_saved,
        };
        let clobber = call.clobber::<A>();
        let known = &mut self.body.custom_calls;
        let index = known
            .iter()
            .position(|known| *known == call)
            .unwrap_or_else(|| {
                known.push(call);
                known.len() - 1
            });
        if index >= MAX_CUSTOM_CALLS {
            let message = format!(
                "a function's calls have at most {MAX_CUSTOM_CALLS} different pairs of a custom \
                 convention and registers for results"
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok((ClobberId::new(A::CLOBBERS.len() + index), clobber))
    }

    /// Sends each argument to the next of `places`, with the stack's in `stack`. Then `add_sent`
    /// adds those in registers to the call.
    #[inline]
    pub(super) fn send_arguments(
        &mut self,
        call: &Call<'_, A>,
        rules: &Rules,
        places: &mut Places,
        stack: Spot,
    ) -> Result<(), Error> {
        let (params, site) = (call.signature.params(), call.site);
        let (wanted, given) = (params.len(), call.arguments.len());
        if given < wanted || (given > wanted && !call.signature.variadic) {
            return Err(misuse(format!(
                "the function takes {wanted} arguments, and {given} were given"
            )));
        }
        let callee = match call.callee {
            Callee::Var(var) => Some(Value::Operand(Operand::Var(var))),
            _ => None,
        };
        self.check_write_backs(call.arguments.iter().map(|&(_, value)| value).chain(callee))?;
        if call.signature.variadic {
            return self.send_variadic(call, rules, places, stack);
        }
        for (ty, (_, value)) in params.iter().zip(call.arguments) {
            let passing = places.next(rules, ty)?;
            self.send(ty, value, passing, stack, site)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn send_variadic(
        &mut self,
        call: &Call<'_, A>,
        rules: &Rules,
        places: &mut Places,
        stack: Spot,
    ) -> Result<(), Error> {
        if call.arguments.len() > MAX_VALUES {
            return Err(over_limit("a call passes", "arguments"));
        }
        let (site, as_value) = (call.site, |var: VarRef| Value::Operand(Operand::Var(var)));
        for (position, &(own, mut value)) in call.arguments.iter().enumerate() {
            let param = call.signature.params().get(position);
            let ty = match (param, own, value) {
                (Some(&ty), ..) => ty,
                (None, _, Value::Struct(_, &layout)) => layout.into(),
                (None, Type::F32, _) => {
                    let float = self.in_variable(value, View::F32, site)?;
                    value =
                        as_value(self.converted(Conversion::Promote, View::F64, float, site)?);
                    Type::F64.into()
                }
                (None, ..) => own.into(),
            };
            let passing = places.next_argument(rules, &ty, param.is_some())?;
            if let (ValueType::Plain(float @ (Type::F32 | Type::F64)), true) =
                (ty, rules.positional)
                && let Some(register) = places.integer_of_position(rules)
            {
                let var = self.in_variable(value, View::of(float), site)?;
                let bits = self.converted(Conversion::FloatBits(var.view), View::R64, var, site)?;
                self.recorder.sent.push((bits, register));
                value = as_value(var);
            }
            if let ValueType::Plain(float) = ty
                && let view @ (View::F32 | View::F64) = View::of(float)
                && let Passing::Whole(Place::Register(register)) = passing
                && places.takes_only_integers(rules)
            {
                let var = self.in_variable(value, view, site)?;
                let bits = self.converted(Conversion::FloatBits(view), View::R64, var, site)?;
                self.recorder.sent.push((bits, register));
                continue;
            }
            self.send(&ty, &value, passing, stack, site)?;
        }
        if let Some(register) = rules.vector_count {
            let count = Value::Operand(Operand::Imm(Imm::new(places.vectors().into())));
            let count = self.in_variable(count, View::R32, site)?;
            self.recorder.sent.push((count, register));
        }
        Ok(())
    }

    /// Lists the call's results in `Recorder::results`, each with its destination, and gives their
    /// places.
    #[inline]
    fn direct_results(&mut self, call: &Call<'_, A>, rules: &Rules) -> Result<Places, Error> {
        let (types, mut places) = (call.signature.results(), Places::of_results());
        check_result_count(rules, types.len())?;
        self.recorder.results.clear();
        for (k, ty) in types.iter().enumerate() {
            let passing = places.next(rules, ty)?;
            self.recorder.results.push(Arrival::new(*ty, passing));
            if let Some(Some(target)) = call.results.get(k) {
                let is_new = call.results_are_new;
                self.direct(
                    |recorder| &mut recorder.results[k],
                    target,
                    is_new,
                    call.site,
                )?;
            }
        }
        if types.len() > 1 && !call.results_are_new {
            self.check_distinct(call.results)?;
        }
        Ok(places)
    }

    fn check_distinct(&self, targets: &[Option<Value<'_, A>>]) -> Result<(), Error> {
        let vars = targets.iter().flat_map(|target| match *target {
            Some(Value::Operand(Operand::Var(var))) => [Some(var.id()), None],
            Some(Value::Pair(low, high)) => [Some(low.id()), Some(high.id())],
            _ => [None; 2],
        });
        let vars: Vec<_> = vars.flatten().collect();
        match (0..vars.len()).find(|&k| vars[..k].contains(&vars[k])) {
            Some(k) => Err(two_outputs(&self.body.name(vars[k]))),
            None => Ok(()),
        }
    }

    /// Where the callee is to leave the results that have no register.
    fn memory_for_results(&mut self, rules: &Rules, places: &Places) -> Result<Spot, Error> {
        // The callee may reach any other memory of the user's in another way.
        if let [only] = self.recorder.results[..]
            && let (Passing::Copied(0), Destination::Memory { spot, is_new: true }) =
                (only.passing, only.destination)
        {
            return Ok(spot);
        }
        self.reserve_padded(
            places.stack_bytes(rules) as usize,
            places.alignment as usize,
        )
    }

    pub(super) fn check_callee(
        &mut self,
        callee: Callee,
        signature: &Prototype,
        rules: &Rules,
        site: Site,
    ) -> Result<(), Error> {
        match callee {
            Callee::Address(_) | Callee::Closure(_) => self.bind_to_process(site),
            Callee::Import(label) => self.check_owner(label.0.stamp, "import")?,
            Callee::Cell(_) => {
                self.check_host_width("link")?;
                // Any later target may panic.
                self.may_unwind();
            }
            Callee::Var(var) => {
                self.expect_view(var, View::Native)?;
                self.read(var)?;
            }
            Callee::Function(label) => {
                let function = self.need_function(label, site)?;
                return self.expect_signature(function, signature);
            }
        }
        // Only C's conventions have a way to promise that they do not.
        if signature.unwinds || !rules.is_c {
            self.may_unwind();
        }
        Ok(())
    }
}

#[inline]
pub(super) fn check_limits(signature: &Prototype) -> Result<(), Error> {
    match (signature.params().len(), signature.results().len()) {
        (..=MAX_VALUES, ..=MAX_VALUES) => Ok(()),
        (..=MAX_VALUES, _) => Err(over_limit("a function has", "results")),
        _ => Err(over_limit("a function has", "parameters")),
    }
}

#[cold]
fn over_limit(subject: &str, things: &str) -> Error {
    let message = format!("{subject} at most {MAX_VALUES} {things}");
    Error::new(ErrorKind::Limit, message)
}
