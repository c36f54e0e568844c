//! Verifies that a short way emits what the general way does.

use super::fault::{ensure, fault};
use crate::Error;
use crate::code::{Isa, Position, Section};

/// What a short way did, and was then taken back.
pub(in crate::compiler) struct Trial {
    start: Position,
    end: Position,
    bytes: Vec<u8>,
    distances: Vec<(u32, u32, i64)>,
    /// How far the emitter had then got.
    progress: [usize; 3],
}

impl Trial {
    /// Takes back what was emitted from `start` on.
    pub fn take<I: Isa>(section: &mut Section<I>, start: Position, progress: [usize; 3]) -> Self {
        let (end, bytes) = (section.position(), section.bytes_since(start).to_vec());
        let distances = section.distances_since(start);
        section.truncate(start);
        Self {
            start,
            end,
            bytes,
            distances,
            progress,
        }
    }

    pub fn compare<I: Isa>(self, section: &Section<I>, progress: [usize; 3]) -> Result<(), Error> {
        let (short, general) = (&self.bytes, section.bytes_since(self.start));
        if short != general || self.end != section.position() {
            return Err(fault(format_args!(
                "the short way emits {short:02X?}, not {general:02X?}"
            )));
        }
        ensure(
            self.distances == section.distances_since(self.start),
            "the short way refers to another label",
        )?;
        ensure(
            self.progress == progress,
            "the short way takes other operands",
        )
    }
}
