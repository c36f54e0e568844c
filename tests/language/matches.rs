//! `jit match`, `switch` and shared tables.

use asmjit::x86::{Compiler, Target, Var};
use asmjit::{jit, jit_fn};

use crate::{Outcome, assert_mentions, refusal};

/// Gives the same arms to Rust's `match` and to `jit match`, and tries each of the values.
macro_rules! agrees {
    ($type:ty, $values:expr, { $($(#[$attribute:meta])? $pattern:pat => $result:literal,)* }) => {{
        let f = jit_fn!(fn(x: $type) -> i32 {
            jit match x { $($(#[$attribute])? $pattern => return $result,)* }
        })?;
        for x in $values {
            #[allow(unused, clippy::match_overlapping_arm)]
            let expected = match x { $($(#[$attribute])? $pattern => $result,)* };
            assert_eq!(call!(f, x), expected, "{x}");
        }
    }};
}

const ESCAPE: u8 = 27;

struct Op;

impl Op {
    const FIRST: i16 = -300;
    const LAST: i16 = 300;
}

#[test]
fn patterns_mean_what_they_do_in_rust() -> Outcome {
    agrees!(u8, 0..=u8::MAX, {
        0 => 1,
        b' ' | b'\t' | ESCAPE => 2,
        b'0'..=b'9' => 3,
        (b'a'..=b'z') | b'A'..b'[' => 4,
        #[cfg(any())] 1 => 5,
        #[cfg(all())] 2 => 6,
        ..50 => 7,
        u8::MAX => 8,
        0x80.. => 9,
        _ => 10,
    });
    agrees!(i16, i16::MIN..=i16::MAX, {
        i16::MIN => 1,
        (..=-1000) => 2,
        -3..-1 | 5 => 3,
        Op::FIRST..Op::LAST => 4,
        32_000.. => 5,
        _ => 6,
    });
    agrees!(usize, [0, 1, 2, 0x7FFF_FFFF, 0x8000_0000, usize::MAX - 1, usize::MAX], {
        1 => 1,
        usize::MAX => 2,
        0x8000_0000.. => 3,
        _ => 4,
    });
    agrees!(i32, [i32::MIN, 0, 1], { _ => 1, });
    Ok(())
}

#[test]
fn arms_are_bodies_and_leave_the_loop_around_them() -> Outcome {
    let run = jit_fn!(fn(pc: *const u8) -> i32 <
        let acc: i32 = 0;
        'next: jit loop {
            let op: u8 = [pc];
            inc(pc);
            jit match op {
                0 => break,
                1 => inc(acc),
                2 => for _ in 0..3 { add(acc, acc); }
                3 => continue,
                4 => jit match acc { ..0 => neg(acc), _ => continue 'next }
                5 => {}
                #[cold] 6 => { let t: i32 = -50; add(acc, t); }
                7 => #[cold] { break; }
                _ => jmp('bad),
            }
            add(acc, 10);
        }
        return acc;
        'bad:
        return -1;
    >)?;
    fn model(program: &[u8]) -> i32 {
        let mut acc = 0;
        for op in program {
            match op {
                0 | 7 => break,
                1 => acc += 1,
                2 => acc *= 8,
                4 if acc < 0 => acc = -acc,
                3 | 4 => continue,
                5 => {}
                6 => acc -= 50,
                _ => return -1,
            }
            acc += 10;
        }
        acc
    }
    for n in 0..9u32.pow(3) {
        let program = [n % 9, n / 9 % 9, n / 81, 0].map(|op| op as u8);
        assert_eq!(call!(run, program.as_ptr()), model(&program), "{program:?}");
    }
    Ok(())
}

#[test]
fn a_variable_from_outside_is_matched_and_checked_at_generation_time() -> Outcome {
    fn classify<const LIMIT: u32>(c: &mut Compiler, x: &Var<u8>) {
        jit!(c, { jit match x { 0..LIMIT => return 1, _ => return 0 } })
    }
    let f = jit_fn!(fn(x: u32) -> u8 { with(|c| classify::<10>(c, &x.r8())); })?;
    assert_eq!([9, 10, 0x109].map(|x| call!(f, x)), [1, 0, 1]);
    let error = refusal(
        Target::X64,
        |c| jit_fn!(c, fn(x: u8) -> u8 { with(|c| classify::<1000>(c, &x)); }),
    );
    assert_mentions(&error, &["999", "matches.rs"]);
    Ok(())
}

#[test]
fn a_switch_takes_its_cases_from_rust() -> Outcome {
    for keys in [vec![], vec![3, 1, 2, 4, 0], vec![-7, 1000, i32::MAX]] {
        let position = jit_fn!(fn(x: i32) -> i32 {
            let targets = labels(keys.len());
            let cases: Vec<_> = keys.iter().copied().zip(targets).collect();
            switch(x, &cases, 'missing);
            for (k, (_, target)) in cases.iter().enumerate() {
                bind(target);
                return k;
            }
            'missing:
            return -1;
        })?;
        for x in (-8..6).chain([1000, i32::MAX]) {
            let expected = keys.iter().position(|&key| key == x);
            assert_eq!(call!(position, x), expected.map_or(-1, |k| k as i32));
        }
    }
    Ok(())
}

#[test]
fn a_list_may_name_its_labels() -> Outcome {
    let k = 20;
    let f = jit_fn!(fn(i: usize) -> i32 {
        let third = label();
        let t = table(&['first, 'second]);
        jmp_table(i, t, 'more);
        'more: switch(i, &[(10, 'second), (k + 1, third),], 'last);
        'last: sub(i, 2);
        jmp_table(i, &[third, 'first], 'direct);
        'direct: sub(i, 2);
        jmp_table(i, table(&['second]), 'none);
        'first: return 1;
        'second: return 2;
        bind(third);
        return 3;
        'none: return 0;
    })?;
    assert_eq!(
        [0, 1, 2, 3, 4, 5, 10, 21].map(|i| call!(f, i)),
        [1, 2, 3, 1, 2, 0, 2, 3]
    );
    Ok(())
}

#[test]
fn handlers_share_one_table() -> Outcome {
    let run = jit_fn!(fn(pc: *const u8) -> u32 {
        let table = labels(4);
        let t = table(&table);
        let acc: u32 = 1;
        let op: usize;
        movzx(op, [pc]);
        jmp_table(op, t);
        for (k, handler) in table.iter().enumerate().skip(1) {
            bind(handler);
            imul(acc, acc, k + 1);
            inc(pc);
            movzx(op, [pc]);
            match k {
                1 => jmp_table(op, t),
                2 => jmp_table(op, t, table[0]),
                _ => unchecked().jmp_table(op, t),
            }
        }
        bind(table[0]);
        return acc;
    })?;
    assert_eq!(call!(run, [1, 3, 2, 1, 0].as_ptr()), 2 * 4 * 3 * 2);
    assert_eq!(call!(run, [2, 99].as_ptr()), 3);
    Ok(())
}
