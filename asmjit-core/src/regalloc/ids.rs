//! The numbers by which the passes refer to things.

/// The absent value of an index.
pub(crate) const NONE: u32 = u32::MAX;

/// Liveness takes the globals in batches of this many: one for each bit of a word.
pub(super) const BATCH_SIZE: usize = u64::BITS as usize;
