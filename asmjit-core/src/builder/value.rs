//! What can be put in a variable, compared with one or returned.

use super::int::Int;
use super::var::Var;
use super::var_type::{Dynamic, Is, Variable};
use crate::Func;
use crate::abi::{ExternFn, Type};
use crate::arch::Arch;
use crate::compiler::request::Value;
use crate::imm::Imm;
use crate::operand::Operand;

/// A value of any type.
pub trait AsValue<A: Arch> {
    /// The width of memory that has one, which the erased value forgets.
    const MEMORY_BYTES: Option<u8> = None;

    fn value(&self) -> Value<'_, A>;
}

/// A value other than a pair. It tells rustc that impls for such values overlap none for a tuple,
/// which `AsValue` cannot, since another crate might add an architecture.
pub trait Single {}

impl<T> Single for &Var<T> {}
impl<T> Single for Var<T> {}
impl<F: ExternFn> Single for F {}

/// A Rust number or pointer, without its type.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Integer(Imm),
    Pointer(usize),
    F32(f32),
    F64(f64),
}

impl Number {
    #[inline]
    pub(super) fn value<A: Arch>(self) -> Value<'static, A> {
        match self {
            Self::Integer(integer) => Value::Operand(Operand::Imm(integer)),
            Self::Pointer(0) => Value::Operand(Operand::Imm(Imm::new(0))),
            Self::Pointer(address) => Value::Pointer(address),
            Self::F32(float) => Value::F32(float),
            Self::F64(float) => Value::F64(float),
        }
    }
}

pub trait AsNumber: Copy {
    fn number(self) -> Number;
}

/// Implements `AsValue` for types and for references to them.
macro_rules! values {
    ($([$($generics:tt)*] $type:ty),*: |$this:ident| $value:expr) => {$(
        impl<A: Arch, $($generics)*> AsValue<A> for $type {
            #[inline]
            fn value(&self) -> Value<'_, A> {
                let $this = *self;
                $value
            }
        }

        impl<A: Arch, $($generics)*> AsValue<A> for &$type {
            #[inline]
            fn value(&self) -> Value<'_, A> {
                (**self).value()
            }
        }
    )*};
}

macro_rules! numbers {
    ($([$($generics:tt)*] $type:ty),*: |$this:ident| $number:expr) => {$(
        values!([$($generics)*] $type: |number| number.number().value());

        impl<$($generics)*> Single for $type {}
        impl<$($generics)*> Single for &$type {}

        impl<$($generics)*> AsNumber for $type {
            #[inline]
            fn number(self) -> Number {
                let $this = self;
                $number
            }
        }
    )*};
}

numbers! {
    [] i8, [] u8, [] i16, [] u16, [] i32, [] u32, [] i64, [] u64, [] i128, [] u128, [] isize, [] usize:
    |int| Number::Integer(int.imm())
}
numbers!([T] *const T, [T] *mut T: |pointer| Number::Pointer(pointer.expose_provenance()));
numbers!([] bool: |truth| u8::from(truth).number());
numbers!([] f32: |float| Number::F32(float));
numbers!([] f64: |float| Number::F64(float));
values!([T: Variable] Var<T>: |var| Value::Operand(Operand::Var(var.erased())));
values!([L: Half, H: Half] (Var<L>, Var<H>): |pair| Value::Pair(pair.0.erased(), pair.1.erased()));

impl<F: ExternFn> AsNumber for F {
    #[inline]
    fn number(self) -> Number {
        Number::Pointer(self.address())
    }
}

impl<A: Arch, F: ExternFn> AsValue<A> for F {
    #[inline]
    fn value(&self) -> Value<'_, A> {
        self.number().value()
    }
}

impl<F, Conv> Single for Func<F, Conv> {}

impl<A: Arch, F, Conv> AsValue<A> for Func<F, Conv> {
    #[inline]
    fn value(&self) -> Value<'_, A> {
        Value::Operand(Operand::Label(self.label))
    }
}

/// The type of one half of a 64-bit integer.
pub trait Half: Variable {}

impl Half for i32 {}
impl Half for u32 {}

/// A value that fits a variable of type `T`.
#[diagnostic::on_unimplemented(
    message = "expected a value of type `{T}`, found `{Self}`",
    label = "expected `{T}`",
    note = "it takes a variable or memory of the same class and width, or a Rust value of its kind; nothing widens implicitly, so extend or convert it with an instruction first"
)]
pub trait Source<T, A: Arch>: AsValue<A> {
    /// `Given::ty`, where `T` is `Dynamic`.
    #[inline]
    fn known_type(&self) -> Option<Type> {
        None
    }
}

macro_rules! sources {
    ($([$($generics:tt)*] $source:ty => $type:ty $(where [$($bounds:tt)*])?,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<A: Arch, $($generics)*> Source<$type, A> for $source where $($($bounds)*)? {}
    )*};
}

sources! {
    [T: Variable, U: Variable] Var<U> => T where [U::Shape: Is<T::Shape>],
    [T: Variable, U: Variable] &Var<U> => T where [U::Shape: Is<T::Shape>],
    [] bool => bool,
    [] &bool => bool,
    [] f32 => f32,
    [] &f32 => f32,
    [] f64 => f64,
    [] &f64 => f64,
    [T] *const T => *const T,
    [T] *mut T => *const T,
    [T] *mut T => *mut T,
    [F: ExternFn] F => F,
    [P: ExternFn<Fn = F, Abi = Conv>, F, Conv] Func<F, Conv> => P,
    [T, I: Int + AsValue<A>] I => *const T,
    [T, I: Int + AsValue<A>] I => *mut T,
}

macro_rules! integer_sources {
    ($($type:ty)*) => {
        sources!($([I: Int + AsValue<A>] I => $type,)*);
    };
}
integer_sources!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize);

macro_rules! dynamic_sources {
    ($([$($generics:tt)*] $($source:ty)|*: $type:expr,)*) => {$(
        dynamic_sources!(@ [$($generics)*] $($source)|*: $type);
    )*};
    (@ [$($generics:tt)*] $source:ty $(| $others:ty)*: $type:expr) => {
        #[diagnostic::do_not_recommend]
        impl<A: Arch, $($generics)*> Source<Dynamic, A> for $source {
            fn known_type(&self) -> Option<Type> {
                Some($type)
            }
        }
        dynamic_sources!(@ [$($generics)*] $($others)|*: $type);
    };
    (@ [$($generics:tt)*] : $type:expr) => {};
}

dynamic_sources! {
    [T: Variable] Var<T> | &Var<T>: T::VAR_TYPE,
    [I: Int + AsValue<A>] I: if I::IS_SIGNED { Type::I64 } else { Type::U64 },
    [T] *const T | *mut T: Type::Ptr,
    [] bool | &bool: Type::Bool,
    [] f32 | &f32: Type::F32,
    [] f64 | &f64: Type::F64,
}
