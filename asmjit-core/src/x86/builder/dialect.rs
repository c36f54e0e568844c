//! What x86 adds to the `Compiler`'s typed methods: its frame styles, memory as a value, and hooks.

use std::cell::RefCell;
use std::panic::Location;

use super::kind;
use super::operand::AsOperand;
use super::var_type::{Physical, VarType};
use crate::abi::{ByValue, CStruct, Scalar, Type};
use crate::builder::arguments::{AnyScalar, Argument};
use crate::builder::destination::Receives;
use crate::builder::dialect::{AsAddress, Dialect};
use crate::builder::dyn_value::DynValue;
use crate::builder::returned::ReturnedAs;
use crate::builder::value::{AsValue, Single, Source};
use crate::builder::var::Var;
use crate::builder::var_type::{Dynamic, Is, Variable};
use crate::compiler::body::{FramePointer, Hook};
use crate::compiler::request::Value;
use crate::x86::arch::X86;
use crate::x86::instruction::{Address, Operand};
use crate::x86::mem::{self, Bare, FieldOf, Mem, Typed};
use crate::x86::var::{Mask, Mm, Xmm, Ymm, Zmm};
use crate::x86::{Assembler, Compiler, FrameStyle};

impl Dialect for X86 {
    type FrameStyle = FrameStyle;
    type Mem = Mem;
    type Struct<S> = Mem<Typed<S>>;

    #[inline]
    fn frame_pointer(style: FrameStyle) -> FramePointer {
        match style {
            FrameStyle::Framed => FramePointer::Kept,
            FrameStyle::Naked => FramePointer::Reserved,
            FrameStyle::AllocableEbp => FramePointer::Allocable,
        }
    }

    #[inline]
    fn mem(address: Address) -> Mem {
        Mem::new(address)
    }

    #[inline]
    fn typed<S>(address: Address) -> Mem<Typed<S>> {
        Mem::new(address)
    }

    #[inline(never)]
    fn mention_entries() {
        crate::compiler::entries::mention::<Self>();
    }
}

impl Compiler {
    /// Emits your own code in place of the store and the load of `var`.
    ///
    /// Each hook gets the register that holds the variable, or is to hold it. It must keep the
    /// flags and every other register. A variable of native width comes as a `Reg64` on any
    /// target: take its `r32()` on 32 bits. `var` must be a view of all the bytes that the function
    /// uses.
    #[track_caller]
    pub fn spill_with<T: VarType>(
        &mut self,
        var: Var<T>,
        on_spill: impl FnMut(&mut Assembler, T::Reg) + 'static,
        on_reload: impl FnMut(&mut Assembler, T::Reg) + 'static,
    ) {
        self.set_spill_hooks(
            var.erased(),
            erase_hook(on_spill),
            erase_hook(on_reload),
            Location::caller(),
        );
    }
}

fn erase_hook<R: Physical>(hook: impl FnMut(&mut Assembler, R) + 'static) -> Hook<X86> {
    // A hook cannot reach the `Compiler` that runs it, so it is never borrowed twice.
    let hook = RefCell::new(hook);
    Box::new(move |assembler, register| hook.borrow_mut()(assembler, R::of(register)))
}

impl<A> AsAddress<X86> for Mem<Bare, A> {
    #[inline]
    fn address(&self) -> &Address {
        &self.address
    }
}

#[diagnostic::do_not_recommend]
impl<T: Variable, W, A> Source<T, X86> for Mem<W, A>
where
    Self: AsOperand<Kind: Loads<T::Shape>> + AsValue<X86>,
    W: Holds<T::Shape>,
{
}

#[diagnostic::do_not_recommend]
impl<T: Variable, W, A> Source<T, X86> for &Mem<W, A>
where
    Mem<W, A>: Source<T, X86>,
    Self: AsValue<X86>,
{
}

#[diagnostic::do_not_recommend]
impl<T: Variable, W, A> Argument<T, X86> for Mem<W, A>
where
    Self: Source<T, X86>,
{
    fn ty(&self) -> Type {
        T::VAR_TYPE
    }
}

#[diagnostic::do_not_recommend]
impl<T: Scalar, A> Argument<AnyScalar, X86> for Mem<FieldOf<T>, A>
where
    Self: AsValue<X86>,
{
    fn ty(&self) -> Type {
        T::TYPE
    }
}

impl<S: CStruct, A> AsValue<X86> for Mem<Typed<S>, A> {
    fn value(&self) -> Value<'_, X86> {
        Value::Struct(&self.address, const { &S::LAYOUT })
    }
}

impl<S: CStruct, A> From<Mem<Typed<S>, A>> for DynValue<X86> {
    fn from(memory: Mem<Typed<S>, A>) -> Self {
        Self::structure(memory.bare(), S::LAYOUT)
    }
}

#[diagnostic::do_not_recommend]
impl<S: CStruct> Receives<ByValue<S>, X86> for Mem<Typed<S>> {
    fn place(&self) -> Option<Value<'_, X86>> {
        Some(self.value())
    }
}

