//! gdb, the process's own unwinder and perf, on Linux.

mod cfi;
mod dwarf;
mod elf;
mod format;
mod gdb;
mod perf;
mod symbol;
mod unwinder;

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::runtime::at_fork::AtFork;
use crate::{Code, Error, ErrorKind};

/// Held for every change to what any tool knows, and across `fork`, so that a child finds neither
/// a half-made change nor the unwinder's lock taken.
static LOCK: Mutex<perf::Map> = Mutex::new(perf::Map::new());

/// What the tools know of one loaded `Code`, until this is dropped.
pub(crate) struct Registration(Box<Entries>);

struct Entries {
    debug: Option<(gdb::Entry, unwinder::Frames)>,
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
        self.0.debug = None;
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
    if (debug || perf) && !code.bytes.is_empty() {
        announce(code, address, debug, perf).map(Some)
    } else {
        Ok(None)
    }
}

#[cold]
fn announce(code: &Code, address: usize, debug: bool, perf: bool) -> Result<Registration, Error> {
    let symbols = symbol::all(code, address);
    let describe = || {
        let mut sections = dwarf::sections(code, address, &symbols)?;
        sections.push((".debug_frame", cfi::debug_frame(code, address)?));
        let file = elf::file(address, code.bytes.len(), &symbols, &sections);
        Ok((file, cfi::eh_frames(code, address)?))
    };
    let description = debug.then(describe).transpose().map_err(dwarf_error)?;

    FORK_HANDLERS.install()?;
    let mut map = lock();
    if perf {
        map.insert(address, &symbols)?;
    }
    Ok(Registration(Box::new(Entries {
        // SAFETY: the lock is held here, and in `Registration::drop`.
        debug: description.map(|(file, frames)| unsafe {
            (gdb::Entry::new(file), unwinder::Frames::new(frames))
        }),
        profiled: perf.then_some(address),
    })))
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
