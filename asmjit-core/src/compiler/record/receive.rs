//! Parameters and the results of calls, on their way into a function.
//!
//! Each is given its destination by `direct`. All that is in registers then arrives in one
//! instruction, to which `add_arriving` adds, and `deliver` does the rest.

use super::errors::{mismatch, needs_pair, needs_wide_pair, two_outputs};
use crate::Error;
use crate::abi::{Layout, MAX_PARTS, Type, ValueType};
use crate::compiler::arch::Lower;
use crate::compiler::arrival::{Arrival, Destination};
use crate::compiler::places::{Part, Passing, Place};
use crate::compiler::request::{Pieces, Value};
use crate::compiler::spot::Spot;
use crate::compiler::state::{Compiler, Recorder};
use crate::error::Site;
use crate::operand::{Operand, VarRef};
use crate::regalloc::{Use, VarId};
use crate::view::View;

impl<A: Lower> Compiler<A> {
    /// Gives `arrival` its destination. A struct's `is_new` if it is from `new_struct` and unused.
    #[inline(always)]
    pub(super) fn direct(
        &mut self,
        arrival: impl Fn(&mut Recorder) -> &mut Arrival,
        target: &Value<'_, A>,
        is_new: bool,
        site: Site,
    ) -> Result<(), Error> {
        if let Value::Operand(Operand::Var(var)) = *target
            && self.is_whole_of(var, var.view)
            && arrival(&mut self.recorder).try_take(var)
        {
            return Ok(());
        }
        let mut directed = *arrival(&mut self.recorder);
        self.direct_otherwise(&mut directed, *target, is_new, site)?;
        *arrival(&mut self.recorder) = directed;
        Ok(())
    }

    #[inline(never)]
    fn direct_otherwise(
        &mut self,
        arrival: &mut Arrival,
        target: Value<'_, A>,
        is_new: bool,
        site: Site,
    ) -> Result<(), Error> {
        let destination = match arrival.ty {
            ValueType::Plain(ty) => {
                let (low, high) = self.destination_vars(ty, target)?;
                Destination::Vars(low, high)
            }
            ValueType::Struct(layout) => Destination::Memory {
                spot: (self.extension().writable_spot)(self, target, &layout, site)?,
                is_new,
            },
        };
        (arrival.vars, arrival.destination) = match (arrival.passing, destination) {
            (Passing::Whole(_), Destination::Vars(low, high @ None))
            | (Passing::Halves(..), Destination::Vars(low, high)) => {
                ([Some(low), high], Destination::AsItArrives)
            }
            (Passing::Whole(_) | Passing::Reference(_), _) => {
                ([Some(self.temporary(View::Native)), None], destination)
            }
            (Passing::Parts(parts), _) => {
                let vars = parts.map(|part| Some(self.temporary(part?.view)));
                ([vars.into_iter().flatten().next(), None], destination)
            }
            _ => ([None; 2], destination),
        };
        Ok(())
    }

    /// The variables of `target`, if they can hold a `ty`.
    fn destination_vars(&mut self, ty: Type, target: Value<'_, A>) -> Result<Pieces, Error> {
        let (view, is_wide) = (View::of(ty), matches!(ty, Type::I128 | Type::U128));
        match target {
            Value::Pair(low, high) if view == View::R64 => {
                for half in [low, high] {
                    self.expect_view(half, if is_wide { View::R64 } else { View::R32 })?;
                    self.whole(half)?;
                }
                if low.handle == high.handle {
                    return Err(two_outputs(&self.body.name(low.id())));
                }
                Ok((low, Some(high)))
            }
            _ if is_wide => Err(needs_wide_pair()),
            _ if view == View::R64 && !self.is_64_bit => Err(needs_pair()),
            Value::Operand(Operand::Var(var)) => {
                self.expect_view(var, view)?;
                self.whole(var)?;
                Ok((var, None))
            }
            _ => Err(mismatch::<A>("the destination", view)),
        }
    }

    /// Adds the writes of what arrives in registers, and says whether that leaves nothing to do.
    #[inline(always)]
    pub(super) fn add_arriving(&mut self, arrival: impl Fn(&Recorder) -> &Arrival) -> bool {
        let arrival = arrival(&self.recorder);
        if let Arrival {
            passing: Passing::Whole(Place::Register(register)),
            vars: [Some(var), _],
            destination: Destination::AsItArrives,
            ..
        } = *arrival
        {
            self.add_fixed(var, Use::WRITE, register);
            return true;
        }
        self.add_arriving_otherwise(*arrival);
        false
    }

