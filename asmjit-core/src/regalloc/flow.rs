//! The flow graph: predecessors, reachability and loops.

use super::ids::LoopId;
use super::{BlockId, EdgeId, Function, IdVec};

/// What the flow graph knows of a block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// The last of the edges that lead to it, or `NONE`.
    last_edge: EdgeId,
    edge_count: u32,
    /// The last block that jumps back to this one, or `NONE`.
    last_latch: BlockId,
    /// The innermost loop around it, or `NONE`.
    pub innermost: LoopId,
    pub reachable: bool,
    pub is_fallen_into: bool,
}

impl Node {
    #[inline]
    pub fn predecessor_count(&self) -> usize {
        self.edge_count as usize + usize::from(self.is_fallen_into)
    }

    /// Whether its one predecessor is the block before it, which does not jump to it.
    #[inline]
    pub fn is_only_fallen_into(&self) -> bool {
        self.is_fallen_into && self.edge_count == 0
    }
}

/// The blocks from the target of a backward jump to the last such jump.
///
/// Loops only steer choices, so one that overlaps the end of another is simply cut to nest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Loop {
    pub header: BlockId,
    pub last: BlockId,
    /// How many loops are around it.
    pub depth: u32,
    /// How deep the loops inside it nest.
    pub height: u32,
}

#[derive(Default)]
pub(super) struct Flow {
    pub nodes: IdVec<BlockId, Node>,
    /// By ascending header.
    pub loops: IdVec<LoopId, Loop>,
    /// For each edge, its block, and the previous edge with the same target or `NONE`.
    sources: IdVec<EdgeId, (BlockId, EdgeId)>,
    /// The blocks whose successors `find_reachable` has yet to see.
    unvisited: Vec<BlockId>,
    /// The loops around the block that `find_loops` has come to.
    open: Vec<LoopId>,
}

impl Flow {
    #[inline]
    pub fn build(&mut self, function: &Function) {
        debug_assert!(
            !function.edges.contains(&BlockId::FIRST),
            "a jump leads to the entry"
        );
        let blank = Node {
            last_edge: EdgeId::NONE,
            edge_count: 0,
            last_latch: BlockId::NONE,
            innermost: LoopId::NONE,
            reachable: false,
            is_fallen_into: false,
        };
        self.nodes.refill(function.block_count(), blank);
        self.loops.clear();
        self.nodes[BlockId::FIRST].reachable = true;
        if function.block_count() > 1 {
            if !self.find_predecessors(function) {
                self.find_reachable(function);
            }
            self.find_loops();
        }
    }

    #[inline]
    pub fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        let above = self.nodes[block].is_fallen_into.then(|| block.previous());
        above.into_iter().chain(self.jumps_to(block))
    }

    /// The block of each edge that leads to `block`.
    #[inline]
    pub fn jumps_to(&self, block: BlockId) -> impl Iterator<Item = BlockId> + Clone {
        let mut edge = self.nodes[block].last_edge;
        std::iter::from_fn(move || {
            let source;
            (source, edge) = *self.sources.get(edge)?;
            Some(source)
        })
    }

    #[inline]
    pub fn is_header(&self, block: BlockId) -> bool {
        self.nodes[block].last_latch.is_some()
    }

    /// Whether an edge from `source` enters the innermost loop of `target`.
    #[inline]
    pub fn enters_loop(&self, source: BlockId, target: BlockId) -> bool {
        let found = self.loops.get(self.nodes[target].innermost);
        found.is_some_and(|found| found.header > source)
    }

    /// Links the edges by target. It also marks what forward edges reach, and returns whether that is
    /// all that is reachable.
    #[inline(never)]
    fn find_predecessors(&mut self, function: &Function) -> bool {
        self.sources
            .refill(function.edges.len(), (BlockId::NONE, EdgeId::NONE));
        let (nodes, mut complete) = (self.nodes.as_mut_slice(), true);
        let (mut is_fallen_into, mut reachable) = (false, false);
        let mut edges = function.edges.iter().zip(self.sources.iter_mut());
        let mut edge = EdgeId::FIRST;
        for (block, [start, end]) in function.each_block() {
            let node = &mut nodes[block.index()];
            reachable = node.reachable | (reachable & is_fallen_into);
            (node.is_fallen_into, node.reachable) = (is_fallen_into, reachable);
            is_fallen_into = start.falls_through;
            while edge < end.first_edge
                && let Some((&target, source)) = edges.next()
            {
                let node = &mut nodes[target.index()];
                *source = (block, std::mem::replace(&mut node.last_edge, edge));
                node.edge_count += 1;
                if target <= block {
                    // To come back from cold code is not to loop.
                    if block < function.first_cold {
                        node.last_latch = block;
                    }
                    complete &= node.reachable | !reachable;
                }
                node.reachable |= reachable;
                edge = edge.next();
            }
        }
        complete
    }

    #[cold]
    fn find_reachable(&mut self, function: &Function) {
        let reached = function
            .block_ids()
            .filter(|&block| self.nodes[block].reachable);
        self.unvisited.extend(reached);
        while let Some(block) = self.unvisited.pop() {
            function.each_successor(block, |target| {
                if !std::mem::replace(&mut self.nodes[target].reachable, true) {
                    self.unvisited.push(target);
                }
            });
        }
    }

    #[inline(never)]
    fn find_loops(&mut self) {
        let (mut innermost, mut last) = (LoopId::NONE, BlockId::NONE);
        for (index, node) in self.nodes.iter_mut().enumerate() {
            let block = BlockId::new(index);
            if node.last_latch.is_some() {
                last = last.min(node.last_latch);
                innermost = self.loops.push(Loop {
                    header: block,
                    last,
                    depth: self.open.len() as u32,
                    height: 0,
                });
                self.open.push(innermost);
            }
            node.innermost = innermost;
            while last == block {
                let height = self.loops[innermost].height + 1;
                self.open.pop();
                (innermost, last) = (LoopId::NONE, BlockId::NONE);
                if let Some(&id) = self.open.last() {
                    let outer = &mut self.loops[id];
                    outer.height = outer.height.max(height);
                    (innermost, last) = (id, outer.last);
                }
            }
        }
        debug_assert!(self.open.is_empty());
    }
}
