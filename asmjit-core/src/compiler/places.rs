//! Where each argument and result travels.

use super::bank::{GENERAL, MASK, VECTOR};
use super::convention::{Registers, ResultPointer, Rules, Variadics};
use super::frame::{MAX_FRAME, round_up, too_large};
use crate::abi::{Class, Layout, MAX_PARTS, PartTypes, Prototype, Shortage, Type, ValueType};
use crate::regalloc::{Bank, PhysReg, RegSet};
use crate::view::View;
use crate::{Error, ErrorKind};

/// What one instruction can pop as it returns.
const MAX_POPPED: u32 = 0xFFFF;

/// More turns than any bank has registers.
const ALL_TURNS: u32 = 1 << 16;

#[cold]
fn pops_too_much() -> Error {
    let message = "a callee pops at most 65,535 bytes; pass large structs behind pointers";
    Error::new(ErrorKind::Limit, message)
}

/// Where one variable's worth travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Register(PhysReg),
    /// This far above the stack pointer at the call, or for a result this far into their memory.
    Stack(u32),
}

/// How a value travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    /// As a variable.
    Whole(Place),
    /// As two variables: the low and the high half of an integer.
    Halves(Place, Place),
    /// Its bytes, in registers.
    Parts(Parts),
    /// Its first word in a register, and the other bytes at this `Place::Stack`.
    Split(Part, u32),
    /// An integer below 32 bits, with no more than its own bytes at this `Place::Stack`.
    Packed(u32),
    /// Its bytes, at this `Place::Stack`.
    Copied(u32),
    /// As a pointer to a copy, which the callee may change.
    Reference(Place),
    /// The first float result, in the architecture's own way.
    Carried,
}

pub(crate) type Parts = [Option<Part>; MAX_PARTS];

/// The bytes of a struct that one register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Part {
    pub view: View,
    pub offset: u8,
    pub register: PhysReg,
}

impl Passing {
    /// The places of its variables or its pointer.
    #[inline]
    pub fn places(self) -> [Option<Place>; 2] {
        match self {
            Self::Whole(place) | Self::Reference(place) => [Some(place), None],
            Self::Halves(low, high) => [Some(low), Some(high)],
            _ => [None; 2],
        }
    }
}

/// Hands out the places of a list of arguments, or of results. It records nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Places {
    for_results: bool,
    is_variadic: bool,
    /// The next value takes only its own bytes of the stack.
    is_packed: bool,
    /// How many turns have been taken in each bank.
    taken: [u32; 4],
    /// The stack space so far, and the alignment that it needs.
    end: u32,
    pub alignment: u32,
    /// Where the address of the memory for results goes, which comes before all arguments.
    pub result_pointer: Option<Place>,
    /// Some result is `Passing::Carried`, which only one can be.
    has_carried: bool,
    /// Some register holds more than 16 bytes.
    pub has_wide: bool,
    /// Some value is a `Passing::Reference`.
    pub has_reference: bool,
}

impl Places {
    #[inline]
    pub fn of_results() -> Self {
        Self {
            for_results: true,
            is_variadic: false,
            is_packed: false,
            taken: [0; 4],
            end: 0,
            alignment: 1,
            result_pointer: None,
            has_carried: false,
            has_wide: false,
            has_reference: false,
        }
    }

    /// Those of all results, once they are handed out.
    #[inline(always)]
    pub fn after_results(rules: &Rules, signature: &Prototype) -> Result<Self, Error> {
        check_result_count(rules, signature.results().len())?;
        let mut places = Self::of_results();
        for ty in signature.results() {
            places.next(rules, ty)?;
        }
        Ok(places)
    }

    /// `results` is from `after_results`.
    #[inline]
    pub fn of_arguments(rules: &Rules, signature: &Prototype, results: &Self) -> Self {
        let mut places = Self {
            for_results: false,
            is_variadic: signature.variadic,
            is_packed: rules.packs_stack,
            end: rules.shadow_space,
            ..Self::of_results()
        };
        if results.end > 0 {
            places.result_pointer = Some(match rules.result_pointer {
                ResultPointer::First => places.single(rules, GENERAL, rules.word),
                ResultPointer::OnStack => Place::Stack(places.reserve(rules, rules.word, 1)),
                ResultPointer::In(register) => Place::Register(register),
            });
        }
        places
    }

