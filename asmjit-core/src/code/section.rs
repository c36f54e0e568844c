//! What every assembler has: the bytes so far, their labels, the listing and the first error.
//!
//! `data` adds the directives, and `finish` turns it all into a `Code`. An assembler calls what is
//! large from functions that are not inlined, so that it is compiled here and not in each user's
//! crate.

use std::collections::BTreeMap;

use super::Cause;
use super::fixup::Fixup;
use super::{
    Binding, Buffer, FixupValue, Imports, Isa, JumpKind, Label, Labels, Layout, Listing, Machine,
    Pool, Position, logs,
};
use crate::error::Site;
use crate::handle::Stamp;
use crate::{Error, ErrorKind};

/// Code in the making, for the instruction set `I`.
pub(crate) struct Section<I: Isa> {
    /// Encoders append to it.
    pub buffer: Buffer,
    pub(super) labels: Labels,
    pub(super) layout: Layout,
    pub(super) pool: Pool,
    pub(super) fixups: Vec<Fixup<I>>,
    pub(super) imports: Option<Box<Imports>>,
    /// The address that each veneer leads to, by its label.
    pub(super) veneers: BTreeMap<u32, u64>,
    /// The label of each, and how many addresses it has.
    pub(super) address_tables: Vec<(u32, u32)>,
    pub(super) machine: Machine,
    /// The first line that put an address of this process in the code.
    pub(super) bound_at: Option<Site>,
    /// Present if the user or `ASMJIT_LOG` wants one.
    pub(super) listing: Option<Box<Listing>>,
    /// The user wants one.
    pub(super) keeps_listing: bool,
    pub(super) error: Option<Error>,
}

impl<I: Isa> Section<I> {
    #[inline]
    pub fn new(machine: Machine) -> Self {
        Self {
            buffer: Buffer::default(),
            labels: Labels::new(),
            layout: Layout::default(),
            pool: Pool::default(),
            fixups: Vec::new(),
            imports: None,
            veneers: BTreeMap::new(),
            address_tables: Vec::new(),
            machine,
            bound_at: None,
            listing: logs().then(Box::default),
            keeps_listing: false,
            error: None,
        }
    }

    /// Where the next byte goes.
    #[inline]
    pub fn position(&self) -> Position {
        self.layout.position(self.buffer.len())
    }

    /// Whether `add_jump` would allocate nothing.
    #[inline]
    pub fn has_room_for_jump(&self) -> bool {
        self.layout.has_room()
    }

    /// Has `finish` size the short jump that was just emitted, to the label of this index.
    #[inline]
    pub fn add_jump(&mut self, kind: JumpKind, length: u8, label: u32, site: Option<Site>) {
        let cause = Cause::Jump {
            label,
            kind,
            length,
            site,
        };
        self.layout.add(self.buffer.len(), cause);
    }

    /// The index of a label that lies `by` bytes after the one of this index.
    #[cfg(feature = "aarch64")]
    pub fn displace_label(&mut self, label: u32, by: i32) -> Result<u32, Error> {
        match by {
            0 => Ok(label),
            _ => self.labels.displace(label, by),
        }
    }

    /// The index of the label of `code`, which jumps to `target`. A jump to it goes straight to
    /// `target` wherever that is in reach.
    #[cfg(feature = "aarch64")]
    pub fn add_veneer(&mut self, code: &[u8], target: u64) -> Result<u32, Error> {
        let label = self.intern(code, 8)?.0.index;
        self.veneers.insert(label, target);
        Ok(label)
    }

    /// Has `finish` leave out each of those jumps that leads to the next instruction.
    #[inline]
    pub fn drop_idle_jumps(&mut self) {
        self.layout.drops_idle_jumps = true;
    }

    /// Has `finish` fill in a field that was emitted, and that lies after all earlier ones.
    #[inline]
    pub fn add_fixup(&mut self, field: Position, value: FixupValue<I>, site: Option<Site>) {
        debug_assert!((self.fixups.last()).is_none_or(|last| last.field.offset < field.offset));
        self.fixups.push(Fixup { field, value, site });
    }

