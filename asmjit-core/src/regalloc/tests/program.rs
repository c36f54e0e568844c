//! Functions in a plain form, which the models read and which can be recorded for the allocator.

use super::random::Random;
use crate::regalloc::flow::Flow;
use crate::regalloc::liveness::Liveness;
use crate::regalloc::{Bank, BlockId, Constraint, Fault, Function, Kind, Use, Var, VarId};

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Update,
    Write,
}

#[derive(Clone, Default)]
pub struct Block {
    /// Each is an instruction that uses one variable.
    pub steps: Vec<(usize, Access)>,
    pub jumps: Vec<usize>,
    pub stops: bool,
}

pub struct Program {
    pub vars: Vec<Var>,
    pub blocks: Vec<Block>,
}

/// A recorded program, with what the allocator's analyses find.
pub struct Analyzed {
    pub function: Function,
    pub flow: Flow,
    pub liveness: Liveness,
}

pub fn var(bank: usize, size: u8) -> Var {
    Var::new(Bank::new(bank), size, 0)
}

impl Program {
    /// Empty blocks, each of which falls into the next.
    pub fn chain(var_count: usize, block_count: usize) -> Self {
        Self {
            vars: vec![var(0, 8); var_count],
            blocks: vec![Block::default(); block_count],
        }
    }

    /// Its flow graph may have unreachable blocks, repeated edges and irreducible loops.
    pub fn random(random: &mut Random, most_vars: usize, most_blocks: usize) -> Self {
        let (var_count, block_count) = (1 + random.below(most_vars), 1 + random.below(most_blocks));
        let mut program = Self::chain(var_count, block_count);
        for block in &mut program.blocks {
            for _ in 0..random.below(2 + 6 * var_count / block_count) {
                let access =
                    random.pick(&[Access::Read, Access::Update, Access::Write, Access::Write]);
                block.steps.push((random.below(var_count), access));
            }
            for _ in 0..random.pick(&[0, 0, 1, 1, 1, 3]) {
                block
                    .jumps
                    .extend((block_count > 1).then(|| 1 + random.below(block_count - 1)));
            }
            block.stops = random.one_in(4);
        }
        program
    }

    pub fn successors(&self, block: usize) -> Vec<usize> {
        let falls_through = !self.blocks[block].stops && block + 1 < self.blocks.len();
        let jumps = self.blocks[block].jumps.iter().copied();
        jumps.chain(falls_through.then_some(block + 1)).collect()
    }

    pub fn record(&self) -> Function {
        let mut function = Function::default();
        function.reset();
        for var in &self.vars {
            function.has_priorities |= var.priority != Var::DEFAULT_PRIORITY;
            function.vars.push(var.clone());
        }
        for (k, block) in self.blocks.iter().enumerate() {
            if k > 0 {
                function.start_block();
            }
            for &(var, access) in &block.steps {
                let flags = match access {
                    Access::Read => Use::READ,
                    Access::Update => Use::READ | Use::WRITE,
                    Access::Write => Use::WRITE,
                };
                function.add_use(
                    VarId::new(var),
                    flags,
                    Constraint::any(self.vars[var].bank),
                    0,
                );
                function.end_inst(Kind::Plain);
            }
            function
                .edges
                .extend(block.jumps.iter().map(|&target| BlockId::new(target)));
            if block.stops {
                function.stop_flow();
            }
        }
        function.seal();
        function
    }

    pub fn analyze(&self) -> Result<Analyzed, Fault> {
        self.analyze_with(Liveness::default())
    }

    /// The same, with buffers that another function has used.
    pub fn analyze_with(&self, mut liveness: Liveness) -> Result<Analyzed, Fault> {
        let (mut function, mut flow) = (self.record(), Flow::default());
        flow.build(&function);
        function.list_nonlocals();
        liveness.compute(&function, &flow)?;
        Ok(Analyzed {
            function,
            flow,
            liveness,
        })
    }
}
