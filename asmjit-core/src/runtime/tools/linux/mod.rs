//! gdb, the process's own unwinder and perf, on Linux.

mod dwarf;
mod elf;
mod format;
mod gdb;
mod perf;
mod symbol;

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::{Mutex, MutexGuard, PoisonError};

use gimli::LittleEndian;
use gimli::write::DebugFrame;

use super::unwinder::{Frames, Table};
use crate::code::cfi::{self, Reader};
use crate::runtime::at_fork::AtFork;
use crate::{Code, Error, ErrorKind};

/// Held for every change to what any tool knows, and across `fork`, so that a child finds neither
/// a half-made change nor the unwinder's lock taken.
static LOCK: Mutex<perf::Map> = Mutex::new(perf::Map::new());

/// What the tools know of one loaded `Code`, until this is dropped.
pub(crate) struct Registration(Box<Entries>);

struct Entries {
    debugged: Option<gdb::Entry>,
    frames: Option<Frames>,
    /// The key in the perf map.
    profiled: Option<usize>,
}

impl Registration {
    /// Whether the code's addresses must never be used again. A perf map cannot take a name back,
    /// so later code at the same address would be profiled as this.
    pub fn retires_address(&self) -> bool {
        self.0.profiled.is_some()
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut map = lock();
        (self.0.debugged, self.0.frames) = (None, None);
        if let Some(address) = self.0.profiled {
            map.remove(address);
        }
    }
}

/// The bytes to load straight after the code: none.
#[inline]
pub(crate) fn appendix(_: &Code) -> Result<Vec<u8>, Error> {
    Ok(Vec::new())
}

#[inline]
pub(super) unsafe fn register(
    code: &Code,
    address: usize,
    debug: bool,
    perf: bool,
) -> Result<Option<Registration>, Error> {
    if (debug || perf || code.unwinds) && !code.bytes.is_empty() {
        announce(code, address, debug, perf).map(Some)
    } else {
        Ok(None)
    }
}

#[cold]
fn announce(code: &Code, address: usize, debug: bool, perf: bool) -> Result<Registration, Error> {
    let symbols = (debug || perf).then(|| symbol::all(code, address));
    let symbols = symbols.unwrap_or_default();
    let file = debug.then(|| describe(code, address, &symbols));
    let file = file.transpose().map_err(dwarf_error)?;
    let table = (debug || code.unwinds).then(|| Table::of(code, address));
    let table = table.transpose()?;

    FORK_HANDLERS.install()?;
    let mut map = lock();
    if perf {
        map.insert(address, &symbols)?;
    }
    Ok(Registration(Box::new(Entries {
        // SAFETY: the lock is held here, and in `Registration::drop`.
        debugged: file.map(|file| unsafe { gdb::Entry::new(file) }),
        // SAFETY: the code stays at its address until the registration is dropped.
        frames: table.map(|table| unsafe { table.register() }),
        profiled: perf.then_some(address),
    })))
}

/// The ELF file that tells gdb of the code.
fn describe(
    code: &Code,
    address: usize,
    symbols: &[symbol::Symbol],
) -> gimli::write::Result<Vec<u8>> {
    let mut frames = DebugFrame(format::Section::new(LittleEndian));
    cfi::table(code, Reader::Debugger, cfi::loaded_at(address)).write_debug_frame(&mut frames)?;
    let mut sections = dwarf::sections(code, address, symbols)?;
    sections.push((".debug_frame", frames.0.into_vec()));
    Ok(elf::file(address, code.bytes.len(), symbols, &sections))
}

fn dwarf_error(error: gimli::write::Error) -> Error {
    let message = format!("cannot describe the code to debuggers: {error}");
    Error::new(ErrorKind::Internal, message)
}

fn lock() -> MutexGuard<'static, perf::Map> {
    LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

static FORK_HANDLERS: AtFork = AtFork::new(before_fork, in_parent, in_child);

thread_local! {
    /// Has no destructor, so that it is still there for a thread that forks as it ends.
    static HELD: Cell<Option<ManuallyDrop<MutexGuard<'static, perf::Map>>>> = const { Cell::new(None) };
}

extern "C" fn before_fork() {
    HELD.set(HELD.take().or_else(|| Some(ManuallyDrop::new(lock()))));
}

extern "C" fn in_parent() {
    drop(HELD.take().map(ManuallyDrop::into_inner));
}

extern "C" fn in_child() {
    if let Some(mut map) = HELD.take().map(ManuallyDrop::into_inner) {
        map.write_inherited();
    }
}