    #[inline(never)]
    fn add_arriving_otherwise(&mut self, arrival: Arrival) {
        for (part, var) in Self::part_vars(&arrival) {
            self.add_fixed(self.var_ref(var, part.view), Use::WRITE, part.register);
        }
        for pair in arrival.vars.into_iter().zip(arrival.passing.places()) {
            if let (Some(var), Some(Place::Register(register))) = pair {
                self.add_fixed(var, Use::WRITE, register);
            }
        }
    }

    /// The parts in which `arrival` comes, if it does and is wanted, with their variables.
    fn part_vars(arrival: &Arrival) -> impl Iterator<Item = (Part, VarId)> + use<A> {
        let (parts, first) = match (arrival.passing, arrival.vars[0]) {
            (Passing::Parts(parts), Some(first)) => (parts, first.id().index()),
            _ => ([None; MAX_PARTS], 0),
        };
        parts.into_iter().flatten().zip((first..).map(VarId::new))
    }

    /// The variables of `arrival` whose values are in memory, with their offsets.
    #[inline]
    pub(super) fn in_memory(arrival: &Arrival) -> impl Iterator<Item = (VarRef, u32)> + use<A> {
        let pairs = arrival.vars.into_iter().zip(arrival.passing.places());
        pairs.filter_map(|pair| match pair {
            (Some(var), Some(Place::Stack(offset))) => Some((var, offset)),
            _ => None,
        })
    }

    /// Takes a value whose `vars` have arrived to its destination. `Place::Stack`s are in `stack`.
    #[inline]
    pub(super) fn deliver(
        &mut self,
        arrival: &Arrival,
        stack: Spot,
        site: Site,
    ) -> Result<(), Error> {
        match (arrival.destination, arrival.passing) {
            (Destination::AsItArrives, _) => Ok(()),
            _ => self.deliver_otherwise(arrival, stack, site),
        }
    }

    #[inline(never)]
    fn deliver_otherwise(
        &mut self,
        arrival: &Arrival,
        stack: Spot,
        site: Site,
    ) -> Result<(), Error> {
        match (arrival.passing, arrival.vars[0], arrival.destination) {
            (Passing::Carried, _, destination) => {
                let view = match arrival.ty {
                    ValueType::Plain(Type::F32) => View::F32,
                    _ => View::F64,
                };
                let target = match destination {
                    Destination::Vars(var, _) => Some(var),
                    _ => None,
                };
                A::receive_float(self, view, target, site)
            }
            (.., Destination::Nowhere) => Ok(()),
            (Passing::Packed(offset), _, Destination::Vars(var, _)) => {
                self.load_from(var, stack.plus(offset), site);
                Ok(())
            }
            (Passing::Whole(_), Some(whole), Destination::Vars(low, Some(high))) => {
                self.copy(low.id(), whole.id(), site);
                A::shift_down(self, whole, site)?;
                self.copy(high.id(), whole.id(), site);
                Ok(())
            }
            _ => (self.extension().deliver)(self, arrival, stack, site),
        }
    }

    /// `deliver`, for what travels as bytes and not as variables.
    pub(super) fn deliver_from_memory(
        &mut self,
        arrival: &Arrival,
        stack: Spot,
        site: Site,
    ) -> Result<(), Error> {
        let layout = match arrival.ty {
            ValueType::Plain(ty) => Layout::of(ty, self.body.summary.rules.model),
            ValueType::Struct(layout) => layout,
        };
        let from = match (arrival.passing, arrival.vars[0], arrival.destination) {
            (Passing::Reference(_), Some(pointer), _) => Spot::at(pointer),
            (Passing::Copied(offset), ..) => stack.plus(offset),
            (Passing::Parts(_), _, destination) => {
                let spot = match destination {
                    Destination::Memory { spot, is_new: true } => spot,
                    _ => self.reserve_padded(layout.size(), 1)?,
                };
                for (part, var) in Self::part_vars(arrival) {
                    self.store_to(spot.plus(part.offset), self.var_ref(var, part.view), site);
                }
                spot
            }
            _ => unreachable!("it arrives in its destination"),
        };
        match arrival.destination {
            Destination::Memory { spot, .. } => {
                self.copy_bytes(spot, from, layout.size() as u32, site)?;
            }
            Destination::Vars(low, high) => {
                self.load_from(low, from, site);
                if let Some(high) = high {
                    self.load_from(high, from.plus(8), site);
                }
            }
            Destination::Nowhere | Destination::AsItArrives => {}
        }
        Ok(())
    }
}
