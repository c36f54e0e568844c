//! What loaders, debuggers and unwinders need to know of a generated function.

#![cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86", target_arch = "x86_64"))),
    allow(dead_code, reason = "other hosts have fewer tools")
)]

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use crate::error::Site;

/// One function of a `Code`.
#[derive(Clone, Debug)]
pub(crate) struct FunctionInfo {
    /// The user's name for it; empty if it has none.
    pub name: Cow<'static, str>,
    pub site: Site,
    /// The offsets of its instructions. It is entered at the first.
    pub range: Range<u32>,
    /// Its convention is C, and the target's C is not this host's.
    pub foreign_c: bool,
}

impl FunctionInfo {
    /// What tools call a function without a name: an identifier, so that gdb takes it unquoted.
    pub fn default_name(&self) -> String {
        let file = Path::new(self.site.file()).file_stem().unwrap_or_default();
        let file = (file.to_string_lossy()).replace(|c: char| !c.is_alphanumeric(), "_");
        format!("jit_fn_{file}_{}", self.site.line())
    }
}

/// The instructions from `offset` up to the next entry came from `site`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SourceLine {
    pub offset: u32,
    pub site: Site,
}

/// What the instruction that ends at `offset` did to the frame.
///
/// A function has one prolog, at its start, and any number of epilogs, each of which ends in a
/// return or a jump. One that more code follows is followed by `Resume`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameStep {
    pub offset: u32,
    pub change: FrameChange,
}

/// A change to the frame. Registers have their hardware numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FrameChange {
    /// Pushed a general-purpose register.
    Push(u8),
    /// Copied the stack pointer to the frame pointer, straight after pushing that. From here to
    /// its `Pop` the stack pointer may also move without a step: to align, probe or call.
    SetFramePointer,
    /// Pointed a register this many bytes below the stack pointer, which then moves without steps
    /// until the `Allocate`. Never in code for Windows.
    Aim { register: u8, bytes: u32 },
    /// Lowered the stack pointer by this many bytes.
    Allocate(u32),
    /// Stored a vector register's low 16 bytes this far below the caller's stack pointer as it was
    /// before the call. The saves lie just below the pushed registers.
    SaveVector { register: u8, depth: u32 },
    /// Raised the stack pointer to the pushed registers.
    Release,
    /// Popped a general-purpose register.
    Pop(u8),
    /// Left the function. From here on, the frame is again as the prolog left it.
    Resume,
}

impl FrameChange {
    pub fn is_in_prolog(self) -> bool {
        !matches!(self, Self::Release | Self::Pop(_) | Self::Resume)
    }
}
