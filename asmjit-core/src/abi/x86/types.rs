//! Types as values, among them x86's vectors.

/// The type of a variable, a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// `i8`.
    I8,
    /// `u8`.
    U8,
    /// `i16`.
    I16,
    /// `u16`.
    U16,
    /// `i32`.
    I32,
    /// `u32`.
    U32,
    /// `i64`. On 32 bits it travels as a pair of variables.
    I64,
    /// `u64`. On 32 bits it travels as a pair of variables.
    U64,
    /// `isize`, of the target's width.
    Isize,
    /// `usize`, of the target's width.
    Usize,
    /// A data or function pointer, of the target's width.
    Ptr,
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `bool`: one byte, 0 or 1.
    Bool,
    /// `i128`, on 64-bit targets. It travels as a pair of variables.
    I128,
    /// `u128`, on 64-bit targets. It travels as a pair of variables.
    U128,
    /// A vector of 128 bits, such as C's `__m128`.
    Xmm,
    /// A vector of 256 bits, such as C's `__m256`.
    Ymm,
    /// A vector of 512 bits, such as C's `__m512`.
    Zmm,
    /// An AVX-512 mask. Only `extern "jit"` passes one.
    Mask,
    /// An MMX vector. Only `extern "jit"` passes one.
    Mm,
}

impl Type {
    pub(crate) fn is_signed(self) -> bool {
        use Type::{I8, I16, I32, I64, I128, Isize};
        matches!(self, I8 | I16 | I32 | I64 | I128 | Isize)
    }

    /// As Rust spells it, for errors.
    #[cold]
    pub(crate) fn name(self) -> String {
        match self {
            Self::Ptr => "pointer".into(),
            Self::Xmm | Self::Ymm | Self::Zmm | Self::Mask | Self::Mm => format!("{self:?}"),
            _ => format!("{self:?}").to_ascii_lowercase(),
        }
    }
}

/// What the code for any architecture calls them.
impl Type {
    pub(crate) const V128: Self = Self::Xmm;
    pub(crate) const V256: Self = Self::Ymm;
    pub(crate) const V512: Self = Self::Zmm;
    pub(crate) const AUX64: Self = Self::Mm;
}

/// Runs `$each!(sizes, attribute, ..)` for vectors of all sizes, with the attribute that a Rust function
/// needs to pass them.
macro_rules! for_each_vector_width {
    ($each:ident $rest:tt) => {
        $each!(0..=16, allow(unused_attributes), $rest);
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        $each!(17..=32, target_feature(enable = "avx"), $rest);
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        $each!(33.., target_feature(enable = "avx512f"), $rest);
    };
}
pub(crate) use for_each_vector_width;
