//! What a link is, without its type.
//!
//! Handles own the `Targets`. Those and all code that calls through the link own the `Gate`, which
//! points back only weakly. So code that links lead round in a circle does not own itself.

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::thread::{self, ThreadId};

use crate::code::GlobalRegisters;
use crate::error::Site;
use crate::runtime::{JitFn, host};
use crate::{Error, ErrorKind};

/// A function of the link's type.
pub(super) type Target = JitFn<(), ()>;

pub(super) type Generator = Box<dyn FnOnce() -> Result<Target, Error> + Send>;

/// The part of a link that code holds.
#[repr(C)]
pub(crate) struct Gate {
    /// First, so that its address is the gate's.
    cell: host::Cell,
    pub(super) targets: Weak<Targets>,
    /// Those of the first target or caller, if the convention shares them.
    globals: Option<OnceLock<GlobalRegisters>>,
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
    pub fn new(shares_globals: bool, site: Site) -> Arc<Self> {
        Arc::new_cyclic(|targets| Self {
            gate: Arc::new(Gate {
                cell: host::Cell::new(prepare),
                targets: targets.clone(),
                globals: shares_globals.then(OnceLock::new),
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
        self.replace(self.admit(target), |_| true);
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
            Ok(Ok(target)) => self.replace(self.admit(target), is_wanted),
            Ok(Err(error)) => self.replace(Current::Failed(error), is_wanted),
            Err(panic) => {
                self.replace(Current::Failed(self.failure("it panicked")), is_wanted);
                panic::resume_unwind(panic);
            }
        }
    }

    fn admit(&self, target: Target) -> Current {
        if self.gate.agree_on(target.globals()) == target.globals() {
            return Current::Ready(target);
        }
        let message = "the target's code has other globals than the link's callers or earlier \
                       targets; declare the same globals in all of them";
        Current::Failed(Error::new(ErrorKind::Function, message).at(self.gate.site))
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
    /// The globals that callers and targets must have. The first to ask decides.
    pub fn agree_on(&self, own: GlobalRegisters) -> GlobalRegisters {
        let agreed = self.globals.as_ref();
        agreed.map_or(own, |agreed| *agreed.get_or_init(|| own))
    }

    /// The error for a link whose `get` gives nothing.
    pub(super) fn no_target(&self) -> Error {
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
        Err(error) => panic!("the link of {} has no target: {error}", gate.site),
    }
}
