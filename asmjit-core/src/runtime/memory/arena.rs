//! Carves allocations out of blocks, and decides when to map and unmap those.

use std::ops::Range;
use std::{io, mem};

use super::Usage;
use super::block::{Block, Kind};
use super::epoch::Epoch;
use super::free_space::FreeSpace;
use super::os::Switched;
use crate::runtime::host::{TRAP, page};
use crate::{Error, ErrorKind};

/// Freed space is reused when this much has gathered, or when nothing else is left.
const BATCH: usize = 16 << 10;

/// Blocks are multiples of this, Windows' allocation granularity and the largest page, unless a limit cuts one short.
const BLOCK_UNIT: usize = 64 << 10;

/// Blocks for small code grow to this. Larger ones would let one survivor pin too much.
const MAX_GROWTH: usize = 1 << 20;

/// Larger code gets a block to itself, which is unmapped with it.
const MAX_POOLED: usize = 2 << 20;

#[derive(Clone, Copy)]
pub struct Policy {
    /// The most bytes to reserve.
    pub limit: Option<usize>,
    pub pagewise: bool,
    /// A debugger may plant breakpoints, which Linux allows only in private pages.
    pub breakpoints: bool,
    /// perf looks a block's addresses up in the map of the process that created it, so a forked
    /// child must put its own code elsewhere.
    pub profiled: bool,
}

/// The space of one allocation.
#[derive(Clone, Copy)]
pub struct Slot {
    /// The block's index in the upper half and the offset in the lower. No block is as long as
    /// 4 GiB, so the free space of two blocks never merges.
    position: u64,
    len: usize,
}

impl Slot {
    #[inline]
    fn block(self) -> usize {
        (self.position >> 32) as usize
    }

    #[inline]
    fn offsets(self) -> Range<usize> {
        let start = self.position as u32 as usize;
        start..start + self.len
    }
}

fn first_position(block: usize) -> u64 {
    (block as u64) << 32
}

/// The blocks that one pool has in one shard. `forks` is always that shard's count.
#[derive(Default)]
#[repr(align(128))]
pub struct Arena {
    blocks: Vec<Option<Block>>,
    /// The indices of `blocks` that hold none.
    vacant: Vec<usize>,
    /// For each `Kind` of block.
    free: [FreeSpace; 2],
    /// Doubly mapped space that was freed in this epoch, and the bytes that have come to it.
    waiting: FreeSpace,
    waiting_len: usize,
    epoch: Epoch,
    /// The system gives no private executable pages, so code must do without breakpoints.
    lacks_private_pages: bool,
    usage: Usage,
    /// The bytes of the blocks that are empty.
    idle: usize,
    /// The size of the pooled request that last needed a new block, if it was large.
    large_demand: usize,
    /// The pool is gone, so nothing more will be allocated.
    closed: bool,
}

impl Arena {
    /// Returns the slot, and the address of the `len` bytes that `fill` wrote. They are of the
    /// arena's epoch.
    #[inline]
    pub fn allocate(
        &mut self,
        len: usize,
        alignment: usize,
        policy: Policy,
        forks: u64,
        fill: impl FnOnce(usize, &mut [u8]) -> Result<(), Error>,
    ) -> Result<(Slot, usize), Error> {
        // At least one trap follows the code, for a label at its very end or a run past it.
        let needed = alignment.saturating_sub(Kind::Double.granule()) + len + 1;
        let slot = match self.find_room(needed, policy, forks) {
            Some(slot) => slot,
            None => self.grow(needed, policy, forks)?,
        };

        let block = self.block(slot.block());
        let start = block.address + slot.offsets().start;
        let padding = start.wrapping_neg() & (alignment - 1);
        let written = block.write(slot.offsets(), forks, |bytes| {
            let (before, rest) = bytes.split_at_mut(padding);
            let (code, after) = rest.split_at_mut(len);
            if padding > 0 {
                before.fill(TRAP);
            }
            after.fill(TRAP);
            fill(start + padding, code)
        });

        let revived = if block.used == 0 { block.len } else { 0 };
        block.used += slot.len;
        self.idle -= revived;
        self.usage.used += slot.len;
        self.usage.modules += 1;

        if let Err(error) = written.map_err(refused).flatten() {
            self.free(slot, forks);
            return Err(error);
        }
        Ok((slot, start + padding))
    }

