//! Finished machine code, not yet at any address.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::Offsets;
use super::{
    FrameStep, FunctionInfo, Functions, Import, Label, Machine, PatchLimits, Relocated, Relocation,
    SourceLine, listing,
};
use crate::error::Site;
use crate::handle::Stamp;
use crate::{Error, ErrorKind};

/// What `finish` returns: the bytes, and what it takes to place them at an address.
///
/// A clone has the same labels and functions, and shares the values that the code keeps.
#[derive(Clone)]
pub struct Code {
    /// The code and its data, for base 0.
    pub(crate) bytes: Box<[u8]>,
    /// The power of two that the base must be a multiple of.
    pub(crate) alignment: u16,
    pub(crate) machine: Machine,
    /// It has a call whose signature may unwind.
    pub(crate) unwinds: bool,
    /// The owner of the labels.
    pub(crate) stamp: Stamp,
    /// Each label's offset, or `u32::MAX` if it is unbound.
    pub(crate) label_offsets: Offsets,
    /// The `Compiler`'s functions, by ascending offset. An `Assembler` has none.
    pub(crate) functions: Functions,
    /// The steps of every prolog and epilog, by ascending offset.
    pub(crate) frame_steps: Box<[FrameStep]>,
    /// Apart, so that a small function's `Code` is quick to move and to drop.
    pub(crate) uncommon: Option<Box<Uncommon>>,
}

/// The registers that hold a code's globals, as a bit for each of the allocator's numbers. All code
/// whose `extern "jit"` functions call each other must have the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct GlobalRegisters(pub u64);

/// A table of addresses that the code reaches only by its distance.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "object"), allow(dead_code))]
pub(crate) struct AddressTable {
    pub range: std::ops::Range<u32>,
    /// The fields that hold their distance to it, each with what is added to that.
    pub references: Vec<(u32, i64)>,
    /// The instructions that compute its address, where no field could reach another section.
    pub loads: Vec<std::ops::Range<u32>>,
}

/// The parts that most `Code` lacks.
#[derive(Clone, Default)]
pub(crate) struct Uncommon {
    pub globals: GlobalRegisters,
    /// The first line that put an address of this process in it.
    #[cfg(feature = "object")]
    pub bound_at: Option<Site>,
    /// The ascending entries of the functions whose convention is a C that is not this host's.
    pub foreign_entries: Vec<u32>,
    /// By ascending offset.
    pub relocations: Vec<Relocation>,
    /// Why this process cannot run the code: another mode, or an instruction that the CPU lacks.
    pub unloadable: Option<Error>,
    pub listing: Option<String>,
    /// The offset at which each line of the listing starts.
    pub listing_offsets: Vec<u32>,
    /// By ascending offset. Empty unless a debugger was asked for when the code was generated.
    pub lines: Vec<SourceLine>,
    /// What it keeps alive: loaded code and the cells of links that it calls, and the user's values.
    pub callees: Vec<Arc<dyn Any + Send + Sync>>,
    /// Those that are not bound yet.
    pub imports: Vec<Import>,
    /// By ascending offset. Only object files need them.
    pub address_tables: Vec<AddressTable>,
    /// The names that the user gave to offsets, for an object file.
    #[cfg(feature = "object")]
    pub exports: Vec<(String, u32)>,
    patch_limits: Option<PatchLimits>,
}

// A larger one would be moved by calls of `memcpy`, which a small function's build time shows.
const _: () = assert!(size_of::<Code>() <= 128);

