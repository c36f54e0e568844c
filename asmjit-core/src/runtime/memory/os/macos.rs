//! macOS maps memory a second time with `mach_vm_remap`.

use std::{io, ptr};

use mach2::kern_return::KERN_SUCCESS;
use mach2::traps::mach_task_self;
use mach2::vm::mach_vm_remap;
use mach2::vm_inherit::VM_INHERIT_SHARE;
use mach2::vm_statistics::{VM_FLAGS_ANYWHERE, VM_FLAGS_FIXED, VM_FLAGS_OVERWRITE};

use super::system::is_hardened;
use super::{Access, View};

pub fn map_twice(len: usize) -> io::Result<(View, View)> {
    // A second view does not count as `MAP_JIT` memory on every release.
    if is_hardened() {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let writable = View::private(len)?;
    // SAFETY: the system picks an unused address, so the pages are ours.
    let executable = unsafe { View::adopt(remap(&writable, 0, VM_FLAGS_ANYWHERE)?, len) };
    executable.protect(0..len, Access::Execute)?;
    Ok((executable, writable))
}

/// # Safety
///
/// The caller must own the pages at `old`, and `new` must have the same live code.
pub unsafe fn replace(old: *mut u8, new: View) -> io::Result<()> {
    // SAFETY: the mapping that is overwritten is ours, and its live code stays the same.
    unsafe { remap(&new, old as u64, VM_FLAGS_FIXED | VM_FLAGS_OVERWRITE) }.map(drop)
}

/// Maps the memory of `view` again, with the same protection.
///
/// # Safety
///
/// If `flags` overwrite what is at `address`, the caller must own it.
unsafe fn remap(view: &View, mut address: u64, flags: i32) -> io::Result<*mut u8> {
    let (mut protection, mut max_protection) = (0, 0);
    let (alignment_mask, copy) = (0, 0);
    // SAFETY: the caller's, and the pointers are to locals.
    let status = unsafe {
        mach_vm_remap(
            mach_task_self(),
            &mut address,
            view.len as u64,
            alignment_mask,
            flags,
            mach_task_self(),
            view.start as u64,
            copy,
            &mut protection,
            &mut max_protection,
            VM_INHERIT_SHARE,
        )
    };
    match status {
        KERN_SUCCESS => Ok(ptr::with_exposed_provenance_mut(address as usize)),
        _ => Err(io::Error::other(format!("Mach error {status}"))),
    }
}
