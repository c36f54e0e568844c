//! Picks an overload from the operands' types, while the user's crate compiles.
//!
//! Mnemonics with the same overloads share one type, which implements [`Takes`] once for each
//! tuple of kinds. A method bounds only its last operand, by a trait that also knows the mnemonic
//! and the operands before it, so that a mismatch is one error, at an operand, that names them all.

use std::marker::PhantomData;

use super::kind::{Dyn, Static};
use super::operand::AsOperand;
use super::sink::Sealed;
use crate::x86::instruction::{Known, Operand, Overload, Typed};

/// A type that is named as a mnemonic is, so that rustc's errors can print it.
pub trait Mnemonic {
    /// Its set of overloads.
    type Forms;
    /// The number of its first overload.
    const FIRST: u16;
}

/// A set of overloads that has one for the tuple `Kinds`.
pub trait Takes<Kinds> {
    /// The overload's place among those of its mnemonic.
    const INDEX: u16;
    /// Whether a bare `[p]` must have the width of what `p` points to.
    const BY_POINTEE: bool = false;
    /// Some kind is `Dyn`, so the overload is looked up at generation time instead.
    const IS_DYNAMIC: bool = false;
}

/// Lets every set take the tuples with a `Dyn`, by one impl for each place of the first.
macro_rules! dynamic_tuples {
    ([$($before:ident)*]) => {};
    ([$($before:ident)*] $here:ident $($after:ident)*) => {
        impl<Forms, $($before: Static,)* $($after),*> Takes<($($before,)* Dyn, $($after,)*)> for Forms {
            const INDEX: u16 = 0;
            const IS_DYNAMIC: bool = true;
        }
        dynamic_tuples!([$($before)* $here] $($after)*);
    };
}

/// The overload of the mnemonic `M` for the tuple `Kinds`.
struct Selected<M, Kinds>(PhantomData<(M, Kinds)>);

impl<M: Mnemonic<Forms: Takes<Kinds>>, Kinds> Known for Selected<M, Kinds> {
    const OVERLOAD: Overload = Overload(M::FIRST + M::Forms::INDEX);
}

/// The first of `Operands` that make a form of the mnemonic `M`.
///
/// rustc looks at none of them while it does not know this type, as after a wrong destination.
pub trait Leads<M, Operands> {
    #[track_caller]
    fn lead(operands: Operands, emitter: &mut (impl Sealed + ?Sized));
}

macro_rules! last_operands {
    ($($count:literal $name:ident($($a:ident: $A:ident),*) $First:ident $message:literal;)*) => {$(
        dynamic_tuples!([] $($A)* Last);

        impl<$($A: AsOperand,)* Last: AsOperand> Typed<$count> for ($($A,)* Last,) {
            #[inline]
            fn erase(&self) -> [Operand<'_>; $count] {
                let ($($a,)* last,) = self;
                [$($a.erase(),)* last.erase()]
            }
        }

        /// An operand that completes a form of the mnemonic `M`.
        #[diagnostic::on_unimplemented(
            message = $message,
            label = "no form takes these operands",
            note = "the documentation of `Emitter` lists the forms of each instruction",
            note = "memory needs a width, as in `dword[p]`, where the operands leave it open or it differs from the pointee"
        )]
        pub trait $name<M, $($A),*> {
            /// Emits the overload that the types select.
            #[track_caller]
            #[allow(clippy::too_many_arguments)]
            fn emit(self, emitter: &mut (impl Sealed + ?Sized), $($a: $A),*);
        }

        #[diagnostic::do_not_recommend]
        impl<M, $($A,)* Last> $name<M, $($A),*> for Last
        where
            $First: Leads<M, ($($A,)* Last,)>,
        {
            #[inline(always)]
            fn emit(self, emitter: &mut (impl Sealed + ?Sized), $($a: $A),*) {
                $First::lead(($($a,)* self,), emitter);
            }
        }

        #[diagnostic::do_not_recommend]
        impl<M: Mnemonic, $($A: AsOperand,)* Last: AsOperand> Leads<M, ($($A,)* Last,)> for $First
        where
            M::Forms: Takes<($($A::Kind,)* Last::Kind,)>,
        {
            #[inline]
            fn lead(mut operands: ($($A,)* Last,), emitter: &mut (impl Sealed + ?Sized)) {
                if M::Forms::IS_DYNAMIC {
                    let ($($a,)* last,) = &operands;
                    return emitter.put_dynamic(M::FIRST, &[$($a.dynamic(),)* last.dynamic()]);
                }
                if !M::Forms::BY_POINTEE {
                    let ($($a,)* last,) = &mut operands;
                    $($a.ignore_pointee();)*
                    last.ignore_pointee();
                }
                emitter.put::<Selected<M, ($($A::Kind,)* Last::Kind,)>, $count>(operands);
            }
        }
    )*};
}

last_operands! {
    1 Only() Last "no form of `{M}` takes ({Self})";
    2 Second(a: A) A "no form of `{M}` takes ({A}, {Self})";
    3 Third(a: A, b: B) A "no form of `{M}` takes ({A}, {B}, {Self})";
    4 Fourth(a: A, b: B, c: C) A "no form of `{M}` takes ({A}, {B}, {C}, {Self})";
    5 Fifth(a: A, b: B, c: C, d: D) A "no form of `{M}` takes ({A}, {B}, {C}, {D}, {Self})";
    6 Sixth(a: A, b: B, c: C, d: D, e: E) A "no form of `{M}` takes ({A}, {B}, {C}, {D}, {E}, {Self})";
}
