//! Labels, and where each is bound.

use super::Position;
use crate::handle::{Handle, Stamp};
use crate::{Error, ErrorKind};

/// The most labels that one `Code` has.
const MAX_LABELS: usize = 1 << 30;

/// A place in the code. `label` makes one and `bind` places it; jumps may come before or after.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub(crate) Handle);

/// What a label stands for so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Unbound,
    At(Position),
    /// Whatever the label of this index stands for.
    Alias(u32),
    /// The pool's entry of this index, which has no position yet.
    Constant(u32),
}

/// The labels of one emitter since its last `finish`.
pub(crate) struct Labels {
    stamp: Stamp,
    bindings: Vec<Binding>,
    has_aliases: bool,
    /// The labels that stand some bytes from another: each, that other, and the bytes.
    displaced: Vec<(u32, u32, i32)>,
}

impl Labels {
    pub fn new() -> Self {
        Self {
            stamp: Stamp::fresh(),
            bindings: Vec::new(),
            has_aliases: false,
            displaced: Vec::new(),
        }
    }

    #[inline]
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    #[inline]
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// Forgets every label, and makes those handed out foreign.
    pub fn clear(&mut self) {
        self.stamp = Stamp::fresh();
        self.bindings.clear();
        self.has_aliases = false;
        self.displaced.clear();
    }

    #[inline]
    pub fn label(&self, index: u32) -> Label {
        let stamp = self.stamp;
        Label(Handle { stamp, index })
    }

    #[inline]
    pub fn create(&mut self, binding: Binding) -> Result<Label, Error> {
        let index = self.bindings.len();
        if index == MAX_LABELS {
            return Err(Error::new(ErrorKind::Limit, "more than 2^30 labels"));
        }
        self.bindings.push(binding);
        Ok(self.label(index as u32))
    }

    /// The index of a new label that lies `by` bytes after the one of this index, in the final code.
    #[cfg_attr(not(feature = "aarch64"), allow(dead_code))]
    pub fn displace(&mut self, index: u32, by: i32) -> Result<u32, Error> {
        let label = self.create(Binding::Unbound)?.0.index;
        self.displaced.push((label, index, by));
        self.has_aliases = true;
        Ok(label)
    }

    /// The indices of those. They are not the user's, and may lie outside the code.
    pub fn displaced(&self) -> impl Iterator<Item = u32> {
        self.displaced.iter().map(|&(label, ..)| label)
    }

    /// Whether this emitter made the label.
    #[inline]
    pub fn owns(&self, label: Label) -> bool {
        label.0.stamp == self.stamp && (label.0.index as usize) < self.bindings.len()
    }

    /// The index of a label that this emitter made.
    #[inline]
    pub fn index(&self, label: Label) -> Result<u32, Error> {
        if self.owns(label) {
            return Ok(label.0.index);
        }
        Err(Error::new(
            ErrorKind::ForeignHandle,
            "the label or constant belongs to another emitter, or to this one before its last `finish`",
        ))
    }

    #[inline]
    pub fn bind(&mut self, label: Label, binding: Binding) -> Result<(), Error> {
        let index = self.index(label)?;
        let bound = &mut self.bindings[index as usize];
        if !matches!(bound, Binding::Unbound) {
            return Err(Error::new(ErrorKind::Label, "the label is bound twice"));
        }
        *bound = binding;
        self.has_aliases |= matches!(binding, Binding::Alias(_));
        Ok(())
    }

    /// Takes a label from its place, if it has one, and returns that.
    pub fn unbind(&mut self, label: Label) -> Option<Position> {
        let index = self.index(label).ok()?;
        let position = self.position(index).ok()?;
        self.bindings[index as usize] = Binding::Unbound;
        Some(position)
    }

    /// Gives a constant's label its place.
    pub fn place(&mut self, index: u32, position: Position) {
        self.bindings[index as usize] = Binding::At(position);
    }

    /// Replaces every alias by what it stands for. A cycle of aliases is unbound.
    #[inline]
    pub fn resolve_aliases(&mut self) {
        if self.has_aliases {
            self.replace_aliases();
        }
    }

    #[inline(never)]
    fn replace_aliases(&mut self) {
        let mut chain = Vec::new();
        for mut index in 0..self.bindings.len() {
            while let Binding::Alias(next) = self.bindings[index] {
                self.bindings[index] = Binding::Unbound;
                chain.push(index);
                index = next as usize;
            }
            for alias in chain.drain(..) {
                self.bindings[alias] = self.bindings[index];
            }
        }
        for &(label, from, by) in &self.displaced {
            if let Binding::At(mut position) = self.bindings[from as usize] {
                position.offset = position.offset.wrapping_add_signed(by);
                self.bindings[label as usize] = Binding::At(position);
            }
        }
    }

    /// Binds a label at a position, unless `bind` would fail.
    #[inline]
    pub fn try_place(&mut self, label: Label, position: Position) -> bool {
        let is_free =
            self.owns(label) && matches!(self.bindings[label.0.index as usize], Binding::Unbound);
        if is_free {
            self.place(label.0.index, position);
        }
        is_free
    }

    /// Where the label of this index is bound, once aliases are resolved.
    #[inline]
    pub fn position(&self, index: u32) -> Result<Position, Error> {
        match self.bindings[index as usize] {
            Binding::At(position) => Ok(position),
            _ => Err(Error::new(
                ErrorKind::Label,
                "the label is used here but never bound; place it with `bind`",
            )),
        }
    }
}