macro_rules! struct_arguments {
    ($($memory:ty: $($parameter:ty),*;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: CStruct, A> ReturnedAs<ByValue<S>, X86> for $memory {}
        $(
            #[diagnostic::do_not_recommend]
            impl<S: CStruct, A> Argument<$parameter, X86> for $memory {
                fn ty(&self) -> Type {
                    Type::Ptr
                }
            }
        )*
    )*};
}

struct_arguments! {
    Mem<Typed<S>, A>: ByValue<S>, AnyScalar;
    &Mem<Typed<S>, A>: ByValue<S>, AnyScalar;
    Mem<Bare, A>: ByValue<S>;
    &Mem<Bare, A>: ByValue<S>;
}

#[diagnostic::do_not_recommend]
impl<W: Content, A> Source<Dynamic, X86> for Mem<W, A>
where
    Self: AsValue<X86>,
{
    fn known_type(&self) -> Option<Type> {
        W::TYPE
    }
}

#[diagnostic::do_not_recommend]
impl<W: Content, A> Source<Dynamic, X86> for &Mem<W, A>
where
    Self: AsValue<X86>,
{
    fn known_type(&self) -> Option<Type> {
        W::TYPE
    }
}

/// What the marker of memory says of the value in it.
pub trait Content {
    /// `Dynamic` if it has no `TYPE`.
    type Type;
    const TYPE: Option<Type> = None;
    /// The width of memory that has no type.
    const BYTES: Option<u8> = None;
}

macro_rules! contents {
    ($($typed:ident)*; $($untyped:ident)*) => {
        $(impl<T: Variable> Content for mem::$typed<T> {
            type Type = T;
            const TYPE: Option<Type> = Some(T::VAR_TYPE);
        })*
        $(impl Content for mem::$untyped {
            type Type = Dynamic;
            const BYTES: Option<u8> = <Mem<Self> as AsValue<X86>>::MEMORY_BYTES;
        })*
    };
}
contents!(FieldOf PointerTo Typed; Bare Byte Word Dword Qword Native Xmmword Ymmword Zmmword);

/// The marker of memory that may hold a variable of the shape `S`. Only a field knows its class.
pub trait Holds<S> {}

impl<T: Variable<Shape: Is<S>>, S> Holds<S> for FieldOf<T> {}
impl<T, S> Holds<S> for mem::PointerTo<T> {}

/// The marker of memory whose value has no layout.
pub trait NoStruct {}

impl<T> NoStruct for FieldOf<T> {}
impl<T> NoStruct for mem::PointerTo<T> {}

macro_rules! untyped {
    ($($marker:ident)*) => {$(
        impl<S> Holds<S> for mem::$marker {}
        impl NoStruct for mem::$marker {}
    )*};
}
untyped!(Bare Byte Word Dword Qword Native Xmmword Ymmword Zmmword);

impl<W, A> Single for Mem<W, A> {}
impl<W, A> Single for &Mem<W, A> {}

impl<W: NoStruct, A> AsValue<X86> for Mem<W, A>
where
    Self: AsOperand<Kind: Loadable>,
{
    const MEMORY_BYTES: Option<u8> = <Self as AsOperand>::Kind::BYTES;

    #[inline]
    fn value(&self) -> Value<'_, X86> {
        Value::Operand(Operand::Mem(&self.address))
    }
}

impl<W, A> AsValue<X86> for &Mem<W, A>
where
    Mem<W, A>: AsValue<X86>,
{
    const MEMORY_BYTES: Option<u8> = <Mem<W, A> as AsValue<X86>>::MEMORY_BYTES;

    #[inline]
    fn value(&self) -> Value<'_, X86> {
        (**self).value()
    }
}

/// A kind of memory that some variable can be loaded from.
pub trait Loadable {
    const BYTES: Option<u8>;
}

/// A kind of memory that fills variables of the shape `S`.
pub trait Loads<S> {}

impl Loadable for () {
    const BYTES: Option<u8> = None;
}

impl<P: Loadable> Loadable for kind::Mem<P> {
    const BYTES: Option<u8> = P::BYTES;
}

impl<P> Loads<Mask> for kind::Mem<P> {}

macro_rules! loads {
    ($($kind:ident $bytes:literal: $($general:ty)?, $($other:ty)*;)*) => {$(
        impl Loadable for kind::$kind {
            const BYTES: Option<u8> = Some($bytes);
        }
        $(
            impl Loads<$general> for kind::$kind {}
            impl Loads<$general> for kind::Mem {}
            impl Loads<$general> for kind::Mem<kind::$kind> {}
        )?
        $(
            impl Loads<$other> for kind::$kind {}
            impl<P> Loads<$other> for kind::Mem<P> {}
        )*
    )*};
}

// As in instructions, a pointee's width binds only general-purpose variables.
loads! {
    M8 1: u8, ;
    M16 2: u16, ;
    M32 4: u32, f32;
    M64 8: u64, f64 Mm;
    M128 16: , Xmm;
    M256 32: , Ymm;
    M512 64: , Zmm;
}
