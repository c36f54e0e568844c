//! Registers unwind tables with 64-bit Windows, where any exception or stack walk needs them.

use std::num::NonZeroUsize;

use windows_sys::Win32::System::Diagnostics::Debug::{RtlAddFunctionTable, RtlDeleteFunctionTable};

use crate::code::seh::{Tables, functions_with_prologs};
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

/// The bytes to load straight after the code: its tables, whose offsets count from the code's base.
pub(crate) fn appendix(code: &Code) -> Result<Vec<u8>, Error> {
    let Tables { functions, infos } = Tables::of(code)?;
    if functions.is_empty() {
        return Ok(Vec::new());
    }
    let infos_offset = table_offset(code) + size_of_val(&functions[..]);
    if u32::try_from(infos_offset + infos.len()).is_err() {
        return Err(Error::new(ErrorKind::Limit, "the unwind tables pass 4 GiB"));
    }
    let mut appendix = vec![0; table_offset(code) - code.bytes.len()];
    for [start, end, info] in functions {
        let fields = [start, end, infos_offset as u32 + info];
        appendix.extend(fields.into_iter().flat_map(u32::to_le_bytes));
    }
    appendix.extend(infos);
    Ok(appendix)
}

/// Where the function table starts, from the code's base.
fn table_offset(code: &Code) -> usize {
    code.bytes.len().next_multiple_of(4)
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
