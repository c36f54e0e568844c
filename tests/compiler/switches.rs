//! Switches and shared tables.

use std::ops::RangeInclusive;

use asmjit::abi::Type;
use asmjit::x86::{Compiler, Target, Var};
use asmjit::{ErrorKind, Label, jit, jit_fn};
use iced_x86::{FlowControl, Instruction, Mnemonic};

use crate::decode::{count, instructions, is_move, touches_frame};
use crate::harness::{build, check, check_on_host, try_build};

fn random(state: &mut u64) -> u64 {
    *state = state
        .wrapping_mul(6_364_136_223_846_793_005)
        .wrapping_add(1);
    *state >> 33
}

/// Replaces each of `count` values of eight bytes at `p` by the number of its case, or -1.
fn classify(
    c: &mut Compiler,
    p: Var<usize>,
    count: usize,
    ty: Type,
    ranges: &[RangeInclusive<i128>],
) {
    let cases: Vec<_> = ranges
        .iter()
        .map(|range| (range.clone(), c.label()))
        .collect();
    let (default, done) = (c.label(), c.label());
    jit!(c, {
        let at: usize = p;
        let left: u32 = count;
        let number: u32;
        'next:
        let x: dyn ty = [at];
        with(|c| c.switch_ranges(x, &cases, default));
        for (k, case) in cases.iter().enumerate() {
            bind(case.1);
            mov(number, k);
            jmp(done);
        }
        bind(default);
        mov(number, -1);
        bind(done);
        mov(dword[at], number);
        mov(dword[at + 4], 0);
        add(at, 8);
        dec(left);
        jnz('next);
    });
}

#[test]
fn random_cases_agree_with_a_search_of_the_list() {
    use Type::{I8, I16, I32, I64, U8, U16, U32, U64};
    let types = [
        (I8, 8),
        (U8, 8),
        (I16, 16),
        (U16, 16),
        (I32, 32),
        (U32, 32),
        (I64, 64),
        (U64, 64),
    ];
    let state = &mut 1;
    for (round, (ty, bits)) in types.into_iter().cycle().take(96).enumerate() {
        if bits > usize::BITS {
            continue;
        }
        let least: i128 = if round % 2 == 0 { -1 << (bits - 1) } else { 0 };
        let most = least + (1 << bits) - 1;
        // Runs of cases start near the places where a comparison or a subtraction could go wrong.
        let starts = [least, -20, 0, 3, (least + most) / 2 - 9, 1 << 31, most - 30];
        let mut ranges = Vec::new();
        for _ in 0..random(state) % 4 {
            let mut low = starts[random(state) as usize % starts.len()];
            for _ in 0..random(state) % 24 {
                let high = low
                    + [0, 0, 0, 1, 4, 50][random(state) as usize % 6] * i128::from(round % 3 == 0);
                ranges.push(low.clamp(least, most)..=high.clamp(least, most));
                low += [1, 1, 1, 2, 3, 17][random(state) as usize % 6];
            }
        }
        let near = |range: &RangeInclusive<i128>| {
            [
                range.start() - 1,
                *range.start(),
                *range.end(),
                range.end() + 1,
            ]
        };
        let values = ranges.iter().flat_map(near).chain([least, 0, most]);
        let values: Vec<_> = values.map(|value| value.clamp(least, most)).collect();
        let number = |value| ranges.iter().position(|range| range.contains(value));
        let expected: Vec<_> = values
            .iter()
            .map(|v| number(v).map_or(u32::MAX.into(), |k| k as u64))
            .collect();
        let memory: Vec<_> = values.iter().map(|&value| value as u64).collect();
        let body = |c: &mut Compiler, p| classify(c, p, values.len(), ty, &ranges);
        match bits {
            64 => check_on_host(&memory, &expected, body),
            _ => check(&memory, &expected, body),
        }
    }
}

fn switch_over(values: &[i64]) -> Result<Vec<Instruction>, asmjit::Error> {
    let built = try_build(Target::X64, |c, p| {
        let cases: Vec<_> = values.iter().map(|&value| (value, c.label())).collect();
        jit!(c, {
            let x: i16 = word[p];
            switch(x, &cases, 'other);
            for case in &cases {
                bind(case.1);
                inc(dword[p]);
            }
            'other:
        });
    });
    built.map(|(code, _)| instructions(&code, 64))
}

fn is_indirect(instruction: &Instruction) -> bool {
    instruction.flow_control() == FlowControl::IndirectBranch
}

#[test]
fn dense_cases_get_a_table_and_sparse_ones_a_search() {
    let tables = |values: &[i64]| {
        let all = switch_over(values).unwrap();
        let end = all
            .iter()
            .position(|i| i.mnemonic() == Mnemonic::Ret)
            .unwrap();
        count(&all[..end], is_indirect)
    };
    assert_eq!(tables(&[1, 2, 3]), 0);
    assert_eq!(tables(&[-3, -1, 0, 2, 5]), 1);
    assert_eq!(tables(&[1, 100, 1000, 5000, 10_000]), 0);
    assert_eq!(tables(&[1, 2, 3, 4, 500, 900, 901, 902, 903]), 2);
}

#[test]
fn a_case_that_comes_twice_or_does_not_fit_is_an_error() {
    for (values, message) in [
        (&[1, 2, 1][..], "the case 1 comes twice"),
        (&[32_768], "the case 32768 does not fit in `i16`"),
        (&[-32_769], "the case -32769 does not fit in `i16`"),
    ] {
        let error = switch_over(values).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Operand);
        assert!(error.to_string().contains(message), "{error}");
    }
}

/// Runs the bytes at `p + 128` up to a zero. Byte `k` adds one of `count` variables to another.
fn interpret(c: &mut Compiler, p: Var<usize>, handlers: usize, count: usize) {
    let labels: Vec<Label> = (0..handlers).map(|_| c.label()).collect();
    jit!(c, {
        let values: [u32; count];
        for (k, value) in values.iter().enumerate() {
            mov(value, dword[p + 4 * k]);
        }
        let pc: usize;
        lea(pc, [p + 128]);
        let t = table(&labels);
        for k in 0..handlers {
            if k > 0 {
                bind(labels[k]);
                add(values[k % count], values[k / 3 % count]);
            }
            let op: usize;
            movzx(op, byte[pc]);
            inc(pc);
            jmp_table(op, t);
        }
        bind(labels[0]);
        for (k, value) in values.iter().enumerate() {
            mov(dword[p + 4 * k], value);
        }
    });
}

#[test]
fn a_threaded_interpreter_agrees_with_a_model() {
    let state = &mut 7;
    let mut memory: Vec<u32> = (0..96)
        .map(|_| random(state) as u32 | 0x0101_0101)
        .collect();
    memory.push(0);
    let mut expected = memory.clone();
    let program = memory[32..96].iter().flat_map(|word| word.to_le_bytes());
    for k in program.map(usize::from) {
        expected[k % 20] = expected[k % 20].wrapping_add(expected[k / 3 % 20]);
    }
    check(&memory, &expected, |c, p| interpret(c, p, 256, 20));
}

#[test]
fn handlers_have_their_own_jump_and_no_moves() {
    let code = build(Target::X64, |c, p| interpret(c, p, 256, 8));
    let (all, listing) = (instructions(&code, 64), code.listing().unwrap());
    let end = all
        .iter()
        .position(|i| i.mnemonic() == Mnemonic::Ret)
        .unwrap();
    let handlers = &all[all.iter().position(is_indirect).unwrap()
        ..=all[..end].iter().rposition(is_indirect).unwrap()];
    assert_eq!(count(handlers, is_indirect), 256, "{listing}");
    let is_overhead =
        |i: &Instruction| is_move(i) || touches_frame(i) || i.mnemonic() == Mnemonic::Lea;
    assert_eq!(count(handlers, is_overhead), 0, "{listing}");
    let crowded = build(Target::X64, |c, p| interpret(c, p, 256, 20));
    assert!(
        crowded.bytes().len() < 16 << 10,
        "{}",
        crowded.bytes().len()
    );
}

#[test]
fn a_table_serves_one_function() {
    let mut c = Compiler::new(Target::X64);
    let label = c.label();
    let table = c.table(&[label]);
    jit_fn!(c, fn(i: usize) { jmp_table(i, table); bind(label); });
    jit_fn!(c, fn(i: usize) { jmp_table(i, table); });
    assert_eq!(c.finish().unwrap_err().kind(), ErrorKind::ForeignHandle);
    jit_fn!(c, fn(i: usize) { jmp_table(i, table); });
    assert_eq!(c.finish().unwrap_err().kind(), ErrorKind::ForeignHandle);
}

#[test]
fn the_check_is_left_out_only_where_the_index_must_fit() {
    type Index = fn(&mut Compiler, Var<usize>, Var<usize>);
    let from_byte: Index = |c, i, p| {
        jit!(c, {
            movzx(i, byte[p]);
            inc(p);
        })
    };
    let cases: [(Index, usize, bool); 8] = [
        (from_byte, 256, false),
        (from_byte, 255, true),
        (
            |c, i, p| {
                jit!(c, {
                    movzx(i, byte[p]);
                    inc(i);
                })
            },
            256,
            true,
        ),
        (
            |c, i, p| {
                jit!(c, {
                    mov(i, p);
                    movzx(i.r16(), byte[p]);
                })
            },
            256,
            true,
        ),
        (
            |c, i, p| {
                jit!(c, {
                    movzx(i, byte[p]);
                    with(|c| _ = c.position());
                })
            },
            256,
            true,
        ),
        (
            |c, i, p| {
                jit!(c, {
                    mov(i, p);
                    and(i.r32(), 7);
                })
            },
            8,
            false,
        ),
        (
            |c, i, p| {
                jit!(c, {
                    mov(i, p);
                    and(i.r8(), 7);
                })
            },
            8,
            true,
        ),
        (
            |c, i, p| {
                jit!(c, {
                    mov(i, p);
                    and(i, -8);
                })
            },
            8,
            true,
        ),
    ];
    for (index, entries, is_checked) in cases {
        let code = build(Target::X64, |c, p| {
            let (i, end) = (c.var(), c.label());
            index(c, i, p);
            c.jmp_table(i, &vec![end; entries]);
            c.bind(end);
        });
        let checks = count(&instructions(&code, 64), |i| i.mnemonic() == Mnemonic::Cmp);
        assert_eq!(
            checks,
            usize::from(is_checked),
            "{}",
            code.listing().unwrap()
        );
    }
}