impl Code {
    #[inline]
    pub(crate) fn uncommon(&self) -> &Uncommon {
        static NONE: Uncommon = Uncommon {
            globals: GlobalRegisters(0),
            #[cfg(feature = "object")]
            bound_at: None,
            foreign_entries: Vec::new(),
            relocations: Vec::new(),
            unloadable: None,
            listing: None,
            listing_offsets: Vec::new(),
            lines: Vec::new(),
            callees: Vec::new(),
            imports: Vec::new(),
            address_tables: Vec::new(),
            #[cfg(feature = "object")]
            exports: Vec::new(),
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
    /// Code that holds no address of a label, no branch to a fixed address and no import runs
    /// anywhere.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The largest alignment that `align` or a constant asked for, at most 4096.
    ///
    /// Alignment is measured from the first byte, so place the code at a multiple of this.
    pub fn alignment(&self) -> usize {
        self.alignment.into()
    }

    /// The code and its data, as they must be at address `base`. The length does not change.
    ///
    /// # Errors
    ///
    /// The code has imports, or would pass the end of the target's address space.
    pub fn relocate(&self, base: u64) -> Result<Vec<u8>, Error> {
        self.check_bound()?;
        let mut bytes = vec![0; self.bytes.len()];
        self.relocate_into(base, &mut bytes)?;
        Ok(bytes)
    }

    /// Writes the code as it must be at address `base` into `out`, which is as long as `bytes`.
    #[inline]
    pub(crate) fn relocate_into(&self, base: u64, out: &mut [u8]) -> Result<(), Error> {
        let size = self.bytes.len();
        let last = base.checked_add(size.saturating_sub(1) as u64);
        let limit = u64::MAX >> (64 - 8 * self.machine.pointer_size());
        if last.is_none_or(|last| last > limit) {
            return Err(beyond_addresses(size, base, limit));
        }
        out.copy_from_slice(&self.bytes);
        if self.uncommon.is_some() {
            self.apply_relocations(base, out);
        }
        Ok(())
    }

    #[inline(never)]
    fn apply_relocations(&self, base: u64, out: &mut [u8]) {
        for relocation in &self.uncommon().relocations {
            relocation.apply(base, out);
        }
    }

    /// Refuses code that still has imports.
    #[inline]
    pub(crate) fn check_bound(&self) -> Result<(), Error> {
        self.uncommon().imports.first().map_or(Ok(()), |import| {
            Err(unbound(import, "which has no address yet; use `load_with`"))
        })
    }

    /// A copy whose imports lead to the addresses that `resolve` gives for their names, where
    /// 0 stands for none.
    pub(crate) fn bind(&self, resolve: &mut dyn FnMut(&str) -> usize) -> Result<Self, Error> {
        let mut code = self.clone();
        let imports = std::mem::take(&mut code.uncommon_mut().imports);
        let mut branches = Vec::new();
        for import in &imports {
            let target = resolve(&import.name) as u64;
            if target == 0 {
                return Err(unbound(import, "which the resolver lacks"));
            }
            if let Some((_, slot)) = import.veneer {
                code.bytes[slot as usize..][..8].copy_from_slice(&target.to_le_bytes());
            }
            branches.push((target, import.veneer.map(|(jump, _)| jump)));
        }
        for Relocation { value, .. } in &mut code.uncommon_mut().relocations {
            if let Relocated::Import { index, aim } = *value {
                let (target, veneer) = branches[index as usize];
                *value = Relocated::Branch {
                    target,
                    veneer,
                    aim,
                };
            }
        }
        Ok(code)
    }

    /// The offset of a label or a `Func`; `None` if it is unbound, belongs to other code, or is
    /// in a part of a `Compiler`'s function that no path leads to.
    #[inline]
    pub fn offset_of(&self, place: impl Into<Label>) -> Option<usize> {
        let index = place.into().0.index_in(self.stamp)?;
        let offset = *self.label_offsets.get(index)?;
        (offset != u32::MAX).then_some(offset as usize)
    }

    /// [`offset_of`](Self::offset_of), with the reason if there is none.
    pub(super) fn bound_offset(&self, label: Label, site: Site) -> Result<usize, Error> {
        self.offset_of(label).ok_or_else(|| {
            let (kind, message) = match label.0.stamp == self.stamp {
                true => (ErrorKind::Label, "the label was never bound"),
                false => (ErrorKind::ForeignHandle, "the label belongs to other code"),
            };
            Error::new(kind, message).at(site)
        })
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
        let offset = self.bound_offset(label, site)?;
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
            return Err(Error::new(ErrorKind::Limit, message).at(site));
        }
        for relocation in covered {
            (relocation.size, relocation.value) = (0, Relocated::Overwritten);
        }
        self.bytes[patch].copy_from_slice(bytes);
        Ok(())
    }
}

#[cold]
fn beyond_addresses(size: usize, base: u64, limit: u64) -> Error {
    let message =
        format!("{size} bytes of code at {base:#x} pass the target's last address, {limit:#x}");
    Error::new(ErrorKind::Limit, message)
}

#[cold]
fn unbound(import: &Import, why: &str) -> Error {
    let message = format!("the code imports `{}`, {why}", import.name.escape_debug());
    Error::new(ErrorKind::Symbol, message).at(import.site)
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Code")
            .field("len", &self.bytes.len())
            .field("alignment", &self.alignment)
            .finish_non_exhaustive()
    }
}
