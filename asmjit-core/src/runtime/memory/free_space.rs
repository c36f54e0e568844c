//! Which positions are free.

use std::collections::BTreeSet;
use std::ops::Range;

/// Free ranges, with neighbours merged.
///
/// Space is cut from the front of one range, the run, and what was cut last returns to it; neither
/// touches the trees. When the run is too short, the best fit among the others takes its place.
#[derive(Default)]
pub struct FreeSpace {
    run: Range<u64>,
    /// The start and the end of each other range.
    by_start: BTreeSet<(u64, u64)>,
    /// The length and the start of each other range.
    by_len: BTreeSet<(u64, u64)>,
}

impl FreeSpace {
    /// Takes `len` positions, at least one, and returns the first.
    #[inline]
    pub fn take(&mut self, len: u64) -> Option<u64> {
        if self.run.end - self.run.start < len {
            self.run_on_best_fit(len)?;
        }
        self.run.start += len;
        Some(self.run.start - len)
    }

    #[inline]
    pub fn give(&mut self, mut range: Range<u64>) {
        if !self.by_start.is_empty() {
            range = self.absorb_neighbours(range);
        }
        if range.end == self.run.start {
            self.run.start = range.start;
        } else if range.start == self.run.end {
            self.run.end = range.end;
        } else if self.run.is_empty() {
            self.run = range;
        } else {
            self.insert(range);
        }
    }

    /// Takes over all of `other`.
    pub fn absorb(&mut self, other: Self) {
        let ranges = other.by_start.iter().map(|&(start, end)| start..end);
        for range in ranges.chain([other.run]).filter(|range| !range.is_empty()) {
            self.give(range);
        }
    }

    /// Withdraws the free ranges that start within `span`.
    pub fn withdraw(&mut self, span: Range<u64>) {
        if span.contains(&self.run.start) {
            self.run = 0..0;
        }
        let within = (span.start, 0)..(span.end, 0);
        while let Some(&(start, end)) = self.by_start.range(within.clone()).next() {
            self.remove(start..end);
        }
    }

    #[inline(never)]
    fn run_on_best_fit(&mut self, len: u64) -> Option<()> {
        let &(len, start) = self.by_len.range((len, 0)..(u64::MAX, 0)).next()?;
        self.remove(start..start + len);
        let old = std::mem::replace(&mut self.run, start..start + len);
        if !old.is_empty() {
            self.insert(old);
        }
        Some(())
    }

    fn absorb_neighbours(&mut self, mut range: Range<u64>) -> Range<u64> {
        let mut downwards = self.by_start.range((0, 0)..(range.end + 1, 0)).rev();
        for &(start, end) in [downwards.next().copied(), downwards.next().copied()]
            .iter()
            .flatten()
        {
            if start == range.end || end == range.start {
                self.remove(start..end);
                range = range.start.min(start)..range.end.max(end);
            }
        }
        range
    }

    fn insert(&mut self, range: Range<u64>) {
        self.by_start.insert((range.start, range.end));
        self.by_len.insert((range.end - range.start, range.start));
    }

    fn remove(&mut self, range: Range<u64>) {
        self.by_start.remove(&(range.start, range.end));
        self.by_len.remove(&(range.end - range.start, range.start));
    }
}
