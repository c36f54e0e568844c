//! Calls, and how values cross the boundary of a function.

use std::any::Any;
use std::sync::Arc;

use super::instruction::two_outputs;
use super::value::{Value, fit, mismatch, out_of_range};
use crate::abi::{MAX_PARAMS, Signature, Type};
use crate::error::Site;
use crate::regalloc::{Constraint, Kind, Use};
use crate::x86::compiler::Compiler;
use crate::x86::compiler::convention::{CLOBBERS, Place, Places, Rules, view_of};
use crate::x86::compiler::op::{Anchor, Extra, Memory, Opcode, part};
use crate::x86::compiler::registers::{self, AX, DX, VECTOR};
use crate::x86::compiler::usage::own;
use crate::x86::instruction::{Address, Backend, Imm, ImmRange, Operand, Overload, VarRef, View};
use crate::{Error, ErrorKind, Label};

/// What a call calls.
#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Address(u64),
    Var(VarRef),
    /// A function of the same compiler.
    Function(Label),
}

/// A value as it travels: one variable, or on 32 bits two for a 64-bit integer.
pub(super) type Pieces = (VarRef, Option<VarRef>);

/// The register for the target of an indirect call, which no convention passes an argument in.
const fn target_register(is_64_bit: bool) -> u8 {
    if is_64_bit { 11 } else { AX }
}

impl Compiler {
    pub(crate) fn keep_alive(&mut self, owner: Arc<dyn Any + Send + Sync>) {
        self.output.callees.push(owner);
    }

