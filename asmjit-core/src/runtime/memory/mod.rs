//! Executable memory: pooled, and never writable and executable at one address.
//!
//! A [`Pool`] has an arena in each shard that it has used. An arena carves allocations out of
//! blocks, and a block is one mapping from the operating system.

mod arena;
mod block;
mod epoch;
#[cfg(unix)]
mod fork;
mod free_space;
mod os;
mod probe;
mod shard;
#[cfg(unix)]
mod stranded;
mod usage;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use arena::{Arena, Policy, Slot};
use block::Kind;
pub(super) use epoch::Epoch;
#[cfg(all(feature = "check", target_os = "linux"))]
pub use os::mock_write_switch;
use shard::Shard;
pub use usage::Usage;

use super::host;
use crate::Error;

/// The memory of one `Runtime`. Its allocations outlive it.
pub(super) struct Pool {
    id: usize,
    pub policy: Policy,
}

impl Pool {
    pub fn new() -> Self {
        static NEXT_ID: AtomicUsize = AtomicUsize::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            policy: Policy {
                limit: None,
                pagewise: crate::code::switched_on("ASMJIT_PAGEWISE"),
                breakpoints: false,
                profiled: false,
            },
        }
    }

    /// Allocates `len` bytes at a multiple of `alignment`, which `fill(address, bytes)` writes.
    #[inline]
    pub fn allocate(
        &self,
        len: usize,
        alignment: usize,
        fill: impl FnOnce(usize, &mut [u8]) -> Result<(), Error>,
    ) -> Result<Allocation, Error> {
        #[cfg(unix)]
        fork::HANDLERS.install()?;

        // A limit must not be spent on the half-empty blocks of other threads.
        let index = match self.policy.limit {
            Some(_) => self.id % shard::COUNT,
            None => shard::of_this_thread(),
        };
        let mut shard = shard::lock(index);
        let forks = shard.forks;
        let arena = shard.arenas.get_or_add(self.id);
        let (slot, address) = arena.allocate(len, alignment, self.policy, forks, fill)?;
        Ok(Allocation {
            pool: self.id,
            shard: index,
            slot,
            address,
            epoch: match host::FETCHES_AHEAD {
                true => Epoch::begin(),
                false => arena.epoch(),
            },
            fate: Fate::Freed,
        })
    }

    pub fn usage(&self) -> Usage {
        let mut total = Usage::default();
        for_each_shard(|shard| {
            if let Some(arena) = shard.arenas.get(self.id) {
                total.add(arena.usage());
            }
        });
        total
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for_each_shard(|shard| {
            if let Some(arena) = shard.arenas.get(self.id) {
                arena.close();
                if arena.is_finished() {
                    shard.arenas.remove(self.id);
                }
            }
        });
    }
}

/// Visits the shards, one lock at a time.
fn for_each_shard(mut visit: impl FnMut(&mut Shard)) {
    // Without the handlers, a child could inherit one of these locks. If they cannot be installed,
    // nothing was ever allocated, and there is nothing to visit.
    #[cfg(unix)]
    if !fork::HANDLERS.is_installed() {
        return;
    }
    (0..shard::COUNT).for_each(|index| visit(&mut shard::lock(index)));
}

/// Executable bytes that stay where they are until this is dropped.
pub(super) struct Allocation {
    pool: usize,
    shard: usize,
    slot: Slot,
    address: usize,
    pub epoch: Epoch,
    fate: Fate,
}

/// What becomes of the addresses of dropped code. It fills a word, since a copy of a word whose
/// byte was just written has to wait.
#[derive(Clone, Copy)]
#[repr(usize)]
enum Fate {
    Freed,
    Retired,
}

impl Allocation {
    #[inline]
    pub fn address(&self) -> usize {
        self.address
    }

    /// Replaces the bytes at `offsets`, which must lie within the allocation, for every thread.
    pub fn overwrite(&self, offsets: Range<usize>, bytes: &[u8]) -> Result<(), Error> {
        let addresses = self.address + offsets.start..self.address + offsets.end;
        let kind = in_arena(self.shard, self.pool, |arena, forks| {
            arena.overwrite(self.slot, addresses, bytes, forks)
        })?;
        if host::FETCHES_AHEAD || kind == Kind::Double {
            // A thread may come back into the code without a call, so none can wait for an epoch.
            epoch::serialize_all_threads();
        }
        Ok(())
    }

    /// Keeps the addresses from ever being used again.
    pub fn retire_on_drop(&mut self) {
        self.fate = Fate::Retired;
    }
}

impl Drop for Allocation {
    /// It hands on only values, so that an `Allocation` can be kept in registers.
    #[inline(always)]
    fn drop(&mut self) {
        give_back(self.shard, self.pool, self.slot, self.fate);
    }
}

#[inline(never)]
fn give_back(shard: usize, pool: usize, slot: Slot, fate: Fate) {
    in_arena(shard, pool, |arena, forks| match fate {
        Fate::Retired => arena.retire(slot, forks),
        Fate::Freed => arena.free(slot, forks),
    });
}

/// Gives `action` an arena that has an allocation, and the count of forks.
#[inline]
fn in_arena<T>(shard: usize, pool: usize, action: impl FnOnce(&mut Arena, u64) -> T) -> T {
    let mut shard = shard::lock(shard);
    let forks = shard.forks;
    let arena = shard.arenas.get(pool);
    let arena = arena.expect("an arena outlives its allocations");
    let result = action(arena, forks);
    if arena.is_finished() {
        shard.arenas.remove(pool);
    }
    result
}
