//! Variables, for the `Compiler`.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use super::var_type::{SameShape, Variable};
use crate::handle::Handle;
use crate::operand::VarRef;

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
    pub(crate) handle: Handle,
    marker: PhantomData<fn() -> T>,
}

impl<T> Var<T> {
    #[inline]
    pub(crate) fn new(handle: Handle) -> Self {
        Self {
            handle,
            marker: PhantomData,
        }
    }
}

impl<T: Variable> Var<T> {
    #[inline]
    pub(crate) fn erased(self) -> VarRef {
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
