//! The dominator tree, by Lengauer and Tarjan's algorithm with path compression.
//!
//! A block *dominates* another if every path from the entry to that one passes through it. Few
//! functions need the tree, so it is built on demand, and its buffers are not kept.

use std::ops::Range;

use super::flow::Flow;
use super::{Function, NONE};

pub(super) struct Dominators {
    /// For each block, its subtree as a range of the tree's preorder. Empty if it is unreachable.
    subtrees: Vec<Range<u32>>,
    /// For each block, its place in a postorder of the flow graph.
    postorder: Vec<u32>,
}

impl Dominators {
    pub fn new(function: &Function, flow: &Flow) -> Self {
        let search = DepthFirst::new(function);
        let immediate = search.immediate_dominators(flow);
        let mut sizes = vec![1; immediate.len()];
        for node in (1..immediate.len()).rev() {
            sizes[immediate[node] as usize] += sizes[node];
        }
        let mut subtrees = vec![0..0; function.block_count()];
        subtrees[0] = 0..sizes[0];
        // Where each node's next child starts.
        let mut next = vec![1; immediate.len()];
        for node in 1..immediate.len() {
            let start = next[immediate[node] as usize];
            next[immediate[node] as usize] += sizes[node];
            next[node] = start + 1;
            subtrees[search.blocks[node] as usize] = start..start + sizes[node];
        }
        Self {
            subtrees,
            postorder: search.postorder,
        }
    }

    /// The numbers of the blocks that `block` dominates. Its own is the first.
    pub fn subtree(&self, block: usize) -> Range<u32> {
        self.subtrees[block].clone()
    }

    /// Whether `block` dominates the reachable block `other`.
    pub fn dominates(&self, block: usize, other: usize) -> bool {
        self.subtrees[block].contains(&self.subtrees[other].start)
    }

    /// Some path from the entry to a reachable block passes only blocks of a greater height.
    pub fn height(&self, block: usize) -> u32 {
        self.postorder[block]
    }
}

/// A depth-first spanning tree. Its *nodes* are the reachable blocks, numbered in preorder.
struct DepthFirst {
    /// By node.
    blocks: Vec<u32>,
    parents: Vec<u32>,
    /// By block.
    nodes: Vec<u32>,
    postorder: Vec<u32>,
}

impl DepthFirst {
    fn new(function: &Function) -> Self {
        let mut tree = Self {
            blocks: Vec::new(),
            parents: Vec::new(),
            nodes: vec![NONE; function.block_count()],
            postorder: vec![0; function.block_count()],
        };
        // A block to enter from a node, or with `NONE` one to leave.
        let (mut stack, mut left) = (vec![(0, 0)], 0);
        while let Some((block, parent)) = stack.pop() {
            if parent == NONE {
                tree.postorder[block as usize] = left;
                left += 1;
            } else if tree.nodes[block as usize] == NONE {
                let node = tree.blocks.len() as u32;
                tree.nodes[block as usize] = node;
                tree.blocks.push(block);
                tree.parents.push(parent);
                stack.push((block, NONE));
                function.each_successor(block as usize, |next| stack.push((next as u32, node)));
            }
        }
        tree
    }

    /// For each node, that of its immediate dominator.
    fn immediate_dominators(&self, flow: &Flow) -> Vec<u32> {
        let count = self.blocks.len();
        let mut forest = Forest::new(count);
        let mut immediate = vec![0; count];
        // For each node, a linked list of those whose semidominator it is.
        let (mut first, mut next) = (vec![NONE; count], vec![NONE; count]);
        for node in (1..count).rev() {
            for &predecessor in flow.predecessors(self.blocks[node] as usize) {
                if self.nodes[predecessor as usize] != NONE {
                    let least = forest.least_above(self.nodes[predecessor as usize] as usize);
                    forest.semi[node] = forest.semi[node].min(forest.semi[least]);
                }
            }
            next[node] = std::mem::replace(&mut first[forest.semi[node] as usize], node as u32);
            let parent = self.parents[node];
            forest.ancestors[node] = parent;
            let mut waiting = std::mem::replace(&mut first[parent as usize], NONE);
            while waiting != NONE {
                let least = forest.least_above(waiting as usize);
                let is_bypassed = forest.semi[least] < parent;
                immediate[waiting as usize] = if is_bypassed { least as u32 } else { parent };
                waiting = next[waiting as usize];
            }
        }
        for node in 1..count {
            if immediate[node] != forest.semi[node] {
                immediate[node] = immediate[immediate[node] as usize];
            }
        }
        immediate
    }
}

/// The nodes that are done, linked to their parents.
struct Forest {
    /// Each node's semidominator, so far.
    semi: Vec<u32>,
    ancestors: Vec<u32>,
    /// The node with the least semidominator from each node up to, but without, its ancestor.
    least: Vec<u32>,
    path: Vec<u32>,
}

impl Forest {
    fn new(count: usize) -> Self {
        let nodes: Vec<u32> = (0..count as u32).collect();
        Self {
            semi: nodes.clone(),
            ancestors: vec![NONE; count],
            least: nodes,
            path: Vec::new(),
        }
    }

    /// The node with the least semidominator from `node` up to, but without, its root.
    fn least_above(&mut self, node: usize) -> usize {
        let mut top = node;
        while let Some(&above) = self.ancestors.get(self.ancestors[top] as usize)
            && above != NONE
        {
            self.path.push(top as u32);
            top = self.ancestors[top] as usize;
        }
        while let Some(below) = self.path.pop().map(|below| below as usize) {
            if self.semi[self.least[top] as usize] < self.semi[self.least[below] as usize] {
                self.least[below] = self.least[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.least[node] as usize
    }
}
