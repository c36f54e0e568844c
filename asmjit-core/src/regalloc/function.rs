//! A function as the allocator sees it: blocks of instructions that use variables.

use super::{
    BlockId, EdgeId, IdVec, Inst, InstId, NonlocalId, RegSet, Span, Use, UseId, Var, VarId,
};

/// A basic block. It ends where the next one starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub first_inst: InstId,
    pub first_use: UseId,
    /// Its last instruction jumps along the edges from this one.
    pub first_edge: EdgeId,
    pub falls_through: bool,
}

/// The function that is being recorded or allocated.
#[derive(Default)]
pub(crate) struct Function {
    pub vars: IdVec<VarId, Var>,
    pub insts: IdVec<InstId, Inst>,
    pub uses: IdVec<UseId, Use>,
    /// Once it is sealed, the last is a sentinel.
    pub blocks: IdVec<BlockId, Block>,
    /// The block that each jump leads to, which is never the entry.
    pub edges: IdVec<EdgeId, BlockId>,
    /// Those of the edges that lead to a landing pad, in ascending order.
    pub pad_edges: Vec<EdgeId>,
    /// This block and all after it run seldom. It is `NONE` if there is no such block.
    pub first_cold: BlockId,
    /// Each `Kind::Copy`, with its first use.
    pub(super) copies: Vec<(InstId, UseId)>,
    /// Once it is analyzed, the reads that were given to the source of a copy, with its target.
    pub forwarded: Vec<(UseId, VarId)>,
    /// Once it is analyzed, the variables with a `nonlocal` number, in that order.
    pub nonlocals: IdVec<NonlocalId, VarId>,
    /// The registers that instructions other than calls insist on.
    pub fixed: RegSet,
    /// The registers that have been suggested for lists.
    pub(super) listed: RegSet,
    /// Runs of instructions that should have no load or store inserted, in ascending order.
    pub stretches: Vec<Span<InstId>>,
    /// The registers that calls destroy.
    pub clobbered: RegSet,
    /// For each call, the position after its arguments.
    pub calls: Vec<UseId>,
    /// The positions of writes that only say that their variable is new, and so has nothing for
    /// the next use to keep. Each is its variable's first use. `Allocator::analyze` confirms them.
    pub presumed_new: Vec<UseId>,
    /// Some variable may be a constant.
    pub has_constants: bool,
    /// Some variable has another priority than the default.
    pub has_priorities: bool,
    /// While it is recorded: the next number to give out, where the open block starts, and how many
    /// uses the open instruction has.
    pub(super) next_nonlocal: NonlocalId,
    pub(super) block_start: UseId,
    pub(super) open_uses: usize,
}

impl Function {
    /// The number of blocks of a sealed function.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.blocks.len() - 1
    }

    #[inline]
    pub fn block_ids(&self) -> Span<BlockId> {
        Span::counted(BlockId::FIRST, self.block_count())
    }

    /// Each block, with its start and its end.
    #[inline]
    pub(super) fn each_block(&self) -> impl DoubleEndedIterator<Item = (BlockId, &[Block; 2])> {
        let bounds = self.blocks.array_windows().enumerate();
        bounds.map(|(index, bounds)| (BlockId::new(index), bounds))
    }

    #[inline]
    pub fn insts_of(&self, block: BlockId) -> Span<InstId> {
        Span::new(
            self.blocks[block].first_inst,
            self.blocks[block.next()].first_inst,
        )
    }

    #[inline]
    pub fn uses_of(&self, block: BlockId) -> Span<UseId> {
        Span::new(
            self.blocks[block].first_use,
            self.blocks[block.next()].first_use,
        )
    }

    #[inline]
    pub fn edges_of(&self, block: BlockId) -> Span<EdgeId> {
        Span::new(
            self.blocks[block].first_edge,
            self.blocks[block.next()].first_edge,
        )
    }

    #[inline]
    pub fn each_successor(&self, block: BlockId, mut visit: impl FnMut(BlockId)) {
        for &target in &self.edges[self.edges_of(block)] {
            visit(target);
        }
        if self.blocks[block].falls_through {
            visit(block.next());
        }
    }

    /// The uses of a variable, with their positions.
    pub fn uses_of_var(&self, id: VarId) -> impl Iterator<Item = (UseId, &Use)> {
        let at = |position: UseId| Some((position, self.uses.get(position)?));
        let first = at(self.vars[id].first_use);
        std::iter::successors(first, move |(_, used)| at(used.next))
    }

    /// The block that has the use at `position`.
    pub fn block_of(&self, position: UseId) -> BlockId {
        let starts_before = |block: &Block| block.first_use <= position;
        BlockId::new(self.blocks.partition_point(starts_before) - 1)
    }

    /// Those of an instruction's `uses` that read.
    #[inline]
    pub fn reads_of(&self, uses: Span<UseId>) -> Span<UseId> {
        let count = self.uses[uses].partition_point(|used| used.is(Use::READ));
        uses.split(count).0
    }

    /// The registers that `uses` insist on.
    #[inline]
    pub fn fixed_regs(&self, uses: Span<UseId>) -> RegSet {
        let regs = self.uses[uses].iter();
        let regs = regs.filter_map(|used| used.constraint.fixed_reg());
        regs.fold(RegSet::EMPTY, |set, reg| set | RegSet::of(reg))
    }

    /// The stretch that `inst` lies in.
    #[inline]
    pub(super) fn stretch_of(&self, inst: InstId) -> Option<Span<InstId>> {
        let earlier = self.stretches.partition_point(|span| span.end <= inst);
        let stretch = self.stretches.get(earlier);
        stretch.copied().filter(|span| span.start <= inst)
    }

    /// The instruction that has the use at `position`. Linear; for errors only.
    pub fn inst_of(&self, position: UseId) -> InstId {
        let mut end = 0;
        let holds_it = |inst: &Inst| {
            end += usize::from(inst.use_count);
            end > position.index()
        };
        let inst = self.insts.iter().position(holds_it);
        InstId::new(inst.expect("every use has an instruction"))
    }
}
