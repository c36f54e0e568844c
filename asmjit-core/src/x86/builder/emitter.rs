//! The trait that both emitters share.

use std::borrow::Borrow;
use std::panic::Location;

use super::constant::Constant;
use super::int::Int;
use super::kind;
use super::modifiers::{Modified, Rounding, WriteMask};
use super::operand::{Destination, Place};
use super::select::*;
use crate::error::Site;
use crate::x86::instruction::{Backend, Known, Modifiers, Typed};
use crate::x86::{Assembler, Compiler, Mem};
use crate::{Error, ErrorKind, Label};

/// The most labels or variables that one call makes.
const MAX_AT_ONCE: usize = 1 << 24;

/// Whether `count` labels or variables may be made at once. If not, the emitter has failed.
pub(super) fn allows_at_once(backend: &mut dyn Backend, count: usize, site: Site) -> bool {
    if count > MAX_AT_ONCE {
        let message = format!("{count} labels or variables at once; the limit is {MAX_AT_ONCE}");
        backend.fail(Error::new(ErrorKind::Limit, message).at(site));
    }
    count <= MAX_AT_ONCE
}

pub trait Sealed {
    fn sink(&mut self) -> Sink<'_>;

    #[inline]
    #[track_caller]
    fn put<K: Known, const N: usize>(&mut self, operands: impl Typed<N>) {
        self.sink().emit(K::OVERLOAD.0, &operands.erase());
    }
}

impl<B: Backend> Sealed for B {
    #[inline]
    fn sink(&mut self) -> Sink<'_> {
        Sink {
            backend: self,
            modifiers: &Modifiers::NONE,
        }
    }

    #[inline]
    fn put<K: Known, const N: usize>(&mut self, operands: impl Typed<N>) {
        self.emit_known::<K, N>(operands, Location::caller());
    }
}

impl Sealed for Modified<'_> {
    #[inline]
    fn sink(&mut self) -> Sink<'_> {
        Sink {
            backend: self.backend,
            modifiers: &self.modifiers,
        }
    }
}

impl Emitter for Modified<'_> {}
impl Emitter for Assembler {}
impl Emitter for Compiler {}

/// Lets programs that only use the macros make labels without importing `Emitter`.
macro_rules! inherent_labels {
    ($($emitter:ty),*) => {$(
        impl $emitter {
            /// A new label, to [`bind`](Self::bind) before or after the jumps to it.
            #[inline]
            #[track_caller]
            pub fn label(&mut self) -> Label {
                Emitter::label(self)
            }

            /// Places `label` here. Each label is bound once.
            #[inline]
            #[track_caller]
            pub fn bind(&mut self, label: impl Borrow<Label>) {
                Emitter::bind(self, label);
            }
        }
    )*};
}
inherent_labels!(Assembler, Compiler);

macro_rules! prefixes {
    ($($(#[$doc:meta])* $method:ident: $flag:ident,)*) => {$(
        $(#[$doc])*
        #[inline]
        fn $method(&mut self) -> Modified<'_> {
            self.sink().with(Modifiers::$flag)
        }
    )*};
}

// The trait itself, from `build/emitter_trait.rs` and the opcode table.
include!(concat!(env!("OUT_DIR"), "/emitter.rs"));
