//! The types of variables that are x86's own.

use std::convert::Infallible;

use crate::abi::param::params;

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

params! {
    [] Mm: Mm, Mm, Infallible, ();
    [] Mask: Mask, Mask, Infallible, ();
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
params! {
    [] Xmm: Xmm, Xmm, Infallible, ();
    [] Ymm: Ymm, Ymm, Infallible, ();
    [] Zmm: Zmm, Zmm, Infallible, ();
}

/// Rust passes C's vector types for the variables', and the other way round.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod vectors {
    #[cfg(target_arch = "x86")]
    use std::arch::x86::*;
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::*;

    use super::{Xmm, Ymm, Zmm, params};

    macro_rules! vectors {
        ($($var:ident: $first:ident $($other:ident)*;)*) => {$(
            params!([] $var: $var, $var, $first, (); [] $first: $var, $var, Self, (););
            params!($([] $other: $var, $var, Self, ();)*);
        )*};
    }

    vectors! {
        Xmm: __m128 __m128d __m128i;
        Ymm: __m256 __m256d __m256i;
        Zmm: __m512 __m512d __m512i;
    }
}
