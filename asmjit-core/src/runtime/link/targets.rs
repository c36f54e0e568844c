//! What a link is, without its type.
//!
//! Handles own the `Targets`. Those and all code that calls through the link own the `Gate`, which
//! points back only weakly. So code that links lead round in a circle does not own itself.

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, ThreadId};

use crate::error::Site;
use crate::runtime::{JitFn, host};
use crate::{Error, ErrorKind};

/// A function of the link's type.
pub(super) type Target = JitFn<(), ()>;

pub(super) type Generator = Box<dyn FnOnce() -> Result<Target, Error> + Send>;

/// The part of a link that code holds.
#[repr(C)]
pub(super) struct Gate {
    /// First, so that its address is the gate's.
    cell: host::Cell,
    pub targets: Weak<Targets>,
    /// Where the link was made.
    site: Site,
}

/// The part of a link that handles hold.
pub(super) struct Targets {
    pub gate: Arc<Gate>,
    /// No code of the user's runs under this lock, not even a destructor.
    state: Mutex<State>,
    /// A generator has ended, or no longer matters.
    changed: Condvar,
}

struct State {
    current: Current,
    /// Some thread may still run these.
    old: Vec<Target>,
}

/// The cell leads to the detour, unless this is `Ready`.
enum Current {
    None,
    Lazy(Generator),
    Generating(ThreadId),
    Failed(Error),
    Ready(Target),
}

impl Targets {
    pub fn new(site: Site) -> Arc<Self> {
        Arc::new_cyclic(|targets| Self {
            gate: Arc::new(Gate {
                cell: host::Cell::new(prepare),
                targets: targets.clone(),
                site,
            }),
            state: Mutex::new(State {
                current: Current::None,
                old: Vec::new(),
            }),
            changed: Condvar::new(),
        })
    }

    pub fn set(&self, target: Target) {
        self.replace(Current::Ready(target), |_| true);
    }

    pub fn set_lazy(&self, generator: Generator) {
        self.replace(Current::Lazy(generator), |_| true);
    }

    pub fn take_old(&self) -> Vec<Target> {
        std::mem::take(&mut self.lock().old)
    }

    /// The current target, which is generated now if it is lazy.
    pub fn get(&self) -> Result<Option<Target>, Error> {
        let mut state = self.lock();
        loop {
            match state.current {
                Current::None => return Ok(None),
                Current::Ready(ref target) => return Ok(Some(target.clone())),
                Current::Failed(ref error) => return Err(error.clone()),
                Current::Generating(thread) if thread == thread::current().id() => {
                    return Err(self.failure("it needs the link's target itself"));
                }
                Current::Generating(_) => {
                    state = (self.changed.wait(state)).unwrap_or_else(PoisonError::into_inner);
                }
                Current::Lazy(_) => {
                    let generating = Current::Generating(thread::current().id());
                    let lazy = std::mem::replace(&mut state.current, generating);
                    drop(state);
                    if let Current::Lazy(generator) = lazy {
                        self.generate(generator);
                    }
                    state = self.lock();
                }
            }
        }
    }

    /// Whatever was set in the meantime wins over the generator's outcome.
    fn generate(&self, generator: Generator) {
        let me = thread::current().id();
        let is_wanted = |current: &Current| matches!(*current, Current::Generating(id) if id == me);
        // The generator is gone afterwards, so nothing sees it in a broken state.
        match panic::catch_unwind(AssertUnwindSafe(generator)) {
            Ok(Ok(target)) => self.replace(Current::Ready(target), is_wanted),
            Ok(Err(error)) => self.replace(Current::Failed(error), is_wanted),
            Err(panic) => {
                self.replace(Current::Failed(self.failure("it panicked")), is_wanted);
                panic::resume_unwind(panic);
            }
        }
    }

    fn replace(&self, next: Current, is_wanted: impl FnOnce(&Current) -> bool) {
        let entry = match &next {
            Current::Ready(target) => target.publish(),
            _ => host::Cell::detour(),
        };
        let mut state = self.lock();
        if !is_wanted(&state.current) {
            return;
        }
        self.gate.cell.entry.store(entry, Ordering::Release);
        match std::mem::replace(&mut state.current, next) {
            Current::Ready(target) => state.old.push(target),
            Current::Generating(_) => self.changed.notify_all(),
            unused => drop((state, unused)),
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn failure(&self, why: &str) -> Error {
        let message = format!("the generator of a lazy link gave no target, as {why}");
        Error::new(ErrorKind::Function, message).at(self.gate.site)
    }
}

impl Drop for Targets {
    /// Runs before the targets are dropped, so that no later call finds one.
    fn drop(&mut self) {
        (self.gate.cell.entry).store(host::Cell::detour(), Ordering::SeqCst);
    }
}

impl Gate {
    /// The error for a link whose `get` gives nothing.
    pub fn no_target(&self) -> Error {
        let message = match self.targets.strong_count() {
            0 => "the link has no target, as its last handle was dropped",
            _ => "the link has no target yet; `set` one before the first call",
        };
        Error::new(ErrorKind::Function, message).at(self.site)
    }
}

/// Runs when a call finds the detour in the cell. If it returns, the call tries the cell again.
///
/// # Safety
///
/// `cell` is the address of a `Gate`.
unsafe extern "C-unwind" fn prepare(cell: *const host::Cell) {
    // SAFETY: the calling code owns the gate.
    let gate = unsafe { &*cell.cast::<Gate>() };
    match gate.targets.upgrade().map_or(Ok(None), |all| all.get()) {
        Ok(Some(_)) => {}
        Ok(None) => {
            // Not `eprintln!`, whose text a test harness would hold back and lose.
            _ = writeln!(std::io::stderr(), "asmjit: {}", gate.no_target());
            std::process::abort();
        }
        Err(error) => panic!("the lazy link of {} has no target: {error}", gate.site),
    }
}
