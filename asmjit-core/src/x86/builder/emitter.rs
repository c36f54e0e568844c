//! The trait that both emitters share.

use std::borrow::Borrow;
use std::panic::Location;

use super::conditional::{AsCond, Conditional, Family};
use super::dyn_operand::DynOperand;
use super::kind;
use super::modifiers::{Modified, Rounding, WriteMask};
use super::operand::{Destination, Place};
use super::select::*;
use super::sink::Sealed;
use crate::Label;
use crate::builder::constant::Constant;
use crate::builder::int::Int;
use crate::compiler::record::at_once;
use crate::x86::instruction::Modifiers;
use crate::x86::{Assembler, Compiler, Mem};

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

macro_rules! families {
    ($($family:ident: $first:ident $($other:ident)*;)*) => {$(
        #[allow(non_camel_case_types, missing_docs)]
        pub enum $family {}

        impl Mnemonic for $family {
            type Forms = <$first as Mnemonic>::Forms;
            const FIRST: u16 = 0;
        }

        impl Family for $family {
            const FIRSTS: [u16; 16] = [$first::FIRST, $(first_like::<$other, $first>()),*];
        }
    )*};
}

families! {
    jcc: jo jno jb jae je jne jbe ja js jns jp jnp jl jge jle jg;
    setcc: seto setno setb setae sete setne setbe seta sets setns setp setnp setl setge setle setg;
    cmovcc: cmovo cmovno cmovb cmovae cmove cmovne cmovbe cmova cmovs cmovns cmovp cmovnp cmovl
        cmovge cmovle cmovg;
}

/// The first overload of `M`, which must have those of `Like`.
const fn first_like<M: Mnemonic<Forms = Like::Forms>, Like: Mnemonic>() -> u16 {
    M::FIRST
}

// The trait itself, from `build/x86/emitter_trait.rs` and the opcode table.
include!(concat!(env!("OUT_DIR"), "/emitter.rs"));
