//! Code labels, label values and jump tables.

use asmjit::x86::{Compiler, Target, Var};
use asmjit::{Label, jit, jit_fn};

use crate::{Outcome, compiled, count};

#[test]
fn a_label_is_visible_both_ways_and_in_inner_blocks() -> Outcome {
    let triangle = jit_fn!(fn(n: u32) -> u32 {
        let total: u32 = 0;
        {
            test(n, n);
            if true { jz('done) }
        }
        'again: add(total, n);
        dec(n);
        jnz('again);
        'done: 'also:
        return total;
    })?;
    assert_eq!([0, 4].map(|n| call!(triangle, n)), [0, 10]);
    Ok(())
}

#[test]
fn each_pass_through_a_block_has_a_fresh_label() -> Outcome {
    let count_bits = jit_fn!(fn(n: u32) -> u32 {
        let total: u32 = 0;
        for bit in 0..8 {
            bt(n, bit);
            jnc('clear);
            inc(total);
            'clear:
        }
        return total;
    })?;
    assert_eq!(call!(count_bits, 0x1B5), 5);
    Ok(())
}

#[test]
fn a_label_stands_in_front_of_a_for_or_a_block() -> Outcome {
    let f = jit_fn!(fn(n: u32) -> u32 {
        let total: u32 = 0;
        'top: for k in 1..=3 { add(total, k); }
        dec(n);
        jnz('top);
        'halve: {
            shr(total, 1);
            test(total, 1);
            jz('halve);
        }
        return total;
    })?;
    assert_eq!(call!(f, 20), 15);
    Ok(())
}

#[test]
fn an_inner_label_shadows_an_outer_one() -> Outcome {
    let f = jit_fn!(fn() -> u32 {
        let n: u32 = 0;
        {
            jmp('end);
            add(n, 1);
            'end:
            add(n, 10);
        }
        jmp('end);
        add(n, 100);
        'end:
        return n;
    })?;
    assert_eq!(call!(f), 10);
    Ok(())
}

#[test]
fn labels_are_rust_values() -> Outcome {
    fn leave_if_above(c: &mut Compiler, n: Var<u32>, limit: u32, exit: Label) {
        jit!(c, {
            cmp(n, limit);
            ja(exit);
        });
    }
    let f = jit_fn!(fn(n: u32) -> u32 {
        let mut stack: Vec<(Label, Label)> = Vec::new();
        for token in "[+[+]]".chars() {
            match token {
                '[' => {
                    let top = label();
                    let exit: Label = label();
                    stack.push((top, exit));
                    bind(top);
                    with(|c| leave_if_above(c, n, 9, exit));
                }
                ']' => {
                    let (top, exit) = stack.pop().unwrap();
                    jmp(top);
                    bind(exit)
                }
                _ => add(n, 4),
            }
        }
        return n;
    })?;
    assert_eq!([1, 50].map(|n| call!(f, n)), [13, 50]);
    Ok(())
}

#[test]
fn a_jump_table_dispatches() -> Outcome {
    let results = [10, 20, 30];
    let f = jit_fn!(fn(index: usize) -> i32 {
        let labels = labels(results.len());
        jmp_table(index, &labels);
        for (case, result) in labels.iter().zip(results) {
            bind(case);
            return result;
        }
    })?;
    assert_eq!([0, 1, 2].map(|index| call!(f, index)), results);

    let parity = jit_fn!(fn(index: isize) -> i32 {
        let even = label();
        let odd = label();
        jmp_table(index, &[even, odd, even]);
        bind(even);
        return 0;
        bind(odd);
        return 1;
    })?;
    assert_eq!([0, 1, 2].map(|index| call!(parity, index)), [0, 1, 0]);
    Ok(())
}

#[test]
fn a_jump_table_goes_to_its_default_outside_its_range() -> Outcome {
    for count in [0, 1, 3] {
        let f = jit_fn!(fn(index: isize) -> isize {
            let cases = labels(count);
            jmp_table(index, &cases, 'other);
            for (k, case) in cases.iter().enumerate() {
                bind(case);
                return 10 + k;
            }
            'other:
            return -1;
        })?;
        for index in [isize::MIN, -1, 0, 1, 2, 3, isize::MAX] {
            let is_case = (0..count as isize).contains(&index);
            assert_eq!(call!(f, index), if is_case { 10 + index } else { -1 });
        }
    }
    Ok(())
}

#[test]
fn a_default_is_any_label_operand() -> Outcome {
    let f = jit_fn!(fn(index: usize) -> i32 {
        let next = labels(3);
        jmp_table(index, &next[..1], next[1]);
        bind(next[1]);
        jmp_table(index, &[], &next[2]);
        bind(next[0]);
        return 1;
        bind(next[2]);
        return 2;
    })?;
    assert_eq!([0, 1].map(|index| call!(f, index)), [1, 2]);
    Ok(())
}

#[test]
fn an_unchecked_jump_table_compares_nothing() -> Outcome {
    let dispatch = |c: &mut Compiler, is_checked| {
        jit_fn!(c, fn(index: usize) -> i32 {
            let cases = labels(2);
            match is_checked {
                true => jmp_table(index, &cases),
                false => unchecked().jmp_table(index, &cases),
            }
            for (case, result) in cases.iter().zip([5, 6]) {
                bind(case);
                return result;
            }
        })
    };
    let comparisons = |is_checked| {
        let code = compiled(Target::X64, |c| dispatch(c, is_checked));
        count(&code, "cmp ")
    };
    assert_eq!([true, false].map(comparisons), [1, 0]);

    let mut c = Compiler::new(Target::host());
    let f = dispatch(&mut c, false);
    let f = c.finish()?.load()?.get(f)?;
    assert_eq!([0, 1].map(|index| call!(f, index)), [5, 6]);
    Ok(())
}
