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

use asmjit::x86::{Feature, Target};
use fastrand::Rng;

use crate::forms::{Form, with_host_features};
use crate::program::{Arg, Bank, Function, LabelId, Op, Program, Route, VarId};
use crate::program::{MEMORY_BYTES, RECURSION_CELL, ZERO_CELL};
use features::{Features, choose_globals};

/// One seed in so many gives a function too large for exact liveness.
const HUGE_EVERY: u64 = 1000;

/// The bytes of a table that takes any index below 256.
const LARGE_TABLE: usize = 384;

/// What programs are for.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// To be run in this process.
    Host,
    /// To be interpreted. They are as on a host with Linux and every feature.
    Count,
    /// To be run on this target, or on a part of it.
    Run(Target),
    /// To be built with AVX-512, for any target.
    Build,
}

pub fn program(seed: u64, purpose: Purpose) -> Program {
    let mut rng = Rng::with_seed(seed);
    // The seed is the generator's state, so neighbours would start alike.
    let mut rng = rng.fork();
    let whole = match purpose {
        // Windows could not run the reverse, since it has no red zone.
        Purpose::Host if cfg!(target_arch = "x86_64") && seed % 4 == 2 => {
            with_host_features(Target::WIN64)
        }
        Purpose::Host => Target::host(),
        Purpose::Count => Target::X64,
        Purpose::Run(target) => target,
        Purpose::Build => [Target::X64, Target::WIN64, Target::X86][rng.usize(..3)],
    };
    let runs = !matches!(purpose, Purpose::Build);
    let target = match rng.u8(..6) {
        0 | 1 if runs => whole.without(Feature::Avx),
        2 if runs => whole.without(Feature::Avx512F),
        _ => whole,
    };
    // Without any of these there are only 16 vector registers, and without BW masks are narrow.
    let parts = [Feature::Avx512Vl, Feature::Avx512Bw, Feature::Avx512Dq];
    let target = (parts.get(rng.usize(..15))).map_or(target, |&part| target.without(part));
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
        runs,
        may_fault: match purpose {
            // No other has the signal handler.
            Purpose::Host => cfg!(target_os = "linux"),
            Purpose::Run(_) => false,
            Purpose::Count | Purpose::Build => true,
        },
    };
    let callees = [0, 0, 1, 2, 2, 3][rng.usize(..6)];
    let callees =
        callees.max(usize::from(features.needs_callees()) + usize::from(features.tail_calls));
    for k in 0..=callees {
        let is_entry = k == callees;
        let huge = is_entry && shared.runs && seed % HUGE_EVERY == 1;
        let (function, cost) =
            Generator::new(&mut rng, &mut shared, is_entry, huge).finish(is_entry);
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
struct Shared {
    program: Program,
    features: Features,
    /// For each function, about how many operations a call executes.
    costs: Vec<usize>,
    hooks: usize,
    /// Whether it will be run, so that each instruction needs a model.
    runs: bool,
    may_fault: bool,
}

/// What is known on every path to a point.
#[derive(Clone, Default)]
struct Facts {
    /// The variables that have a value, as a bit set.
    defined: Vec<u64>,
    /// The flags that have one.
    flags: u8,
}

impl Facts {
    fn has(&self, var: VarId) -> bool {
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
struct Mix {
    /// The weights of the kinds of statement in `flow`.
    statements: [u32; 11],
    /// A statement of one of the program's `Features`.
    features: u8,
    /// The most instructions between two of them.
    run: usize,
    /// Replacing a variable with a new one.
    churn: u8,
    /// Using a variable that was used lately.
    locality: u8,
    /// Using a variable through a view of another width.
    views: u8,
    /// Declaring a variable narrower than it is used.
    narrowing: u8,
    /// `alloc` and `spill`.
    steering: u8,
    max_depth: usize,
}

/// Makes one function.
struct Generator<'a> {
    rng: &'a mut Rng,
    shared: &'a mut Shared,
    function: Function,
    word: usize,
    mix: Mix,
    /// The instructions in the mix.
    families: Vec<Vec<&'static Form>>,
    /// The shapes that variables may have.
    shapes: Vec<(Bank, usize)>,
    /// The variables that any instruction may take. The others have a special purpose.
    pool: Vec<VarId>,
    /// Those of the pool that are written only once.
    read_only: Facts,
    recent: [VarId; 4],
    /// Variables that point at the program's memory.
    pointers: Vec<VarId>,
    /// For each stack area, the offset and size of the part that has been filled.
    windows: Vec<(usize, usize)>,
    /// Variables that have a value if the other of their pair is not zero.
    guarded: Vec<(VarId, VarId)>,
    /// Counts down the backward jumps that are no part of a loop.
    fuel: Option<VarId>,
    /// A counter for each depth of loops.
    counters: Vec<VarId>,
    /// For each landing pad, a variable that is 1 until a `MayJump` has been passed, and its label.
    pads: Vec<(VarId, Option<LabelId>)>,
    /// The stack pointer, as it was at the start.
    stack_pointer: Option<VarId>,
    may_call: bool,
    facts: Facts,
    /// Whether the latest operation can be followed by the next.
    falls_through: bool,
    /// What the jumps to each label so far have in common.
    at_labels: Vec<Option<Facts>>,
    /// Labels that are jumped to, and may be bound anywhere.
    ahead: Vec<LabelId>,
    /// Labels that backward jumps may lead to.
    behind: Vec<LabelId>,
    /// The number of operations to stop at.
    size: usize,
    /// How often the current point is executed at most, and the same summed over the operations.
    repeats: usize,
    cost: usize,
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

    fn target(&self) -> Target {
        self.shared.program.target
    }

    fn has_global_in(&self, registers: &[u8]) -> bool {
        (registers.iter()).any(|&id| self.shared.program.has_global_in(id))
    }

    fn is_global(&self, var: VarId) -> bool {
        var < self.shared.program.globals.len()
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// Appends `op`, and notes what it defines and spoils.
    fn push(&mut self, op: Op) {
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
