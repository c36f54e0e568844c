//! Makes a random program from a seed.
//!
//! Programs are valid by construction: they end, read only what every path has written, and depend
//! on no flag or bit that is unspecified. Each draws its own mix of features, because a few
//! features used densely find more than all of them used thinly.

mod calls;
mod copies;
mod dispatch;
mod features;
mod flow;
mod instructions;
mod interface;
mod operands;
mod seldom;
mod setup;
mod tail_calls;

use crate::isa::Target;
use fastrand::Rng;

pub use crate::arch::Purpose;
use crate::forms::Form;
use crate::program::{Arg, Bank, Function, LabelId, Op, Program, Route, VarId};
use crate::program::{MEMORY_BYTES, RECURSION_CELL, ZERO_CELL};
use features::{Features, choose_globals};
pub use instructions::Basic;
pub use operands::Wish;

/// One seed in so many gives a function too large for exact liveness.
const HUGE_EVERY: u64 = 1000;

/// Seeds from this one on give small programs, which are quick, and mostly fit the registers.
pub const FIRST_SMALL: u64 = 1_000_000_000;

/// How large a function may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Small,
    Usual,
    Huge,
}

/// The bytes of a table that takes any index below 256.
const LARGE_TABLE: usize = 384;

pub fn program(seed: u64, purpose: Purpose) -> Program {
    let mut rng = Rng::with_seed(seed);
    // The seed is the generator's state, so neighbours would start alike.
    let mut rng = rng.fork();
    let target = purpose.target(seed, &mut rng);
    let mut memory = random_bytes(&mut rng, MEMORY_BYTES);
    memory[RECURSION_CELL] = rng.u8(..4);
    memory[ZERO_CELL] = 0;
    let sizes = [4, 8, 16, 32, 64, LARGE_TABLE];
    let count = if rng.u8(..8) == 0 { 24 } else { sizes.len() };
    let tables = (0..count)
        .map(|k| random_bytes(&mut rng, sizes[k.min(sizes.len() - 1)]))
        .collect();
    let features = Features::new(&mut rng);
    let globals = match features.globals {
        true => choose_globals(&mut rng, target),
        false => Vec::new(),
    };
    let mut shared = Shared {
        program: Program {
            target,
            functions: Vec::new(),
            globals,
            tables,
            memory,
            restyling: seed.is_multiple_of(3).then_some(seed),
            reordering: features.insertion.then(|| rng.u64(..)),
        },
        features,
        costs: Vec::new(),
        hooks: 0,
        runs: purpose.runs(),
        may_fault: purpose.may_fault(),
    };
    let is_small = seed >= FIRST_SMALL;
    let callees = match is_small {
        true => usize::from(rng.u8(..8) == 0),
        false => [0, 0, 1, 2, 2, 3][rng.usize(..6)],
    };
    let callees =
        callees.max(usize::from(features.needs_callees()) + usize::from(features.tail_calls));
    for k in 0..=callees {
        let is_entry = k == callees;
        let scale = match is_entry && shared.runs && seed % HUGE_EVERY == 1 {
            _ if is_small => Scale::Small,
            true => Scale::Huge,
            false => Scale::Usual,
        };
        let (function, cost) =
            Generator::new(&mut rng, &mut shared, is_entry, scale).finish(is_entry);
        shared.program.functions.push(function);
        shared.costs.push(cost);
    }
    shared.program
}

fn random_bytes(rng: &mut Rng, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count];
    rng.fill(&mut bytes);
    // Zeros make comparisons come out equal, and ones make NaNs.
    for _ in 0..count / 128 {
        bytes[rng.usize(..count - 16)..][..16].fill(if rng.u8(..4) == 0 { 0xFF } else { 0 });
    }
    bytes
}

/// What the functions of a program share while they are made.
pub struct Shared {
    pub program: Program,
    pub features: Features,
    /// For each function, about how many operations a call executes.
    pub costs: Vec<usize>,
    pub hooks: usize,
    /// Whether it will be run, so that each instruction needs a model.
    pub runs: bool,
    pub may_fault: bool,
}

/// What is known on every path to a point.
#[derive(Clone, Default)]
pub struct Facts {
    /// The variables that have a value, as a bit set.
    pub defined: Vec<u64>,
    /// The flags that have one.
    pub flags: u8,
}

impl Facts {
    pub fn has(&self, var: VarId) -> bool {
        self.defined
            .get(var / 64)
            .is_some_and(|word| word >> (var % 64) & 1 != 0)
    }

    fn add(&mut self, var: VarId) {
        self.defined.resize(self.defined.len().max(var / 64 + 1), 0);
        self.defined[var / 64] |= 1 << (var % 64);
    }

    fn meet(&mut self, other: &Self) {
        self.defined.truncate(other.defined.len());
        self.defined
            .iter_mut()
            .zip(&other.defined)
            .for_each(|(a, b)| *a &= b);
        self.flags &= other.flags;
    }
}

