//! The operating system's calls. Each system provides:
//!
//! - `map_twice(len)`: an executable and a writable `View` of the same new memory;
//! - `replace(old, new)`: moves an executable view onto other pages, in one step;
//! - `replace_with_file(old, len, bytes, traps)`: the same with new pages that are never writable;
//! - `map_pages(len)`: private `Pages`, whose protection can change one by one;
//! - `announce_code(address, len)`: what the system asks for after code was written;
//! - `interrupt_other_threads()`: makes the cores that run them serialise.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(unix, windows)), path = "no_system.rs")]
mod system;
pub use system::*;

#[cfg(not(windows))]
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(
    not(any(target_os = "linux", target_os = "macos")),
    path = "no_double_mapping.rs"
)]
mod double_mapping;
#[cfg(not(windows))]
pub use double_mapping::*;

/// x86's page size.
pub const PAGE: usize = 4096;

/// `int3`, which fills padding and freed space.
pub const TRAP: u8 = 0xCC;

/// Only Linux has files that live in memory and may run.
///
/// # Safety
///
/// The caller must own the pages, and `bytes` must keep their live code.
#[cfg(not(target_os = "linux"))]
pub unsafe fn replace_with_file(
    _old: *mut u8,
    _len: usize,
    _bytes: &[u8],
    _traps: &[std::ops::Range<usize>],
) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}

/// What pages allow. All can be read.
#[derive(Clone, Copy)]
pub enum Access {
    #[cfg(unix)]
    Read,
    Write,
    Execute,
}
