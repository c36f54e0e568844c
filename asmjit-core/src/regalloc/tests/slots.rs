use std::ops::Range;

use super::model;
use super::program::{Access, Analyzed, Program};
use super::random::Random;
use crate::regalloc::slots::Slots;
use crate::regalloc::{SlotArea, VarId};

/// Spills every variable that is used. Returns the bytes of each one's slot, once it has checked
/// that they are aligned and in the area.
fn lay_out(program: &Program, slots: &mut Slots) -> (SlotArea, Vec<Range<u64>>) {
    let Analyzed {
        mut function,
        liveness,
        ..
    } = program.analyze().unwrap();
    let steps = program.blocks.iter().flat_map(|block| &block.steps);
    let used = std::collections::BTreeSet::from_iter(steps.map(|step| step.0));
    let spilled = Vec::from_iter(used.iter().map(|&var| VarId::new(var)));
    let area = slots.lay_out(&mut function, &liveness, &spilled);
    let mut bytes = vec![0..0; program.vars.len()];
    for (k, var) in function
        .vars
        .iter()
        .enumerate()
        .filter(|(k, _)| used.contains(k))
    {
        let (offset, size) = (u64::from(var.slot), u64::from(var.size));
        assert!(offset % size == 0 && var.size <= area.alignment && offset + size <= area.size);
        bytes[k] = offset..offset + size;
    }
    (area, bytes)
}

fn are_apart(slots: &[Range<u64>], live: &[bool]) -> bool {
    let mut taken = Vec::from_iter(
        slots
            .iter()
            .zip(live)
            .filter(|slot| *slot.1)
            .map(|slot| slot.0),
    );
    taken.sort_by_key(|slot| slot.start);
    taken.windows(2).all(|pair| pair[0].end <= pair[1].start)
}

#[test]
fn variables_that_are_live_at_once_have_slots_apart() {
    let (mut buffers, mut shared) = (Slots::default(), 0);
    for seed in 0..600 {
        let mut random = Random::new(seed);
        let (vars, blocks) = random.pick(&[(4, 12), (12, 12), (12, 4), (30, 20), (150, 6)]);
        let mut program = Program::random(&mut random, vars, blocks);
        let sizes = [1 << random.below(7), 1 << random.below(7)];
        program
            .vars
            .iter_mut()
            .for_each(|var| var.size = random.pick(&sizes));
        let (_, slots) = lay_out(&program, &mut buffers);
        for (block, mut live) in program.blocks.iter().zip(model::liveness(&program).at_end) {
            // A write takes the slot even if nothing reads it.
            for &(var, access) in block.steps.iter().rev() {
                live[var] = true;
                assert!(are_apart(&slots, &live), "seed {seed}");
                live[var] = access != Access::Write;
            }
        }
        let used = Vec::from_iter(slots.iter().map(|slot| !slot.is_empty()));
        shared += usize::from(!are_apart(&slots, &used));
    }
    assert!(shared > 100, "only {shared} layouts share a slot");
}

#[test]
fn a_chain_takes_as_many_slots_as_are_live_at_once() {
    let (count, at_once) = (100, 3);
    let mut program = Program::chain(count, count + at_once);
    for var in 0..count {
        program.blocks[var].steps.push((var, Access::Write));
        program.blocks[var + at_once]
            .steps
            .push((var, Access::Read));
    }
    let (area, _) = lay_out(&program, &mut Slots::default());
    assert_eq!((area.size, area.alignment), (8 * at_once as u64, 8));
}

#[test]
fn a_variable_that_is_assumed_live_shares_with_none() {
    let mut program = model::over_budget();
    // Without its write, the last variable is live from the entry on, which its uses do not show.
    let (last, middle) = (program.vars.len() - 1, program.blocks.len() / 2);
    program.blocks[middle].steps.retain(|step| step.0 != last);
    let (_, slots) = lay_out(&program, &mut Slots::default());
    let is_alone = |var: usize| slots.iter().filter(|slot| **slot == slots[var]).count() == 1;
    assert!(is_alone(last) && !is_alone(0));
}