    #[inline]
    pub fn free(&mut self, slot: Slot, forks: u64) {
        self.usage.used -= slot.len;
        self.usage.modules -= 1;
        let block = self.block(slot.block());
        block.used -= slot.len;
        if block.used == 0 {
            self.idle += block.len;
            if (self.closed || self.idle > BLOCK_UNIT) && self.idle > self.idle_allowance() {
                self.unmap_idle(self.idle_allowance());
            }
        }

        let Some(block) = &mut self.blocks[slot.block()] else {
            return;
        };
        let positions = slot.position..slot.position + slot.len as u64;
        if !block.erase(slot.offsets(), forks) {
            self.abandon(slot.block());
        } else if block.kind() == Kind::Double {
            self.waiting.give(positions);
            self.waiting_len += slot.len;
        } else {
            self.free[Kind::Pagewise as usize].give(positions);
        }
    }

    /// Frees the code but not its space.
    pub fn retire(&mut self, slot: Slot, forks: u64) {
        self.usage.modules -= 1;
        self.block(slot.block()).erase(slot.offsets(), forks);
    }

    /// Returns how the bytes were written.
    pub fn overwrite(
        &mut self,
        slot: Slot,
        addresses: Range<usize>,
        bytes: &[u8],
        forks: u64,
    ) -> Result<Kind, Error> {
        let block = self.block(slot.block());
        let offsets = addresses.start - block.address..addresses.end - block.address;
        let written = block.write(offsets, forks, |old| old.copy_from_slice(bytes));
        written.map(|()| block.kind()).map_err(refused)
    }

    #[inline]
    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    pub fn usage(&self) -> Usage {
        self.usage
    }

    pub fn close(&mut self) {
        self.closed = true;
        self.unmap_idle(0);
    }

    #[inline]
    pub fn is_finished(&self) -> bool {
        self.closed && self.usage.blocks == 0
    }

    #[inline]
    fn block(&mut self, index: usize) -> &mut Block {
        let block = self.blocks[index].as_mut();
        block.expect("a block outlives its slots and its free space")
    }

    #[inline]
    fn find_room(&mut self, needed: usize, policy: Policy, forks: u64) -> Option<Slot> {
        if self.maps_twice(policy) {
            while let Some(slot) = self.take_double(needed, policy) {
                let block = self.block(slot.block());
                let misnamed = policy.profiled && block.creator != std::process::id();
                if !misnamed && block.unshare(forks).is_ok() {
                    return Some(slot);
                }
                self.abandon(slot.block());
            }
        }
        self.take(Kind::Pagewise, needed)
    }

    #[inline]
    fn maps_twice(&self, policy: Policy) -> bool {
        Switched::is_supported()
            || !policy.pagewise && (!policy.breakpoints || self.lacks_private_pages)
    }

    #[inline]
    fn take_double(&mut self, needed: usize, policy: Policy) -> Option<Slot> {
        // Waiting scatters code, which near a limit could cost a large load its room.
        let tight = || (policy.limit).is_some_and(|limit| self.usage.reserved > limit / 4);
        if self.waiting_len >= BATCH || self.waiting_len > 0 && tight() {
            self.begin_epoch();
        }
        self.take(Kind::Double, needed).or_else(|| {
            (self.waiting_len > 0).then(|| self.begin_epoch())?;
            self.take(Kind::Double, needed)
        })
    }

    #[inline(never)]
    fn begin_epoch(&mut self) {
        self.free[Kind::Double as usize].absorb(mem::take(&mut self.waiting));
        self.waiting_len = 0;
        self.epoch = Epoch::begin();
    }

    #[inline]
    fn take(&mut self, kind: Kind, needed: usize) -> Option<Slot> {
        let len = needed.next_multiple_of(kind.granule());
        let position = self.free[kind as usize].take(len as u64)?;
        Some(Slot { position, len })
    }

