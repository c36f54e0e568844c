//! What the resolver of `load_with` may answer.

use std::ptr::NonNull;

use crate::abi::ExternFn;

/// The address of an imported function.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the address of a function",
    label = "expected a raw pointer, a `usize` or an `extern` function pointer, or an `Option` of one",
    note = "cast a function's name: `sin as *const ()`"
)]
pub trait Resolved {
    /// 0 if there is none.
    fn address(self) -> usize;
}

macro_rules! resolved {
    ($([$($generics:tt)*] $type:ty: |$this:ident| $address:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Resolved for $type {
            fn address(self) -> usize {
                let $this = self;
                $address
            }
        }
    )*};
}

resolved! {
    [] usize: |address| address;
    [] u64: |address| usize::try_from(address).unwrap_or(0);
    [T] NonNull<T>: |pointer| pointer.as_ptr().expose_provenance();
    [T] *const T: |pointer| pointer.expose_provenance();
    [T] *mut T: |pointer| pointer.expose_provenance();
    [F: ExternFn] F: |pointer| ExternFn::address(pointer);
    [R: Resolved] Option<R>: |found| found.map_or(0, R::address);
}
