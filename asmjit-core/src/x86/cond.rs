//! Conditions on the flags, as values.

use std::ops::Not;

/// A condition on the flags: what `jcc`, `setcc` and `cmovcc` take in place of a suffix. `!cond`
/// is its opposite.
///
/// ```
/// use asmjit::x86::{Assembler, Cond, Emitter, Target, reg::*};
///
/// let mut a = Assembler::new(Target::X64);
/// a.setcc(Cond::L, AL);
/// a.cmovcc(!Cond::L, ECX, EDX);
/// assert_eq!(a.finish()?.bytes(), [0x0F, 0x9C, 0xC0, 0x0F, 0x4D, 0xCA]); // setl, cmovge
/// # Ok::<(), asmjit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cond {
    /// Overflow.
    O,
    /// No overflow.
    No,
    /// Below, unsigned: a carry.
    B,
    /// Above or equal, unsigned: no carry.
    Ae,
    /// Equal: zero.
    E,
    /// Not equal: not zero.
    Ne,
    /// Below or equal, unsigned.
    Be,
    /// Above, unsigned.
    A,
    /// Sign: negative.
    S,
    /// No sign.
    Ns,
    /// Even parity; after a comparison of floats, unordered.
    P,
    /// Odd parity; after a comparison of floats, ordered.
    Np,
    /// Less, signed.
    L,
    /// Greater or equal, signed.
    Ge,
    /// Less or equal, signed.
    Le,
    /// Greater, signed.
    G,
}

/// The macros need no `use` of `Cond`. By naming this they keep one from being reported as unused.
#[doc(hidden)]
#[allow(non_upper_case_globals)]
pub const Cond: () = ();

#[allow(non_upper_case_globals, reason = "they are spelled as the variants")]
impl Cond {
    /// All sixteen, in the order of their encodings.
    pub const ALL: [Self; 16] = {
        use Cond::*;
        [O, No, B, Ae, E, Ne, Be, A, S, Ns, P, Np, L, Ge, Le, G]
    };

    /// Carry: another name for `B`.
    pub const C: Self = Self::B;
    /// No carry: another name for `Ae`.
    pub const Nc: Self = Self::Ae;
    /// Zero: another name for `E`.
    pub const Z: Self = Self::E;
    /// Not zero: another name for `Ne`.
    pub const Nz: Self = Self::Ne;
}

impl Not for Cond {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }
}

impl Not for &Cond {
    type Output = Cond;

    #[inline]
    fn not(self) -> Cond {
        !*self
    }
}
