//! Variables, for the `Compiler`.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use super::builder::var_type::{General, SameShape, Sign, VarType, Vector};
use super::instruction::VarRef;
use crate::handle::Handle;

/// A variable of a generated function. The `Compiler` finds it a register, or a slot in the frame.
///
/// A `Var` is only a name: copying it emits nothing. Its views name the same register at another
/// width, and behave as the CPU's registers do. It grows to the widest view that is read.
///
/// ```
/// use asmjit::x86::{Compiler, Emitter, FrameStyle, Target};
///
/// let mut c = Compiler::new(Target::X64);
/// let low_byte = c.declare::<fn(u32) -> u32>();
/// c.begin(low_byte, FrameStyle::Naked);
/// let n = c.param::<u32>(0);
/// c.movzx(n, n.r8());
/// c.return_value(n);
/// c.end();
/// c.finish()?;
/// # Ok::<(), asmjit::Error>(())
/// ```
pub struct Var<T> {
    handle: Handle,
    marker: PhantomData<fn() -> T>,
}

/// The type of a variable in a 64-bit MMX register.
#[derive(Clone, Copy, Debug)]
pub struct Mm;

/// The type of a variable in a 128-bit vector register.
#[derive(Clone, Copy, Debug)]
pub struct Xmm;

/// The type of a variable in a 256-bit vector register.
#[derive(Clone, Copy, Debug)]
pub struct Ymm;

/// The type of a variable in a 512-bit vector register.
#[derive(Clone, Copy, Debug)]
pub struct Zmm;

/// The type of a variable in an AVX-512 mask register.
#[derive(Clone, Copy, Debug)]
pub struct Mask;

impl<T> Var<T> {
    #[inline]
    pub(super) fn new(handle: Handle) -> Self {
        Self {
            handle,
            marker: PhantomData,
        }
    }
}

impl<T: VarType> Var<T> {
    #[inline]
    pub(super) fn erased(self) -> VarRef {
        VarRef {
            handle: self.handle,
            view: T::VIEW,
        }
    }

    /// The same variable as another type of the same class and width: `u32` for `i32`, or `usize`
    /// for a pointer.
    #[inline]
    #[must_use]
    pub fn cast<U: SameShape<T>>(self) -> Var<U> {
        Var::new(self.handle)
    }

    /// The low 8 bits: `i8` if `T` is signed, else `u8`.
    #[inline]
    #[must_use]
    pub fn r8(self) -> Var<<T::Sign as Sign>::R8>
    where
        T: General,
    {
        Var::new(self.handle)
    }

    /// The low 16 bits: `i16` if `T` is signed, else `u16`.
    #[inline]
    #[must_use]
    pub fn r16(self) -> Var<<T::Sign as Sign>::R16>
    where
        T: General,
    {
        Var::new(self.handle)
    }

    /// The low 32 bits: `i32` if `T` is signed, else `u32`. A write clears the bits above.
    #[inline]
    #[must_use]
    pub fn r32(self) -> Var<<T::Sign as Sign>::R32>
    where
        T: General,
    {
        Var::new(self.handle)
    }

    /// All 64 bits: `i64` if `T` is signed, else `u64`.
    #[inline]
    #[must_use]
    pub fn r64(self) -> Var<<T::Sign as Sign>::R64>
    where
        T: General,
    {
        Var::new(self.handle)
    }

    /// As many bits as the target's pointers have: `isize` if `T` is signed, else `usize`.
    #[inline]
    #[must_use]
    pub fn native(self) -> Var<<T::Sign as Sign>::Native>
    where
        T: General,
    {
        Var::new(self.handle)
    }

    /// The low 32 bits, as a float.
    #[inline]
    #[must_use]
    pub fn f32(self) -> Var<f32>
    where
        T: Vector,
    {
        Var::new(self.handle)
    }

    /// The low 64 bits, as a float.
    #[inline]
    #[must_use]
    pub fn f64(self) -> Var<f64>
    where
        T: Vector,
    {
        Var::new(self.handle)
    }

    /// The low 128 bits.
    #[inline]
    #[must_use]
    pub fn xmm(self) -> Var<Xmm>
    where
        T: Vector,
    {
        Var::new(self.handle)
    }

    /// The low 256 bits.
    #[inline]
    #[must_use]
    pub fn ymm(self) -> Var<Ymm>
    where
        T: Vector,
    {
        Var::new(self.handle)
    }

    /// All 512 bits.
    #[inline]
    #[must_use]
    pub fn zmm(self) -> Var<Zmm>
    where
        T: Vector,
    {
        Var::new(self.handle)
    }
}

/// A variable as the operand of an instruction that is chosen at run time.
pub fn erase<T: VarType>(var: Var<T>) -> VarRef {
    var.erased()
}

impl<T> Clone for Var<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Var<T> {}

impl<T> fmt::Debug for Var<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Var<{}>({})", type_name::<T>(), self.handle.index)
    }
}