    /// `args` has the parameters' types, then those of the variadic arguments.
    pub(crate) fn call_function(
        &mut self,
        callee: Callee,
        signature: &Signature,
        args: &[(Type, Value<'_>)],
        result: Option<Value<'_>>,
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
        args: &[(Type, Value<'_>)],
        result: Option<Value<'_>>,
        site: Site,
    ) -> Result<(), Error> {
        let rules = Rules::of(signature, &self.target())?;
        check_arguments(signature, args)?;
        let mut places = Places::new(rules);
        let mut in_registers = [(0, 0); MAX_PARAMS + 6];
        let mut count = 0;
        let mut pass = |var: VarRef, register: u8| {
            in_registers[count] = (var.handle.index, register);
            count += 1;
        };
        for (position, &(ty, value)) in args.iter().enumerate() {
            let (mut ty, (mut var, high)) = (ty, self.outgoing(ty, value, site)?);
            if ty == Type::F32 && position >= signature.param_count {
                (ty, var) = (
                    Type::F64,
                    self.converted(own::CVTSS2SD_XMM_XMM, View::F64, var, site)?,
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
            // A variadic Win64 callee looks for floats in the integer registers too.
            if signature.variadic
                && rules.positional
                && var.view.bank() == VECTOR
                && let Some(register) = places.integer_twin()
            {
                let mov = match var.view {
                    View::F32 => own::MOVD_R32_XMM,
                    _ => own::MOVQ_R64_XMM,
                };
                pass(self.converted(mov, View::R64, var, site)?, register);
            }
        }
        if signature.variadic && self.is_64_bit && !rules.positional {
            let vectors = Value::Operand(Operand::Imm(Imm::new(places.vectors.into())));
            pass(self.in_variable(vectors, View::R32, site)?, AX);
        }
        let incoming = match (signature.result, result) {
            (Some(ty), Some(result)) => Some(self.incoming(ty, result)?),
            (None, Some(_)) => {
                let message = "the function returns nothing, so it cannot give a variable a value";
                return Err(Error::new(ErrorKind::Function, message));
            }
            (_, None) => None,
        };

        let overload = self.add_callee(callee, signature, site)?;
        for &(var, register) in &in_registers[..count] {
            self.add_fixed(var, Use::READ, register);
        }
        self.body
            .function
            .mark_call(CLOBBERS[usize::from(rules.clobber)].whole);
        let on_x87 = signature.result.filter(|&ty| self.travels_on_x87(ty));
        if let (Some(pieces), None) = (incoming, on_x87) {
            self.add_result(pieces, Use::WRITE);
        }
        self.end_op(Opcode::Call, overload, Kind::Boundary(rules.clobber), site);
        let outgoing = &mut self.body.summary.outgoing;
        *outgoing = (*outgoing).max(Some(places.stack_bytes));

        if rules.callee_pops && places.stack_bytes > 0 {
            self.add_imm(0, Imm::new(places.stack_bytes.into()));
            self.end_pseudo(Opcode::Unpop, Kind::Plain, site);
        }
        if let Some(ty) = on_x87 {
            self.pop_x87(ty, incoming, site)?;
        }
        match (incoming, result) {
            (Some(pieces), Some(result)) => self.distribute(pieces, result, site),
            _ => Ok(()),
        }
    }

    fn add_callee(
        &mut self,
        callee: Callee,
        signature: &Signature,
        site: Site,
    ) -> Result<Overload, Error> {
        Ok(match callee {
            // Rust's code is usually too far from the pool for a relative call.
            Callee::Address(address) if self.is_64_bit => {
                let entry = self.asm.pool_constant(&address.to_le_bytes(), site).0.index;
                self.body
                    .extras
                    .push(Extra::Memory(Memory::at(0, Anchor::Constant, entry, 0)));
                own::CALL_M64
            }
            Callee::Address(address) => {
                let bits = address as i64;
                let range = if bits < 0 {
                    ImmRange::Unsigned
                } else {
                    ImmRange::Signed
                };
                self.add_imm(0, Imm { bits, range });
                own::CALL_IMM
            }
            Callee::Var(var) => {
                self.expect_view(var, View::Native)?;
                let fixed = Constraint::fixed(target_register(self.is_64_bit));
                let target = self.read(var)?;
                self.body.function.add_use(target, Use::READ, fixed, 0);
                if self.is_64_bit {
                    own::CALL_R64
                } else {
                    own::CALL_R32
                }
            }
            Callee::Function(label) => {
                let function = self.function_of(label)?;
                self.expect_signature(function, signature)?;
                self.declared[function].needed_at.get_or_insert(site);
                let index = label.0.index;
                self.body.extras.push(Extra::Label { at: 0, index });
                own::CALL_LABEL
            }
        })
    }

    pub(super) fn add_fixed(&mut self, var: u32, flags: u8, register: u8) {
        let fixed = Constraint::fixed(register);
        self.body.function.add_use(var, flags, fixed, part::UNSEEN);
    }

    /// Adds the uses of a result, which every convention returns in the same registers.
    pub(super) fn add_result(&mut self, (low, high): Pieces, flags: u8) {
        let register = if low.view.bank() == VECTOR {
            registers::number(VECTOR, 0)
        } else {
            AX
        };
        self.add_fixed(low.handle.index, flags, register);
        if let Some(high) = high {
            self.add_fixed(high.handle.index, flags, DX);
        }
    }

    pub(super) fn travels_on_x87(&self, result: Type) -> bool {
        !self.is_64_bit && matches!(result, Type::F32 | Type::F64)
    }

    pub(super) fn x87_area(&mut self) -> Result<u32, Error> {
        let offset = match self.body.summary.x87_area {
            Some(offset) => offset,
            None => self.reserve_area(8, 4)?,
        };
        Ok(*self.body.summary.x87_area.insert(offset))
    }

    /// Takes a result off the x87 stack, which must be left empty even if nothing wants it.
    fn pop_x87(&mut self, ty: Type, target: Option<Pieces>, site: Site) -> Result<(), Error> {
        let area = self.x87_area()?;
        let at = |at| Extra::Memory(Memory::at(at, Anchor::Area, area, 0));
        self.body.extras.push(at(0));
        let overload = if ty == Type::F32 {
            own::FSTP_M32
        } else {
            own::FSTP_M64
        };
        self.end_op(Opcode::Instruction, overload, Kind::Plain, site);
        if let Some((target, _)) = target {
            self.body.extras.push(at(1));
            self.end_load(target.handle.index, site);
        }
        Ok(())
    }

    /// Stores a variable of at least 32 bits in the frame.
    pub(super) fn store_in_frame(&mut self, var: VarRef, anchor: Anchor, offset: u32, site: Site) {
        let any = Constraint::any(var.view.bank());
        self.body
            .function
            .add_use(var.handle.index, Use::READ, any, 1);
        self.body
            .extras
            .push(Extra::Memory(Memory::at(0, anchor, offset, 0)));
        self.end_pseudo(Opcode::Store(self.concrete(var.view)), Kind::Plain, site);
    }

    /// A new variable that `overload` computes from `source`.
    fn converted(
        &mut self,
        overload: Overload,
        view: View,
        source: VarRef,
        site: Site,
    ) -> Result<VarRef, Error> {
        let target = self.temporary(view);
        self.lower(overload, &[target, source].map(Operand::Var), site)?;
        Ok(target)
    }

    /// `value` as an argument or result of type `ty` leaves: narrow integers extended to 32 bits.
    pub(super) fn outgoing(
        &mut self,
        ty: Type,
        value: Value<'_>,
        site: Site,
    ) -> Result<Pieces, Error> {
        let view = view_of(ty);
        if view == View::R64 && (!self.is_64_bit || matches!(value, Value::Pair(..))) {
            return self.outgoing_halves(value, site);
        }
        let var = self.in_variable(value, view, site)?;
        let extension = match ty {
            Type::I8 => own::MOVSX_R32_R8,
            Type::U8 => own::MOVZX_R32_R8,
            Type::I16 => own::MOVSX_R32_R16,
            Type::U16 => own::MOVZX_R32_R16,
            _ => return Ok((var, None)),
        };
        Ok((self.converted(extension, View::R32, var, site)?, None))
    }

    fn outgoing_halves(&mut self, value: Value<'_>, site: Site) -> Result<Pieces, Error> {
        let upper;
        let halves = match value {
            Value::Pair(low, high) => [low, high].map(Operand::Var),
            Value::Operand(Operand::Imm(imm)) if fit(imm, 8).is_some() => {
                [imm.bits & 0xFFFF_FFFF, imm.bits >> 32].map(|half| Operand::Imm(Imm::new(half)))
            }
            Value::Operand(Operand::Imm(imm)) => return Err(out_of_range(imm, "64 bits")),
            Value::Operand(Operand::Mem(lower)) => {
                let displacement = lower.displacement.saturating_add(4);
                upper = Address {
                    displacement,
                    ..*lower
                };
                [Operand::Mem(lower), Operand::Mem(&upper)]
            }
            _ => return Err(needs_pair()),
        };
        let low = self.in_variable(Value::Operand(halves[0]), View::R32, site)?;
        let high = self.in_variable(Value::Operand(halves[1]), View::R32, site)?;
        if !self.is_64_bit {
            return Ok((low, Some(high)));
        }
        let whole = self.converted(own::MOV_R32_R32, View::R64, low, site)?;
        let shifted = self.converted(own::MOV_R32_R32, View::R64, high, site)?;
        self.lower(
            own::SHL_R64_IMM,
            &[Operand::Var(shifted), Operand::Imm(Imm::new(32))],
            site,
        )?;
        self.lower(own::OR_R64_R64, &[whole, shifted].map(Operand::Var), site)?;
        Ok((whole, None))
    }

    /// The variables in which a value of type `ty` arrives, on its way to `target`.
    #[inline]
    pub(super) fn incoming(&mut self, ty: Type, target: Value<'_>) -> Result<Pieces, Error> {
        let view = view_of(ty);
        match target {
            Value::Pair(low, high) if view == View::R64 => {
                for half in [low, high] {
                    self.expect_view(half, View::R32)?;
                    self.whole(half)?;
                }
                if low.handle == high.handle {
                    return Err(two_outputs(&self.body.name(low.handle.index)));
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
            _ => Err(mismatch("the destination", view)),
        }
    }

    /// Splits a 64-bit value that arrived whole, if `target` is a pair.
    pub(super) fn distribute(
        &mut self,
        pieces: Pieces,
        target: Value<'_>,
        site: Site,
    ) -> Result<(), Error> {
        if let ((whole, None), Value::Pair(low, high)) = (pieces, target) {
            self.copy(low.handle.index, whole.handle.index, site);
            self.lower(
                own::SHR_R64_IMM,
                &[Operand::Var(whole), Operand::Imm(Imm::new(32))],
                site,
            )?;
            self.copy(high.handle.index, whole.handle.index, site);
        }
        Ok(())
    }
}

fn check_arguments(signature: &Signature, args: &[(Type, Value<'_>)]) -> Result<(), Error> {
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
        Some(k) => Err(mismatch(
            &format!("argument {}", k + 1),
            view_of(signature.params()[k]),
        )),
        None => Ok(()),
    }
}

#[cold]
fn needs_pair() -> Error {
    let message = "on a 32-bit target, a 64-bit integer travels as a pair `(low, high)` of 32-bit \
                   variables";
    Error::new(ErrorKind::Function, message)
}
