//! Code at its address.

use std::any::Any;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::memory::{Allocation, Epoch, Pool};
use super::tools::{self, Registration, Tools};
use crate::code::GlobalRegisters;
use crate::{Code, Error};

/// What a `Module` and its `JitFn`s share.
pub(super) struct Loaded {
    /// Declared before `memory`, so that the tools forget the code before it is freed.
    _registration: Option<Registration>,
    pub memory: Allocation,
    /// The latest of its own memory and that of all code that it calls.
    pub epoch: Epoch,
    uncommon: Option<Box<Uncommon>>,
}

/// What most code has none of.
struct Uncommon {
    /// A panic may come out of it.
    unwinds: bool,
    globals: GlobalRegisters,
    foreign_entries: Vec<u32>,
    listing: Option<String>,
    /// The other `Loaded`s that this code calls, and all else that it keeps.
    callees: Vec<Arc<dyn Any + Send + Sync>>,
}

/// Like a function pointer: what the code keeps is reached only by an `unsafe` call.
impl RefUnwindSafe for Loaded {}

impl Loaded {
    #[inline]
    pub fn new(code: &Code, pool: &Pool, tools: &Tools) -> Result<Arc<Self>, Error> {
        code.machine.check_is_host()?;
        if let Some(reason) = &code.uncommon().unloadable {
            return Err(reason.clone());
        }
        code.check_bound()?;
        let appendix = tools::appendix(code)?;
        let len = code.bytes.len() + appendix.len();
        let mut memory = pool.allocate(len, code.alignment(), |address, bytes| {
            let (for_code, for_appendix) = bytes.split_at_mut(code.bytes.len());
            for_appendix.copy_from_slice(&appendix);
            code.relocate_into(address as u64, for_code)
        })?;
        // SAFETY: the code and its appendix are there, and the registration is dropped first.
        let registration = unsafe { tools.register(code, memory.address())? };
        if registration
            .as_ref()
            .is_some_and(Registration::retires_address)
        {
            memory.retire_on_drop();
        }
        let (uncommon, mut epoch) = (code.unwinds || code.uncommon.is_some(), memory.epoch);
        let uncommon = uncommon.then(|| Uncommon::of(code));
        if let Some(parts) = &uncommon {
            epoch = parts.latest_epoch(epoch);
        }
        Ok(Arc::new(Self {
            _registration: registration,
            epoch,
            memory,
            uncommon,
        }))
    }

    #[inline]
    pub fn globals(&self) -> GlobalRegisters {
        let parts = self.uncommon.as_ref();
        parts.map(|parts| parts.globals).unwrap_or_default()
    }

    #[inline]
    pub fn unwinds(&self) -> bool {
        self.uncommon.as_ref().is_some_and(|parts| parts.unwinds)
    }

    /// As in the `Code`.
    #[inline]
    pub fn foreign_entries(&self) -> &[u32] {
        (self.uncommon.as_ref()).map_or(&[], |parts| &parts.foreign_entries)
    }

    #[inline]
    pub fn address(&self) -> usize {
        self.memory.address()
    }

    pub fn listing(&self) -> Option<&str> {
        self.uncommon.as_ref()?.listing.as_deref()
    }
}

impl Uncommon {
    #[inline(never)]
    fn of(code: &Code) -> Box<Self> {
        let parts = code.uncommon();
        Box::new(Self {
            unwinds: code.unwinds,
            globals: parts.globals,
            foreign_entries: parts.foreign_entries.clone(),
            listing: parts.listing.clone(),
            callees: parts.callees.clone(),
        })
    }

    /// Of `own` and those of the callees.
    #[inline(never)]
    fn latest_epoch(&self, own: Epoch) -> Epoch {
        let callees = self
            .callees
            .iter()
            .filter_map(|callee| callee.downcast_ref::<Loaded>());
        callees.fold(own, |latest, callee| latest.max(callee.epoch))
    }
}

impl Drop for Uncommon {
    /// Frees a chain of callers and callees in a loop, as it may be longer than the stack is deep.
    fn drop(&mut self) {
        while let Some(callee) = self.callees.pop() {
            if let Some(mut callee) = callee.downcast::<Loaded>().ok().and_then(Arc::into_inner)
                && let Some(parts) = &mut callee.uncommon
            {
                self.callees.append(&mut parts.callees);
            }
        }
    }
}
