//! Addresses, put together from terms in any order.

use super::var_type::VarType;
use crate::Label;
use crate::abi::ExternFn;
use crate::builder::dyn_var::DynVar;
use crate::builder::int::Int;
use crate::builder::var::Var;
use crate::compiler::misuse::Misuse;
use crate::x86::instruction::{
    Address, AddressFault, Base, Imm, ImmRange, Reg, RegClass, Register, VarRef, View,
};
use crate::x86::mem::Bare;
use crate::x86::mem::{Mem, ReadOnly, Writable};
use crate::x86::reg::*;
use crate::x86::var::{Xmm, Ymm, Zmm};

impl Mem {
    /// The memory at a pointer or native-width variable, a register, a label or another `Mem`.
    #[inline]
    pub fn at<A>(base: impl Term<Access<Writable> = A>) -> Mem<Bare, A> {
        Self::new(Address::EMPTY).plus(base)
    }

    /// The memory at a fixed address.
    #[inline]
    pub fn absolute(address: impl Int) -> Self {
        Self::new(Address::absolute(address.imm()))
    }

    /// The memory at `index * scale`, with no base.
    #[inline]
    pub fn scaled(index: impl Index, scale: impl Int) -> Self {
        Self::new(Address::EMPTY).index(index, scale)
    }
}

impl<W, A> Mem<W, A> {
    /// Adds a displacement in bytes, or anything that [`Mem::at`] takes.
    #[inline]
    pub fn plus<B>(mut self, term: impl Term<Access<A> = B>) -> Mem<W, B> {
        term.add_to(&mut self.address);
        Mem::new(self.address)
    }

    /// Subtracts a displacement in bytes.
    #[inline]
    pub fn minus(mut self, displacement: impl Displacement) -> Self {
        self.address.displace(displacement.imm(), i64::checked_sub);
        self
    }

    /// Adds `index * scale`. The index has native width, or is a vector for gathers and scatters;
    /// the scale is 1, 2, 4 or 8.
    #[inline]
    pub fn index(mut self, index: impl Index, scale: impl Int) -> Self {
        self.address.add_index(index.register(), scale.imm());
        self
    }

    /// Overrides the segment.
    #[inline]
    pub fn segment(mut self, segment: RegSegment) -> Self {
        segment.add_to(&mut self.address);
        self
    }
}

impl Address {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn add_index(&mut self, index: Register, scale: Imm) {
        let scale = match (scale.bits, scale.range) {
            (scale @ (1 | 2 | 4 | 8), ImmRange::Signed) => scale as u8,
            _ => return self.spoil(AddressFault::Scale),
        };
        if let Some(earlier) = self.index {
            // Two indices make an address only if one of them can be the base.
            if !matches!(self.base, Base::None) {
                return self.spoil(AddressFault::TooManyTerms);
            } else if self.scale == 1 && !is_vector(earlier) {
                self.base = Base::Register(earlier);
            } else if scale == 1 && !is_vector(index) {
                self.base = Base::Register(index);
                return;
            } else {
                return self.spoil(AddressFault::TooManyTerms);
            }
        }
        self.index = Some(index);
        self.scale = scale;
    }

    /// Adds a term without a scale. Of two such terms, the first is the base if the second can be
    /// an index.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_base(&mut self, base: Base) {
        let index = match (self.base, base) {
            (_, Base::None) => return,
            (_, Base::Register(new)) if is_vector(new) => new,
            (Base::None, _) => return self.base = base,
            (_, Base::Register(new)) if can_index(new) => new,
            (Base::Register(earlier), _) if can_index(earlier) => {
                self.base = base;
                earlier
            }
            _ => return self.spoil(AddressFault::TooManyTerms),
        };
        self.add_index(index, Imm::new(1));
    }

    #[inline]
    fn add_segment(&mut self, segment: u8) {
        if self.segment.replace(segment).is_some() {
            self.spoil(AddressFault::TooManyTerms);
        }
    }

    #[inline]
    fn add_address(&mut self, other: &Self) {
        self.fault = self.fault.or(other.fault);
        self.is_absolute |= other.is_absolute;
        self.add_base(other.base);
        self.field = self.field.or(other.field);
        match (other.index, other.scale, self.index) {
            (None, ..) => {}
            (index, 0, None) => (self.index, self.scale, self.field) = (index, 0, other.field),
            (_, 0, Some(_)) => self.spoil(AddressFault::TooManyTerms),
            (Some(index), scale, _) => self.add_index(index, scale.imm()),
        }
        self.displace(Imm::new(other.displacement), i64::checked_add);
        if let Some(segment) = other.segment {
            self.add_segment(segment);
        }
    }
}

#[inline]
pub(super) fn is_vector(register: Register) -> bool {
    matches!(
        register,
        Register::Physical(Reg {
            class: RegClass::Xmm | RegClass::Ymm | RegClass::Zmm,
            ..
        }) | Register::Var(VarRef {
            view: View::V128 | View::V256 | View::V512,
            ..
        })
    )
}

#[inline]
fn can_index(register: Register) -> bool {
    !matches!(register, Register::Physical(reg) if reg == RSP.0 || reg == ESP.0 || reg == RIP.0)
}

