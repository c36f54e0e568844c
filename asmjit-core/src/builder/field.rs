//! The fields of Rust's structs: where one lies, and what its type is to generated code.

use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::num::{NonZero, Saturating, Wrapping};
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::{Arc, atomic};

use super::var_type::Variable;
use crate::abi::ExternFn;

/// Where a field of type `F` lies in an `S`.
pub struct Member<S, F> {
    pub(crate) offset: usize,
    types: PhantomData<fn(S) -> F>,
}

impl<S, F> Member<S, F> {
    /// The field at `field`, of the struct at `whole`.
    ///
    /// `offset_of!` needs the struct's name, which a macro cannot get from a `Var`. So an expansion
    /// projects into an uninitialised struct. It does that in a `const` block, where rustc refuses
    /// a `Deref` on the way, and where the struct takes no stack.
    ///
    /// # Safety
    ///
    /// Both point into one allocation.
    pub const unsafe fn between(whole: *const S, field: *const F) -> Self {
        Self {
            // SAFETY: the caller's promise.
            offset: unsafe { field.byte_offset_from_unsigned(whole) },
            types: PhantomData,
        }
    }

    /// Never called. It tells rustc the struct's type before rustc looks for the field.
    pub const fn infer(_: *const S) -> Self {
        unreachable!()
    }
}

/// A pointer through which Rust's `.` would go silently.
pub trait Indirect {}

impl<T: ?Sized> Indirect for &T {}
impl<T: ?Sized> Indirect for &mut T {}
impl<T: ?Sized> Indirect for *const T {}
impl<T: ?Sized> Indirect for *mut T {}
impl<T: ?Sized> Indirect for NonNull<T> {}
impl<T: ?Sized> Indirect for Box<T> {}
impl<T: ?Sized> Indirect for Rc<T> {}
impl<T: ?Sized> Indirect for Arc<T> {}

/// No type has it.
#[diagnostic::on_unimplemented(
    message = "this field lies behind `{Self}`, and not in the struct itself",
    label = "one address cannot reach it",
    note = "load the pointer into a variable first, and go on from there: `let p: *mut T = [vm->pointer];` and `[p->field]`"
)]
pub trait Direct {
    type Itself;
}

/// A type with elements in it. `Access` is as for [`Stored`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array, so it has no elements in the struct",
    label = "expected a field of type `[T; N]`",
    note = "for elements behind a pointer, load the pointer into a variable first, and write `[p + i * 8]`"
)]
pub trait Array {
    type Element;
    type Access<Outer, Writable>;
    const LENGTH: usize;
}

#[diagnostic::do_not_recommend]
impl<T, const N: usize> Array for [T; N] {
    type Element = T;
    type Access<Outer, Writable> = Outer;
    const LENGTH: usize = N;
}

/// A type that is stored as a variable of type `Value` is.
///
/// `Impl` only keeps the impl for function pointers from overlapping those for references.
pub trait Stored<Impl> {
    type Value: Variable;
    /// `Writable` if a `*const` may store to it, and else `Outer`.
    type Access<Outer, Writable>;
}

macro_rules! stored {
    ($access:ident: $([$($generics:tt)*] $type:ty => $value:ty),* $(,)?) => {$(
        impl<$($generics)*> Stored<()> for $type {
            type Value = $value;
            type Access<Outer, Writable> = $access;
        }
    )*};
}

macro_rules! integers {
    ($($int:ty: $atomic:ident),*) => {$(
        stored!(Outer: [] $int => $int, [] NonZero<$int> => $int, [] Option<NonZero<$int>> => $int);
        stored!(Writable: [] atomic::$atomic => $int);
    )*};
}

integers! {
    i8: AtomicI8, u8: AtomicU8, i16: AtomicI16, u16: AtomicU16, i32: AtomicI32, u32: AtomicU32,
    i64: AtomicI64, u64: AtomicU64, isize: AtomicIsize, usize: AtomicUsize
}

stored! {
    Outer: [] f32 => f32, [] f64 => f64, [] bool => bool, [] char => u32,
    [T] *const T => *const T, [T] &T => *const T, [T] Option<&T> => *const T,
    [T] *mut T => *mut T, [T] &mut T => *mut T, [T] Option<&mut T> => *mut T,
    [T] NonNull<T> => *mut T, [T] Option<NonNull<T>> => *mut T,
    [T] Box<T> => *mut T, [T] Option<Box<T>> => *mut T,
}

stored!(Writable: [] atomic::AtomicBool => bool, [T] atomic::AtomicPtr<T> => *mut T);

pub enum Function {}

impl<F: ExternFn> Stored<Function> for F {
    type Value = F;
    type Access<Outer, Writable> = Outer;
}

impl<F: ExternFn> Stored<Function> for Option<F> {
    type Value = F;
    type Access<Outer, Writable> = Outer;
}

/// The types that have the layout of what is in them.
macro_rules! wrappers {
    ($($wrapper:ident: $outer:ident,)*) => {$(
        impl<Impl, T: Stored<Impl>> Stored<Impl> for $wrapper<T> {
            type Value = T::Value;
            type Access<Outer, Writable> = T::Access<$outer, Writable>;
        }

        #[diagnostic::do_not_recommend]
        impl<T: Array> Array for $wrapper<T> {
            type Element = T::Element;
            type Access<Outer, Writable> = T::Access<$outer, Writable>;
            const LENGTH: usize = T::LENGTH;
        }
    )*};
}

wrappers! {
    Cell: Writable,
    UnsafeCell: Writable,
    ManuallyDrop: Outer,
    MaybeUninit: Outer,
    Saturating: Outer,
    Wrapping: Outer,
}
