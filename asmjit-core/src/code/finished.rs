//! Finished machine code, not yet at any address.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::{
    FrameStep, FunctionInfo, Label, PatchLimits, Relocated, Relocation, SourceLine, listing,
};
use crate::handle::Stamp;
use crate::{Error, ErrorKind};

/// What `finish` returns: the bytes, and what it takes to place them at an address.
pub struct Code {
    /// The code and its data, for base 0.
    pub(crate) bytes: Vec<u8>,
    /// The power of two that the base must be a multiple of.
    pub(crate) alignment: usize,
    /// The last address of the target's address space.
    pub(crate) last_address: u64,
    /// The owner of the labels.
    pub(crate) stamp: Stamp,
    /// Each label's offset, or `u32::MAX` if it is unbound.
    pub(crate) label_offsets: Vec<u32>,
    /// The `Compiler`'s functions, by ascending offset. An `Assembler` has none.
    pub(crate) functions: Vec<FunctionInfo>,
    /// The steps of every prolog and epilog, by ascending offset.
    pub(crate) frame_steps: Vec<FrameStep>,
    /// Apart, so that a small function's `Code` is quick to move and to drop.
    pub(crate) uncommon: Option<Box<Uncommon>>,
}

/// The parts that most `Code` lacks.
#[derive(Default)]
pub(crate) struct Uncommon {
    /// By ascending offset.
    pub relocations: Vec<Relocation>,
    /// Why this process cannot run the code: another mode, or an instruction that the CPU lacks.
    pub unloadable: Option<Error>,
    pub listing: Option<String>,
    /// The offset at which each line of the listing starts.
    pub listing_offsets: Vec<u32>,
    /// By ascending offset. Empty unless a debugger was asked for when the code was generated.
    pub lines: Vec<SourceLine>,
    /// Loaded code that this code calls, and so keeps alive.
    pub callees: Vec<Arc<dyn Any + Send + Sync>>,
    patch_limits: Option<PatchLimits>,
}

impl Code {
    #[inline]
    pub(crate) fn uncommon(&self) -> &Uncommon {
        static NONE: Uncommon = Uncommon {
            relocations: Vec::new(),
            unloadable: None,
            listing: None,
            listing_offsets: Vec::new(),
            lines: Vec::new(),
            callees: Vec::new(),
            patch_limits: None,
        };
        self.uncommon.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn uncommon_mut(&mut self) -> &mut Uncommon {
        self.uncommon.get_or_insert_default()
    }

    /// The steps of one function's prolog and epilog.
    #[allow(dead_code, reason = "some hosts have no tools")]
    pub(crate) fn frame_steps_of(&self, function: &FunctionInfo) -> &[FrameStep] {
        let after = |offset| {
            self.frame_steps
                .partition_point(|step| step.offset <= offset)
        };
        &self.frame_steps[after(function.range.start)..after(function.range.end)]
    }

    /// The code and its data, as they must be at address 0.
    ///
    /// Code that holds no address of a label and no branch to a fixed address runs anywhere.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The largest alignment that `align` or a constant asked for, at most 4096.
    ///
    /// Alignment is measured from the first byte, so place the code at a multiple of this.
    pub fn alignment(&self) -> usize {
        self.alignment
    }

    /// The code and its data, as they must be at address `base`. The length does not change.
    ///
    /// # Errors
    ///
    /// The code would pass the end of the target's address space.
    pub fn relocate(&self, base: u64) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; self.bytes.len()];
        self.relocate_into(base, &mut bytes)?;
        Ok(bytes)
    }

    /// Writes the code as it must be at address `base` into `out`, which is as long as `bytes`.
    #[inline]
    pub(crate) fn relocate_into(&self, base: u64, out: &mut [u8]) -> Result<(), Error> {
        let size = self.bytes.len();
        let last = base.checked_add(size.saturating_sub(1) as u64);
        if last.is_none_or(|last| last > self.last_address) {
            let message = format!(
                "{size} bytes of code at {base:#x} pass the target's last address, {:#x}",
                self.last_address
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        out.copy_from_slice(&self.bytes);
        for relocation in &self.uncommon().relocations {
            relocation.apply(base, out);
        }
        Ok(())
    }

    /// The offset of a label or a `Func`; `None` if it is unbound, belongs to other code, or is
    /// in a part of a `Compiler`'s function that no path leads to.
    #[inline]
    pub fn offset_of(&self, place: impl Into<Label>) -> Option<usize> {
        let index = place.into().0.index_in(self.stamp)?;
        let offset = *self.label_offsets.get(index)?;
        (offset != u32::MAX).then_some(offset as usize)
    }

    /// The code as text that GNU `as` reads, if the emitter was told to `set_listing`.
    pub fn listing(&self) -> Option<&str> {
        self.uncommon().listing.as_deref()
    }

    /// The listing, with each line's offset and bytes in a comment in front of it.
    pub fn listing_with_bytes(&self) -> Option<String> {
        let text = self.listing()?;
        Some(listing::with_bytes(
            text,
            &self.uncommon().listing_offsets,
            &self.bytes,
        ))
    }

    /// Replaces the bytes that start at a label. They are copied as they are for every base, and
    /// the listing keeps the text of what they replace.
    ///
    /// ```
    /// use asmjit::x86::{Assembler, Emitter, Target};
    ///
    /// let mut a = Assembler::new(Target::X64);
    /// let (hook, rest) = (a.label(), a.label());
    /// a.bind(hook);
    /// a.nop();
    /// a.bind(rest);
    /// a.ret();
    /// let mut code = a.finish()?;
    /// code.overwrite(hook, &[0xCC])?;
    /// assert_eq!(code.bytes(), [0xCC, 0xC3]);
    /// assert!(code.overwrite(hook, &[0x0F, 0x0B]).is_err());
    /// # Ok::<(), asmjit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The label is not bound in this code, or the bytes would pass the next label or the code's
    /// end, or would cover just a part of an address that `relocate` rewrites. Nothing changes then.
    #[track_caller]
    pub fn overwrite(&mut self, label: Label, bytes: &[u8]) -> Result<(), Error> {
        let site = std::panic::Location::caller();
        let refuse = |kind, message| Err(Error::new(kind, message).at(site));
        if label.0.stamp != self.stamp {
            return refuse(ErrorKind::ForeignHandle, "the label belongs to other code");
        }
        let Some(offset) = self.offset_of(label) else {
            return refuse(ErrorKind::Label, "the label was never bound");
        };
        let parts = self.uncommon.get_or_insert_default();
        let limits = || PatchLimits::new(&self.label_offsets, self.bytes.len());
        let patch = (parts.patch_limits.get_or_insert_with(limits))
            .range(offset, bytes.len())
            .map_err(|error| error.at(site))?;
        let before = |at| (parts.relocations).partition_point(|field| field.range().start < at);
        let covered = before(patch.start)..before(patch.end);
        let covered = &mut parts.relocations[covered];
        if covered
            .last()
            .is_some_and(|last| patch.end < last.range().end)
        {
            let message = "the patch ends inside an address that depends on the code's base";
            return refuse(ErrorKind::Limit, message);
        }
        for relocation in covered {
            (relocation.size, relocation.value) = (0, Relocated::Overwritten);
        }
        self.bytes[patch].copy_from_slice(bytes);
        Ok(())
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Code")
            .field("len", &self.bytes.len())
            .field("alignment", &self.alignment)
            .finish_non_exhaustive()
    }
}
