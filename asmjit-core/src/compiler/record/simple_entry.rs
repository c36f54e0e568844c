//! The short way to enter a function, all of whose values are integers that travel in registers.

use crate::abi::{Prototype, Type, ValueType};
use crate::compiler::arch::Lower;
use crate::compiler::arrival::Arrival;
use crate::compiler::convention::Rules;
use crate::compiler::op::{Op, Opcode, part};
use crate::compiler::places::{Passing, Place};
use crate::compiler::state::{Compiler, Phase};
use crate::regalloc::{ClobberId, Constraint, Kind, Use};
use crate::room::Room;

/// Whether it is an integer that fills one register on any target.
#[inline(always)]
fn is_word(ty: &ValueType) -> bool {
    use Type::{I32, Isize, Ptr, U32, Usize};
    matches!(ty, ValueType::Plain(I32 | U32 | Isize | Usize | Ptr))
}

/// Lists where the parameters arrive, and returns whether that is all that there is to know of
/// them: the stack has nothing but the convention's shadow space, which the caller frees.
#[inline(always)]
pub(super) fn try_place(rules: &Rules, signature: &Prototype, list: &mut Vec<Arrival>) -> bool {
    let params = signature.params();
    let has_simple_result = match signature.results() {
        [] => true,
        [ty] => is_word(ty) && rules.results.integers.get(0).is_some(),
        _ => false,
    };
    let registers = rules.arguments.integers.first(params.len());
    let Some(registers) = registers.filter(|_| has_simple_result && !rules.callee_pops) else {
        return false;
    };
    params.iter().zip(registers).all(|(ty, &register)| {
        list.push_privately(Arrival::new(*ty, Passing::Whole(Place::Register(register))));
        is_word(ty)
    })
}

impl<A: Lower> Compiler<A> {
    /// Records the entry if there is room, and each parameter has been taken in its register.
    #[inline(always)]
    pub(super) fn try_simple_entry(&mut self) -> bool {
        let (parameters, site) = (&self.recorder.parameters, self.declared[self.current].site);
        let (op, kind) = (
            Op {
                uses: parameters.len() as u8,
                ..Op::new(Opcode::Note, site)
            },
            Kind::Boundary(ClobberId::NOTHING),
        );
        let is_simple = self.recorder.result_pointer.is_none()
            && parameters.iter().all(|parameter| parameter.in_register().is_some());
        if !(is_simple && self.try_begin_op(op, kind)) {
            return false;
        }
        self.enter(Phase::Body);
        for (var, register) in self.recorder.parameters.iter().filter_map(Arrival::in_register) {
            let function = &mut self.body.function;
            function.suggest_home(var.id(), register);
            function.add_use_in_room(var.id(), Use::WRITE, Constraint::fixed(register), part::of_value(var.view));
        }
        true
    }
}
