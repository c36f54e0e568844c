//! A variable at another width.

use super::var_type::{General, Sign, VarType, Vector};
use crate::abi::Type;
use crate::builder::dyn_var::DynVar;
use crate::builder::var::Var;
use crate::x86::var::{Xmm, Ymm, Zmm};

impl<T: VarType> Var<T> {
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

macro_rules! dynamic_views {
    ($($view:ident $signed:ident $unsigned:ident,)*) => {
        /// # Views
        ///
        /// Using a view that the variable's class of register lacks is an error from `finish`.
        impl DynVar {$(
            #[doc = concat!("As [`Var::", stringify!($view), "`].")]
            #[must_use]
            pub fn $view(self) -> Self {
                self.view([Type::$unsigned, Type::$signed][usize::from(self.ty().is_signed())])
            }
        )*}
    };
}

dynamic_views! {
    r8 I8 U8, r16 I16 U16, r32 I32 U32, r64 I64 U64, native Isize Usize,
    f32 F32 F32, f64 F64 F64, xmm Xmm Xmm, ymm Ymm Ymm, zmm Zmm Zmm,
}
