//! Sizes jumps and padding, and so gives every byte its final offset.
//!
//! The buffer holds every jump in its short form and no padding at all. A [`Gap`] marks each place
//! where bytes may have to be inserted, or taken out. Code without gaps, or whose gaps stay empty, never moves.

mod passes;
mod sweep;

use super::{Isa, JumpKind, Labels, MAX_CODE_SIZE, Position, too_large};
use crate::Error;
use crate::error::Site;

/// The largest alignment: a page, which is all that a loader can promise.
pub(crate) const MAX_ALIGNMENT: usize = 4096;

/// How often a jump may be made short again because one before it grew. Without a bound, jumps
/// across padding could undo each other for ever.
const RETRIES: u8 = 4;

/// A place where the final code may differ in length from the buffer.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    /// Where in the buffer the bytes are inserted.
    pub offset: u32,
    /// How many are. If this is negative, so many before it are taken out.
    pub size: i16,
    retries: u8,
    pub cause: Cause,
}

/// Why there is a gap.
#[derive(Clone, Copy)]
pub(crate) enum Cause {
    /// A jump in its short form ends here.
    Jump {
        label: u32,
        kind: JumpKind,
        /// Its bytes, with any prefix; or 0 if it must not be left out.
        length: u8,
        site: Option<Site>,
    },
    /// A jump ends here that is left out, since it led to the next instruction.
    Idle,
    /// What follows is aligned, with bytes of `fill`, or else with instructions that do nothing.
    Padding { alignment: u16, fill: Option<u8> },
}

/// The gaps of one `Code`; after [`settle`](Self::settle), the map from positions to offsets.
#[derive(Default)]
pub(crate) struct Layout {
    gaps: Vec<Gap>,
    /// The total size of the first `k` gaps. Empty while all of them are.
    shifts: Vec<i32>,
    /// The jumps, in order, that are long only because of other gaps.
    pushed_apart: Vec<u32>,
    /// More of those, which stay long when an earlier one grows.
    out_of_retries: Vec<u32>,
    /// The largest alignment asked for, or 0.
    alignment: u16,
    /// Jumps to the next instruction are left out.
    pub drops_idle_jumps: bool,
}

impl Layout {
    pub fn clear(&mut self) {
        self.gaps.clear();
        self.shifts.clear();
        self.alignment = 0;
    }

    /// Forgets the gaps after a position.
    #[cfg(feature = "check")]
    pub fn truncate(&mut self, position: Position) {
        self.gaps.truncate(position.gaps as usize);
    }

    /// Takes out the gaps after a position.
    pub fn split_off(&mut self, position: Position) -> Vec<Gap> {
        self.gaps.split_off(position.gaps as usize)
    }

    /// The position of `offset`, which must not lie before any gap so far.
    #[inline]
    pub fn position(&self, offset: usize) -> Position {
        Position {
            offset: offset as u32,
            gaps: self.gaps.len() as u32,
        }
    }

    /// The final offset of a position.
    #[inline]
    pub fn offset(&self, position: Position) -> u32 {
        let shift = self.shifts.get(position.gaps as usize).unwrap_or(&0);
        position.offset.wrapping_add_signed(*shift)
    }

    /// What the base must be a multiple of.
    pub fn alignment(&self) -> u16 {
        self.alignment.max(1)
    }

    /// The labels that jumps lead to.
    pub fn jump_targets(&self) -> impl Iterator<Item = u32> {
        self.gaps.iter().filter_map(|gap| match gap.cause {
            Cause::Jump { label, .. } => Some(label),
            _ => None,
        })
    }

    /// Each jump that is left in: its label, its kind, the final offset at which its short form
    /// would end, and by how many bytes it has grown.
    pub fn jumps(&self) -> impl Iterator<Item = (u32, JumpKind, u32, u32)> {
        (0..).zip(&self.gaps).filter_map(|(gaps, gap)| {
            let Cause::Jump { label, kind, .. } = gap.cause else {
                return None;
            };
            let offset = gap.offset;
            let end = self.offset(Position { offset, gaps });
            Some((label, kind, end, gap.size as u32))
        })
    }

    /// The gaps, unless the buffer already is the final code.
    pub fn open_gaps(&self) -> Option<&[Gap]> {
        (!self.shifts.is_empty()).then_some(&self.gaps)
    }

