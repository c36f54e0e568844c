//! The Rust types that instructions take: the kind of each, and its erased form.

use std::any::type_name;

use super::dyn_operand::DynOperand;
use super::kind::{self, Static};
use super::var_type::VarType;
use crate::Label;
use crate::abi::ExternFn;
use crate::builder::dyn_var::DynVar;
use crate::builder::int::Int;
use crate::builder::raw::AsRegister;
use crate::builder::var::Var;
use crate::builder::var_type::{Is, Variable};
use crate::x86::arch::X86;
use crate::x86::instruction::{Operand, Reg, Width};
use crate::x86::mem::{self, FieldOf, Mem, PointerTo, ReadOnly, Writable};
use crate::x86::reg::*;

/// An operand of an instruction.
pub trait AsOperand {
    type Kind;
    /// `ReadOnly` for memory behind a `*const` variable, else `Writable`.
    type Access;

    fn erase(&self) -> Operand<'_>;

    /// The same, with its kind as a value.
    fn dynamic(&self) -> DynOperand;

    /// Makes a bare `[p]` follow the other operands, rather than what `p` points to.
    #[inline(always)]
    fn ignore_pointee(&mut self) {}
}

/// An operand other than an integer: what may stand where an instruction writes.
///
/// An instruction's other bounds are on `Itself`, which stays unknown for a wrong type, and so
/// they add no errors. That needs an impl for each type: rustc would take it from a blanket one.
#[diagnostic::on_unimplemented(
    message = "an instruction cannot write to `{Self}`",
    label = "its destination must be a variable, a register or memory",
    note = "a Rust value has no place in the generated code; make a variable, as in `let t: u8;` or `c.var::<u8>()`"
)]
pub trait Place {
    type Itself;
}

/// Implements `AsOperand` and `Place` for a type and for references to it.
macro_rules! operands {
    ($([$($generics:tt)*] $type:ty: $kind:ty, $access:ty, |$operand:ident| $erased:expr, $dynamic:expr;)*) => {$(
        operands!(place [$($generics)*] $type, $kind, $access, |$operand| $erased, $dynamic);
        operands!(place [$($generics)*] &$type, $kind, $access, |$operand| $erased, $dynamic);
        operands!(place [$($generics)*] &&$type, $kind, $access, |$operand| $erased, $dynamic);
        operands!(place [$($generics)*] &mut $type, $kind, $access, |$operand| $erased, $dynamic);
    )*};
    (place [$($generics:tt)*] $type:ty, $($rest:tt)*) => {
        operands!(@ [$($generics)*] $type, $($rest)*);

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Place for $type {
            type Itself = Self;
        }
    };
    (@ [$($generics:tt)*] $type:ty, $kind:ty, $access:ty, |$operand:ident| $erased:expr, $dynamic:expr) => {
        impl<$($generics)*> AsOperand for $type {
            type Kind = $kind;
            type Access = $access;

            #[inline]
            fn erase(&self) -> Operand<'_> {
                let $operand = self;
                $erased
            }

            #[inline]
            fn dynamic(&self) -> DynOperand {
                let $operand = self;
                $dynamic
            }
        }
    };
}

// One impl for all integers lets literals and loop counters infer.
operands!(@ [I: Int] I, kind::Imm, Writable, |int| Operand::Imm(int.imm()), plain(int));

operands! {
    [T: VarType] Var<T>: T::Kind, Writable, |var| Operand::Var(var.erased()),
        plain(var).with_type(T::VAR_TYPE);
    [W: MemWidth, A] Mem<W, A>: W::Kind, A, |mem| Operand::Mem(&mem.address),
        plain(mem).read_only_if(is_read_only::<A>());
    [] Label: kind::Label, Writable, |label| Operand::Label(Label(label.0)), plain(label);
    [] DynVar: kind::Dyn, Writable, |var| Operand::Var(var.whole()),
        DynOperand::of_variable(var.whole()).with_type(var.ty());
    [] DynOperand: kind::Dyn, Writable, |operand| operand.operand(), DynOperand::clone(operand);
}

#[inline]
fn plain<T: AsOperand<Kind: Static>>(operand: &T) -> DynOperand {
    DynOperand::new(operand.erase(), T::Kind::KIND)
}

