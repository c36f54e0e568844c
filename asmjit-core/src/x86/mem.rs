//! Memory operands, and the types that say how wide they are.

use std::fmt;
use std::marker::PhantomData;

use super::instruction::{Address, Width};

/// A memory operand: `base + index * scale + displacement`.
///
/// `W` is its width, which the instruction's other operands decide while it is [`Bare`]. `A` is
/// [`ReadOnly`] once a `*const` variable is part of the address. Terms that do not make an address,
/// such as a scale of 3, are an error from `finish`.
///
/// ```
/// use asmjit::x86::{Assembler, Emitter, Mem, Target, reg::*};
///
/// let mut a = Assembler::new(Target::X64);
/// a.mov(EAX, Mem::at(RDI).index(RSI, 4).plus(8)); // mov eax, [rdi + rsi*4 + 8]
/// a.inc(Mem::at(RDI).byte()); // inc byte [rdi]
/// assert_eq!(a.finish()?.bytes(), [0x8B, 0x44, 0xB7, 0x08, 0xFE, 0x07]);
/// # Ok::<(), asmjit::Error>(())
/// ```
#[must_use = "a memory operand does nothing until an instruction takes it"]
pub struct Mem<W = Bare, A = Writable> {
    pub(super) address: Address,
    marker: PhantomData<fn() -> (W, A)>,
}

/// Marks a [`Mem`] that instructions may store to.
#[derive(Debug)]
pub enum Writable {}

/// Marks a [`Mem`] whose address comes from a `*const` variable.
#[derive(Debug)]
pub enum ReadOnly {}

impl<W, A> Mem<W, A> {
    #[inline]
    pub(super) fn new(address: Address) -> Self {
        Self {
            address,
            marker: PhantomData,
        }
    }

    #[inline]
    pub(super) fn with_width<To>(mut self, width: Width) -> Mem<To, A> {
        self.address.width = width;
        Mem::new(self.address)
    }

    /// The same address, as that of a `T`, whose fields `->` then reaches. It is how a physical
    /// register or a `stack` area gets a type.
    ///
    /// ```
    /// use asmjit::x86::{Assembler, Mem, Target, reg::*};
    ///
    /// #[repr(C)]
    /// struct Point {
    ///     x: i32,
    ///     y: i32,
    /// }
    ///
    /// let mut a = Assembler::new(Target::host());
    /// let point = Mem::at(EDI).typed::<Point>();
    /// asmjit::jit!(a, { neg([point->y]) });
    /// assert!(a.finish()?.bytes().ends_with(&[0xF7, 0x5F, 0x04]));
    /// # Ok::<(), asmjit::Error>(())
    /// ```
    #[inline]
    pub fn typed<T>(self) -> Mem<Typed<T>, A> {
        self.with_width(Width::Inferred)
    }

    /// The same memory, open to stores even if its address comes from a `*const` variable.
    #[inline]
    pub fn cast_mut(self) -> Mem<W> {
        Mem::new(self.address)
    }
}

macro_rules! widths {
    ($($method:ident $marker:ident $width:ident $what:literal,)*) => {
        $(
            #[doc = concat!("Marks a [`Mem`] ", $what, ".")]
            #[derive(Debug)]
            pub enum $marker {}
        )*

        impl<W, A> Mem<W, A> {$(
            #[doc = concat!("The same address, as memory ", $what, ".")]
            #[inline]
            pub fn $method(self) -> Mem<$marker, A> {
                self.with_width(Width::$width)
            }
        )*}
    };
}

widths! {
    bare Bare Inferred "whose width follows from the other operands",
    byte Byte Fixed "of 1 byte",
    word Word Fixed "of 2 bytes",
    dword Dword Fixed "of 4 bytes",
    fword Fword Fixed "of 6 bytes",
    qword Qword Fixed "of 8 bytes",
    tbyte Tbyte Fixed "of 10 bytes",
    xmmword Xmmword Fixed "of 16 bytes",
    ymmword Ymmword Fixed "of 32 bytes",
    zmmword Zmmword Fixed "of 64 bytes",
    native Native Native "as wide as the target's pointers",
    word_bcst WordBcst Fixed "of 2 bytes, broadcast to every element",
    dword_bcst DwordBcst Fixed "of 4 bytes, broadcast to every element",
    qword_bcst QwordBcst Fixed "of 8 bytes, broadcast to every element",
}

/// Marks a [`Mem`] that a macro made from a bare `[p]`, where `p` points to the scalar `T`.
#[derive(Debug)]
pub struct PointerTo<T>(PhantomData<T>);

/// Marks a [`Mem`] that is a field, and holds what a variable of type `T` does.
#[derive(Debug)]
pub struct FieldOf<T>(PhantomData<T>);

/// Marks a [`Mem`] from [`typed`](Mem::typed).
#[derive(Debug)]
pub struct Typed<T>(PhantomData<T>);

impl<W, A> Clone for Mem<W, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<W, A> Copy for Mem<W, A> {}

impl<W, A> fmt::Debug for Mem<W, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mem").field(&self.address).finish()
    }
}
