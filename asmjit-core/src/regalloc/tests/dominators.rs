use super::program::{Analyzed, Program};
use super::random::Random;
use crate::regalloc::BlockId;
use crate::regalloc::dominators::Dominators;

/// The blocks that paths from the entry reach, if they go on only from those that are `open`.
fn reached(program: &Program, open: impl Fn(usize) -> bool) -> Vec<bool> {
    let (mut seen, mut stack) = (vec![false; program.blocks.len()], vec![0]);
    while let Some(block) = stack.pop() {
        if !std::mem::replace(&mut seen[block], true) && open(block) {
            stack.extend(program.successors(block));
        }
    }
    seen
}

#[test]
fn a_block_dominates_what_cannot_be_reached_without_it() {
    for seed in 0..500 {
        let program = Program::random(&mut Random::new(seed), 1, 40);
        let Analyzed { function, flow, .. } = program.analyze().unwrap();
        let tree = Dominators::new(&function, &flow);
        let reachable = reached(&program, |_| true);
        for block in 0..program.blocks.len() {
            assert_eq!(
                flow.nodes[BlockId::new(block)].reachable,
                reachable[block],
                "seed {seed}"
            );
            let bypassed = reached(&program, |other| other != block);
            for other in (0..program.blocks.len()).filter(|&other| reachable[other]) {
                let expected = other == block || !bypassed[other];
                assert_eq!(
                    tree.dominates(BlockId::new(block), BlockId::new(other)),
                    expected,
                    "seed {seed}: {block}, {other}"
                );
            }
        }
    }
}

#[test]
fn higher_blocks_lead_to_each_reachable_block() {
    for seed in 0..500 {
        let program = Program::random(&mut Random::new(seed), 1, 40);
        let Analyzed { function, flow, .. } = program.analyze().unwrap();
        let tree = Dominators::new(&function, &flow);
        let height = |block: usize| tree.height(BlockId::new(block));
        for (block, is_reachable) in reached(&program, |_| true).into_iter().enumerate() {
            let from_above = reached(&program, |other| height(other) > height(block));
            assert_eq!(from_above[block], is_reachable, "seed {seed}: {block}");
        }
    }
}
