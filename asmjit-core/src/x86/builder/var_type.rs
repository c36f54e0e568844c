//! The types that a variable may have, and what each can do.

use super::kind;
use crate::abi::ExternFn;
use crate::builder::var_type::{Variable, VariableOf, variables};
use crate::x86::arch::X86;
use crate::x86::instruction::Reg;
use crate::x86::reg::*;
use crate::x86::var::{Mask, Mm, Xmm, Ymm, Zmm};

/// The type of a [`Var`](crate::x86::Var): a `bool`, an integer, a float, a thin raw pointer, an `extern`
/// function pointer, [`Mm`], [`Xmm`], [`Ymm`], [`Zmm`] or [`Mask`].
#[diagnostic::on_unimplemented(
    message = "a variable cannot have the type `{Self}`",
    label = "not a variable type",
    note = "variables are integers of up to 64 bits, floats, raw pointers, `extern` function pointers, `Mm`, `Xmm`, `Ymm`, `Zmm` or `Mask`"
)]
pub trait VarType: Variable {
    /// The class of physical register that holds it. Types of native width have [`Reg64`].
    type Reg: Physical;
    #[doc(hidden)]
    type Kind: kind::Static;

    #[doc(hidden)]
    type Sign: Sign;
}

#[diagnostic::do_not_recommend]
impl<T: VarType> VariableOf<X86> for T {}

variables! {
    [] Mm: Mm Mm,
    [] Xmm: Xmm Xmm,
    [] Ymm: Ymm Ymm,
    [] Zmm: Zmm Zmm,
    [] Mask: Mask Mask,
}

/// A class of registers that hold variables.
pub trait Physical: Copy + 'static {
    fn of(register: Reg) -> Self;
}

macro_rules! physical {
    ($($class:ident)*) => {$(
        impl Physical for $class {
            fn of(register: Reg) -> Self {
                Self::new(register.id)
            }
        }
    )*};
}
physical!(Reg8 Reg16 Reg32 Reg64 RegMm RegXmm RegYmm RegZmm RegMask);

macro_rules! var_types {
    ($([$($generics:tt)*] $type:ty: $kind:ident $reg:ident $sign:ident,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> VarType for $type {
            type Reg = $reg;
            type Kind = kind::$kind;
            type Sign = $sign;
        }
    )*};
}

var_types! {
    [] bool: R8 Reg8 Unsigned,
    [] i8: R8 Reg8 Signed,
    [] u8: R8 Reg8 Unsigned,
    [] i16: R16 Reg16 Signed,
    [] u16: R16 Reg16 Unsigned,
    [] i32: R32 Reg32 Signed,
    [] u32: R32 Reg32 Unsigned,
    [] i64: R64 Reg64 Signed,
    [] u64: R64 Reg64 Unsigned,
    [] isize: R64 Reg64 Signed,
    [] usize: R64 Reg64 Unsigned,
    [T] *const T: R64 Reg64 Unsigned,
    [T] *mut T: R64 Reg64 Unsigned,
    [F: ExternFn] F: R64 Reg64 Unsigned,
    [] f32: Xmm RegXmm Unsigned,
    [] f64: Xmm RegXmm Unsigned,
    [] Mm: Mm RegMm Unsigned,
    [] Xmm: Xmm RegXmm Unsigned,
    [] Ymm: Ymm RegYmm Unsigned,
    [] Zmm: Zmm RegZmm Unsigned,
    [] Mask: Mask RegMask Unsigned,
}

/// A type that lives in a general-purpose register.
#[diagnostic::on_unimplemented(
    message = "a variable of type `{Self}` is not in a general-purpose register",
    label = "this view is for integers and pointers",
    note = "`movd`, `movq` and `kmov` copy between classes of register"
)]
pub trait General: VarType {}

/// A type that lives in a vector register.
#[diagnostic::on_unimplemented(
    message = "a variable of type `{Self}` is not in a vector register",
    label = "this view is for floats, `Xmm`, `Ymm` and `Zmm`",
    note = "`movd`, `movq` and `kmov` copy between classes of register"
)]
pub trait Vector: VarType {}

macro_rules! classes {
    ($($class:ident: $([$($generics:tt)*] $type:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $class for $type {}
    )*)*};
}

classes! {
    General: [] i8, [] u8, [] i16, [] u16, [] i32, [] u32, [] i64, [] u64, [] isize, [] usize;
    General: [] bool, [T] *const T, [T] *mut T, [F: ExternFn] F;
    Vector: [] f32, [] f64, [] Xmm, [] Ymm, [] Zmm;
}

/// The integers of one signedness: the types of a variable's views.
pub trait Sign {
    type R8;
    type R16;
    type R32;
    type R64;
    type Native;
}

pub enum Signed {}

impl Sign for Signed {
    type R8 = i8;
    type R16 = i16;
    type R32 = i32;
    type R64 = i64;
    type Native = isize;
}

pub enum Unsigned {}

impl Sign for Unsigned {
    type R8 = u8;
    type R16 = u16;
    type R32 = u32;
    type R64 = u64;
    type Native = usize;
}
