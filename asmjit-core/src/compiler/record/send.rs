//! Arguments and results on their way out of a function.

use super::assign::fit;
use super::errors::{mismatch, misuse, needs_pair, needs_wide_pair, out_of_range};
use crate::Error;
use crate::abi::{Layout, Type, ValueType};
use crate::compiler::arch::{Conversion, Lower};
use crate::compiler::op::part;
use crate::compiler::places::{Part, Parts, Passing, Place};
use crate::compiler::request::{Pieces, Value};
use crate::compiler::spot::Spot;
use crate::compiler::state::Compiler;
use crate::error::Site;
use crate::imm::Imm;
use crate::operand::{Operand, VarRef};
use crate::regalloc::{Constraint, Flags, PhysReg, Use};
use crate::view::View;

impl<A: Lower> Compiler<A> {
    /// Sends `value` as a `ty`. What travels in memory is stored now, relative to `stack`. What
    /// travels in registers is left to `add_sent`.
    #[inline(always)]
    pub(super) fn send(
        &mut self,
        ty: &ValueType,
        value: &Value<'_, A>,
        passing: Passing,
        stack: Spot,
        site: Site,
    ) -> Result<(), Error> {
        if let (&ValueType::Plain(ty), Passing::Whole(Place::Register(register))) = (ty, passing)
            && let &Value::Operand(Operand::Var(var)) = value
            && !matches!(var.view, View::R8 | View::R16)
            && self.is_whole_of(var, View::of(ty))
        {
            self.recorder.sent.push((var, register));
            return Ok(());
        }
        self.send_otherwise(ty, *value, passing, stack, site)
    }

    #[inline]
    pub(super) fn send_var(&mut self, var: VarRef, place: Place, stack: Spot, site: Site) {
        match place {
            // A global cannot leave its register, and to find that out later takes a pass.
            Place::Register(register) if self.globals.owns(var.handle) => {
                let copy = self.temporary(var.view);
                self.copy(copy.id(), var.id(), site);
                self.recorder.sent.push((copy, register));
            }
            Place::Register(register) => self.recorder.sent.push((var, register)),
            Place::Stack(offset) => self.store_to(stack.plus(offset), var, site),
        }
    }

    /// Adds the reads of all that has been sent to registers.
    #[inline]
    pub(super) fn add_sent(&mut self) {
        for k in 0..self.recorder.sent.len() {
            let (var, register) = self.recorder.sent[k];
            self.add_fixed(var, Use::READ, register);
        }
        self.recorder.sent.clear();
    }

    #[inline(always)]
    pub(super) fn add_fixed(&mut self, var: VarRef, flags: Flags<Use>, register: PhysReg) {
        let part = part::of_value(var.view);
        let function = &mut self.body.function;
        function.suggest_home(var.id(), register);
        function.add_free_use(var.id(), flags, Constraint::fixed(register), part);
    }

    #[inline(never)]
    fn send_otherwise(
        &mut self,
        ty: &ValueType,
        value: Value<'_, A>,
        passing: Passing,
        stack: Spot,
        site: Site,
    ) -> Result<(), Error> {
        let (
            &ValueType::Plain(plain),
            Passing::Whole(_) | Passing::Halves(..) | Passing::Packed(_) | Passing::Carried,
        ) = (ty, passing)
        else {
            return (self.extension().send)(self, ty, value, passing, stack, site);
        };
        let (low, high) = self.outgoing(plain, value, site)?;
        match passing {
            Passing::Carried => return A::send_float(self, low, site),
            Passing::Packed(offset) => {
                let view = View::of(plain);
                self.store_to(stack.plus(offset), VarRef { view, ..low }, site);
            }
            _ => {}
        }
        for pair in [Some(low), high].into_iter().zip(passing.places()) {
            if let (Some(var), Some(place)) = pair {
                self.send_var(var, place, stack, site);
            }
        }
        Ok(())
    }

    /// `send`, for what travels as bytes and not as variables.
    pub(super) fn send_from_memory(
        &mut self,
        ty: &ValueType,
        value: Value<'_, A>,
        passing: Passing,
        stack: Spot,
        site: Site,
    ) -> Result<(), Error> {
        let (layout, from) = match *ty {
            ValueType::Struct(layout) => (layout, self.spot_of(value, &layout, site)?),
            ValueType::Plain(ty) => {
                let (low, high) = self.outgoing(ty, value, site)?;
                let layout = Layout::of(ty, self.body.summary.rules.model);
                let spot = self.reserve_padded(layout.size(), layout.alignment())?;
                self.store_to(spot, low, site);
                if let Some(high) = high {
                    self.store_to(spot.plus(8), high, site);
                }
                (layout, spot)
            }
        };
        match passing {
            Passing::Parts(parts) => self.send_parts(parts, &layout, from, site),
            Passing::Split(first, at) => {
                let word = self.body.summary.rules.word;
                let rest = layout.size() as u32 - word;
                self.copy_bytes(stack.plus(at), from.plus(word), rest, site)?;
                self.send_parts([Some(first), None, None, None], &layout, from, site)
            }
            Passing::Copied(at) => {
                self.copy_bytes(stack.plus(at), from, layout.size() as u32, site)
            }
            Passing::Reference(place) => {
                let copy = match ty {
                    ValueType::Struct(_) => self.copy_in_frame(&layout, from, site)?,
                    ValueType::Plain(_) => from,
                };
                let pointer = self.pointer_to(copy, site);
                self.send_var(pointer, place, stack, site);
                Ok(())
            }
            _ => unreachable!("variables do not travel in memory"),
        }
    }

    fn copy_in_frame(&mut self, layout: &Layout, from: Spot, site: Site) -> Result<Spot, Error> {
        // A callee may count on the stack's alignment for it.
        let alignment = self.body.summary.rules.stack_alignment as usize;
        let copy = self.reserve_padded(layout.size(), layout.alignment().max(alignment))?;
        self.copy_bytes(copy, from, layout.size() as u32, site)?;
        Ok(copy)
    }

    fn send_parts(
        &mut self,
        parts: Parts,
        layout: &Layout,
        mut from: Spot,
        site: Site,
    ) -> Result<(), Error> {
        let parts = parts.into_iter().flatten();
        let overhangs =
            |part: Part| usize::from(part.offset + part.view.bytes(true)) > layout.size();
        // Only in the frame is it safe to read past the end.
        if from.pointer.is_some() && parts.clone().any(overhangs) {
            from = self.copy_in_frame(layout, from, site)?;
        }
        for part in parts {
            let var = self.temporary(part.view);
            self.load_from(var, from.plus(part.offset), site);
            self.recorder.sent.push((var, part.register));
        }
        Ok(())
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
        match (ty, value) {
            (Type::I128 | Type::U128, Value::Pair(low, high)) => {
                for half in [low, high] {
                    self.in_variable(Value::Operand(Operand::Var(half)), View::R64, site)?;
                }
                return Ok((low, Some(high)));
            }
            (Type::I128 | Type::U128, _) => return Err(needs_wide_pair()),
            (Type::Bool, Value::Operand(Operand::Imm(imm))) if !matches!(imm.bits, 0 | 1) => {
                return Err(misuse("a `bool` is 0 or 1"));
            }
            (_, Value::Struct(..)) => return Err(mismatch::<A>("the struct", view)),
            (_, Value::Pair(low, _)) if low.view == View::R64 => {
                return Err(mismatch::<A>("the 128-bit integer", view));
            }
            _ if view == View::R64 && (!self.is_64_bit || matches!(value, Value::Pair(..))) => {
                return self.outgoing_halves(value, site);
            }
            _ => {}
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
}