    /// `alignment` is a power of two, at most `MAX_ALIGNMENT`.
    pub fn add_padding(
        &mut self,
        offset: usize,
        alignment: u16,
        fill: Option<u8>,
    ) -> Result<(), Error> {
        // Padding takes no room in the buffer, so the buffer's limit does not bound its count.
        if self.gaps.len() >= MAX_CODE_SIZE {
            return Err(too_large());
        }
        self.alignment = self.alignment.max(alignment);
        self.add(offset, Cause::Padding { alignment, fill });
        Ok(())
    }

    /// Whether `add` would allocate nothing.
    #[inline]
    pub fn has_room(&self) -> bool {
        self.gaps.len() != self.gaps.capacity()
    }

    #[inline]
    pub fn add(&mut self, offset: usize, cause: Cause) {
        self.gaps.push(Gap {
            offset: offset as u32,
            size: 0,
            retries: RETRIES,
            cause,
        });
    }

    /// Sizes every gap and returns the size of the code. If no gap opens, the jumps in `buffer`
    /// have their distances.
    #[inline]
    pub fn settle<I: Isa>(&mut self, labels: &Labels, buffer: &mut [u8]) -> Result<usize, Error> {
        match self.gaps.is_empty() {
            true => Ok(buffer.len()),
            false => self.size_gaps::<I>(labels, buffer),
        }
    }

    #[inline(never)]
    fn size_gaps<I: Isa>(&mut self, labels: &Labels, buffer: &mut [u8]) -> Result<usize, Error> {
        let (mut opens, mut has_idle_jump) = (false, false);
        for gap in &mut self.gaps {
            let Cause::Jump {
                label, kind, site, ..
            } = gap.cause
            else {
                opens = true;
                continue;
            };
            let target = labels.position(label).map_err(|e| e.maybe_at(site))?;
            let distance = target.offset.wrapping_sub(gap.offset) as i32;
            has_idle_jump |= distance == 0;
            if !I::try_aim_short(kind, &mut buffer[..gap.offset as usize], distance) {
                I::check_distance(kind, distance).map_err(|e| e.maybe_at(site))?;
                (gap.size, opens) = (I::growth(kind, distance).into(), true);
            }
        }
        if has_idle_jump && self.drops_idle_jumps {
            opens |= self.drop_idle_jumps(labels)?;
        }
        match I::SHORT_REACH {
            Some(_) if opens => self.sweep::<I>(labels)?,
            None if opens => self.size_in_passes::<I>(labels)?,
            _ => {}
        }
        let size = self.offset(self.position(buffer.len())) as usize;
        if size > MAX_CODE_SIZE {
            return Err(too_large());
        }
        Ok(size)
    }

    /// Leaves out each jump that has nothing but other such jumps between it and its label, and
    /// returns whether there is one.
    fn drop_idle_jumps(&mut self, labels: &Labels) -> Result<bool, Error> {
        // The bytes from `start` up to `end` are left out, and come after the gap at hand.
        let (mut start, mut end, mut drops) = (u32::MAX, self.position(0), false);
        for (index, gap) in self.gaps.iter_mut().enumerate().rev() {
            let left_out = std::mem::replace(&mut start, u32::MAX);
            let Cause::Jump {
                label,
                length: length @ 1..,
                ..
            } = gap.cause
            else {
                continue;
            };
            if left_out != gap.offset {
                (end.offset, end.gaps) = (gap.offset, index as u32 + 1);
            }
            let target = labels.position(label)?;
            if target.gaps as usize > index
                && target.gaps <= end.gaps
                && target.offset <= end.offset
            {
                (gap.cause, gap.size) = (Cause::Idle, -i16::from(length));
                (start, drops) = (gap.offset - u32::from(length), true);
            }
        }
        Ok(drops)
    }

    /// Extends `shifts` over the first `count` gaps.
    #[inline]
    fn measure(&mut self, count: usize) {
        for index in self.shifts.len() - 1..count {
            let (gap, shift) = (&mut self.gaps[index], self.shifts[index]);
            if let Cause::Padding { alignment, .. } = gap.cause {
                let start = gap.offset.wrapping_add_signed(shift);
                gap.size = (start.wrapping_neg() as u16 & (alignment - 1)).cast_signed();
            }
            let size = gap.size;
            self.push_shift(shift, size);
        }
    }

    #[inline]
    fn push_shift(&mut self, last: i32, size: i16) {
        // Past the limit the offsets no longer matter, but they must not wrap.
        let total = (last + i32::from(size)).min(MAX_CODE_SIZE as i32 + 1);
        self.shifts.push(total);
    }
}
