//! A function that is ready to call.

use std::any::{Any, type_name};
use std::fmt;
use std::marker::PhantomData;
use std::mem::transmute_copy;
use std::sync::Arc;

use super::loaded::Loaded;
use super::memory::Epoch;
use super::unwinding::Unwinding;
use crate::abi::{
    self, C, FnPtr, FnType, Jit, Param, Results, for_each_arity, for_each_convention,
    for_each_vector_width, widest_vector,
};
use crate::code::GlobalRegisters;

/// A generated function, loaded and ready to call.
///
/// `F` is its type as a plain `fn`, and `Abi` its convention. It owns its code, which never moves
/// and is freed with the last clone; it may outlive its `Module` and its `Runtime`.
pub struct JitFn<F, Abi = C> {
    entry: usize,
    /// That of `code`, here so that a call does not read beside its contended counts.
    epoch: Epoch,
    code: Arc<Loaded>,
    signature: PhantomData<fn() -> (F, Abi)>,
}

impl<F, Abi> JitFn<F, Abi> {
    /// The host must be able to call `Abi`, and `offset` must lie within `code`.
    #[inline]
    pub(super) fn new(code: Arc<Loaded>, offset: usize) -> Self {
        Self {
            entry: code.address() + offset,
            epoch: code.epoch,
            code,
            signature: PhantomData,
        }
    }

    /// The listing of the code that holds this function, if one was asked for.
    pub fn listing(&self) -> Option<&str> {
        self.code.listing()
    }

    pub(crate) fn address(&self) -> usize {
        self.entry
    }

    /// Its address, once every thread is ready to run what is there.
    pub(super) fn publish(&self) -> usize {
        self.epoch.reach_everywhere();
        self.entry
    }

    pub(crate) fn globals(&self) -> GlobalRegisters {
        self.code.globals()
    }

    pub(crate) fn may_unwind(&self) -> bool {
        self.code.unwinds()
    }

    /// The same function under another type, which must be its own again before a call.
    pub(super) fn retyped<G, Other>(self) -> JitFn<G, Other> {
        JitFn {
            entry: self.entry,
            epoch: self.epoch,
            code: self.code,
            signature: PhantomData,
        }
    }

    /// What a caller must hold for the code to stay loaded.
    pub(crate) fn owner(&self) -> Arc<dyn Any + Send + Sync> {
        self.code.clone()
    }

    /// # Safety
    ///
    /// `P` must be a function pointer type.
    #[inline]
    unsafe fn entry_as<P>(&self) -> P {
        let entry = std::ptr::with_exposed_provenance::<u8>(self.entry);
        // SAFETY: a function pointer is a non-null address.
        unsafe { transmute_copy(&entry) }
    }
}

impl<F: FnType, Abi: abi::Abi> JitFn<F, Abi> {
    /// The function as an `unsafe extern` pointer, valid while `self` or a clone of it lives.
    ///
    /// Its type promises that no panic comes out. Otherwise use [`as_unwind_ptr`](Self::as_unwind_ptr).
    #[inline]
    pub fn as_ptr(&self) -> Abi::Pointer<F> {
        self.epoch.reach_everywhere();
        // SAFETY: every `Abi::Pointer` is a function pointer type.
        unsafe { self.entry_as() }
    }

    /// The same pointer as `extern "C-unwind"`, or the `-unwind` type of its own convention.
    #[inline]
    pub fn as_unwind_ptr(&self) -> <F as Unwinding<Abi>>::Pointer
    where
        F: Unwinding<Abi>,
    {
        self.epoch.reach_everywhere();
        // SAFETY: every such `Pointer` is a function pointer type.
        unsafe { self.entry_as() }
    }
}

impl<F> JitFn<F, Jit> {
    /// The function as a pointer for generated code, valid while `self` or a clone of it lives.
    pub fn as_ptr(&self) -> FnPtr<F, Jit> {
        FnPtr::from_raw(std::ptr::with_exposed_provenance(self.publish()))
    }
}

macro_rules! call {
    ($($a:ident: $A:ident,)*) => {
        impl<Abi, R: Results, $($A: Param),*> JitFn<fn($($A),*) -> R, Abi> {
            /// Calls the function. A panic of a closure or an `-unwind` callee comes out here.
            ///
            /// # Safety
            ///
            /// The generated instructions must be sound for these arguments: nothing checks what
            /// they read, write or call. Each [`Link`](crate::Link) that they call through must keep
            /// a handle until that call returns.
            #[inline]
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn call(&self, $($a: $A::Rust),*) -> R::Rust
            where
                Abi: abi::Abi,
            {
                self.epoch.reach();
                // rustc passes a wide vector only from a function with the CPU feature for it.
                macro_rules! choose_if_widest_is {
                    ($widths:pat, $feature:meta, $chosen:ident) => {{
                        #[$feature]
                        #[inline]
                        unsafe fn enter<Abi: abi::Abi, R, $($A),*>(entry: *const u8, $($a: $A),*) -> R {
                            macro_rules! call_if_it_is {
                                ($name:ident, $arch:literal, $_abi:literal, $unwind:literal, $_arity:ident,) => {
                                    #[cfg(target_arch = $arch)]
                                    if let abi::Convention::$name = Abi::CONVENTION {
                                        let entry: unsafe extern $unwind fn($($A),*) -> R = transmute_copy(&entry);
                                        return match Abi::CONVENTION {
                                            abi::Convention::HOST_C => entry($($a),*),
                                            _ => in_own_frame(move || entry($($a),*)),
                                        };
                                    }
                                };
                            }
                            // SAFETY: the caller's promise that `entry` is such a function.
                            unsafe {
                                for_each_convention!(call_if_it_is);
                                transmute_copy::<_, unsafe extern "C-unwind" fn($($A),*) -> R>(&entry)($($a),*)
                            }
                        }
                        if let $widths = widest_vector(&[$($A::VALUE_TYPE),*], R::VALUE_TYPES) {
                            $chosen = Some(enter::<Abi, R::Rust, $($A::Rust),*>);
                        }
                    }};
                }
                // It also refuses a call in a dead branch, so the choice must be a constant.
                let enter = const {
                    let mut chosen: Option<unsafe fn(*const u8, $($A::Rust),*) -> R::Rust> = None;
                    for_each_vector_width!(choose_if_widest_is chosen);
                    chosen.unwrap()
                };
                // SAFETY: the code has this signature and convention, and `self` keeps it loaded.
                // The caller vouches for what it does, and for the CPU.
                unsafe { enter(std::ptr::with_exposed_provenance(self.entry), $($a),*) }
            }
        }
    };
}
for_each_arity!(call);

/// An unwinder restores only the registers that the host's own convention preserves. So where a
/// panic lands, the compiler must not count on those of another.
#[inline(never)]
#[allow(dead_code, reason = "some hosts have only C")]
fn in_own_frame<R>(call: impl FnOnce() -> R) -> R {
    call()
}

impl<F, Abi> Clone for JitFn<F, Abi> {
    fn clone(&self) -> Self {
        Self {
            entry: self.entry,
            epoch: self.epoch,
            code: self.code.clone(),
            signature: PhantomData,
        }
    }
}

impl<F, Abi> fmt::Debug for JitFn<F, Abi> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "JitFn<{}> at {:#x}", type_name::<F>(), self.entry)
    }
}
