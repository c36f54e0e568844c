//! Loaded code, and the ways to find what is in it.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use once_cell::race::OnceBox;

use super::loaded::Loaded;
use super::{Func, JitFn};
use crate::abi::{self, Convention, FnType};
use crate::code::Offsets;
use crate::code::PatchLimits;
use crate::handle::Stamp;
use crate::{Code, Error, ErrorKind, Label};

/// A [`Code`] in executable memory.
///
/// The memory is freed when the module and every [`JitFn`] taken from it are gone.
#[derive(Clone)]
pub struct Module {
    loaded: Arc<Loaded>,
    len: usize,
    stamp: Stamp,
    label_offsets: Offsets,
    patch_limits: OnceBox<PatchLimits>,
}

impl Module {
    #[inline]
    pub(super) fn new(code: &Code, loaded: Arc<Loaded>) -> Self {
        Self {
            loaded,
            len: code.bytes.len(),
            stamp: code.stamp,
            label_offsets: code.label_offsets.clone(),
            patch_limits: OnceBox::new(),
        }
    }

    /// A function of the `Compiler` that made the code, ready to call.
    ///
    /// # Errors
    ///
    /// `func` belongs to other code, or this host cannot call its convention. A plain `fn` of a
    /// target for Windows cannot be called on Linux, for one, unless `extern` names its convention.
    #[inline]
    #[track_caller]
    pub fn get<F: FnType, Abi: abi::AnyAbi>(
        &self,
        func: Func<F, Abi>,
    ) -> Result<JitFn<F, Abi>, Error> {
        // SAFETY: a `Func` is the entry of a function of its type.
        unsafe { self.function_with_abi_at(func.label) }
    }

    /// The function that starts at `label`, with this host's C convention.
    ///
    /// # Safety
    ///
    /// The code at `label` must be a function of type `F` in that convention.
    ///
    /// # Errors
    ///
    /// `label` is not bound in this code.
    #[inline]
    #[track_caller]
    pub unsafe fn function_at<F: FnType>(&self, label: Label) -> Result<JitFn<F>, Error> {
        // SAFETY: the caller's.
        unsafe { self.function_with_abi_at(label) }
    }

    /// The function that starts at `label`, with the convention `Abi`.
    ///
    /// # Safety
    ///
    /// The code at `label` must be a function of type `F` in that convention.
    ///
    /// # Errors
    ///
    /// `label` is not bound in this code, or this host cannot call the convention.
    #[inline]
    #[track_caller]
    pub unsafe fn function_with_abi_at<F: FnType, Abi: abi::AnyAbi>(
        &self,
        label: Label,
    ) -> Result<JitFn<F, Abi>, Error> {
        let offset = self.offset_of(label)?;
        check_callable(Abi::NAMED, offset, self.loaded.foreign_entries())?;
        Ok(JitFn::new(self.loaded.clone(), offset))
    }

    /// Where a label or a `Func` is in memory, for as long as the code stays loaded.
    ///
    /// # Errors
    ///
    /// It is not bound in this code, or is in a part of a `Compiler`'s function that no path leads to.
    #[track_caller]
    pub fn address_of(&self, place: impl Into<Label>) -> Result<*const u8, Error> {
        let address = self.loaded.address() + self.offset_of(place.into())?;
        self.loaded.epoch.reach_everywhere();
        Ok(std::ptr::with_exposed_provenance(address))
    }

    /// The listing of the code as it was loaded, if one was asked for.
    pub fn listing(&self) -> Option<&str> {
        self.loaded.listing()
    }

    /// Replaces the loaded bytes that start at a label or a `Func`.
    ///
    /// To patch in instructions that depend on their address, relocate them to
    /// [`address_of`](Self::address_of) the label. Every thread runs the new bytes from then on,
    /// which takes a system call. After a `fork`, only this process sees a patch.
    ///
    /// # Safety
    ///
    /// No other thread may run or read this module's code during the call. No call in progress may
    /// return into the middle of a new instruction, and every function must keep to its type.
    ///
    /// # Errors
    ///
    /// The label is not bound in this code, the bytes would pass the next label or the code's end,
    /// or the operating system refuses.
    #[track_caller]
    pub unsafe fn patch(&self, place: impl Into<Label>, bytes: &[u8]) -> Result<(), Error> {
        let site = Location::caller();
        let offset = self.offset_of(place.into())?;
        let limits = || Box::new(PatchLimits::new(&self.label_offsets, self.len));
        (self.patch_limits.get_or_init(limits))
            .range(offset, bytes.len())
            .and_then(|offsets| match bytes {
                [] => Ok(()),
                // The bytes may be the module's own, which the write would change under the copy.
                _ => self
                    .loaded
                    .memory
                    .overwrite(offsets, &Box::<[u8]>::from(bytes)),
            })
            .map_err(|error| error.at(site))
    }

    #[inline]
    #[track_caller]
    fn offset_of(&self, label: Label) -> Result<usize, Error> {
        offset_of(label, self.stamp, &self.label_offsets)
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = self.loaded.address();
        write!(f, "Module of {} bytes at {address:#x}", self.len)
    }
}

/// The offset of a function of `code`, if this host can call it.
#[inline]
#[track_caller]
pub(super) fn entry_of(code: &Code, label: Label, convention: Convention) -> Result<usize, Error> {
    let offset = offset_of(label, code.stamp, &code.label_offsets)?;
    check_callable(convention, offset, &code.uncommon().foreign_entries)?;
    Ok(offset)
}

#[inline]
#[track_caller]
fn offset_of(label: Label, owner: Stamp, offsets: &[u32]) -> Result<usize, Error> {
    let (kind, message) = match label.0.index_in(owner).and_then(|index| offsets.get(index)) {
        Some(&u32::MAX) => (
            ErrorKind::Label,
            "the label or function is not in the code: it was never bound, or it is in a part of a \
             `Compiler`'s function that no path leads to",
        ),
        Some(&offset) => return Ok(offset as usize),
        None => (
            ErrorKind::ForeignHandle,
            "the label or function belongs to other code",
        ),
    };
    Err(Error::new(kind, message).at(Location::caller()))
}

#[inline]
#[track_caller]
fn check_callable(convention: Convention, entry: usize, foreign: &[u32]) -> Result<(), Error> {
    // On 32 bits the system decides how each convention passes structs.
    let depends_on_target =
        matches!(convention, Convention::C | Convention::Jit) || usize::BITS == 32;
    let message = if !convention.is_callable() {
        format!("this host cannot call a function of the convention {convention:?}")
    } else if depends_on_target && foreign.binary_search(&(entry as u32)).is_ok() {
        "the function has its target's C convention, which is not this host's; name the \
         convention with `extern`, or build for `Target::host()`"
            .to_owned()
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Unsupported, message).at(Location::caller()))
}
