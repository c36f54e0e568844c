//! Plans for random loop nests, against a count of their uses.

use super::{Arrival, Planner};
use crate::regalloc::assign::registers::Registers;
use crate::regalloc::live_set::LiveSet;
use crate::regalloc::machine::BANKS;
use crate::regalloc::tests::program::{Access, Analyzed, Program, var};
use crate::regalloc::tests::random::Random;
use crate::regalloc::{Bank, BlockId, Machine, PhysReg, RegSet, Var, VarId};

/// Two banks, of 6 and of 4 registers.
const BANK_REGS: [RegSet; 2] = [RegSet(0x03F), RegSet(0xF00)];

/// The outermost loop starts here.
const HEADER: usize = 1;

/// An entry that writes the *carried* variables, loops that nest, and an exit that reads them.
struct Nest {
    program: Program,
    carried: usize,
    /// For each carried variable: the register that it arrives in, and whether that is dirty.
    arrives: Vec<Option<(PhysReg, bool)>>,
    /// For each bank, the temporaries that are live at once.
    temporaries: [usize; 2],
}

/// Where the plan has each carried variable.
struct Outcome {
    residents: Vec<Option<(PhysReg, bool)>>,
    left_out: Vec<bool>,
    crowded: RegSet,
}

impl Nest {
    fn random(random: &mut Random, depth: usize) -> Self {
        let carried = 1 + random.below(16);
        let mut program = Program::chain(0, 2 * depth + 1);
        let (mut arrives, mut free) = (Vec::new(), BANK_REGS);
        for k in 0..carried {
            let bank = random.below(2);
            let priority = random.pick(&[if k < 2 { 0 } else { 5 }, 10, 10, 10, 10, 20]);
            program.vars.push(Var {
                priority,
                ..var(bank, 8)
            });
            let reg = (priority == 0 || random.one_in(2)).then(|| free[bank].next_back());
            arrives.push(
                reg.flatten()
                    .map(|reg| (reg, priority == 0 || random.one_in(2))),
            );
            program.blocks[0].steps.push((k, Access::Write));
            program.blocks[2 * depth].steps.push((k, Access::Read));
        }
        for block in HEADER..2 * depth {
            for _ in 0..random.below(carried + 2) {
                let access = random.pick(&[Access::Read, Access::Read, Access::Update]);
                program.blocks[block]
                    .steps
                    .push((random.below(carried), access));
            }
            if block >= depth {
                program.blocks[block].jumps.push(2 * depth - block);
            }
        }
        let temporaries = [random.below(4), random.below(3)];
        for (bank, &count) in temporaries.iter().enumerate() {
            let first = program.vars.len();
            program.vars.extend(vec![var(bank, 8); count]);
            for access in [Access::Write, Access::Read] {
                let steps = (first..first + count).map(|var| (var, access));
                program.blocks[depth].steps.extend(steps);
            }
        }
        Self {
            program,
            carried,
            arrives,
            temporaries,
        }
    }

    /// The uses of `var` in the loops that pass `test`, eight times as many for each level inside.
    fn count(&self, var: usize, test: impl Fn(Access) -> bool) -> usize {
        let exit = self.program.blocks.len() - 1;
        let weighted = |block: usize| {
            let steps = self.program.blocks[block].steps.iter();
            let level = block.min(exit - block) - 1;
            steps.filter(|step| step.0 == var && test(step.1)).count() << (3 * level)
        };
        (HEADER..exit).map(weighted).sum()
    }

