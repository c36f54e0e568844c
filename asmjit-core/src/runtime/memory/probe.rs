//! Finds out whether code can be written through a second view.
//!
//! An emulator keeps its translation of code until it sees a write to it, and many watch only the
//! address from which the code ran.

use std::{io, mem, ptr};

use once_cell::race::OnceBool;

use super::os::{self, View};
use crate::runtime::cpu;

/// Without a lock, which a forked child could inherit while it is held.
static SEES_WRITES: OnceBool = OnceBool::new();

/// `os::map_twice`, unless this process would run stale code from such memory.
pub fn map_twice(len: usize) -> io::Result<(View, View)> {
    if SEES_WRITES.get() != Some(false) {
        let (executable, writable) = os::map_twice(len)?;
        if SEES_WRITES.get_or_init(|| sees_writes(&executable, &writable)) {
            return Ok((executable, writable));
        }
    }
    Err(io::ErrorKind::Unsupported.into())
}

/// Runs two functions in turn at the start of new memory, and leaves it as it was.
fn sees_writes(executable: &View, writable: &View) -> bool {
    let write = |code: [u8; 10]| {
        // SAFETY: a view has at least a page, and nobody else knows of this one yet.
        unsafe { ptr::write_volatile(writable.start().cast(), code) };
        os::announce_code(executable.start().addr(), code.len());
        cpu::serialize_portably();
    };
    let returns = |value: u8| {
        // `endbr64` or `endbr32`; `mov eax, value`; `ret`.
        let pad = if size_of::<usize>() == 8 { 0xFA } else { 0xFB };
        write([0xF3, 0x0F, 0x1E, pad, 0xB8, value, 0, 0, 0, 0xC3]);
        // SAFETY: only an x86 host allocates, and this code or its stale twin is such a function.
        unsafe { mem::transmute::<*mut u8, extern "C" fn() -> u8>(executable.start())() == value }
    };
    let seen = returns(1) && returns(2);
    write([0; _]);
    seen
}
