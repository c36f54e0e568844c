//! Only Linux has files that live in memory and may run.

use std::io;
use std::ops::Range;

/// # Safety
///
/// The caller must own the pages, and `bytes` must keep their live code.
pub unsafe fn replace_with_file(
    _old: *mut u8,
    _len: usize,
    _bytes: &[u8],
    _traps: &[Range<usize>],
) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
