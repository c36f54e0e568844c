//! The short way to record a call, all of whose values are integers that travel in registers.

use crate::Error;
use crate::abi::{Type, ValueType};
use crate::compiler::arch::Lower;
use crate::compiler::convention::RulesRef;
use crate::compiler::op::part;
use crate::compiler::request::{Call, Callee, Value};
use crate::compiler::state::Compiler;
use crate::operand::Operand;
use crate::regalloc::{Constraint, Flags, PhysReg, Use};
use crate::view::View;

impl<A: Lower> Compiler<A> {
    /// Returns whether it has recorded the call. Only a wrong callee is an error.
    #[inline(always)]
    pub(super) fn try_simple_call(&mut self, call: &Call<'_, A>) -> Result<bool, Error> {
        let (signature, site) = (call.signature, call.site);
        let (params, arguments) = (signature.params(), call.arguments);
        let result = match (signature.results(), call.results) {
            ([], _) => None,
            ([ty], [Some(value)]) if self.is_word(ty, value) => Some(value),
            _ => return Ok(false),
        };
        let is_simple = self.is_64_bit
            && !(signature.variadic || signature.diverges || signature.custom().is_some())
            && !matches!(call.callee, Callee::Cell(_) | Callee::Closure(_))
            && params.len() == arguments.len();
        if !is_simple {
            return Ok(false);
        }
        for (ty, (_, value)) in params.iter().zip(arguments) {
            if !self.is_word(ty, value) {
                return Ok(false);
            }
        }
        let Ok(RulesRef::Fixed(rules)) = A::rules(self.target(), signature) else {
            return Ok(false);
        };
        let (Some(registers), Some(returned), false) = (
            rules.arguments.integers.first(arguments.len()),
            rules.results.integers.get(0),
            rules.callee_pops && rules.shadow_space > 0,
        ) else {
            return Ok(false);
        };

        self.check_callee(call.callee, signature, rules, site)?;
        let overload = A::add_callee(self, call.callee, self.scratch_of(rules), site);
        for ((_, value), &register) in arguments.iter().zip(registers) {
            self.add_word(value, Use::READ, register);
        }
        let destroyed = A::CLOBBERS[rules.clobber.index()].whole;
        self.body.function.mark_call(destroyed);
        if let Some(value) = result {
            self.add_word(value, Use::WRITE, returned);
        }
        self.end_call(overload, rules, rules.clobber, rules.shadow_space, site);
        Ok(true)
    }

    /// Whether `ty` is an integer of 32 or 64 bits, and `value` all of a variable of that width.
    #[inline(always)]
    fn is_word(&self, ty: &ValueType, value: &Value<'_, A>) -> bool {
        let view = match ty {
            ValueType::Plain(Type::I32 | Type::U32) => View::R32,
            ValueType::Plain(Type::I64 | Type::U64) => View::R64,
            ValueType::Plain(Type::Isize | Type::Usize | Type::Ptr) => View::Native,
            _ => return false,
        };
        matches!(*value, Value::Operand(Operand::Var(var)) if self.is_whole_of(var, view))
    }

    #[inline(always)]
    fn add_word(&mut self, value: &Value<'_, A>, flags: Flags<Use>, register: PhysReg) {
        if let Value::Operand(Operand::Var(var)) = value {
            let (function, fixed) = (&mut self.body.function, Constraint::fixed(register));
            function.suggest_home(var.id(), register);
            function.add_free_use(var.id(), flags, fixed, part::UNSEEN);
        }
    }
}