/// By name, since a bound on `A` would break callers that are generic over it.
#[inline]
fn is_read_only<A>() -> bool {
    type_name::<A>() == type_name::<ReadOnly>()
}

impl<T: AsOperand<Kind: Static>> From<T> for DynOperand {
    #[inline]
    fn from(operand: T) -> Self {
        operand.dynamic()
    }
}

impl From<DynVar> for DynOperand {
    fn from(var: DynVar) -> Self {
        var.dynamic()
    }
}

impl From<&DynVar> for DynOperand {
    fn from(var: &DynVar) -> Self {
        var.dynamic()
    }
}

macro_rules! registers {
    ($($class:ident $kind:ident),*) => {
        operands!($([] $class: kind::$kind, Writable, |reg| Operand::Reg(reg.0), plain(reg);)*);
        $(
            #[diagnostic::do_not_recommend]
            impl AsRegister<X86> for $class {
                fn physical(self) -> Reg {
                    self.0
                }
            }
        )*
    };
}

registers! {
    Reg8 R8, Reg16 R16, Reg32 R32, Reg64 R64, RegMm Mm, RegXmm Xmm, RegYmm Ymm, RegZmm Zmm,
    RegMask Mask, RegSt St, RegSegment Segment, RegControl Control, RegDebug Debug, RegTile Tile,
    RegBound Bound
}

#[diagnostic::do_not_recommend]
impl<T: ScalarWidth, A> Place for Mem<PointerTo<T>, A> {
    type Itself = Self;
}

impl<T: ScalarWidth, A> AsOperand for Mem<PointerTo<T>, A> {
    type Kind = kind::Mem<T::Kind>;
    type Access = A;

    #[inline]
    fn erase(&self) -> Operand<'_> {
        Operand::Mem(&self.address)
    }

    #[inline]
    fn dynamic(&self) -> DynOperand {
        let memory = plain(self).read_only_if(is_read_only::<A>());
        memory.with_pointee(T::VAR_TYPE, T::Kind::KIND)
    }

    #[inline]
    fn ignore_pointee(&mut self) {
        self.address.width = Width::Inferred;
    }
}

/// A width that the user chose, or `Bare`.
pub trait MemWidth {
    type Kind: Static;
}

macro_rules! widths {
    ($($marker:ident $kind:ident),*) => {$(
        impl MemWidth for mem::$marker {
            type Kind = kind::$kind;
        }
    )*};
}

widths! {
    Bare Mem, Byte M8, Word M16, Dword M32, Fword M48, Qword M64, Tbyte M80, Xmmword M128,
    Ymmword M256, Zmmword M512, Native M64, WordBcst Bcst16, DwordBcst Bcst32, QwordBcst Bcst64
}

impl<T> MemWidth for mem::Typed<T> {
    type Kind = kind::Mem;
}

impl<T: ScalarWidth> MemWidth for FieldOf<T> {
    type Kind = T::Kind;
}

/// A pointee that gives a bare `[p]` its width.
pub trait ScalarWidth: Variable {
    type Kind: Static;
    const WIDTH: Width;
}

macro_rules! scalar_widths {
    ($($kind:ident $width:ident: $([$($generics:tt)*] $type:ty),*;)*) => {$($(
        impl<$($generics)*> ScalarWidth for $type {
            type Kind = kind::$kind;
            const WIDTH: Width = Width::$width;
        }
    )*)*};
}

scalar_widths! {
    M8 Fixed: [] bool, [] i8, [] u8;
    M16 Fixed: [] i16, [] u16;
    M32 Fixed: [] i32, [] u32, [] f32;
    M64 Fixed: [] i64, [] u64, [] f64;
    M64 Native: [] isize, [] usize, [T] *const T, [T] *mut T, [F: ExternFn] F;
}

/// An operand that the mnemonic `M` may store to.
#[diagnostic::on_unimplemented(
    message = "`{M}` cannot write to `{Self}`",
    label = "not writable",
    note = "memory behind a `*const` variable is read-only; declare the variable `*mut`, or cast it"
)]
pub trait Destination<M> {}

#[diagnostic::do_not_recommend]
impl<M, T: AsOperand> Destination<M> for T where T::Access: Is<Writable> {}
