//! The order that a function's blocks will have, if some were recorded for an earlier position.

use crate::regalloc::{BlockId, IdVec, Span, define_ids};

define_ids! {
    /// A position that code can be inserted at.
    pub(crate) struct PointId(u32);
    struct SegmentId(u32);
}

/// Blocks that were recorded in one go.
#[derive(Clone, Copy)]
struct Segment {
    blocks: Span<BlockId>,
    /// The one that follows in the code, or `NONE`.
    next: SegmentId,
}

/// A linked list of segments. It stays empty until a function has a position.
#[derive(Default)]
pub(crate) struct Outline {
    segments: IdVec<SegmentId, Segment>,
    /// For each point, the segment after which its next insertion goes.
    points: IdVec<PointId, SegmentId>,
    /// The segment that is being recorded, and the point that it is inserted at, if any.
    current: SegmentId,
    inserting: Option<PointId>,
}

/// Where recording goes on after an insertion.
pub(crate) struct Suspended {
    segment: SegmentId,
    inserting: Option<PointId>,
}

impl Outline {
    /// The point before the first instruction.
    pub const ENTRY: PointId = PointId::FIRST;

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    pub fn is_inserting(&self) -> bool {
        self.inserting.is_some()
    }

    /// A new point in front of `block`, which has just begun.
    pub fn add_point(&mut self, block: BlockId) -> PointId {
        self.open();
        let point = self.points.push(self.current);
        let segment = self.link_after(self.current);
        self.switch_to(segment, block);
        point
    }

    /// Sends `block`, which has just begun, and those after it to `point`.
    pub fn suspend(&mut self, point: PointId, block: BlockId) -> Suspended {
        self.open();
        self.advance_point();
        let suspended = Suspended {
            segment: self.link_after(self.current),
            inserting: self.inserting.replace(point),
        };
        let segment = self.link_after(self.points[point]);
        self.switch_to(segment, block);
        suspended
    }

    /// Ends the insertion in front of `block`, which has just begun.
    pub fn resume(&mut self, suspended: Suspended, block: BlockId) {
        self.advance_point();
        self.inserting = suspended.inserting;
        self.switch_to(suspended.segment, block);
    }

    /// The blocks before `end` in their order. It leaves the outline empty.
    pub fn take_order(&mut self, end: BlockId) -> Vec<Span<BlockId>> {
        self.segments[self.current].blocks.end = end;
        let segments = std::mem::take(self).segments;
        let all = std::iter::successors(segments.first(), |segment| segments.get(segment.next));
        all.map(|segment| segment.blocks).collect()
    }

    /// Makes an empty first segment, for `ENTRY`, and one for all that has been recorded.
    fn open(&mut self) {
        if self.is_empty() {
            let (blocks, next) = (Span::counted(BlockId::FIRST, 0), SegmentId::NONE);
            let head = self.segments.push(Segment { blocks, next });
            self.points.push(head);
            self.current = self.link_after(head);
        }
    }

    /// What is inserted at a point goes after what was inserted there before.
    fn advance_point(&mut self) {
        if let Some(point) = self.inserting {
            self.points[point] = self.current;
        }
    }

    fn link_after(&mut self, earlier: SegmentId) -> SegmentId {
        let blocks = Span::counted(BlockId::FIRST, 0);
        let next = self.segments[earlier].next;
        self.segments[earlier].next = self.segments.push(Segment { blocks, next });
        self.segments[earlier].next
    }

    fn switch_to(&mut self, segment: SegmentId, block: BlockId) {
        self.segments[self.current].blocks.end = block;
        self.segments[segment].blocks = Span::counted(block, 0);
        self.current = segment;
    }
}
