//! Code that is assembled at one time, and takes its place at another.

use super::fixup::Fixup;
use super::listing::Line;
use super::{Binding, Cause, Gap, Isa, Label, Position, Section};
use crate::Error;

/// What was cut from the end of a section. It still shares that section's labels and constants.
pub(crate) struct Fragment<I: Isa> {
    /// Where it was, which all its positions count from.
    start: Position,
    bytes: Vec<u8>,
    gaps: Vec<Gap>,
    fixups: Vec<Fixup<I>>,
    /// Those that it binds. They are unbound until it is placed.
    labels: Vec<(Label, Position)>,
    lines: Vec<Line>,
}

/// Where a fragment starts.
#[derive(Clone, Copy)]
pub(crate) struct Cut {
    position: Position,
    fixups: usize,
    lines: usize,
}

impl<I: Isa> Section<I> {
    /// The end of what there is so far.
    pub fn start_fragment(&self) -> Cut {
        Cut {
            position: self.position(),
            fixups: self.fixups.len(),
            lines: self.listing.as_ref().map_or(0, |listing| listing.len()),
        }
    }

    /// Takes out all that came after `cut`, where the labels `bound` were bound.
    pub fn take_fragment(&mut self, cut: Cut, bound: &[Label]) -> Fragment<I> {
        let start = cut.position;
        let bytes = self.buffer.bytes()[start.offset as usize..].to_vec();
        self.buffer.truncate(start.offset);
        let unbind = |&label: &Label| Some((label, self.labels.unbind(label)?));
        Fragment {
            start,
            bytes,
            gaps: self.layout.split_off(start),
            fixups: self.fixups.split_off(cut.fixups),
            labels: bound.iter().filter_map(unbind).collect(),
            lines: (self.listing.as_mut()).map_or(Vec::new(), |all| all.split_off(cut.lines)),
        }
    }

    /// Appends a fragment of this section.
    pub fn place_fragment(&mut self, fragment: &Fragment<I>) -> Result<(), Error> {
        let (old, new) = (fragment.start, self.position());
        let shift = |offset: u32| offset - old.offset + new.offset;
        let moved = |position: Position| Position {
            offset: shift(position.offset),
            gaps: position.gaps - old.gaps + new.gaps,
        };
        self.buffer.append(&fragment.bytes)?;
        for gap in &fragment.gaps {
            let mut cause = gap.cause;
            // It is the user's exact code, so its jumps stay.
            if let Cause::Jump { length, .. } = &mut cause {
                *length = 0;
            }
            self.layout.add(shift(gap.offset) as usize, cause);
        }
        for fixup in &fragment.fixups {
            self.add_fixup(moved(fixup.field), fixup.value, fixup.site);
        }
        if let Some(listing) = &mut self.listing {
            listing.extend(&fragment.lines, moved);
        }
        (fragment.labels.iter())
            .try_for_each(|&(label, at)| self.labels.bind(label, Binding::At(moved(at))))
    }
}
