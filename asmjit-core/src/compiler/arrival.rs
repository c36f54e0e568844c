//! A parameter, or a result of a call, between its place and the user's variables or memory.

use super::places::Passing;
use super::spot::Spot;
use crate::abi::ValueType;
use crate::operand::VarRef;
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

    /// Whether it has no destination yet, and arrives as just a variable of this view.
    #[inline(always)]
    pub fn suits(&self, view: View) -> bool {
        matches!(self.ty, ValueType::Plain(ty) if View::of(ty) == view)
            && matches!(self.passing, Passing::Whole(_))
            && matches!(self.destination, Destination::Nowhere)
    }

    /// Makes `var` its destination, if it `suits`. That must be seen as it is declared.
    #[inline(always)]
    pub fn try_take(&mut self, var: VarRef) -> bool {
        let fits = self.suits(var.view);
        if fits {
            (self.vars[0], self.destination) = (Some(var), Destination::AsItArrives);
        }
        fits
    }
}
