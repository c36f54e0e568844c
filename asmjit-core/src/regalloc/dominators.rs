//! The dominator tree, by Lengauer and Tarjan's algorithm with path compression.
//!
//! A block *dominates* another if every path from the entry to that one passes through it. Few
//! functions need the tree, so it is built on demand, and its buffers are not kept.

use std::ops::Range;

use super::flow::Flow;
use super::index::define_ids;
use super::{BlockId, Function, IdVec, Span};

pub(super) struct Dominators {
    /// For each block, its subtree as a range of the tree's preorder. Empty if it is unreachable.
    subtrees: IdVec<BlockId, Range<u32>>,
    /// For each block, its place in a postorder of the flow graph.
    postorder: IdVec<BlockId, u32>,
}

impl Dominators {
    pub fn new(function: &Function, flow: &Flow) -> Self {
        let search = DepthFirst::new(function);
        let immediate = search.immediate_dominators(flow);
        let mut sizes = IdVec::<Node, u32>::filled(immediate.len(), 1);
        for node in search.below_root().rev() {
            sizes[immediate[node]] += sizes[node];
        }
        let mut subtrees = IdVec::filled(function.block_count(), 0..0);
        subtrees[BlockId::FIRST] = 0..sizes[Node::FIRST];
        // Where each node's next child starts.
        let mut next = IdVec::<Node, u32>::filled(immediate.len(), 1);
        for node in search.below_root() {
            let start = next[immediate[node]];
            next[immediate[node]] += sizes[node];
            next[node] = start + 1;
            subtrees[search.blocks[node]] = start..start + sizes[node];
        }
        Self {
            subtrees,
            postorder: search.postorder,
        }
    }

    /// The numbers of the blocks that `block` dominates. Its own is the first.
    pub fn subtree(&self, block: BlockId) -> Range<u32> {
        self.subtrees[block].clone()
    }

    /// Whether `block` dominates the reachable block `other`.
    pub fn dominates(&self, block: BlockId, other: BlockId) -> bool {
        self.subtrees[block].contains(&self.subtrees[other].start)
    }

    /// Some path from the entry to a reachable block passes only blocks of a greater height.
    pub fn height(&self, block: BlockId) -> u32 {
        self.postorder[block]
    }
}

define_ids! {
    /// A reachable block, numbered in the preorder of a depth-first search.
    struct Node(u32);
}

/// A depth-first spanning tree.
struct DepthFirst {
    blocks: IdVec<Node, BlockId>,
    parents: IdVec<Node, Node>,
    nodes: IdVec<BlockId, Node>,
    postorder: IdVec<BlockId, u32>,
}

impl DepthFirst {
    fn new(function: &Function) -> Self {
        let mut tree = Self {
            blocks: IdVec::default(),
            parents: IdVec::default(),
            nodes: IdVec::filled(function.block_count(), Node::NONE),
            postorder: IdVec::filled(function.block_count(), 0),
        };
        // A block to enter from a node, or with `NONE` one to leave.
        let (mut stack, mut left) = (vec![(BlockId::FIRST, Node::FIRST)], 0);
        while let Some((block, parent)) = stack.pop() {
            if parent.is_none() {
                tree.postorder[block] = left;
                left += 1;
            } else if tree.nodes[block].is_none() {
                let node = tree.blocks.push(block);
                tree.nodes[block] = node;
                tree.parents.push(parent);
                stack.push((block, Node::NONE));
                function.each_successor(block, |next| stack.push((next, node)));
            }
        }
        tree
    }

    fn below_root(&self) -> Span<Node> {
        self.blocks.ids().split(1).1
    }

    fn immediate_dominators(&self, flow: &Flow) -> IdVec<Node, Node> {
        let count = self.blocks.len();
        let mut forest = Forest::new(self.blocks.ids());
        let mut immediate = IdVec::<Node, Node>::filled(count, Node::FIRST);
        // For each node, a linked list of those whose semidominator it is.
        let mut first = IdVec::<Node, Node>::filled(count, Node::NONE);
        let mut next = first.clone();
        for node in self.below_root().rev() {
            for predecessor in flow.predecessors(self.blocks[node]) {
                if self.nodes[predecessor].is_some() {
                    let least = forest.least_above(self.nodes[predecessor]);
                    forest.semi[node] = forest.semi[node].min(forest.semi[least]);
                }
            }
            next[node] = std::mem::replace(&mut first[forest.semi[node]], node);
            let parent = self.parents[node];
            forest.ancestors[node] = parent;
            let mut waiting = std::mem::replace(&mut first[parent], Node::NONE);
            while waiting.is_some() {
                let least = forest.least_above(waiting);
                let is_bypassed = forest.semi[least] < parent;
                immediate[waiting] = if is_bypassed { least } else { parent };
                waiting = next[waiting];
            }
        }
        for node in self.below_root() {
            if immediate[node] != forest.semi[node] {
                immediate[node] = immediate[immediate[node]];
            }
        }
        immediate
    }
}

/// The nodes that are done, linked to their parents.
struct Forest {
    /// Each node's semidominator, so far.
    semi: IdVec<Node, Node>,
    ancestors: IdVec<Node, Node>,
    /// The node with the least semidominator from each node up to, but without, its ancestor.
    least: IdVec<Node, Node>,
    path: Vec<Node>,
}

impl Forest {
    fn new(nodes: Span<Node>) -> Self {
        Self {
            semi: nodes.collect(),
            ancestors: IdVec::filled(nodes.len(), Node::NONE),
            least: nodes.collect(),
            path: Vec::new(),
        }
    }

    /// The node with the least semidominator from `node` up to, but without, its root.
    fn least_above(&mut self, node: Node) -> Node {
        let mut top = node;
        while let Some(above) = self.ancestors.get(self.ancestors[top])
            && above.is_some()
        {
            self.path.push(top);
            top = self.ancestors[top];
        }
        while let Some(below) = self.path.pop() {
            if self.semi[self.least[top]] < self.semi[self.least[below]] {
                self.least[below] = self.least[top];
            }
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.least[node]
    }
}
