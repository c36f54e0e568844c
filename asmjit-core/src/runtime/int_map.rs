//! A map whose keys are ids or addresses. It adds less to a binary than a `BTreeMap`.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

pub(super) type IntMap<V> = HashMap<usize, V, BuildHasherDefault<Multiplier>>;

pub(super) const fn int_map<V>() -> IntMap<V> {
    HashMap::with_hasher(BuildHasherDefault::new())
}

/// Fibonacci hashing. No user chooses the keys, so it needs no secret.
#[derive(Default)]
pub(super) struct Multiplier(u64);

impl Hasher for Multiplier {
    #[inline]
    fn write_usize(&mut self, key: usize) {
        self.0 = (self.0 ^ key as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_usize(byte.into()));
    }

    /// The low bits pick the bucket, and those of an aligned address's product are all 0.
    #[inline]
    fn finish(&self) -> u64 {
        self.0 ^ self.0 >> 32
    }
}
