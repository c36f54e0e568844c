//! Runs programs on the CPU, and compares what they leave in memory with the interpreter.

use std::ops::Range;

use asmjit::abi::Convention;
use asmjit::x86::Compiler;

use super::idle_jumps;
use crate::campaign::announce;
use crate::emit::Built;
use crate::generate::{self, Purpose};
use crate::interpret::compare;
use crate::program::{MEMORY_BYTES, Program};
use crate::{emit, interpret};

/// A compiler for each target, so that each program meets the buffers that earlier ones left.
#[derive(Default)]
pub struct Compilers(Vec<Compiler>);

impl Compilers {
    pub fn build(&mut self, program: &Program, memory: usize) -> Built {
        let known = self.0.iter().position(|c| c.target() == program.target);
        let index = known.unwrap_or_else(|| {
            self.0.push(Compiler::new(program.target));
            self.0.len() - 1
        });
        let built = emit::build(&mut self.0[index], program, memory);
        let built = built.unwrap_or_else(|error| panic!("a valid program was refused: {error}"));
        idle_jumps::assert_none(&built, program.word());
        built
    }
}

/// Leaves the judgement to the symbolic checker, which `finish` runs in tests.
pub fn build_only(seeds: Range<u64>) {
    let mut compilers = Compilers::default();
    for seed in seeds {
        announce(seed);
        asmjit_core::testing::set_checking(true);
        compilers.build(&generate::program(seed, Purpose::Build), 0x1000);
    }
}

pub fn natively(seeds: Range<u64>) {
    #[repr(align(64))]
    struct Aligned([u8; MEMORY_BYTES]);

    let (mut compilers, mut memory) = (Compilers::default(), Box::new(Aligned([0; MEMORY_BYTES])));
    for seed in seeds {
        announce(seed);
        let program = generate::program(seed, Purpose::Host);
        let expected = interpret::trace(&program, &mut |_, _, _| {});
        memory.0.copy_from_slice(&program.memory);
        let pointer = memory.0.as_mut_ptr();
        let built = compilers.build(&program, pointer.expose_provenance());
        let module = built.code.clone().load().unwrap();
        #[cfg(target_os = "linux")]
        super::faults::prepare(&program, &built, &module, pointer);
        let entry = module.address_of(built.entry()).unwrap();
        // SAFETY: the entry has this signature, and the interpreter has seen it stay in bounds.
        unsafe { enter(entry, program.target.c_convention(), pointer) };
        compare(&memory.0, &expected);
    }
}

/// # Safety
///
/// `entry` must be an `fn(*mut u8)` of `convention` that is safe to run on `memory`.
unsafe fn enter(entry: *const u8, convention: Convention, memory: *mut u8) {
    use std::mem::transmute;
    // SAFETY: the caller has promised it.
    unsafe {
        match convention {
            #[cfg(target_arch = "x86_64")]
            Convention::Win64 => transmute::<*const u8, extern "win64" fn(*mut u8)>(entry)(memory),
            _ => transmute::<*const u8, extern "C" fn(*mut u8)>(entry)(memory),
        }
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub mod elf32 {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use asmjit::x86::Target;

    use super::*;
    use crate::support::elf32::{self, Call, MEMORY};

    /// How many programs share a process.
    const BATCH: usize = 100;

    pub fn target() -> Target {
        crate::forms::with_host_features(Target::X86)
    }

    pub fn in_another_process(seeds: Range<u64>) {
        let (mut compilers, target) = (Compilers::default(), target());
        for first in seeds.clone().step_by(BATCH) {
            let batch = first..seeds.end.min(first + BATCH as u64);
            let prepare = |seed| {
                announce(seed);
                let program = generate::program(seed, Purpose::Run(target));
                let expected = interpret::trace(&program, &mut |_, _, _| {});
                (
                    compilers.build(&program, MEMORY as usize),
                    program.memory,
                    expected,
                )
            };
            let cases: Vec<_> = batch.clone().map(prepare).collect();
            let calls: Vec<_> = (cases.iter())
                .map(|(built, memory, _)| Call::new(&built.code, built.entry(), &[MEMORY], memory))
                .collect();
            let Ok(outcomes) = catch_unwind(AssertUnwindSafe(|| elf32::run(&calls))) else {
                for (seed, call) in batch.zip(calls) {
                    announce(seed);
                    call.run();
                }
                panic!("the programs from seed {first} fail only together");
            };
            let Some(outcomes) = outcomes else { return };
            for ((seed, outcome), (.., expected)) in batch.zip(outcomes).zip(&cases) {
                announce(seed);
                compare(&outcome.memory, expected);
            }
        }
    }
}
