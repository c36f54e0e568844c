//! What loaders, debuggers and unwinders need to know of a generated function.

#![cfg_attr(
    not(all(target_os = "linux", feature = "aarch64")),
    allow(
        dead_code,
        reason = "other hosts have fewer tools, and each architecture has its own steps"
    )
)]

use std::borrow::Cow;
use std::ops::{Deref, Range};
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
}

/// The functions of a `Code`. Most code has only one, which then needs no allocation.
#[derive(Clone)]
pub(crate) enum Functions {
    One(FunctionInfo),
    Many(Box<[FunctionInfo]>),
}

impl Default for Functions {
    #[inline]
    fn default() -> Self {
        Self::Many(Box::default())
    }
}

impl Deref for Functions {
    type Target = [FunctionInfo];

    #[inline]
    fn deref(&self) -> &[FunctionInfo] {
        match self {
            Self::One(function) => std::slice::from_ref(function),
            Self::Many(functions) => functions,
        }
    }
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
///
/// A machine whose calls push the return address uses the steps from `Push` to `Pop`. One with a
/// link register uses `Aim`, `Allocate`, and those from `Save` to `Rewind`.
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
    /// Stored registers. All saves come before `PointFrame`, as Windows finds them from the stack
    /// pointer.
    Save(Saved),
    /// Undid that `Save`.
    Restore(Saved),
    /// Pointed the frame pointer this many bytes above the stack pointer. From here to a `Rewind`
    /// the stack pointer may also move without a step.
    PointFrame(u32),
    /// Raised the stack pointer by this many bytes.
    Deallocate(u32),
    /// Set the stack pointer, from the frame pointer, to what it was at `PointFrame`.
    Rewind,
    /// Left the function. From here on, the frame is again as the prolog left it.
    Resume,
}

impl FrameChange {
    pub fn is_in_prolog(self) -> bool {
        use FrameChange::*;
        !matches!(
            self,
            Release | Pop(_) | Restore(_) | Deallocate(_) | Rewind | Resume
        )
    }
}

/// One register on the stack, or two that follow each other there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Saved {
    pub kind: SavedKind,
    pub first: u8,
    pub second: Option<u8>,
    /// From the stack pointer. If it is negative, the save also lowers the stack pointer to there,
    /// and the restore raises it again.
    pub offset: i16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SavedKind {
    General,
    /// The low 8 bytes of a vector register.
    Double,
    /// Its low 16 bytes.
    Vector,
}
