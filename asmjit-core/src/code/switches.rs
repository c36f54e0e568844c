//! Process-wide requests for more than the bytes, which emitters must know of before any load.

use std::sync::atomic::{AtomicUsize, Ordering};

use once_cell::race::OnceBool;

/// How many `LineDemand`s are alive.
static LINE_DEMANDS: AtomicUsize = AtomicUsize::new(0);

/// Whether an environment variable is set to something other than nothing or `0`.
pub(crate) fn switched_on(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0")
}

/// Whether every listing is to be printed.
pub(super) fn logs() -> bool {
    static LOGS: OnceBool = OnceBool::new();
    LOGS.get_or_init(|| switched_on("ASMJIT_LOG"))
}

/// Whether the environment asks that debuggers see all generated code.
pub(crate) fn debug_switched_on() -> bool {
    static ON: OnceBool = OnceBool::new();
    ON.get_or_init(|| switched_on("ASMJIT_DEBUG"))
}

/// Whether code generated now may be shown to a debugger, and so should keep its source lines.
#[inline]
pub(crate) fn lines_wanted() -> bool {
    debug_switched_on() || LINE_DEMANDS.load(Ordering::Relaxed) != 0
}

/// Makes `lines_wanted` true for as long as it lives.
#[derive(Debug)]
pub(crate) struct LineDemand(());

impl LineDemand {
    pub fn new() -> Self {
        LINE_DEMANDS.fetch_add(1, Ordering::Relaxed);
        Self(())
    }
}

impl Drop for LineDemand {
    fn drop(&mut self) {
        LINE_DEMANDS.fetch_sub(1, Ordering::Relaxed);
    }
}
