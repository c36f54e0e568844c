//! The flow graph: predecessors, reachability and loops.

use super::{Function, NONE};

/// What the flow graph knows of a block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    first_predecessor: u32,
    /// The last block that jumps back to this one, or `NONE`.
    last_latch: u32,
    /// The innermost loop around it, or `NONE`.
    pub innermost: u32,
    pub reachable: bool,
}

/// The blocks from the target of a backward jump to the last such jump.
///
/// Loops only steer choices, so one that overlaps the end of another is simply cut to nest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Loop {
    pub header: u32,
    pub last: u32,
    /// How many loops are around it.
    pub depth: u32,
    /// How deep the loops inside it nest.
    pub height: u32,
}

#[derive(Default)]
pub(super) struct Flow {
    /// One for each block, and a sentinel.
    pub nodes: Vec<Node>,
    /// By ascending header.
    pub loops: Vec<Loop>,
    predecessors: Vec<u32>,
    stack: Vec<u32>,
}

impl Flow {
    pub fn build(&mut self, function: &Function) {
        debug_assert!(!function.edges.contains(&0), "a jump leads to the entry");
        let blank = Node {
            first_predecessor: 0,
            last_latch: NONE,
            innermost: NONE,
            reachable: false,
        };
        self.nodes.clear();
        self.nodes.resize(function.blocks.len(), blank);
        self.loops.clear();
        self.nodes[0].reachable = true;
        if function.block_count() > 1 {
            if !self.find_predecessors(function) {
                self.find_reachable(function);
            }
            self.find_loops(function.block_count());
        }
    }

    #[inline]
    pub fn predecessors(&self, block: usize) -> &[u32] {
        let start = self.nodes[block].first_predecessor as usize;
        &self.predecessors[start..self.nodes[block + 1].first_predecessor as usize]
    }

    #[inline]
    pub fn is_header(&self, block: usize) -> bool {
        self.nodes[block].last_latch != NONE
    }

    /// Whether an edge from `source` enters the innermost loop of `target`.
    #[inline]
    pub fn enters_loop(&self, source: usize, target: usize) -> bool {
        let found = self.loops.get(self.nodes[target].innermost as usize);
        found.is_some_and(|found| found.header as usize > source)
    }

    /// A counting sort of the edges by target. It also marks what forward edges reach, and returns
    /// whether that is all that is reachable.
    fn find_predecessors(&mut self, function: &Function) -> bool {
        let mut complete = true;
        for block in 0..function.block_count() {
            let reachable = self.nodes[block].reachable;
            function.each_successor(block, |target| {
                let node = &mut self.nodes[target];
                node.first_predecessor += 1;
                if target <= block {
                    node.last_latch = block as u32;
                    complete &= node.reachable | !reachable;
                }
                node.reachable |= reachable;
            });
        }
        let mut total = 0;
        for node in &mut self.nodes {
            total += node.first_predecessor;
            node.first_predecessor = total;
        }
        self.predecessors.resize(total as usize, 0);
        for block in 0..function.block_count() {
            function.each_successor(block, |target| {
                let cursor = &mut self.nodes[target].first_predecessor;
                *cursor -= 1;
                self.predecessors[*cursor as usize] = block as u32;
            });
        }
        complete
    }

    fn find_reachable(&mut self, function: &Function) {
        self.stack.clear();
        let reached = (0..).zip(&self.nodes).filter(|(_, node)| node.reachable);
        self.stack.extend(reached.map(|(block, _)| block));
        while let Some(block) = self.stack.pop() {
            function.each_successor(block as usize, |target| {
                if !std::mem::replace(&mut self.nodes[target].reachable, true) {
                    self.stack.push(target as u32);
                }
            });
        }
    }

    fn find_loops(&mut self, block_count: usize) {
        for block in 0..block_count as u32 {
            let last_latch = self.nodes[block as usize].last_latch;
            if last_latch != NONE {
                let outer = self.stack.last().map(|&id| self.loops[id as usize].last);
                self.loops.push(Loop {
                    header: block,
                    last: last_latch.min(outer.unwrap_or(NONE)),
                    depth: self.stack.len() as u32,
                    height: 0,
                });
                self.stack.push(self.loops.len() as u32 - 1);
            }
            self.nodes[block as usize].innermost = self.stack.last().copied().unwrap_or(NONE);
            while let Some(id) = self
                .stack
                .pop_if(|id| self.loops[*id as usize].last == block)
            {
                if let Some(&outer) = self.stack.last() {
                    let height = self.loops[id as usize].height + 1;
                    let outer = &mut self.loops[outer as usize];
                    outer.height = outer.height.max(height);
                }
            }
        }
    }
}
