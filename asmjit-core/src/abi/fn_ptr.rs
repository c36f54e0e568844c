//! Pointers to functions whose convention Rust has no `extern` for.

use std::marker::PhantomData;
use std::{fmt, ptr};

use super::param::params;
use super::{AnyAbi, Convention, ExternFn, Fixed, FnType, sealed};

/// The address of a function of the type `F` and the convention `Abi`, or null. In the macros,
/// `FnPtr<fn(i32) -> i32, Jit>` is written `extern "jit" fn(i32) -> i32`.
///
/// Generated code uses it like an `extern` function pointer. It does not keep the function loaded.
#[repr(transparent)]
pub struct FnPtr<F, Abi> {
    address: usize,
    signature: PhantomData<fn() -> (F, Abi)>,
}

impl<F, Abi> FnPtr<F, Abi> {
    /// It points to no function.
    pub const NULL: Self = Self {
        address: 0,
        signature: PhantomData,
    };

    /// Takes `address` for that of such a function. Nothing checks it.
    pub fn from_raw(address: *const u8) -> Self {
        Self {
            address: address.expose_provenance(),
            ..Self::NULL
        }
    }

    /// Where the function is.
    pub fn as_raw(self) -> *const u8 {
        ptr::with_exposed_provenance(self.address)
    }
}

params!([F, Abi] FnPtr<F, Abi>: Ptr, Self, Self, (););

impl<F, Abi> sealed::ExternFn for FnPtr<F, Abi> {}

impl<F: FnType, Abi: AnyAbi> ExternFn for FnPtr<F, Abi> {
    type Fn = F;
    type Abi = Abi;
    type Arity = Fixed;
    const UNWINDS: bool = matches!(Abi::NAMED, Convention::Jit);
}

// Derives would ask the same of `F` and `Abi`.
impl<F, Abi> Clone for FnPtr<F, Abi> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, Abi> Copy for FnPtr<F, Abi> {}

impl<F, Abi> PartialEq for FnPtr<F, Abi> {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl<F, Abi> Eq for FnPtr<F, Abi> {}

impl<F, Abi> fmt::Debug for FnPtr<F, Abi> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FnPtr").field(&self.as_raw()).finish()
    }
}
