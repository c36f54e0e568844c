//! Unix other than Linux, where only the process's own unwinder is told.

use super::unwinder::{Frames, Table};
use crate::{Code, Error};

/// What the unwinder knows of one loaded `Code`, until this is dropped.
pub(crate) struct Registration {
    _frames: Box<Frames>,
}

impl Registration {
    pub fn retires_address(&self) -> bool {
        false
    }
}

pub(crate) fn appendix(_: &Code) -> Result<Vec<u8>, Error> {
    Ok(Vec::new())
}

pub(super) unsafe fn register(
    code: &Code,
    address: usize,
    _debug: bool,
    _perf: bool,
) -> Result<Option<Registration>, Error> {
    if !code.unwinds {
        return Ok(None);
    }
    // SAFETY: the code stays at its address until the registration is dropped.
    let _frames = Box::new(unsafe { Table::of(code, address)?.register() });
    Ok(Some(Registration { _frames }))
}
