//! Conditions as values, and the conditions beyond comparing two values.

use asmjit::x86::{Cond, Target, reg::*};
use asmjit::{jit, jit_fn};

use crate::{Outcome, assembled, compiled, count};

const EDGES: [i32; 7] = [i32::MIN, -8, -1, 0, 1, 7, i32::MAX];

/// Whether `cond` holds after `cmp(a, b)`.
fn holds(cond: Cond, a: i32, b: i32) -> bool {
    let (difference, overflows) = a.overflowing_sub(b);
    let is_even = (difference as u8).count_ones().is_multiple_of(2);
    match cond {
        Cond::O => overflows,
        Cond::B => (a as u32) < b as u32,
        Cond::E => a == b,
        Cond::Be => a as u32 <= b as u32,
        Cond::S => difference < 0,
        Cond::P => is_even,
        Cond::L => a < b,
        Cond::Le => a <= b,
        opposite => !holds(!opposite, a, b),
    }
}

#[test]
fn every_condition_jumps_sets_moves_and_branches() -> Outcome {
    for cond in &Cond::ALL {
        let f = jit_fn!(fn(a: i32, b: i32, out: *mut u8) -> i32 {
            let byte: u8;
            let moved: i32 = a;
            cmp(a, b);
            setcc(cond, [out]);
            setcc(!cond, byte);
            mov([out + 1], byte);
            cmovcc(*cond, moved, b);
            jcc(cond, 'taken);
            mov([out + 2], 1);
            'taken:
            jit if flags(cond) { mov([out + 3], 1); } else { mov([out + 4], 1); }
            jit if !flags(cond) { mov([out + 5], 1); }
            return moved;
        })?;
        for (a, b) in EDGES.iter().flat_map(|&a| EDGES.map(|b| (a, b))) {
            let (mut out, holds) = ([0; 6], holds(*cond, a, b));
            let moved = call!(f, a, b, out.as_mut_ptr());
            let expected = [holds, !holds, !holds, holds, !holds, !holds].map(u8::from);
            assert_eq!(
                (out, moved),
                (expected, if holds { b } else { a }),
                "{a} {cond:?} {b}"
            );
        }
    }
    Ok(())
}

#[test]
fn the_flags_stand_through_a_chain_and_a_loop() -> Outcome {
    let order = jit_fn!(fn(a: i32, b: i32) -> i32 {
        cmp(a, b);
        jit if flags(Cond::L) && a != -8 { return -1; }
        cmp(a, b);
        jit if flags(Cond::G) { return 1; } else jit if flags(Cond::E) || flags(Cond::O) { return 0; }
        return -8;
    })?;
    for (a, b, expected) in [(1, 2, -1), (2, 1, 1), (3, 3, 0), (-8, 0, -8)] {
        assert_eq!(call!(order, a, b), expected);
    }
    let bits = jit_fn!(fn(n: u32) -> u32 {
        let length: u32 = 0;
        test(n, n);
        jit while flags(!Cond::E) {
            inc(length);
            shr(n, 1);
        }
        return length;
    })?;
    for n in [0, 1, 5, u32::MAX] {
        assert_eq!(call!(bits, n), 32 - n.leading_zeros());
    }
    Ok(())
}

#[test]
fn an_assembler_has_conditions_too() {
    let code = assembled(Target::X64, |a| {
        jit!(a, {
            'top:
            jit if flags(Cond::B) { setcc(Cond::Le, AL); }
            cmovcc(Cond::S, EAX, dword[RDI]);
            long().jcc(!Cond::O, 'top);
        })
    });
    let mnemonics: Vec<_> = code
        .iter()
        .flat_map(|text| text.split(' ').next())
        .collect();
    assert_eq!(mnemonics, ["jae", "setle", "cmovs", "jno"]);
    assert!(!code[3].contains("short"));
}

mod with_a_cond_of_its_own {
    use super::{EDGES, Outcome, jit_fn};

    #[derive(Clone, Copy)]
    enum Cond {
        Less,
    }

    fn translate(_: Cond) -> asmjit::x86::Cond {
        asmjit::x86::Cond::L
    }

    #[test]
    fn only_a_lone_variant_is_the_librarys() -> Outcome {
        let f = jit_fn!(fn(a: i32) -> i32 {
            cmp(a, 0);
            jit if flags(translate(Cond::Less)) { return -1; }
            jit if flags(Cond::E) { return 0; }
            return 1;
        })?;
        assert_eq!(EDGES.map(|a| call!(f, a)), EDGES.map(i32::signum));
        Ok(())
    }
}

#[test]
fn bits_are_tested_as_in_rust() -> Outcome {
    const LOW: i32 = 3;
    let k = 31;
    let f = jit_fn!(fn(a: i32, m: i32, p: *const i32, out: *mut u8) {
        jit if a & 7 == 0 { mov([out], 1); }
        jit if (a & m) != 0 { mov([out + 1], 1); }
        jit if a & 1 << k != 0 { mov([out + 2], 1); }
        jit if a & !LOW == -8 { mov([out + 3], 1); }
        jit if [p] & 6 != 0 && !(a & LOW & 1 == 0) { mov([out + 4], 1); }
        jit if byte[p] & 0x80 == 0 { mov([out + 5], 1); }
        jit if a & m < 0 { mov([out + 6], 1); }
        jit while a & 0xF0 != 0 { shl(a, 1); inc([out + 7]); }
    })?;
    for (a, m) in EDGES.iter().flat_map(|&a| EDGES.map(|m| (a, m))) {
        let mut out = [0; 8];
        call!(f, a, m, &m, out.as_mut_ptr());
        let expected = [
            a & 7 == 0,
            a & m != 0,
            a & 1 << k != 0,
            a & !LOW == -8,
            m & 6 != 0 && a & 1 != 0,
            m & 0x80 == 0,
            a & m < 0,
        ];
        let shifts = (0..).take_while(|by| a << by & 0xF0 != 0).count();
        assert_eq!(
            (&out[..7], usize::from(out[7])),
            (&expected.map(u8::from)[..], shifts),
            "{a} {m}"
        );
    }
    Ok(())
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_shifted_literal_has_the_width_of_what_it_tests() -> Outcome {
    let k = 40;
    let f = jit_fn!(fn(p: *const u64) -> u8 {
        let bit: dyn asmjit::abi::Type::U64 = 1 << k;
        jit if [p] & 1 << k != 0 && [p] >= 1 << k && bit & 1 << k != 0 { return 1; }
        return 0;
    })?;
    assert_eq!([1 << 40, 1 << 8, 1 << 41].map(|n| call!(f, &n)), [1, 0, 0]);
    Ok(())
}

#[test]
fn a_bit_test_is_one_instruction() {
    let code = compiled(
        Target::X64,
        |c| jit_fn!(c, #[naked] fn(a: u64, p: *mut u8) { jit if a & 7 == 0 { inc([p]); } }),
    );
    assert_eq!((code.len(), count(&code, "test")), (4, 1), "{code:?}");
}

#[test]
fn memory_on_the_left_has_the_sign_of_its_type() -> Outcome {
    struct Pair {
        signed: i32,
        unsigned: u32,
        float: f32,
    }
    let f = jit_fn!(fn(p: *const i32, q: *const u32, pair: *const Pair, n: u32, out: *mut u8) {
        jit if dword[p] > 0 { mov([out], 1); }
        jit if dword[q] > 0 { mov([out + 1], 1); }
        jit if [q] <= n { mov([out + 2], 1); }
        jit if [pair->signed] < 1 { mov([out + 3], 1); }
        jit if [pair->unsigned] < 1 { mov([out + 4], 1); }
        jit if [pair->float] >= 0.0 { mov([out + 5], 1); }
        jit if dword[pair] != n { mov([out + 6], 1); }
    })?;
    for a in EDGES {
        let (u, mut out) = (a as u32, [0; 7]);
        let pair = Pair {
            signed: a,
            unsigned: u,
            float: f32::from_bits(u),
        };
        call!(f, &a, &u, &pair, 7, out.as_mut_ptr());
        let expected = [
            a > 0,
            u > 0,
            u <= 7,
            pair.signed < 1,
            pair.unsigned < 1,
            pair.float >= 0.0,
            a != 7,
        ];
        assert_eq!(out, expected.map(u8::from), "{a}");
    }
    Ok(())
}

#[test]
fn memory_without_a_type_has_the_sign_of_the_right_side() -> Outcome {
    let f = jit_fn!(fn(p: usize) -> u8 {
        let bits: u8 = 0;
        jit if dword[p] > 0 { or(bits, 1); }
        jit if dword[p] > 0u32 { or(bits, 2); }
        return bits;
    })?;
    for a in EDGES {
        let expected = u8::from(a > 0) | u8::from(a as u32 > 0) << 1;
        assert_eq!(
            call!(f, (&raw const a).expose_provenance()),
            expected,
            "{a}"
        );
    }
    Ok(())
}

#[test]
fn a_loop_reads_its_memory_each_time() -> Outcome {
    let length = jit_fn!(fn(text: *const u8) -> usize {
        let i: usize = 0;
        jit while byte[text + i] != 0 { inc(i); }
        return i;
    })?;
    assert_eq!(call!(length, c"engine".as_ptr().cast()), 6);
    Ok(())
}
