//! The order in which variables get a loop's registers.

use crate::regalloc::VarId;

const ID_BITS: u32 = 28;
const WEIGHT_BITS: u32 = 19;
const MOST_WEIGHT: u64 = (1 << WEIGHT_BITS) - 1;

const _: () = assert!(1 + u16::BITS + WEIGHT_BITS + ID_BITS == u64::BITS);

/// A variable that competes for a register, packed so that the best sorts first: one that is not
/// idle, then the lowest priority number, then the greatest weight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate(u64);

impl Candidate {
    /// An idle one is in a register, and the loop does not use it.
    #[inline]
    pub fn new(id: VarId, is_idle: bool, priority: u16, weight: u64) -> Self {
        let class = u64::from(is_idle) << u16::BITS | u64::from(priority);
        let rank = class << WEIGHT_BITS | MOST_WEIGHT.saturating_sub(weight);
        Self(rank << ID_BITS | Self::unranked(id).0)
    }

    #[inline]
    pub fn unranked(id: VarId) -> Self {
        debug_assert!(id.index() < 1 << ID_BITS);
        Self(id.number().into())
    }

    #[inline]
    pub fn id(self) -> VarId {
        VarId::new(self.0 as usize & ((1 << ID_BITS) - 1))
    }

    #[inline]
    pub fn is_idle(self) -> bool {
        self.0 >> (u64::BITS - 1) != 0
    }
}
