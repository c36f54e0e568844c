//! The bytes of code in the making.

use crate::{Error, ErrorKind};

/// The most bytes that a `Code` holds.
pub(crate) const MAX_CODE_SIZE: usize = 1 << 30;

/// How many bytes an encoder may scribble on for one instruction.
pub(crate) const WINDOW: usize = 32;

#[cold]
pub(crate) fn too_large() -> Error {
    Error::new(ErrorKind::Limit, "the code would exceed the limit of 1 GiB")
}

/// From this size on, finished code takes the buffer with it rather than a copy. On some CPUs a long
/// copy between two allocations of a similar alignment takes ten times as long as it should.
const HANDED_OVER: usize = 16 << 10;

/// The most room that the next buffer starts with, after one has been handed over.
const MOST_RESERVED: usize = 256 << 10;

/// A byte vector whose spare room is initialised, so that encoders can overshoot in safe code.
#[derive(Default)]
pub(crate) struct Buffer {
    room: Vec<u8>,
    len: u32,
}

impl Buffer {
    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    pub fn bytes(&self) -> &[u8] {
        &self.room[..self.len as usize]
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.room[..self.len as usize]
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn truncate(&mut self, len: u32) {
        self.len = self.len.min(len);
    }

    /// The bytes, leaving the buffer empty.
    #[inline]
    pub fn take(&mut self) -> Box<[u8]> {
        match std::mem::take(&mut self.len) as usize {
            len @ ..HANDED_OVER => self.room[..len].into(),
            len => self.hand_over(len),
        }
    }

    #[inline(never)]
    fn hand_over(&mut self, len: usize) -> Box<[u8]> {
        let next = vec![0; self.room.len().min(MOST_RESERVED)];
        let mut bytes = std::mem::replace(&mut self.room, next);
        bytes.truncate(len);
        bytes.into()
    }

    /// The bytes after the end, unless the buffer would have to grow, as it would near the limit.
    #[inline(always)]
    pub fn window(&mut self) -> Option<&mut [u8; WINDOW]> {
        let start = self.len as usize;
        self.room.get_mut(start..start + WINDOW)?.first_chunk_mut()
    }

    /// Keeps the first `count` bytes of the window.
    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.len += count as u32;
    }

    /// Appends a word, unless the buffer would have to grow, or its new length would have any of
    /// the `barred` bits.
    #[cfg(feature = "aarch64")]
    #[inline(always)]
    pub fn try_push_word(&mut self, word: u32, barred: u32) -> bool {
        let (start, end) = (self.len as usize, self.len as usize + 4);
        let Some(place) = self
            .room
            .get_mut(start..end)
            .filter(|_| end as u32 & barred == 0)
        else {
            return false;
        };
        place.copy_from_slice(&word.to_le_bytes());
        self.len = end as u32;
        true
    }

    /// Appends `count` bytes of any value, for the caller to fill.
    #[inline]
    pub fn extend(&mut self, count: usize) -> Result<&mut [u8], Error> {
        let start = self.len();
        if count > MAX_CODE_SIZE - start {
            return Err(too_large());
        }
        if start + count + WINDOW > self.room.len() {
            self.grow(start + count + WINDOW)?;
        }
        self.advance(count);
        Ok(&mut self.room[start..start + count])
    }

    #[inline]
    pub fn append(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.extend(bytes.len())?.copy_from_slice(bytes);
        Ok(())
    }

    /// The capacity doubles, but only a little of it is initialised ahead, and so made resident.
    #[cold]
    fn grow(&mut self, wanted: usize) -> Result<(), Error> {
        let capacity = wanted.next_power_of_two().clamp(512, MAX_CODE_SIZE);
        let reserved = self.room.try_reserve_exact(capacity - self.room.len());
        reserved.map_err(|error| Error::new(ErrorKind::System, error.to_string()))?;
        self.room.resize(capacity.min(wanted + (8 << 10)), 0);
        Ok(())
    }
}
