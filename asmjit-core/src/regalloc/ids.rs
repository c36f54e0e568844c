//! The numbers by which the passes refer to things.

use super::index::define_ids;

define_ids! {
    /// A variable.
    pub(crate) struct VarId(u32);
    /// A basic block, in the order of the code. The first is the entry.
    pub(crate) struct BlockId(u32);
    /// An instruction, in the order of the code.
    pub(crate) struct InstId(u32);
    /// A use, in the order of the code. It also serves as a *position*: distances count uses.
    pub(crate) struct UseId(u32);
    /// One target of one jump. To fall into the next block takes no edge.
    pub(crate) struct EdgeId(u32);
    /// A *nonlocal*: a variable that some block reads before it writes it.
    pub(crate) struct NonlocalId(u32);
    /// `BATCH_SIZE` nonlocals with consecutive numbers.
    pub(super) struct BatchId(u32);
    /// A loop, in the order of the headers.
    pub(super) struct LoopId(u32);
    /// A value that the emitter can make again.
    pub(crate) struct ConstantId(u32);
    /// A physical register. They are numbered across all banks.
    pub(crate) struct PhysReg(u8);
    /// A kind of register, such as general or vector.
    pub(crate) struct Bank(u8);
    /// An entry of `Machine::clobbers`.
    pub(crate) struct ClobberId(u8);
}

/// Liveness takes the nonlocals in batches of this many: one for each bit of a word.
pub(super) const BATCH_SIZE: usize = u64::BITS as usize;

impl NonlocalId {
    /// That of `NONE` lies beyond the batches of any function.
    #[inline]
    pub(super) fn batch(self) -> BatchId {
        BatchId::new(self.index() / BATCH_SIZE)
    }

    /// Its bit in the masks of its batch.
    #[inline]
    pub(super) fn bit(self) -> u64 {
        1 << (self.index() % BATCH_SIZE)
    }
}

impl BatchId {
    /// Those of its nonlocals whose bits are in `mask`.
    #[inline]
    pub(super) fn nonlocals(self, mut mask: u64) -> impl Iterator<Item = NonlocalId> {
        std::iter::from_fn(move || {
            let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
            mask &= mask - 1;
            Some(NonlocalId::new(self.index() * BATCH_SIZE + bit))
        })
    }
}

impl ClobberId {
    /// The entry that destroys no register.
    pub const NOTHING: Self = Self::FIRST;
}
