use super::model;
use super::program::{Access, Analyzed, Program};
use super::random::Random;
use crate::regalloc::ids::BATCH_SIZE;
use crate::regalloc::live_set::LiveSet;
use crate::regalloc::liveness::Liveness;
use crate::regalloc::reg_set::MAX_REGS;
use crate::regalloc::{BlockId, Cause, NonlocalId, Use, VarId};

/// Which variables are assumed live. All others must be live just where the model has them.
fn compare(program: &Program, analyzed: &Analyzed) -> Vec<bool> {
    let Analyzed {
        function, liveness, ..
    } = analyzed;
    let expected = model::liveness(program);
    let batch_of = |nonlocal: NonlocalId| liveness.batches().get(nonlocal.batch().index());
    let is_assumed: Vec<bool> = (function.vars.iter())
        .map(|var| batch_of(var.nonlocal).is_some_and(|batch| batch.assumed_live))
        .collect();
    let mut set = LiveSet::default();
    set.reset(liveness);
    let agrees = |set: &LiveSet, model: &[bool]| {
        let mut vars = function.vars.iter().enumerate();
        vars.all(|(k, var)| set.has(var) == (model[k] || is_assumed[k]))
    };
    for block in 0..program.blocks.len() {
        set.load(liveness, BlockId::new(block), |entry| entry.live_in);
        assert!(agrees(&set, &expected.at_start[block]), "start of {block}");
        set.load(liveness, BlockId::new(block), |entry| entry.live_out);
        assert!(agrees(&set, &expected.at_end[block]), "end of {block}");
    }
    let mut at_entry: Vec<_> = liveness.at_entry(function).map(VarId::index).collect();
    at_entry.sort_unstable();
    let suspects = (0..program.vars.len()).filter(|&k| expected.at_start[0][k] || is_assumed[k]);
    assert_eq!(at_entry, Vec::from_iter(suspects));
    is_assumed
}

#[test]
fn it_is_exact_on_random_flow_graphs() {
    let (mut buffers, mut most_batches) = (Liveness::default(), 0);
    for seed in 0..150 {
        let mut random = Random::new(seed);
        let (vars, blocks) = random.pick(&[(5, 6), (20, 200), (250, 30)]);
        let mut program = Program::random(&mut random, vars, blocks);
        for var in &mut program.vars {
            if seed % 2 == 0 && random.one_in(8) {
                var.priority = 0;
            }
        }
        let analyzed = program.analyze_with(buffers).unwrap();
        assert!(!compare(&program, &analyzed).contains(&true), "seed {seed}");
        buffers = analyzed.liveness;
        most_batches = most_batches.max(buffers.batches().len());
    }
    assert!(most_batches >= 3);
}

#[test]
fn a_use_knows_whether_its_value_is_needed_again() {
    for seed in 0..200 {
        let program = Program::random(&mut Random::new(seed), 8, 8);
        let Analyzed {
            function, liveness, ..
        } = program.analyze().unwrap();
        let mut live_out = LiveSet::default();
        live_out.reset(&liveness);
        for (block, mut live) in model::liveness(&program).at_end.into_iter().enumerate() {
            live_out.load(&liveness, BlockId::new(block), |entry| entry.live_out);
            let uses: &[Use] = &function.uses[function.uses_of(BlockId::new(block))];
            for (&used, &(var, access)) in uses.iter().zip(&program.blocks[block].steps).rev() {
                let found = live_out.outlives(used, &function.vars[used.var]);
                assert_eq!(found, live[var], "seed {seed}");
                live[var] = access != Access::Write;
            }
        }
    }
}

#[test]
fn beyond_the_budget_batches_are_live_everywhere_but_unspillable_ones_stay_exact() {
    let mut program = model::over_budget();
    // This one becomes a nonlocal last of all.
    let last = program.vars.len() - 1;
    let analyzed = program.analyze().unwrap();
    let is_assumed = compare(&program, &analyzed);
    assert!(!is_assumed[0] && is_assumed[last]);

    program.vars[last].priority = 0;
    let is_assumed = compare(&program, &program.analyze_with(analyzed.liveness).unwrap());
    assert!(is_assumed.contains(&true) && !is_assumed[last]);
}

/// So many unspillable variables that they fill more batches than a block may have entries.
fn many_unspillable(block_count: usize) -> Program {
    let mut program = Program::chain((2 * MAX_REGS + 1) * BATCH_SIZE, block_count);
    program.vars.iter_mut().for_each(|var| var.priority = 0);
    program
}

#[test]
fn more_unspillable_variables_at_once_than_any_machine_has_are_refused() {
    let mut program = many_unspillable(2);
    for var in 0..program.vars.len() {
        program.blocks[0].steps.push((var, Access::Write));
        program.blocks[1].steps.push((var, Access::Read));
    }
    let cause = program.analyze().err().map(|fault| fault.cause);
    assert_eq!(cause, Some(Cause::UnspillableCrowdedOut));
}

#[test]
fn as_many_unspillable_variables_in_turn_are_exact() {
    let mut program = many_unspillable(2 * MAX_REGS + 2);
    for var in 0..program.vars.len() {
        // The entry mentions every batch, though only the first is live there.
        program.blocks[0].steps.push((var, Access::Write));
        program.blocks[var / BATCH_SIZE]
            .steps
            .push((var, Access::Write));
        program.blocks[var / BATCH_SIZE + 1]
            .steps
            .push((var, Access::Read));
    }
    assert!(!compare(&program, &program.analyze().unwrap()).contains(&true));
}
