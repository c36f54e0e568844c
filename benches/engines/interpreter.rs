//! A threaded interpreter with 256 handlers and 20 variables, against the same on the `Assembler`.
//!
//! Byte 0 stops it, and each other byte adds one variable to another.

use std::hint::black_box;

use asmjit::x86::{Assembler, Compiler, Emitter, Mem, Reg64, Target, reg::*};
use asmjit::{Code, Label, jit, jit_fn};

use crate::common::timing::{BUDGET, best_ns, best_of_turns, format_ns};

const HANDLERS: usize = 256;
const VARIABLES: usize = 20;
const STEPS: usize = 100_000;

/// It takes the program and the variables.
type Run = fn(*const u8, *mut u64);

fn operands(opcode: usize) -> (usize, usize) {
    (opcode % VARIABLES, opcode / 3 % VARIABLES)
}

fn compiled() -> (Code, Label) {
    let mut c = Compiler::new(Target::host());
    let handlers: Vec<_> = (0..HANDLERS).map(|_| c.label()).collect();
    let table = c.table(&handlers);
    let dispatch = |c: &mut Compiler, pc| {
        jit!(c, {
            let opcode: usize;
            movzx(opcode, byte[pc]);
            inc(pc);
            jmp_table(opcode, table);
        });
    };
    let run = jit_fn!(c, fn(pc: *const u8, state: *mut u64) {
        let values: [u64; VARIABLES];
        for (k, value) in values.iter().enumerate() {
            mov(value, [state + 8 * k]);
        }
        with(|c| dispatch(c, pc));
        for (opcode, &handler) in handlers.iter().enumerate().skip(1) {
            bind(handler);
            add(values[operands(opcode).0], values[operands(opcode).1]);
            with(|c| dispatch(c, pc));
        }
        bind(handlers[0]);
        for (k, value) in values.iter().enumerate() {
            mov([state + 8 * k], value);
        }
    });
    (c.finish().unwrap(), run.into())
}

/// As one would write it by hand: eleven variables are in registers, the others stay in memory, and
/// the table holds addresses, which a byte cannot be past.
fn assembled() -> (Code, Label) {
    const HELD: [Reg64; 11] = [RCX, RDX, R8, R9, R10, R11, RBX, R12, R13, R14, R15];
    const SAVED: [Reg64; 6] = [RBP, RBX, R12, R13, R14, R15];
    let mut a = Assembler::new(Target::host());
    let handlers: Vec<_> = (0..HANDLERS).map(|_| a.label()).collect();
    let (run, table) = (a.label(), a.label());
    let cell = |k: usize| Mem::at(RSI).plus(8 * k).qword();
    let dispatch = |a: &mut Assembler| {
        jit!(a, {
            movzx(EAX, byte[RDI]);
            inc(RDI);
            jmp(qword[RBP + RAX * 8]);
        });
    };
    a.bind(run);
    SAVED.into_iter().for_each(|register| a.push(register));
    jit!(a, {
        lea(RBP, [table]);
    });
    for (k, register) in HELD.into_iter().enumerate() {
        a.mov(register, cell(k));
    }
    dispatch(&mut a);
    for (opcode, &handler) in handlers.iter().enumerate().skip(1) {
        a.bind(handler);
        let (to, from) = operands(opcode);
        match (HELD.get(to), HELD.get(from)) {
            (Some(&to), Some(&from)) => a.add(to, from),
            (Some(&to), None) => a.add(to, cell(from)),
            (None, Some(&from)) => a.add(cell(to), from),
            (None, None) => {
                a.mov(RAX, cell(from));
                a.add(cell(to), RAX);
            }
        }
        dispatch(&mut a);
    }
    a.bind(handlers[0]);
    for (k, register) in HELD.into_iter().enumerate() {
        a.mov(cell(k), register);
    }
    SAVED.into_iter().rev().for_each(|register| a.pop(register));
    a.ret();
    a.align(8);
    a.bind(table);
    handlers
        .iter()
        .for_each(|&handler| a.embed_address(handler));
    (a.finish().unwrap(), run)
}

pub fn report() {
    let build = best_ns(BUDGET, 1, || _ = black_box(compiled()));
    let size = compiled().0.bytes().len();
    println!("interpreter: {size} bytes, built in {}", format_ns(build));

    // SAFETY: each is a `Run`.
    let load = |(code, run): (Code, Label)| unsafe {
        code.load().unwrap().function_at::<Run>(run).unwrap()
    };
    let all = [compiled(), assembled()].map(load);
    // A short loop is what a CPU can predict, and a long one is not.
    for period in [16, 200, STEPS] {
        let mut random = fastrand::Rng::with_seed(1);
        let body: Vec<_> = (0..period).map(|_| random.u8(1..)).collect();
        let program: Vec<_> = body.into_iter().cycle().take(STEPS).chain([0]).collect();
        let run = |k: usize| {
            let mut state: [u64; VARIABLES] = std::array::from_fn(|k| k as u64);
            // SAFETY: the program ends with a 0, and `state` has all the variables.
            unsafe { all[k].call(program.as_ptr(), state.as_mut_ptr()) };
            state
        };
        assert_eq!(run(0), run(1));
        let [ours, by_hand] = best_of_turns(1, [&mut || _ = run(0), &mut || _ = run(1)]);
        let step = format_ns(by_hand / STEPS as f64);
        println!(
            "  a loop of {period} steps: {step} a step by hand, ratio {:.2}",
            ours / by_hand
        );
    }
}