    /// The stack space of the arguments, or the size of the memory for results.
    #[inline(always)]
    pub fn stack_bytes(&self, rules: &Rules) -> u32 {
        match rules.callee_pops && !self.for_results {
            // A tail call then keeps whatever alignment the stack has.
            true if rules.is_jit => self.end.next_multiple_of(16),
            true => self.end.next_multiple_of(rules.stack_alignment),
            false => self.end,
        }
    }

    /// How much of the arguments' stack space the callee pops.
    #[inline(always)]
    pub fn popped_bytes(&self, rules: &Rules) -> Result<u32, Error> {
        match self.result_pointer {
            _ if rules.callee_pops && self.stack_bytes(rules) > MAX_POPPED => Err(pops_too_much()),
            _ if rules.callee_pops => Ok(self.stack_bytes(rules)),
            Some(Place::Stack(_)) if rules.pops_result_pointer => Ok(rules.word),
            _ => Ok(0),
        }
    }

    /// The registers of the results.
    pub fn in_use(&self, rules: &Rules) -> RegSet {
        let mut set = RegSet::EMPTY;
        for bank in [GENERAL, VECTOR, MASK] {
            let taken = (0..self.taken[bank.index()]).filter_map(|k| rules.results.get(bank, k));
            taken.for_each(|register| set |= RegSet::of(register));
        }
        set
    }

    /// How many vector registers hold arguments.
    pub fn vectors(&self) -> u32 {
        self.taken[VECTOR.index()]
    }

    /// The integer register of the latest position, in a positional convention.
    pub fn integer_of_position(&self, rules: &Rules) -> Option<PhysReg> {
        let latest = self.taken[GENERAL.index()] - 1;
        rules.arguments.integers.get(latest)
    }

    /// How the next parameter or result travels.
    #[inline(always)]
    pub fn next(&mut self, rules: &Rules, ty: &ValueType) -> Result<Passing, Error> {
        match self.next_word(rules, ty) {
            Some(place) => Ok(Passing::Whole(place)),
            None => self.next_argument(rules, ty, true),
        }
    }

    /// The same for the commonest types, and nothing for the others.
    #[inline(always)]
    pub fn next_word(&mut self, rules: &Rules, ty: &ValueType) -> Option<Place> {
        let bytes = match ty {
            ValueType::Plain(Type::I32 | Type::U32) => 4,
            ValueType::Plain(Type::Isize | Type::Usize | Type::Ptr) => rules.word,
            _ => return None,
        };
        Some(self.single(rules, GENERAL, bytes))
    }

    /// `next`, for an argument that has a parameter if it `is_named`.
    #[inline(never)]
    pub fn next_argument(
        &mut self,
        rules: &Rules,
        ty: &ValueType,
        is_named: bool,
    ) -> Result<Passing, Error> {
        if !is_named && rules.variadics == Variadics::OnStack {
            (self.taken, self.is_packed) = ([ALL_TURNS; 4], false);
        }
        let ValueType::Plain(plain) = *ty else {
            return self.compound(rules, ty, is_named);
        };
        let word = rules.word;
        let view = View::of(plain);
        let bytes = view.bytes(word == 8).into();
        Ok(match view {
            _ if !rules.family.has(plain) => return Err(foreign(plain)),
            _ if matches!(plain, Type::I128 | Type::U128) => self.compound(rules, ty, is_named)?,
            View::R64 if word == 4 => self.halves(rules),
            View::R8 | View::R16 if self.is_packed => match self.single(rules, GENERAL, bytes) {
                Place::Stack(offset) => Passing::Packed(offset),
                register => Passing::Whole(register),
            },
            View::R8 | View::R16 | View::R32 | View::R64 | View::Native => {
                Passing::Whole(self.single(rules, GENERAL, bytes))
            }
            View::F32 | View::F64 if self.takes_only_integers(rules) => {
                Passing::Whole(self.single(rules, GENERAL, bytes))
            }
            View::F32 | View::F64 => match self.registers(rules).takes_floats {
                true => Passing::Whole(self.single(rules, VECTOR, bytes)),
                false if self.for_results && !self.has_carried => {
                    self.has_carried = true;
                    Passing::Carried
                }
                false => Passing::Whole(Place::Stack(self.reserve(rules, bytes, 1))),
            },
            View::Mask | View::Aux64 if rules.is_c => {
                return Err(refusal(format!(
                    "a C convention cannot pass `{plain:?}`; use `extern \"jit\"`, or an integer"
                )));
            }
            View::Mask | View::Aux64 => Passing::Whole(self.single(rules, view.bank(), 8)),
            View::V128 | View::V256 | View::V512 => self.compound(rules, ty, is_named)?,
        })
    }

