//! A parameter, or a result of a call, between its place and the user's variables or memory.

use super::places::{Passing, Place};
use super::spot::Spot;
use crate::abi::ValueType;
use crate::operand::VarRef;
use crate::regalloc::PhysReg;
use crate::view::View;

/// A value on its way into the function.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Arrival {
    pub ty: ValueType,
    pub passing: Passing,
    /// The variables for `Passing::places`, once the user has asked for it. Of `Passing::Parts` it
    /// has the first, and the others have the next numbers.
    pub vars: [Option<VarRef>; 2],
    /// It is last, so that `new` does not copy its unused bytes along with the next field.
    pub destination: Destination,
}

/// Where the user wants a value.
#[derive(Clone, Copy)]
pub(crate) enum Destination {
    Nowhere,
    /// In the variables that it arrives in.
    AsItArrives,
    /// In a variable, or in the halves of an integer.
    Vars(VarRef, Option<VarRef>),
    /// In memory, which is from `reserve_padded` and otherwise unused if it `is_new`.
    Memory {
        spot: Spot,
        is_new: bool,
    },
}

impl Arrival {
    #[inline]
    pub fn new(ty: ValueType, passing: Passing) -> Self {
        Self {
            ty,
            passing,
            vars: [None; 2],
            destination: Destination::Nowhere,
        }
    }

    /// Its variable and register, if it has been taken just as it arrives in one.
    #[inline(always)]
    pub fn in_register(&self) -> Option<(VarRef, PhysReg)> {
        match *self {
            Self {
                passing: Passing::Whole(Place::Register(register)),
                vars: [Some(var), _],
                destination: Destination::AsItArrives,
                ..
            } => Some((var, register)),
            _ => None,
        }
    }

    /// Makes `var` its destination, if it has none and arrives as just such a variable. That must
    /// be seen as it is declared.
    #[inline(always)]
    pub fn try_take(&mut self, var: VarRef) -> bool {
        let fits = matches!(self.ty, ValueType::Plain(ty) if View::of(ty) == var.view)
            && matches!(self.passing, Passing::Whole(_))
            && matches!(self.destination, Destination::Nowhere);
        if fits {
            (self.vars[0], self.destination) = (Some(var), Destination::AsItArrives);
        }
        fits
    }
}
