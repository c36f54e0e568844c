//! The locks of all executable memory.
//!
//! There are several, so that threads need not meet. They are the same few for every pool, so that
//! `fork` can take them all without a registry.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::arena::Arena;
use crate::runtime::int_map::{IntMap, int_map};

/// More would spread a pool over more mappings, for a lock that is held only briefly.
pub const COUNT: usize = 16;

pub struct Shard {
    /// By the id of their pool.
    pub arenas: IntMap<Box<Arena>>,
    /// How often this process and its ancestors have forked.
    pub forks: u64,
}

pub type Guard = MutexGuard<'static, Shard>;

/// CPUs fetch cache lines in pairs.
#[repr(align(128))]
struct Padded(Mutex<Shard>);

static SHARDS: [Padded; COUNT] = [const {
    Padded(Mutex::new(Shard {
        arenas: int_map(),
        forks: 0,
    }))
}; COUNT];

#[inline]
pub fn lock(index: usize) -> Guard {
    let locked = SHARDS[index].0.lock();
    locked.unwrap_or_else(PoisonError::into_inner)
}

/// The shard that this thread loads into. It never changes, as each arena keeps a reserve.
#[inline]
pub fn of_this_thread() -> usize {
    thread_local!(static HOME: Residence = Residence::in_emptiest_shard());
    HOME.try_with(|home| home.0).unwrap_or(0)
}

/// How many threads load into each shard.
static RESIDENTS: [AtomicUsize; COUNT] = [const { AtomicUsize::new(0) }; COUNT];

/// A thread's place in `RESIDENTS`, which a later thread takes over along with its blocks.
struct Residence(usize);

impl Residence {
    fn in_emptiest_shard() -> Self {
        loop {
            let counts = RESIDENTS.iter().map(|count| count.load(Relaxed));
            let (count, index) = counts.zip(0..).min().unwrap_or_default();
            let claim = RESIDENTS[index].compare_exchange(count, count + 1, Relaxed, Relaxed);
            if claim.is_ok() {
                return Self(index);
            }
        }
    }
}

impl Drop for Residence {
    fn drop(&mut self) {
        RESIDENTS[self.0].fetch_sub(1, Relaxed);
    }
}