    /// Notes that the code holds an address of this process, which no object file may.
    #[inline]
    pub fn bind_to_process(&mut self, site: Site) {
        if cfg!(feature = "object") {
            self.bound_at.get_or_insert(site);
        }
    }

    /// What was emitted from `start` on, with jumps in their short form and without padding.
    #[cfg(feature = "check")]
    #[allow(dead_code, reason = "only builds with debug assertions check")]
    pub fn bytes_since(&self, start: Position) -> &[u8] {
        &self.buffer.bytes()[start.offset as usize..]
    }

    /// The fields from `start` on that hold the distance to a label: offset, label and addend.
    #[cfg(feature = "check")]
    #[allow(dead_code, reason = "only builds with debug assertions check")]
    pub fn distances_since(&self, start: Position) -> Vec<(u32, u32, i64)> {
        let later = self.fixups.iter().rev();
        let later = later.take_while(|fixup| fixup.field.offset >= start.offset);
        let distance = |fixup: &Fixup<I>| match fixup.value {
            FixupValue::Relative { label, addend, .. } => Some((fixup.field.offset, label, addend)),
            _ => None,
        };
        later.filter_map(distance).collect()
    }

    /// Takes back the bytes, jumps and fix-ups from `start` on. Labels and the listing stay.
    #[cfg(feature = "check")]
    #[allow(dead_code, reason = "only builds with debug assertions check")]
    pub fn truncate(&mut self, start: Position) {
        self.buffer.truncate(start.offset);
        self.layout.truncate(start);
        let is_later = |fixup: &mut Fixup<I>| fixup.field.offset >= start.offset;
        while self.fixups.pop_if(is_later).is_some() {}
    }
}

/// Labels and constants.
impl<I: Isa> Section<I> {
    #[inline]
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The owner of its labels, until the next `finish`.
    #[inline]
    pub fn stamp(&self) -> Stamp {
        self.labels.stamp()
    }

    #[inline]
    pub fn new_label(&mut self, site: Site) -> Label {
        let label = self.labels.create(Binding::Unbound);
        label.unwrap_or_else(|error| {
            self.fail(error.at(site));
            self.labels.label(0)
        })
    }

    /// The index of a label that this section made.
    #[inline]
    pub fn check_label(&self, label: Label) -> Result<usize, Error> {
        self.labels.index(label).map(|index| index as usize)
    }

    #[inline]
    pub fn bind_label(&mut self, label: Label, site: Site) {
        if self.is_listing() || !self.labels.try_place(label, self.position()) {
            self.bind_and_list(label, site);
        }
    }

    /// Binds its label of this index, unless `bind_label` would fail. It lists nothing.
    #[inline]
    pub fn try_bind(&mut self, index: u32) -> bool {
        (self.labels).try_place(self.labels.label(index), self.position())
    }

    #[cold]
    #[inline(never)]
    fn bind_and_list(&mut self, label: Label, site: Site) {
        match self.labels.bind(label, Binding::At(self.position())) {
            Ok(()) if self.is_listing() => self.list_label(label.0.index),
            outcome => self.report(outcome, site),
        }
    }

    /// Binds `label` to wherever `other` is, or will be.
    pub fn bind_alias(&mut self, label: Label, other: Label) {
        let other = self.labels.index(other);
        let bound = other.and_then(|other| {
            self.labels.bind(label, Binding::Alias(other))?;
            self.list(self.position(), |listing| {
                let name = listing.name_of(label.0.index).to_owned();
                format!(".set {name}, {}", listing.name_of(other))
            });
            Ok(())
        });
        if let Err(error) = bound {
            self.fail(error);
        }
    }

    /// Puts `bytes` in the constant pool, once, aligned for the widest load that they fill.
    pub fn pool_constant(&mut self, bytes: &[u8], site: Site) -> Label {
        let alignment = 1 << bytes.len().clamp(1, 64).ilog2();
        self.intern(bytes, alignment).unwrap_or_else(|error| {
            self.fail(error.at(site));
            self.new_label(site)
        })
    }