/// How often a function does what, in percent or as weights.
pub struct Mix {
    /// The weights of the kinds of statement in `flow`.
    pub statements: [u32; 11],
    /// A statement of one of the program's `Features`.
    pub features: u8,
    /// The most instructions between two of them.
    pub run: usize,
    /// Replacing a variable with a new one.
    pub churn: u8,
    /// Using a variable that was used lately.
    pub locality: u8,
    /// Using a variable through a view of another width.
    pub views: u8,
    /// Declaring a variable narrower than it is used.
    pub narrowing: u8,
    /// `alloc` and `spill`.
    pub steering: u8,
    pub max_depth: usize,
}

/// Makes one function.
pub struct Generator<'a> {
    pub rng: &'a mut Rng,
    pub shared: &'a mut Shared,
    pub function: Function,
    pub word: usize,
    pub mix: Mix,
    /// The instructions in the mix.
    pub families: Vec<Vec<&'static Form>>,
    /// The shapes that variables may have.
    pub shapes: Vec<(Bank, usize)>,
    /// The variables that any instruction may take. The others have a special purpose.
    pub pool: Vec<VarId>,
    /// Those of the pool that are written only once.
    pub read_only: Facts,
    pub recent: [VarId; 4],
    /// Variables that point at the program's memory.
    pub pointers: Vec<VarId>,
    /// For each stack area, the offset and size of the part that has been filled.
    pub windows: Vec<(usize, usize)>,
    /// Variables that have a value if the other of their pair is not zero.
    pub guarded: Vec<(VarId, VarId)>,
    /// Counts down the backward jumps that are no part of a loop.
    pub fuel: Option<VarId>,
    /// A counter for each depth of loops.
    pub counters: Vec<VarId>,
    /// For each landing pad, a variable that is 1 until a `MayJump` has been passed, and its label.
    pub pads: Vec<(VarId, Option<LabelId>)>,
    /// The stack pointer, as it was at the start.
    pub stack_pointer: Option<VarId>,
    pub may_call: bool,
    pub facts: Facts,
    /// Whether the latest operation can be followed by the next.
    pub falls_through: bool,
    /// What the jumps to each label so far have in common.
    pub at_labels: Vec<Option<Facts>>,
    /// Labels that are jumped to, and may be bound anywhere.
    pub ahead: Vec<LabelId>,
    /// Labels that backward jumps may lead to.
    pub behind: Vec<LabelId>,
    /// The number of operations to stop at.
    pub size: usize,
    /// How often the current point is executed at most, and the same summed over the operations.
    pub repeats: usize,
    pub cost: usize,
}

impl Generator<'_> {
    fn finish(mut self, is_entry: bool) -> (Function, usize) {
        if !is_entry && self.can_scramble() && self.chance(30) {
            self.scrambler();
        } else {
            self.prologue();
            while self.function.ops.len() < self.size {
                self.statement(0);
            }
            self.epilogue(is_entry);
            if self.chance(40) {
                self.shuffle();
            }
            if self.shared.features.cold && self.chance(80) {
                self.chill();
            }
        }
        (self.function, self.cost)
    }

    pub fn target(&self) -> Target {
        self.shared.program.target
    }

    pub fn has_global_in(&self, registers: &[u8]) -> bool {
        (registers.iter()).any(|&id| self.shared.program.has_global_in(id))
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// Appends `op`, and notes what it defines and spoils.
    pub fn push(&mut self, op: Op) {
        match op {
            Op::Instruction(form, ref args) => {
                let meaning = form.meaning;
                assert_eq!(meaning.reads_flags & !self.facts.flags, 0, "{form:?}");
                self.facts.flags = self.facts.flags & !meaning.spoils_flags | meaning.sets_flags;
                args.iter().for_each(|&arg| self.note_defined(arg));
            }
            Op::Assign(var, _) | Op::StackPointer { to: var, .. } => self.facts.add(var),
            Op::Call { ref results, .. } => {
                self.facts.flags = 0;
                results
                    .iter()
                    .flatten()
                    .for_each(|&arg| self.note_defined(arg));
            }
            Op::Compare { .. }
            | Op::Table(..)
            | Op::SharedTable(..)
            | Op::Switch(_)
            | Op::Fault(..) => self.facts.flags = 0,
            _ => {}
        }
        self.falls_through = match op {
            Op::Jump(_) | Op::Table(..) | Op::SharedTable(..) | Op::Switch(_) => false,
            Op::Return(_)
            | Op::TailCall { .. }
            | Op::Call {
                route: Route::Diverging,
                ..
            } => false,
            Op::Bind(_) => true,
            _ => self.falls_through,
        };
        self.cost += self.repeats;
        self.function.ops.push(op);
    }

    fn note_defined(&mut self, arg: Arg) {
        match arg {
            Arg::Var(var) => self.facts.add(var),
            Arg::Pair(low, high) => [low, high].into_iter().for_each(|var| self.facts.add(var)),
            Arg::Mem(_) | Arg::Imm(_) => {}
        }
    }
}
