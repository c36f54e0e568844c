//! Registers unwind tables with 64-bit Windows, where any exception or stack walk needs them.

use std::num::NonZeroUsize;

use windows_sys::Win32::System::Diagnostics::Debug::{RtlAddFunctionTable, RtlDeleteFunctionTable};

pub(crate) use crate::runtime::host::windows::appendix;
use crate::runtime::host::windows::{functions_with_prologs, table_offset};
use crate::{Code, Error, ErrorKind};

/// The address of a function table that the system knows.
pub(crate) struct Registration(NonZeroUsize);

impl Registration {
    pub fn retires_address(&self) -> bool {
        false
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        // SAFETY: `register` added this table, and it is still mapped.
        unsafe { RtlDeleteFunctionTable(self.0.get() as *const _) };
    }
}

pub(super) unsafe fn register(
    code: &Code,
    address: usize,
    _debug: bool,
    _perf: bool,
) -> Result<Option<Registration>, Error> {
    let count = functions_with_prologs(code).count() as u32;
    if count == 0 {
        return Ok(None);
    }
    let table = address + table_offset(code);
    // SAFETY: the appendix has `count` sorted entries there, and outlives the registration.
    if !unsafe { RtlAddFunctionTable(table as *const _, count, address as _) } {
        let message = "the system refused the code's unwind tables";
        return Err(Error::new(ErrorKind::System, message));
    }
    Ok(NonZeroUsize::new(table).map(Registration))
}
