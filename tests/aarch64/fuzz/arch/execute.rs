//! Runs programs on a `Machine`, and compares what they leave in memory with the interpreter.

use std::ops::Range;

use asmjit::aarch64::Compiler;

use super::inspect;
use super::reduce::reduce;
use crate::campaign::{announce, describe};
use crate::emit::{self, Built, pad_number};
use crate::generate::{self, Purpose};
use crate::interpret;
use crate::machine::{CODE, MEMORY, Machine, Signal, State};
use crate::program::{Op, PAD_CELL, Program};

pub fn run(seeds: Range<u64>) {
    // Without a machine, the checker and `inspect` still judge.
    let mut machine = Machine::start();
    // Each program meets the buffers that earlier ones left.
    let mut compilers = Vec::<Compiler>::new();
    for seed in seeds {
        announce(seed);
        let mut program = generate::program(seed, Purpose::Run);
        let known = compilers.iter().position(|c| c.target() == program.target);
        let index = known.unwrap_or_else(|| {
            compilers.push(Compiler::new(program.target));
            compilers.len() - 1
        });
        if std::env::var_os("ASMJIT_REDUCE").is_some() {
            reduce(&mut program, machine.as_mut().unwrap());
            eprintln!("reduced:\n{}", describe(&program));
        }
        let case = Case::new(&mut compilers[index], &program);
        case.judge(machine.as_mut(), &case.bytes());
    }
}

/// A program, its code, and what it must do.
pub struct Case<'a> {
    program: &'a Program,
    built: Built,
    memory: Vec<u8>,
    /// How often it goes to a landing pad.
    faults: usize,
}

impl<'a> Case<'a> {
    pub fn new(c: &mut Compiler, program: &'a Program) -> Self {
        let mut faults = 0;
        let memory = interpret::trace(program, &mut |_, op, jumps| {
            faults += usize::from(jumps && matches!(op, Op::Fault(..)));
        });
        let built = emit::build(c, program, MEMORY as usize);
        let built = built.unwrap_or_else(|error| panic!("a valid program was refused: {error}"));
        Self {
            program,
            built,
            memory,
            faults,
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.built.code.relocate(CODE).unwrap()
    }

    /// Fails unless `bytes` do what the program says.
    pub fn judge(&self, machine: Option<&mut Machine>, bytes: &[u8]) {
        inspect::all(&self.built, bytes);
        let Some(machine) = machine else { return };
        let mut before = State::with_args(&[MEMORY]);
        before.memory = self.program.memory.clone();
        // The caller's frame.
        before.stack = vec![0x5A; 256];
        machine.load_bytes(bytes);
        let mut after = machine.run(
            self.built.code.offset_of(self.built.entry()).unwrap(),
            &before,
        );
        for _ in 0..self.faults {
            assert!(
                matches!(after.signal, Some((Signal::Segmentation, _))),
                "{:x?} in place of a fault",
                after.signal
            );
            let pad = self.land(&mut after);
            after = machine.resume(pad, &after);
        }
        if let Some((signal, address)) = after.signal {
            panic!("{signal:?} at offset {:#x}", address.wrapping_sub(CODE));
        }
        interpret::compare(&after.memory, &self.memory);
        after.assert_preserves(&before);
        assert!(
            after.stack == before.stack,
            "the caller's frame has changed"
        );
    }

    /// Ruins the registers that a landing pad must not rely on, and returns its offset.
    fn land(&self, state: &mut State) -> usize {
        let number = u32::from_le_bytes(*state.memory[PAD_CELL..].first_chunk().unwrap());
        let k = (number >> 24) as usize;
        let pad = (number - pad_number(k, 0)) as usize;
        let destroyed = self.program.functions[k]
            .interface
            .destroyed(self.program.target);
        for id in destroyed.general.into_iter().chain([16, 17]) {
            if !self.program.has_global_in(id) {
                state.x[usize::from(id)] = 0x0BAD_0BAD;
            }
        }
        self.built
            .code
            .offset_of(self.built.labels[k][pad])
            .unwrap()
    }
}