/// Something that can be added to an address.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of an address",
    label = "expected a pointer or native-width variable, a register, a label, a `Mem` or an integer",
    note = "widen a narrower variable with `movzx`, `movsx` or `movsxd`; put a Rust pointer in a variable first"
)]
pub trait Term: Copy {
    /// Whether the address is writable with this term, if `A` says so without it.
    type Access<A>;
    /// What the address points to with this term, if it is `P` without it.
    type Pointee<P>;
    /// `Self`, or `Imm` for an integer. rustc takes a type that is no term for an integer, so later
    /// bounds on this add no second error.
    type Exact;

    fn into_exact(self) -> Self::Exact;
    fn add_to(self, address: &mut Address);
}

/// A register or variable that an address can scale.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the index of an address",
    label = "expected a variable or register of native width, or a vector",
    note = "widen a narrower variable with `movzx`, `movsx` or `movsxd`"
)]
pub trait Index: Copy {
    fn register(self) -> Register;
}

/// [`Int`], with a message of its own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be subtracted in an address",
    label = "expected a Rust integer",
    note = "the CPU only adds registers; `neg` a copy of this one first"
)]
pub trait Displacement: Int {}

#[diagnostic::do_not_recommend]
impl<I: Int> Displacement for I {}

/// The type of a variable that can be part of an address.
pub trait AddressType: VarType {
    type Access<A>;
    type Pointee<P>;
}

macro_rules! address_types {
    ($([$($generics:tt)*] $type:ty: $access:ty, $pointee:ty;)*) => {$(
        impl<$($generics)*> AddressType for $type {
            type Access<A> = $access;
            type Pointee<P> = $pointee;
        }
    )*};
}

address_types! {
    [T] *const T: ReadOnly, T;
    [T] *mut T: A, T;
    [F: ExternFn] F: A, P;
    [] isize: A, P;
    [] usize: A, P;
    [] i64: A, P;
    [] u64: A, P;
    [] Xmm: A, P;
    [] Ymm: A, P;
    [] Zmm: A, P;
}

/// Implements `Term` for a type and for references to it.
macro_rules! terms {
    ($([$($generics:tt)*] $type:ty: $access:ty, $pointee:ty, |$term:ident, $address:ident| $add:expr;)*) => {$(
        terms!(@ [$($generics)*] $type, $access, $pointee, |$term, $address| $add);
        terms!(@ [$($generics)*] &$type, $access, $pointee, |$term, $address| $add);
    )*};
    (@ [$($generics:tt)*] $type:ty, $access:ty, $pointee:ty, |$term:ident, $address:ident| $add:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Term for $type {
            type Access<A> = $access;
            type Pointee<P> = $pointee;
            type Exact = Self;

            #[inline]
            fn into_exact(self) -> Self {
                self
            }

            #[inline]
            fn add_to(self, $address: &mut Address) {
                let $term = self;
                $add
            }
        }
    };
}

terms! {
    [T: AddressType] Var<T>: T::Access<A>, T::Pointee<P>,
        |var, address| address.add_base(Base::Register(var.register()));
    [] DynVar: A, P, |var, address| address.add_base(Base::Register(var.register()));
    [] Label: A, P, |label, address| address.add_base(Base::Label(Label(label.0)));
    [W] Mem<W, Writable>: A, P, |mem, address| address.add_address(&mem.address);
    [W] Mem<W, ReadOnly>: ReadOnly, P, |mem, address| address.add_address(&mem.address);
    [] RegSegment: A, P, |segment, address| address.add_segment(segment.id());
    [] RegRip: A, P, |rip, address| address.add_base(Base::Register(Register::Physical(rip.0)));
}

#[diagnostic::do_not_recommend]
impl<I: Int> Term for I {
    type Access<A> = A;
    type Pointee<P> = P;
    type Exact = Imm;

    #[inline]
    fn into_exact(self) -> Imm {
        self.imm()
    }

    #[inline]
    fn add_to(self, address: &mut Address) {
        address.displace(self.imm(), i64::checked_add);
    }
}

macro_rules! indices {
    ($([$($generics:tt)*] $type:ty),*: |$index:ident| $register:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Index for $type {
            #[inline]
            fn register(self) -> Register {
                let $index = self;
                $register
            }
        }
    )*};
}

indices!([T: AddressType] Var<T>: |var| Register::Var(var.erased()));
indices!([] DynVar: |var| {
    use View::{Native, R64, V128, V256, V512};
    let suits = |view| matches!(view, Native | R64 | V128 | V256 | V512);
    Register::Var(var.only_if(suits, Misuse::Address))
});
indices!([I: Index] &I: |index| (*index).register());

macro_rules! physical {
    ($($class:ty)*) => {$(
        // Made anew, so that its class is a constant.
        indices!([] $class: |reg| Register::Physical(<$class>::new(reg.id()).0));
        terms!([] $class: A, P, |reg, address| address.add_base(Base::Register(reg.register())););
    )*};
}
physical!(Reg32 Reg64 RegXmm RegYmm RegZmm);
