//! Calls, and how values cross the boundary of a function.

use super::assign::fit;
use super::errors::{mismatch, needs_pair, out_of_range, two_outputs};
use crate::abi::{MAX_PARAMS, Signature, Type};
use crate::compiler::arch::{Conversion, Lower, Spec};
use crate::compiler::bank::VECTOR;
use crate::compiler::convention::{Place, Places, Rules};
use crate::compiler::op::{Anchor, Extra, Memory, Opcode, part};
use crate::compiler::request::{Callee, Pieces, Value};
use crate::compiler::state::Compiler;
use crate::error::Site;
use crate::imm::Imm;
use crate::operand::{Operand, VarRef};
use crate::regalloc::{Constraint, Flags, Kind, PhysReg, Use, VarId};
use crate::view::View;
use crate::{Error, ErrorKind};

impl<A: Lower> Compiler<A> {
    /// `args` has the parameters' types, then those of the variadic arguments.
    #[inline(never)]
    pub(crate) fn call_function(
        &mut self,
        callee: Callee,
        signature: &Signature,
        args: &[(Type, Value<'_, A>)],
        result: Option<Value<'_, A>>,
        site: Site,
    ) {
        self.in_body(site, |c| {
            let recorded = c.record_call(callee, signature, args, result, site);
            recorded.map_err(|error| error.within("invoke"))
        });
    }

    fn record_call(
        &mut self,
        callee: Callee,
        signature: &Signature,
        args: &[(Type, Value<'_, A>)],
        result: Option<Value<'_, A>>,
        site: Site,
    ) -> Result<(), Error> {
        if let Callee::Closure(closure) = callee {
            let args = [args, &[(Type::Ptr, self.closure_context(closure)?)]].concat();
            return self.record_call(closure.callee(), signature, &args, result, site);
        }
        let rules = A::rules(self.target(), signature)?;
        check_arguments(signature, args)?;
        let mut places = Places::new(rules);
        let mut in_registers = [(VarId::NONE, PhysReg::NONE); MAX_PARAMS + 6];
        let mut count = 0;
        let mut pass = |var: VarRef, register: PhysReg| {
            in_registers[count] = (var.id(), register);
            count += 1;
        };
        for (position, &(ty, value)) in args.iter().enumerate() {
            let (mut ty, (mut var, high)) = (ty, self.outgoing(ty, value, site)?);
            if ty == Type::F32 && position >= signature.param_count {
                (ty, var) = (
                    Type::F64,
                    self.converted(Conversion::Promote, View::F64, var, site)?,
                );
            }
            match places.next(ty) {
                Place::Register(register) => pass(var, register),
                Place::Stack(offset) => {
                    self.store_in_frame(var, Anchor::Outgoing, offset, site);
                    if let Some(high) = high {
                        self.store_in_frame(high, Anchor::Outgoing, offset + 4, site);
                    }
                }
            }
            if signature.variadic
                && rules.positional
                && var.view.bank() == VECTOR
                && let Some(register) = places.integer_of_position()
            {
                let bits = self.converted(Conversion::FloatBits(var.view), View::R64, var, site)?;
                pass(bits, register);
            }
        }
        if let (true, Some(register)) = (signature.variadic, rules.vector_count) {
            let vectors = Value::Operand(Operand::Imm(Imm::new(places.vectors.into())));
            pass(self.in_variable(vectors, View::R32, site)?, register);
        }
        let incoming = match (signature.result, result) {
            (Some(ty), Some(result)) => Some(self.incoming(ty, result)?),
            (None, Some(_)) => {
                let message = "the function returns nothing, so it cannot give a variable a value";
                return Err(Error::new(ErrorKind::Function, message));
            }
            (_, None) => None,
        };

        self.check_callee(callee, signature, site)?;
        let overload = A::add_callee(self, callee, site);
        for &(var, register) in &in_registers[..count] {
            self.add_fixed(var, Use::READ, register);
        }
        self.body
            .function
            .mark_call(A::CLOBBERS[rules.clobber.index()].whole);
        let carried = signature
            .result
            .filter(|&ty| !rules.returns_in_register(ty));
        if let (Some(pieces), None) = (incoming, carried) {
            self.add_result(rules, pieces, Use::WRITE);
        }
        let code = Opcode::Call(overload, rules.convention);
        self.end_op(code, Kind::Boundary(rules.clobber), site);
        let outgoing = &mut self.body.summary.outgoing;
        *outgoing = (*outgoing).max(Some(places.stack_bytes));

        if rules.callee_pops && places.stack_bytes > 0 {
            self.add_imm(0, Imm::new(places.stack_bytes.into()));
            self.end_op(Opcode::Unpop, Kind::Unpop, site);
        }
        if let Some(ty) = carried {
            A::receive_float(self, View::of(ty), incoming.map(|pieces| pieces.0), site)?;
        }
        match (incoming, result) {
            (Some(pieces), Some(result)) => self.distribute(pieces, result, site),
            _ => Ok(()),
        }
    }

    fn check_callee(
        &mut self,
        callee: Callee,
        signature: &Signature,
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
                let function = self.function_of(label)?;
                self.expect_signature(function, signature)?;
                self.declared[function].needed_at.get_or_insert(site);
            }
        }
        Ok(())
    }

    pub(super) fn add_fixed(&mut self, var: VarId, flags: Flags<Use>, register: PhysReg) {
        let fixed = Constraint::fixed(register);
        self.body.function.add_use(var, flags, fixed, part::UNSEEN);
    }

    /// Adds the uses of a result that travels in registers.
    pub(super) fn add_result(&mut self, rules: &Rules, (low, high): Pieces, flags: Flags<Use>) {
        let register = match (low.view.bank(), rules.vector_result) {
            (VECTOR, Some(register)) => register,
            _ => rules.integer_results[0],
        };
        self.add_fixed(low.id(), flags, register);
        if let Some(high) = high {
            self.add_fixed(high.id(), flags, rules.integer_results[1]);
        }
    }

    /// Stores a variable of at least 32 bits in the frame.
    pub(crate) fn store_in_frame(&mut self, var: VarRef, anchor: Anchor, offset: u32, site: Site) {
        let any = Constraint::any(var.view.bank());
        self.body.function.add_use(var.id(), Use::READ, any, 1);
        self.body
            .extras
            .push(Extra::Memory(Memory::at(0, anchor, offset, 0)));
        self.end_op(Opcode::Store(self.concrete(var.view)), Kind::Plain, site);
    }

    /// A new variable of `view`, with the conversion of `source`.
    pub(crate) fn converted(
        &mut self,
        conversion: Conversion,
        view: View,
        source: VarRef,
        site: Site,
    ) -> Result<VarRef, Error> {
        let target = self.temporary(view);
        let operands = [target, source].map(Operand::Var);
        self.lower(A::conversion(conversion), &operands, site)?;
        Ok(target)
    }

    /// `value` as an argument or result of type `ty` leaves: narrow integers extended to 32 bits.
    pub(super) fn outgoing(
        &mut self,
        ty: Type,
        value: Value<'_, A>,
        site: Site,
    ) -> Result<Pieces, Error> {
        let view = View::of(ty);
        if view == View::R64 && (!self.is_64_bit || matches!(value, Value::Pair(..))) {
            return self.outgoing_halves(value, site);
        }
        let var = self.in_variable(value, view, site)?;
        let extension = match ty {
            Type::I8 | Type::I16 => Conversion::SignExtend(view),
            Type::U8 | Type::U16 | Type::Bool => Conversion::ZeroExtend(view),
            _ => return Ok((var, None)),
        };
        Ok((self.converted(extension, View::R32, var, site)?, None))
    }

    fn outgoing_halves(&mut self, value: Value<'_, A>, site: Site) -> Result<Pieces, Error> {
        let upper;
        let halves = match value {
            Value::Pair(low, high) => [low, high].map(Operand::Var),
            Value::Operand(Operand::Imm(imm)) if fit(imm, 8).is_some() => {
                [imm.bits & 0xFFFF_FFFF, imm.bits >> 32].map(|half| Operand::Imm(Imm::new(half)))
            }
            Value::Operand(Operand::Imm(imm)) => return Err(out_of_range(imm, "64 bits")),
            Value::Operand(Operand::Mem(lower)) => {
                upper = lower.high_half();
                [Operand::Mem(lower), Operand::Mem(&upper)]
            }
            _ => return Err(needs_pair()),
        };
        let low = self.in_variable(Value::Operand(halves[0]), View::R32, site)?;
        let high = self.in_variable(Value::Operand(halves[1]), View::R32, site)?;
        Ok(match self.is_64_bit {
            true => (A::join_halves(self, low, high, site)?, None),
            false => (low, Some(high)),
        })
    }

    /// The variables in which a value of type `ty` arrives, on its way to `target`.
    #[inline]
    pub(super) fn incoming(&mut self, ty: Type, target: Value<'_, A>) -> Result<Pieces, Error> {
        let view = View::of(ty);
        match target {
            Value::Pair(low, high) if view == View::R64 => {
                for half in [low, high] {
                    self.expect_view(half, View::R32)?;
                    self.whole(half)?;
                }
                if low.handle == high.handle {
                    return Err(two_outputs(&self.body.name(low.id())));
                }
                Ok(match self.is_64_bit {
                    true => (self.temporary(View::R64), None),
                    false => (low, Some(high)),
                })
            }
            _ if view == View::R64 && !self.is_64_bit => Err(needs_pair()),
            Value::Operand(Operand::Var(var)) => {
                self.expect_view(var, view)?;
                self.whole(var)?;
                Ok((var, None))
            }
            _ => Err(mismatch::<A>("the destination", view)),
        }
    }

    /// Splits a 64-bit value that arrived whole, if `target` is a pair.
    pub(super) fn distribute(
        &mut self,
        pieces: Pieces,
        target: Value<'_, A>,
        site: Site,
    ) -> Result<(), Error> {
        if let ((whole, None), Value::Pair(low, high)) = (pieces, target) {
            self.copy(low.id(), whole.id(), site);
            A::shift_down(self, whole, site)?;
            self.copy(high.id(), whole.id(), site);
        }
        Ok(())
    }
}

fn check_arguments<A: Spec>(
    signature: &Signature,
    args: &[(Type, Value<'_, A>)],
) -> Result<(), Error> {
    let (wanted, given) = (signature.param_count, args.len());
    if given.max(wanted) > MAX_PARAMS {
        return Err(Error::new(
            ErrorKind::Limit,
            "a call passes at most 16 arguments",
        ));
    }
    if given < wanted || (given > wanted && !signature.variadic) {
        let message = format!("the function takes {wanted} arguments, and {given} were given");
        return Err(Error::new(ErrorKind::Function, message));
    }
    let mut pairs = signature.params().iter().zip(args);
    match pairs.position(|(wanted, given)| *wanted != given.0) {
        Some(k) => Err(mismatch::<A>(
            &format!("argument {}", k + 1),
            View::of(signature.params()[k]),
        )),
        None => Ok(()),
    }
}
