//! The other systems protect page by page, if at all.

use std::io;

use super::View;

pub fn map_twice(_len: usize) -> io::Result<(View, View)> {
    Err(io::ErrorKind::Unsupported.into())
}

/// # Safety
///
/// The caller must own the pages at `old`, and `new` must have the same live code.
pub unsafe fn replace(_old: *mut u8, _new: View) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
