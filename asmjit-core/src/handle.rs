//! Indices that know their owner, so that a foreign or stale one is an error.

use std::cell::Cell;

/// Names one owner of handles: an emitter until its `finish`, or one function.
///
/// A stamp never repeats: at one a nanosecond, 64 bits last for five centuries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp(u64);

/// Threads take stamps in batches, so that they do not contend for the counter.
const BATCH: u64 = 256;

impl Stamp {
    /// A stamp that no other owner has had.
    pub fn fresh() -> Self {
        thread_local!(static NEXT: Cell<u64> = const { Cell::new(0) });

        NEXT.with(|next| {
            if next.get().is_multiple_of(BATCH) {
                next.set(take(BATCH));
            }
            Self(next.replace(next.get() + 1))
        })
    }
}

/// The first of `count` numbers that nobody else gets.
#[cfg(target_has_atomic = "64")]
fn take(count: u64) -> u64 {
    use std::sync::atomic::{AtomicU64, Ordering};

    static TAKEN: AtomicU64 = AtomicU64::new(0);
    TAKEN.fetch_add(count, Ordering::Relaxed)
}

/// For the few hosts without 64-bit atomics, none of which can load code.
#[cfg(not(target_has_atomic = "64"))]
fn take(count: u64) -> u64 {
    use std::sync::{Mutex, PoisonError};

    static TAKEN: Mutex<u64> = Mutex::new(0);
    let mut taken = TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
    *taken += count;
    *taken - count
}

/// An index into a table of the owner that `stamp` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    pub(crate) stamp: Stamp,
    pub(crate) index: u32,
}

impl Handle {
    /// The index, if `owner` made this handle.
    #[inline]
    pub(crate) fn index_in(self, owner: Stamp) -> Option<usize> {
        (self.stamp == owner).then_some(self.index as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stamps_do_not_come_round_again_after_four_billion() {
        // A new thread starts a new batch.
        let in_new_thread = || std::thread::spawn(Stamp::fresh).join().unwrap().0;
        let early = in_new_thread();
        take((1 << 32) - BATCH);
        assert!(in_new_thread() >= early + (1 << 32));
    }
}
