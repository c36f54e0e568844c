//! The types that an architecture brings to the `Compiler`'s methods.

use crate::arch::Arch;
use crate::compiler::arch::{Emit, Lower};
use crate::compiler::body::FramePointer;
use crate::operand::Address;

/// An architecture, as its users write for it.
pub trait Dialect: Lower + Emit {
    /// How a function's prolog and epilog are built.
    type FrameStyle;
    /// Writable memory without a width.
    type Mem: AsAddress<Self>;
    /// Writable memory that holds an `S`.
    type Struct<S>;

    fn frame_pointer(style: Self::FrameStyle) -> FramePointer;
    fn mem(address: Address<Self>) -> Self::Mem;
    fn typed<S>(address: Address<Self>) -> Self::Struct<S>;

    /// Calls `entries::mention`, which says why.
    fn mention_entries();
}

/// Memory without a width.
#[diagnostic::on_unimplemented(message = "expected a `Mem` without a width, found `{Self}`")]
pub trait AsAddress<A: Arch> {
    fn address(&self) -> &Address<A>;
}