    /// The label of the pool's entry that holds `bytes`.
    pub fn intern(&mut self, bytes: &[u8], alignment: u16) -> Result<Label, Error> {
        self.pool.intern(bytes, alignment, &mut self.labels)
    }

    /// The label of the import of this name, if there is one.
    pub fn find_import(&self, name: &str) -> Option<Label> {
        self.imports.as_ref()?.find(name)
    }

    /// Makes the newest label stand for the import of this name.
    pub fn add_import(&mut self, name: &str, label: Label, site: Site) {
        let added = self.imports.get_or_insert_default().add(name, label, site);
        self.report(added, site);
    }

    /// If the label of this index stands for a constant, refuses an instruction that `stores` to it,
    /// or whose `read` leaves it. That is an offset and a number of bytes.
    #[inline]
    pub fn check_constant(
        &self,
        label: u32,
        stores: bool,
        read: Option<(i64, u8)>,
    ) -> Result<(), Error> {
        let message = match (self.constant_len(label), read) {
            (Some(_), _) if stores => "a constant is read-only".to_owned(),
            (Some(len), Some((start, read)))
                if start < 0 || start > len as i64 - i64::from(read) =>
            {
                format!("it reads {read} bytes at offset {start} of a constant that has {len}")
            }
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Operand, message))
    }

    /// The length of the constant that the label of this index stands for, if it stands for one.
    #[inline]
    pub fn constant_len(&self, label: u32) -> Option<usize> {
        match self.labels.bindings()[label as usize] {
            Binding::Constant(constant) => Some(self.pool.len_of(constant)),
            _ => None,
        }
    }
}

/// The first error.
impl<I: Isa> Section<I> {
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    #[inline]
    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// Keeps the error, if it is the first.
    #[cold]
    pub fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    /// `fail`, if the outcome is an error.
    #[inline]
    pub fn report(&mut self, outcome: Result<(), Error>, site: Site) {
        if let Err(error) = outcome {
            self.fail(error.at(site));
        }
    }
}

/// The listing.
impl<I: Isa> Section<I> {
    /// Whether the user wants a listing. Returns whether that starts or ends one.
    #[inline]
    pub fn set_listing(&mut self, wanted: bool) -> bool {
        let changes = wanted != self.keeps_listing && !logs();
        self.keeps_listing = wanted;
        if changes {
            self.listing = wanted.then(Box::default);
        }
        changes
    }

    #[inline]
    pub fn is_listing(&self) -> bool {
        self.listing.is_some()
    }

    #[inline]
    pub fn listing(&mut self) -> Option<&mut Listing> {
        self.listing.as_deref_mut()
    }

    /// Names a label in the listing. Call it straight after making the label.
    #[inline]
    pub fn label_name(&mut self, label: Label, name: &str) {
        if let Some(listing) = &mut self.listing
            && let Ok(index) = self.labels.index(label)
        {
            listing.name(index, name, I::is_reserved, I::NAME_SEPARATOR);
        }
    }

    /// Adds a line that has only a comment.
    pub fn comment(&mut self, text: &str) {
        self.list(self.position(), |_| String::new());
        self.annotate(text);
    }

    /// Adds to the comment on the last line.
    pub fn annotate(&mut self, text: &str) {
        if let Some(listing) = &mut self.listing {
            listing.annotate(text);
        }
    }

    /// Adds the line for what was emitted at `start`.
    #[inline]
    pub(super) fn list(&mut self, start: Position, line: impl FnOnce(&mut Listing) -> String) {
        if let Some(listing) = &mut self.listing {
            let text = line(listing);
            listing.push(start, text);
        }
    }

    #[cold]
    pub(super) fn list_label(&mut self, index: u32) {
        self.list(self.position(), |listing| {
            format!("{}:", listing.name_of(index))
        });
    }
}
