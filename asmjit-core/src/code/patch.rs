//! How far a patch may reach.

use std::ops::Range;

use crate::{Error, ErrorKind};

/// The labels' offsets, ascending. A patch must end by the next one, or a jump to that would land
/// inside it. They are sorted at the first patch, so other code does not pay for them.
#[derive(Clone)]
pub(crate) struct PatchLimits {
    offsets: Vec<u32>,
    code_len: usize,
}

impl PatchLimits {
    pub fn new(label_offsets: &[u32], code_len: usize) -> Self {
        let mut offsets = label_offsets.to_vec();
        offsets.sort_unstable();
        Self { offsets, code_len }
    }

    /// The bytes that a patch at `offset` covers.
    pub fn range(&self, offset: usize, patch_len: usize) -> Result<Range<usize>, Error> {
        let next = self.offsets.partition_point(|&at| at as usize <= offset);
        // An unbound label's offset lies beyond the end.
        let (end, limit) = match self.offsets.get(next) {
            Some(&at) if (at as usize) < self.code_len => (at as usize, "the next label"),
            _ => (self.code_len, "the end of the code"),
        };
        let room = end - offset;
        if patch_len > room {
            let message =
                format!("the patch has {patch_len} bytes, but {limit} comes after {room}");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(offset..offset + patch_len)
    }
}
