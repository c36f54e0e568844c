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
    pub arenas: Arenas,
    /// How often this process and its ancestors have forked.
    pub forks: u64,
}

/// By the id of their pool.
pub struct Arenas {
    /// Most programs have one pool, which is then found without hashing.
    first: Option<(usize, Box<Arena>)>,
    others: IntMap<Box<Arena>>,
}

impl Arenas {
    #[inline]
    pub fn get(&mut self, pool: usize) -> Option<&mut Arena> {
        match &mut self.first {
            Some((id, arena)) if *id == pool => Some(arena),
            _ => find(&mut self.others, pool),
        }
    }

    #[inline]
    pub fn get_or_add(&mut self, pool: usize) -> &mut Arena {
        if self.get(pool).is_none() {
            self.add(pool);
        }
        self.get(pool).expect("it has been added")
    }

    #[cold]
    fn add(&mut self, pool: usize) {
        match self.first {
            None => self.first = Some((pool, Box::default())),
            Some(_) => _ = self.others.insert(pool, Box::default()),
        }
    }

    #[cold]
    pub fn remove(&mut self, pool: usize) {
        if self.first.take_if(|first| first.0 == pool).is_none() {
            self.others.remove(&pool);
        }
    }
}

#[inline(never)]
fn find(arenas: &mut IntMap<Box<Arena>>, pool: usize) -> Option<&mut Arena> {
    arenas.get_mut(&pool).map(Box::as_mut)
}

pub type Guard = MutexGuard<'static, Shard>;

/// CPUs fetch cache lines in pairs.
#[repr(align(128))]
struct Padded(Mutex<Shard>);

static SHARDS: [Padded; COUNT] = [const {
    Padded(Mutex::new(Shard {
        arenas: Arenas {
            first: None,
            others: int_map(),
        },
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
