//! The short way to place the parameters of a function, all of whose values are integers that travel in registers.

use crate::abi::{Prototype, Type, ValueType};
use crate::compiler::arrival::Arrival;
use crate::compiler::convention::Rules;
use crate::compiler::places::{Passing, Place};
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
