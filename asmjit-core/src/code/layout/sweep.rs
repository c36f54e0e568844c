//! Sizes jumps that have one long form, and a short one whose reach is small.

use super::{Cause, Gap, Layout};
use crate::Error;
use crate::code::{Isa, Labels};

/// How many gaps the last look at long jumps may visit, for each gap that there is.
const SHRINK_EFFORT: usize = 32;

impl Layout {
    /// Grows the short jumps that other gaps put out of reach.
    ///
    /// One sweep from the front checks each against exact offsets. When a jump grows, only those in
    /// reach before it can span it, so the sweep steps back that far: the time is linear.
    pub(super) fn sweep<I: Isa>(&mut self, labels: &Labels) -> Result<(), Error> {
        self.shifts.push(0);
        self.pushed_apart.clear();
        self.out_of_retries.clear();
        let mut next = 0;
        while let Some(index) = self.first_out_of_reach::<I>(next, labels)? {
            self.resize::<I>(index, true);
            if self.alignment > 0 {
                self.retry_after(index);
            }
            next = self.first_that_spans::<I>(index);
        }
        if self.alignment > 0 {
            self.shrink::<I>(labels)?;
        }
        self.measure(self.gaps.len());
        Ok(())
    }

    /// The jump at `index` grew, which changes the padding after it: jumps across that may reach now.
    fn retry_after(&mut self, index: usize) {
        while let Some(later) = self.pushed_apart.pop_if(|later| *later as usize > index) {
            let gap = &mut self.gaps[later as usize];
            if gap.retries > 0 {
                (gap.size, gap.retries) = (0, gap.retries - 1);
            } else {
                self.out_of_retries.push(later);
            }
        }
        self.pushed_apart.push(index as u32);
    }

    /// Makes jumps short again where padding has come to allow it, and all others still reach.
    ///
    /// To prove that takes a pass over the rest of the code, so the effort is bounded.
    fn shrink<I: Isa>(&mut self, labels: &Labels) -> Result<(), Error> {
        self.pushed_apart.append(&mut self.out_of_retries);
        self.pushed_apart.sort_unstable();
        let mut effort = self.gaps.len().saturating_mul(SHRINK_EFFORT);
        let mut next = 0;
        while next < self.pushed_apart.len() && effort > 0 {
            let index = self.pushed_apart[next] as usize;
            let (start, known) = (self.first_that_spans::<I>(index), self.shifts.len());
            self.resize::<I>(index, false);
            let failed = self.first_out_of_reach::<I>(start, labels)?;
            let visited = failed.unwrap_or(self.gaps.len()).max(index + 1) - start.min(known);
            effort = effort.saturating_sub(visited);
            if failed.is_some() {
                self.resize::<I>(index, true);
                next += 1;
            } else {
                self.pushed_apart.remove(next);
                next = 0;
            }
        }
        Ok(())
    }

    /// Makes the jump at `index` long or short, and forgets the offsets after it.
    fn resize<I: Isa>(&mut self, index: usize, long: bool) {
        let gap = &mut self.gaps[index];
        gap.size = match gap.cause {
            Cause::Jump { kind, .. } if long => I::growth(kind, i32::MAX).into(),
            _ => 0,
        };
        self.shifts.truncate(index + 1);
    }

    /// The first gap that lies within a short jump's reach before the one at `index`.
    fn first_that_spans<I: Isa>(&self, index: usize) -> usize {
        let reach = I::SHORT_REACH.unwrap_or(u32::MAX);
        let is_far = |gap: &Gap| self.gaps[index].offset - gap.offset > reach;
        let far = self.gaps[..index].iter().rposition(is_far);
        far.map_or(0, |far| far + 1)
    }

    /// Measures `count` gaps, and a few more, which later jumps will need unless one grows.
    #[inline(never)]
    fn measure_ahead(&mut self, count: usize) {
        self.measure(self.gaps.len().min(count + 8));
    }

    /// The first short jump from the gap `start` on that does not reach its label.
    fn first_out_of_reach<I: Isa>(
        &mut self,
        start: usize,
        labels: &Labels,
    ) -> Result<Option<usize>, Error> {
        for index in start..self.gaps.len() {
            let gap = self.gaps[index];
            let (Cause::Jump { label, kind, .. }, 0) = (gap.cause, gap.size) else {
                continue;
            };
            let target = labels.position(label)?;
            let needed = (index + 1).max(target.gaps as usize);
            if needed >= self.shifts.len() {
                self.measure_ahead(needed);
            }
            let end = gap.offset.wrapping_add_signed(self.shifts[index + 1]);
            if !I::reaches(kind, self.offset(target).wrapping_sub(end) as i32) {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}