    /// Plans an entry at each of `targets` in turn.
    fn plan(&self, targets: &[usize], planner: &mut Planner) -> Vec<Option<Outcome>> {
        let Analyzed {
            mut function,
            flow,
            liveness,
        } = self.program.analyze().unwrap();
        let mut registers = Registers::default();
        for (k, &place) in self.arrives.iter().enumerate() {
            let Some((reg, is_dirty)) = place else {
                continue;
            };
            function.vars[VarId::new(k)].reg = reg;
            registers.set(reg, VarId::new(k));
            registers.dirty |= RegSet::of(reg).only_if(is_dirty);
        }
        let machine = Machine {
            sets: std::array::from_fn(|k| BANK_REGS.get(k % BANKS).copied().unwrap_or_default()),
            preserved: RegSet::EMPTY,
            costly: RegSet::EMPTY,
            short: RegSet::EMPTY,
            clobbers: Vec::new().into(),
        };
        let mut live_in = LiveSet::default();
        live_in.reset(&liveness);
        planner.reset(&function, &flow);
        let plan_entry = |&target: &usize| {
            let target = BlockId::new(target);
            live_in.load(&liveness, target, |entry| entry.live_in);
            let arrival = Arrival {
                function: &function,
                machine: &machine,
                flow: &flow,
                liveness: &liveness,
                live_in: &live_in,
                registers: &registers,
                live: registers.occupied,
                costly: RegSet::EMPTY,
            };
            let (chosen, staying) = planner.plan(target, &arrival)?;
            assert!({ staying }.all(|reg| chosen.holder(reg) == registers.holder(reg)));
            let mut residents = vec![None; self.carried];
            for reg in chosen.occupied {
                let place = &mut residents[chosen.holder(reg).index()];
                assert_eq!(place.replace((reg, chosen.dirty.has(reg))), None);
            }
            let id = flow.nodes[target].innermost;
            Some(Outcome {
                residents,
                left_out: Vec::from_iter(function.vars.ids().map(|var| planner.left_out(var, id))),
                crowded: planner.crowded(id),
            })
        };
        targets.iter().map(plan_entry).collect()
    }
}

#[test]
fn the_busiest_variables_get_the_registers_that_temporaries_leave() {
    let (mut planner, mut crowded_banks) = (Planner::default(), 0);
    for seed in 0..1000 {
        let nest = Nest::random(&mut Random::new(seed), 1 + seed as usize % 3);
        let outcome = nest.plan(&[HEADER], &mut planner).remove(0).unwrap();
        let (vars, uses) = (&nest.program.vars, |var| nest.count(var, |_| true));
        let is_idle = |var: usize| uses(var) == 0 && vars[var].priority != 0;
        for (bank, regs) in BANK_REGS.into_iter().enumerate() {
            let of_bank = (0..nest.carried).filter(|&var| vars[var].bank == Bank::new(bank));
            let mut ranked = Vec::from_iter(of_bank.clone());
            ranked.retain(|&var| uses(var) > 0 || nest.arrives[var].is_some());
            // To be in a register already is worth two uses and a half.
            let worth = |var: usize| 2 * uses(var) + 5 * usize::from(nest.arrives[var].is_some());
            ranked.sort_by_key(|&var| {
                (
                    is_idle(var),
                    vars[var].priority,
                    std::cmp::Reverse(worth(var)),
                )
            });

            let wanted = ranked.iter().filter(|&&var| !is_idle(var)).count();
            let is_crowded = wanted + nest.temporaries[bank] > regs.len();
            assert_eq!(
                outcome.crowded & regs,
                regs.only_if(is_crowded),
                "seed {seed}"
            );
            crowded_banks += usize::from(is_crowded);
            let room = regs.len() - nest.temporaries[bank].max(is_crowded.into());
            let (residents, others) = ranked.split_at(room.min(ranked.len()));
            for var in of_bank {
                assert_eq!(
                    outcome.residents[var].is_some(),
                    residents.contains(&var),
                    "seed {seed}"
                );
                assert_eq!(outcome.left_out[var], others.contains(&var), "seed {seed}");
                let Some((reg, is_dirty)) = outcome.residents[var] else {
                    continue;
                };
                let is_written = nest.count(var, |access| access != Access::Read) > 0;
                let was_dirty = nest.arrives[var].is_some_and(|place| place.1);
                assert!(
                    regs.has(reg) && is_dirty == (is_written || was_dirty),
                    "seed {seed}"
                );
                if !is_crowded && let Some((before, _)) = nest.arrives[var] {
                    assert_eq!(reg, before, "seed {seed}: a needless move");
                }
            }
        }
    }
    assert!((300..1700).contains(&crowded_banks), "{crowded_banks}");
}

#[test]
fn a_loop_with_more_than_five_levels_inside_is_not_planned() {
    let nest = Nest::random(&mut Random::new(1), 7);
    let outcomes = nest.plan(&[HEADER, HEADER + 1], &mut Planner::default());
    assert!(outcomes[0].is_none() && outcomes[1].is_some());
}

#[test]
fn only_the_first_jump_into_the_middle_of_a_loop_is_planned() {
    let nest = Nest::random(&mut Random::new(1), 2);
    let latch = HEADER + 2;
    let outcomes = nest.plan(&[latch, latch, HEADER], &mut Planner::default());
    assert!(outcomes.iter().map(Option::is_some).eq([true, false, true]));
}
