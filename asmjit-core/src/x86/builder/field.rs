//! What the macros turn `vm->frames[i].pc` into: a walk from a struct to one of its fields.
//!
//! Where a type must be told from all others, an inherent method takes it and hides a trait's
//! method of the same name, which takes the rest.

use std::marker::PhantomData;
use std::num::NonZero;

use super::operand::ScalarWidth;
use super::terms::Sum;
use crate::builder::field::{Array, Direct, Indirect, Member, Stored};
use crate::builder::int::Int;
use crate::builder::var::Var;
use crate::operand::Field;
use crate::x86::instruction::{Address, AddressFault, Base, Imm, Width};
use crate::x86::mem::{Bare, FieldOf, Mem, ReadOnly, Typed, Writable};

/// What stands in front of `->`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not point to a struct, so `->` cannot follow it",
    label = "expected a `*const T` or `*mut T`, or a struct value",
    note = "give a variable the type with `p.cast::<*mut T>()`, and a register or memory with `Mem::at(base).typed::<T>()`"
)]
pub trait Whole {
    type Struct;
    type Access;

    fn start(&self) -> Address;
}

macro_rules! wholes {
    ($([$($generics:tt)*] $type:ty: $access:ty, |$this:ident| $address:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, $($generics)*> Whole for $type {
            type Struct = T;
            type Access = $access;

            #[inline]
            fn start(&self) -> Address {
                let $this = *self;
                $address
            }
        }
    )*};
}

wholes! {
    [] Var<*const T>: ReadOnly, |var| Mem::at(var).address;
    [] Var<*mut T>: Writable, |var| Mem::at(var).address;
    [] *const T: ReadOnly, |pointer| Mem::absolute(pointer.expose_provenance()).address;
    [] *mut T: Writable, |pointer| Mem::absolute(pointer.expose_provenance()).address;
    [A] Mem<Typed<T>, A>: A, |mem| mem.address;
    [B: Whole<Struct = T>] &B: B::Access, |whole| whole.start();
}

/// The memory of a `T`, on the way to a field.
pub struct Walk<T, A>(Mem<Typed<T>, A>);

/// The start of a walk.
#[inline]
pub fn walk<T, A>(whole: impl Whole<Struct = T, Access = A>) -> Walk<T, A> {
    let mut address = whole.start();
    address.field.get_or_insert(Field::PLAIN);
    Walk(Mem::new(address))
}

impl<T: Indirect, A> Walk<T, A> {
    /// Refuses a step through a pointer.
    pub fn __member<U, F>(self, _: Member<U, F>) -> Walk<F, A>
    where
        T: Direct<Itself = U>,
    {
        unreachable!("no type is `Direct`")
    }
}

/// The step to a field.
pub trait ToMember<T, A> {
    /// `.name`
    fn __member<F>(self, member: Member<T, F>) -> Walk<F, A>;
}

impl<T, A> ToMember<T, A> for Walk<T, A> {
    #[inline]
    fn __member<F>(self, member: Member<T, F>) -> Walk<F, A> {
        Walk(Mem::new(self.0.plus(member.offset).address))
    }
}

impl<T, A> Walk<T, A> {
    /// `[subscript]`
    #[inline]
    pub fn element<E, Access, P, B>(self, subscript: Sum<P, B>) -> Walk<E, Access>
    where
        // With these in the result's type, rustc would not give the message of `Array`.
        T: Array<Element = E, Access<A, Writable> = Access>,
    {
        let mut address = self.0.address;
        address.add_subscript(&subscript.address, size_of::<E>(), T::LENGTH);
        Walk(Mem::new(address))
    }

    /// Leaves rustc to infer the `Impl` of `Stored`.
    #[inline]
    pub fn end<Impl>(self) -> End<T, A, Impl> {
        End(self.0, PhantomData)
    }
}

/// The field that a walk has reached.
pub struct End<T, A, Impl>(Mem<Typed<T>, A>, PhantomData<Impl>);

impl<T: Stored<Impl, Value: ScalarWidth>, A, Impl> End<T, A, Impl> {
    /// A scalar has its width.
    #[inline]
    pub fn __memory(self) -> Mem<FieldOf<T::Value>, T::Access<A, Writable>> {
        Mem::<Bare, _>::new(self.0.address).with_width(T::Value::WIDTH)
    }
}

/// A field that is no scalar.
pub trait Aggregate<A> {
    /// The other operands give the width, which the emitter holds against the field's size.
    fn __memory(self) -> Mem<Bare, A>;
}

impl<T, A> Aggregate<A> for End<T, A, ()> {
    #[inline]
    fn __memory(self) -> Mem<Bare, A> {
        let bytes = u8::try_from(size_of::<T>());
        (self.0).with_width(bytes.map_or(Width::Inferred, Width::AtMost))
    }
}

impl Address {
    /// Moves on to an element of an array. `subscript` counts elements of `size` bytes.
    fn add_subscript(&mut self, subscript: &Self, size: usize, length: usize) {
        self.fault = self.fault.or(subscript.fault);
        let index = match (subscript.base, subscript.index, subscript.segment) {
            (Base::None, index, None) => index,
            (Base::Register(base), None, None) => Some(base),
            _ => return self.spoil(AddressFault::Subscript),
        };
        let number = subscript.displacement;
        if index.is_none() && !usize::try_from(number).is_ok_and(|number| number < length) {
            return self.spoil(AddressFault::PastTheEnd);
        }
        self.displace((i128::from(number) * size as i128).imm(), i64::checked_add);
        let Some(index) = index else { return };
        if self.index.is_some() {
            return self.spoil(AddressFault::Subscript);
        }
        match size.saturating_mul(subscript.scale.into()) {
            0 => {}
            scale @ (1 | 2 | 4 | 8) => self.add_index(index, Imm::new(scale as i64)),
            stride => match u16::try_from(stride).ok().and_then(NonZero::new) {
                Some(stride) if !super::address::is_vector(index) => {
                    (self.index, self.scale, self.field) = (Some(index), 0, Some(Field { stride }));
                }
                _ => self.spoil(AddressFault::Stride),
            },
        }
    }
}
