//! The differential fuzzer of the `Compiler`: random programs run on the CPU and in an interpreter,
//! and must leave the same memory. `docs/testing.md` has the commands.

#![cfg(any(target_arch = "x86", target_arch = "x86_64"))]

#[path = "../support/mod.rs"]
mod support;

mod campaign;
mod census;
mod convention;
mod emit;
mod generate;
mod interpret;
mod program;
mod value;
mod x86;

use asmjit::x86 as isa;
use x86::{self as arch, Purpose, execute, fingerprint, forms};

#[test]
fn programs_agree_on_the_host() {
    campaign::run(Purpose::Host, 0..600, execute::natively);
}

#[test]
fn small_ones_agree_on_the_host() {
    let first = generate::FIRST_SMALL;
    campaign::run(Purpose::Host, first..first + 1000, execute::natively);
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn programs_agree_on_32_bits() {
    use execute::elf32;
    campaign::run(
        Purpose::Run(elf32::target()),
        0..600,
        elf32::in_another_process,
    );
}

#[test]
fn programs_with_avx512_pass_the_checker() {
    campaign::run(Purpose::Build, 0..150, execute::build_only);
}

#[test]
fn each_feature_occurs() {
    campaign::run(Purpose::Count, 0..300, census::run);
}

#[test]
fn bytes_depend_only_on_the_program() {
    campaign::run(Purpose::Build, 0..60, fingerprint::run);
}