    /// Whether a float travels as the integer with its bits.
    pub fn takes_only_integers(&self, rules: &Rules) -> bool {
        self.is_variadic && rules.variadics == Variadics::AsIntegers
    }

    #[inline]
    fn registers<'a>(&self, rules: &'a Rules) -> &'a Registers {
        match self.for_results {
            true => &rules.results,
            false => &rules.arguments,
        }
    }

    /// The next register of `bank`, if there is one.
    #[inline(always)]
    fn take(&mut self, rules: &Rules, bank: Bank) -> Option<PhysReg> {
        let taken = self.taken[bank.index() % 4];
        let register = self.registers(rules).get(bank, taken);
        match rules.positional && !self.for_results {
            true => self.taken = [taken + 1; 4],
            false => self.taken[bank.index() % 4] += u32::from(register.is_some()),
        }
        register
    }

    /// Room on the stack. A scalar gives an `alignment` of 1, and if packed is aligned to its size.
    fn reserve(&mut self, rules: &Rules, bytes: u32, alignment: u32) -> u32 {
        let unit = match self.is_packed {
            true if alignment > 1 => 1,
            true => bytes,
            false => rules.word,
        };
        let start = round_up(self.end.into(), alignment.max(unit)) as u32;
        self.end = start + round_up(bytes.into(), unit) as u32;
        self.alignment = self.alignment.max(alignment);
        start
    }

    #[inline(always)]
    fn single(&mut self, rules: &Rules, bank: Bank, bytes: u32) -> Place {
        match self.take(rules, bank) {
            Some(register) => Place::Register(register),
            None => Place::Stack(self.reserve(rules, bytes, 1)),
        }
    }

    /// A 64-bit integer on a 32-bit target.
    fn halves(&mut self, rules: &Rules) -> Passing {
        let parts = [Some((Type::U32, 0)), Some((Type::U32, 4)), None, None];
        if let Some([Some(low), Some(high), ..]) =
            self.for_results.then(|| self.parts(rules, parts))
        {
            return Passing::Halves(
                Place::Register(low.register),
                Place::Register(high.register),
            );
        }
        self.waste_turns(2 * u32::from(rules.wastes_turns));
        let offset = self.reserve(rules, 8, 1);
        Passing::Halves(Place::Stack(offset), Place::Stack(offset + 4))
    }

    fn waste_turns(&mut self, turns: u32) {
        if !self.for_results {
            self.taken[GENERAL.index()] += turns;
        }
    }

    /// A register for each part, or for none.
    fn parts(&mut self, rules: &Rules, parts: PartTypes) -> Parts {
        let (mut trial, mut fits) = (*self, true);
        let placed = parts.map(|part| {
            let (view, offset) = part.map(|(ty, offset)| (View::of(ty), offset))?;
            let register = trial.take(rules, view.bank());
            fits &= register.is_some();
            trial.has_wide |= register.is_some() && view.bytes(true) > 16;
            Some(Part {
                view,
                offset,
                register: register?,
            })
        });
        if fits || (rules.positional && !self.for_results) {
            *self = trial;
        }
        if fits { placed } else { [None; MAX_PARTS] }
    }

    /// A struct, a vector or a 128-bit integer.
    #[inline(never)]
    fn compound(
        &mut self,
        rules: &Rules,
        ty: &ValueType,
        is_named: bool,
    ) -> Result<Passing, Error> {
        let (layout, view) = match *ty {
            ValueType::Plain(ty) => (Layout::of(ty, rules.model), Some(View::of(ty))),
            ValueType::Struct(layout) => (layout, None),
        };
        let class = self.class(rules, &layout, view, is_named)?;
        let halves = |low, high| Ok(Passing::Halves(low, high));
        let integers = &mut self.taken[GENERAL.index()];
        *integers += *integers % 2 * u32::from(class.is_even);
        match (self.parts(rules, class.parts), view) {
            ([None, None, ..], _) => {}
            ([Some(low), Some(high), ..], Some(View::R64)) => {
                return halves(
                    Place::Register(low.register),
                    Place::Register(high.register),
                );
            }
            ([Some(all), None, ..], Some(view)) if all.view == view => {
                return Ok(Passing::Whole(Place::Register(all.register)));
            }
            (parts, _) => return Ok(Passing::Parts(parts)),
        }
        match (class.if_short, class.parts[0]) {
            (Shortage::Wastes, Some((ty, _))) => {
                self.taken[View::of(ty).bank().index()] = ALL_TURNS
            }
            (Shortage::Splits, first @ Some(_)) => {
                if let [Some(first), ..] = self.parts(rules, [first, None, None, None]) {
                    return Ok(Passing::Split(first, self.reserve(rules, rules.word, 1)));
                }
            }
            _ => {}
        }
        if class.by_reference {
            self.has_reference = true;
            return Ok(Passing::Reference(self.single(rules, GENERAL, rules.word)));
        }
        self.waste_turns(class.turns * u32::from(rules.structs_waste_turns));
        // A tail call can only count on the alignment that its own caller had to give.
        let alignment = match rules.is_jit {
            true => class.alignment.min(rules.stack_alignment),
            false => class.alignment,
        };
        let offset = self.reserve(rules, class.size, alignment);
        match view {
            None => Ok(Passing::Copied(offset)),
            Some(View::R64) => halves(Place::Stack(offset), Place::Stack(offset + 8)),
            Some(_) => Ok(Passing::Whole(Place::Stack(offset))),
        }
    }

    /// `view` is `None` for a struct.
    fn class(
        &self,
        rules: &Rules,
        layout: &Layout,
        view: Option<View>,
        is_named: bool,
    ) -> Result<Class, Error> {
        if let Some(fault) = layout.fault(rules.word) {
            return Err(refusal(format!("the struct {fault}")));
        }
        if view == Some(View::R64) && rules.word == 4 {
            return Err(refusal("a 32-bit target has no 128-bit integers"));
        }
        if u64::from(self.end) + layout.size() as u64 > MAX_FRAME {
            return Err(too_large());
        }
        let (family, is_struct) = (rules.family, view.is_none());
        if self.for_results {
            return Ok(Class {
                parts: family.of_result(layout, is_struct),
                ..Class::in_memory(layout)
            });
        }
        let class = family.of_argument(layout, is_struct, self.is_variadic, is_named);
        class.ok_or_else(|| refusal("this target cannot pass a vector to a variadic function"))
    }
}

#[inline]
pub(crate) fn check_result_count(rules: &Rules, count: usize) -> Result<(), Error> {
    match count > 1 && rules.is_c {
        true => Err(refusal(
            "a C convention has one result at most; use `extern \"jit\"`, or return a struct",
        )),
        false => Ok(()),
    }
}

#[cold]
fn foreign(ty: Type) -> Error {
    refusal(format!("`{}` is a type of another architecture", ty.name()))
}

#[cold]
fn refusal(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Function, message)
}
