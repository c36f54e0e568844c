//! Random portable programs: every level must leave the memory that plain Rust does.
//!
//! `ASMJIT_FUZZ=count` or `ASMJIT_FUZZ=count,first` chooses the seeds, and `ASMJIT_LEVEL` the levels.

#![cfg(target_pointer_width = "64")]

#[path = "../oracle/mod.rs"]
mod oracle;
#[path = "../../support/mod.rs"]
mod support;

mod addresses;
mod census;
mod generator;
mod statements;
mod trees;

use std::cell::OnceCell;

use generator::{Generated, generate};
use oracle::bench::{Bench, first_difference, hex};
use oracle::interpret;
use oracle::level::{Level, Place};
use support::seeds::{chosen_seeds, is_checked};

const USUAL_COUNT: usize = 100;

#[test]
fn programs_agree() {
    let mut bench = Bench::new();
    let is_main = |level: &Level| level.is_main && level.place != Place::Nowhere;
    let others: Vec<_> = bench
        .levels
        .iter()
        .filter(|level| !is_main(level))
        .map(|level| level.name)
        .collect();
    for seed in chosen_seeds().unwrap_or(0..(USUAL_COUNT as f64 * bench.effort) as u64) {
        asmjit_core::testing::set_checking(is_checked(seed));
        let generated = generate(seed);
        for (_, levels) in bench.widths() {
            let expected = OnceCell::new();
            // The other levels take turns.
            let has_turn = |level: &&Level| {
                is_main(level) || others[seed as usize % others.len()] == level.name
            };
            for level in levels.iter().filter(has_turn) {
                let Some(mut fault) = fault(&mut bench, level, &generated, &expected) else {
                    continue;
                };
                if bench.failures() < 5 {
                    fault += &reduce(&mut bench, level, generated.clone());
                }
                bench.fail(&format!("ASMJIT_FUZZ=1,{seed}"), level, fault);
            }
        }
    }
    bench.finish();
}

fn fault(
    bench: &mut Bench,
    level: &Level,
    generated: &Generated,
    expected: &OnceCell<Vec<u8>>,
) -> Option<String> {
    let Generated {
        program, memory, ..
    } = generated;
    bench.fault(level, program, memory, &|got| {
        let expected = expected.get_or_init(|| interpret::run(program, memory, level.width()));
        let at = first_difference(got, expected)?;
        Some(format!(
            "from byte {at} on, got {}, expected {}",
            hex(&got[at..]),
            hex(&expected[at..])
        ))
    })
}

/// Shows the program without the outermost statements that its failure does not need.
fn reduce(bench: &mut Bench, level: &Level, mut generated: Generated) -> String {
    let mut text = String::new();
    for k in 0..generated.program.len() {
        let prolog = generated.prologs[k];
        for at in (prolog..generated.program[k].body.len()).rev() {
            let statement = generated.program[k].body.remove(at);
            if fault(bench, level, &generated, &OnceCell::new()).is_none() {
                generated.program[k].body.insert(at, statement);
            }
        }
        for statement in &generated.program[k].body[prolog..] {
            text += &format!("\n    f{k}: {statement:?}");
        }
    }
    text
}
