//! The types of variables that are x86's own.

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