    /// Maps a new, idle block and takes a slot from it.
    #[cold]
    fn grow(&mut self, needed: usize, policy: Policy, forks: u64) -> Result<Slot, Error> {
        let pooled = needed <= MAX_POOLED;
        let least = needed.next_multiple_of(page());
        let mut len = least;
        if pooled {
            let demand = needed.next_multiple_of(BLOCK_UNIT);
            self.large_demand = if demand > BLOCK_UNIT { demand } else { 0 };
            len = demand.max(self.growth());
        }
        if let Some(limit) = policy.limit {
            len = self.fit_under(limit, least, len)?;
        }

        let map = |kind| Block::map(kind, len, forks);
        let block = match self.maps_twice(policy) {
            true => map(Kind::Double).or_else(|_| map(Kind::Pagewise)),
            false if policy.pagewise => map(Kind::Pagewise),
            false => map(Kind::Pagewise).or_else(|_| map(Kind::Double)),
        };
        let block = block.map_err(refused)?;
        let kind = block.kind();
        if policy.breakpoints {
            self.lacks_private_pages = kind == Kind::Double;
        }
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.blocks.push(None);
            self.blocks.len() - 1
        });
        self.blocks[index] = Some(block);
        self.usage.blocks += 1;
        self.usage.reserved += len;
        self.idle += len;

        let position = first_position(index);
        let taken = match pooled {
            true => needed.next_multiple_of(kind.granule()),
            false => len,
        };
        if taken < len {
            self.free[kind as usize].give(position + taken as u64..position + len as u64);
        }
        Ok(Slot {
            position,
            len: taken,
        })
    }

    /// The length, from `least` to `wanted`, of a new block that keeps the arena within `limit`.
    fn fit_under(&mut self, limit: usize, least: usize, wanted: usize) -> Result<usize, Error> {
        if limit.saturating_sub(self.usage.reserved) < wanted {
            self.unmap_idle(0);
        }
        let room = limit.saturating_sub(self.usage.reserved) / page() * page();
        if room < least {
            let message = format!(
                "the code needs {least} more bytes of executable memory, but its runtime has \
                 taken {} of its limit of {limit}",
                self.usage.reserved
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(wanted.min(room))
    }

    /// The length of the next block for small code. It grows, to keep mappings few.
    #[inline]
    fn growth(&self) -> usize {
        let busy = self.usage.reserved - self.idle;
        (busy / 4 + 1).next_multiple_of(BLOCK_UNIT).min(MAX_GROWTH)
    }

    /// How much empty memory to keep: enough that loading and dropping in a loop maps nothing.
    #[inline]
    fn idle_allowance(&self) -> usize {
        match self.closed {
            true => 0,
            false => self.growth() + self.large_demand,
        }
    }

    /// Unmaps empty blocks, the largest first, until at most `keep` bytes are idle.
    #[cold]
    fn unmap_idle(&mut self, keep: usize) {
        while self.idle > keep {
            let blocks = self.blocks.iter().enumerate();
            let idle = blocks.filter_map(|(index, block)| {
                let block = block.as_ref().filter(|block| block.used == 0)?;
                Some((block.len, index))
            });
            let Some((_, largest)) = idle.max() else {
                return;
            };
            self.abandon(largest);
        }
    }

    /// Stops allocating from a block's free space, and unmaps the block if it is empty.
    #[cold]
    fn abandon(&mut self, index: usize) {
        let kind = self.block(index).kind();
        let span = first_position(index)..first_position(index + 1);
        self.free[kind as usize].withdraw(span.clone());
        self.waiting.withdraw(span);
        if let Some(block) = self.blocks[index].take_if(|block| block.used == 0) {
            self.vacant.push(index);
            self.usage.blocks -= 1;
            self.usage.reserved -= block.len;
            self.idle -= block.len;
        }
    }
}

#[cold]
fn refused(cause: io::Error) -> Error {
    let message = format!("the operating system refused executable memory: {cause}");
    Error::new(ErrorKind::System, message)
}
