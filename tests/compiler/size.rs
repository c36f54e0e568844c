//! Functions so large that liveness gives up being exact, and graphs that are hard to traverse.

use asmjit::x86::{Compiler, Target, Var};
use asmjit::{ErrorKind, jit};

use crate::harness::{Body, call, try_build};

const COUNT: usize = 2500;

fn run(memory: &[u32], body: impl Body) -> Vec<u32> {
    let (code, kernel) = try_build(Target::host(), body).unwrap();
    call(&code, kernel, memory)
}

/// Every value is live across every branch. The odd ones gain the one before them.
fn branchy(c: &mut Compiler, p: Var<usize>, unwritten: Option<usize>) {
    jit!(c, {
        let values: [u32; COUNT];
        #[priority(0)]
        let taken: u32 = 0;
        for (k, v) in values.iter().enumerate() {
            if Some(k) != unwritten { mov(v, dword[p + 4 * k]); }
        }
        for pair in values.windows(2) {
            test(pair[1], 1);
            jz('even);
            add(pair[1], pair[0]);
            inc(taken);
            'even:
        }
        mov(values[0], taken);
        for (k, v) in values.iter().enumerate() { mov(dword[p + 4 * k], v); }
    });
}

#[test]
fn thousands_of_variables_cross_thousands_of_blocks() {
    let mut rng = fastrand::Rng::with_seed(1);
    let input: Vec<u32> = (0..COUNT).map(|_| rng.u32(..1000)).collect();
    let (mut expected, mut taken) = (input.clone(), 0);
    for k in (1..COUNT).filter(|&k| input[k] % 2 == 1) {
        expected[k] += expected[k - 1];
        taken += 1;
    }
    expected[0] = taken;
    assert!(run(&input, |c, p| branchy(c, p, None)) == expected);
}

#[test]
fn one_unwritten_variable_among_thousands_is_found() {
    let error = try_build(Target::X64, |c, p| branchy(c, p, Some(COUNT - 100))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Uninitialized, "{error}");
}

#[test]
fn blocks_may_run_in_any_order() {
    let mut order: Vec<usize> = (0..COUNT).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut order);
    let input: Vec<u32> = (1..=20).collect();
    let mut expected = input.clone();
    for &block in &order {
        expected[block % 20] = expected[block % 20].wrapping_add(expected[block % 19]);
    }
    let output = run(&input, |c, p| {
        jit!(c, {
            let values: [u32; 20];
            for (k, v) in values.iter().enumerate() {
                mov(v, dword[p + 4 * k]);
            }
            let blocks = labels(COUNT + 1);
            let mut next = vec![COUNT; COUNT];
            order.windows(2).for_each(|pair| next[pair[0]] = pair[1]);
            jmp(blocks[order[0]]);
            for block in 0..COUNT {
                bind(blocks[block]);
                add(values[block % 20], values[block % 19]);
                jmp(blocks[next[block]]);
            }
            bind(blocks[COUNT]);
            for (k, v) in values.iter().enumerate() {
                mov(dword[p + 4 * k], v);
            }
        });
    });
    assert_eq!(output, expected);
}

#[test]
fn too_many_variables_of_priority_0_are_refused_at_once() {
    let error = try_build(Target::X64, |c, p| {
        jit!(c, {
            #[priority(0)]
            let values: [u32; 20_000];
            for v in &values {
                mov(v, dword[p]);
                jz('next);
                'next:
            }
            for v in &values {
                mov(dword[p], v);
            }
        });
    });
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Allocation);
}
