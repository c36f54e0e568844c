//! The differential fuzzer of the AArch64 `Compiler`. It shares with x86's all but `arch`, and
//! `docs/testing.md` has the commands.

#![cfg(target_pointer_width = "64")]

#[path = "../support/machine.rs"]
mod machine;
#[path = "../../support/mod.rs"]
mod support;

mod arch;
#[path = "../../fuzz/campaign.rs"]
mod campaign;
#[path = "../../fuzz/census.rs"]
mod census;
#[path = "../../fuzz/convention.rs"]
mod convention;
#[path = "../../fuzz/emit/mod.rs"]
mod emit;
#[path = "../../fuzz/generate/mod.rs"]
mod generate;
#[path = "../../fuzz/interpret.rs"]
mod interpret;
#[path = "../../fuzz/program.rs"]
mod program;
#[path = "../../fuzz/value.rs"]
mod value;

use arch::{Purpose, execute, forms};
use asmjit::aarch64 as isa;

#[test]
fn programs_agree() {
    campaign::run(Purpose::Run, 0..support::sample(500) as u64, execute::run);
}

#[test]
fn small_ones_agree() {
    let (first, count) = (generate::FIRST_SMALL, support::sample(500) as u64);
    campaign::run(Purpose::Run, first..first + count, execute::run);
}

#[test]
fn planted_faults_are_found() {
    if support::emulator().is_some() {
        return support::note_skipped("it is slow under an emulator");
    }
    campaign::run(Purpose::Run, 0..300, arch::planted::run);
}

#[test]
fn each_feature_occurs() {
    if support::emulator().is_some() {
        return support::note_skipped("it runs no code, and is slow under an emulator");
    }
    campaign::run(Purpose::Count, 0..300, |seeds| {
        census::run(seeds.clone());
        arch::census::run(seeds);
    });
}
