//! Conditions on memory, masked values, `bool`s and the flags, against Rust's operators.

use asmjit::x86::{Comparison, Compiler, Cond, Emitter, Masked, Mem, Target, Var};
use asmjit::{Label, jit};

#[cfg(target_pointer_width = "64")]
use crate::harness::check_on_host;
use crate::harness::{build, check, try_build};

const COMPARISONS: [Comparison; 6] = {
    use Comparison::*;
    [Eq, Ne, Lt, Le, Gt, Ge]
};

fn holds<T: PartialOrd>(a: T, comparison: Comparison, b: T) -> bool {
    match comparison {
        Comparison::Eq => a == b,
        Comparison::Ne => a != b,
        Comparison::Lt => a < b,
        Comparison::Le => a <= b,
        Comparison::Gt => a > b,
        _ => a >= b,
    }
}

/// The operands take the first three words, and each outcome a byte after them.
struct Outcomes<'a> {
    c: &'a mut Compiler,
    next: Mem,
}

impl Outcomes<'_> {
    /// Stores 1 unless `jump` jumps.
    fn note(&mut self, jump: impl FnOnce(&mut Compiler, Label)) {
        let skip = self.c.label();
        jump(self.c, skip);
        self.c.mov(self.next.byte(), 1);
        self.c.bind(skip);
        self.next = self.next.plus(1);
    }
}

fn memory(operands: [u64; 3], outcomes: impl IntoIterator<Item = bool>) -> [Vec<u8>; 2] {
    let start = operands.map(u64::to_le_bytes).concat();
    let after = [start.clone(), outcomes.into_iter().map(u8::from).collect()].concat();
    let mut before = start;
    before.resize(after.len(), 0);
    [before, after]
}

macro_rules! integers {
    ($($test:ident: $type:ty, $width:ident, $check:ident;)*) => {$(
        #[test]
        fn $test() {
            let (min, max) = (<$type>::MIN, <$type>::MAX);
            for [a, b, m] in [[0, 0, 1], [min, 1, !0], [max, max - 1, max - 1], [!0, 6, 6], [5, !0, !5]] {
                let outcomes = COMPARISONS.into_iter().flat_map(|how| {
                    let sides = [(a, b); 6].into_iter().chain([(a & m, b); 4]);
                    sides.chain([(a & m, 0); 5]).map(move |(left, right)| holds(left, how, right))
                });
                let [before, after] = memory([a, b, m].map(|n| n as u64), outcomes);
                $check(&before, &after, |c, p| {
                    let [at_a, at_b, at_m] = [0, 8, 16].map(|offset| Mem::at(p).plus(offset));
                    let [x, y, mask] = [at_a, at_b, at_m].map(|at| {
                        let var = c.var::<$type>();
                        c.assign(var, at);
                        var
                    });
                    let (typed, sized) = (at_a.typed::<$type>(), at_a.$width());
                    let mut all = Outcomes { c, next: Mem::at(p).plus(24) };
                    for how in COMPARISONS {
                        all.note(|c, l| c.jump_unless(typed, how, b, l));
                        all.note(|c, l| c.jump_unless(typed, how, y, l));
                        all.note(|c, l| c.jump_unless(typed, how, at_b, l));
                        all.note(|c, l| c.jump_unless(sized, how, b, l));
                        all.note(|c, l| c.jump_unless(sized, how, y, l));
                        all.note(|c, l| c.jump_unless(at_a, how, y, l));
                        all.note(|c, l| c.jump_unless(Masked(x, m), how, b, l));
                        all.note(|c, l| c.jump_unless(Masked(x, mask), how, at_b, l));
                        all.note(|c, l| c.jump_unless(Masked(typed, at_m), how, y, l));
                        all.note(|c, l| c.jump_unless(Masked(sized, mask), how, b, l));
                        all.note(|c, l| c.jump_unless(Masked(x, m), how, 0, l));
                        all.note(|c, l| c.jump_unless(Masked(x, mask), how, 0, l));
                        all.note(|c, l| c.jump_unless(Masked(x, at_m), how, 0, l));
                        all.note(|c, l| c.jump_unless(Masked(typed, m), how, 0, l));
                        all.note(|c, l| c.jump_unless(Masked(typed, at_m), how, 0, l));
                    }
                });
            }
        }
    )*};
}

integers! {
    signed_bytes: i8, byte, check;
    unsigned_bytes: u8, byte, check;
    signed_words: i16, word, check;
    unsigned_dwords: u32, dword, check;
    signed_dwords: i32, dword, check;
}

#[cfg(target_pointer_width = "64")]
integers! {
    signed_qwords: i64, qword, check_on_host;
    unsigned_qwords: u64, qword, check_on_host;
}

#[test]
fn floats_in_memory() {
    for (a, b) in [
        (1.5f32, 1.5),
        (-0.0, 0.0),
        (-2.0, 0.1),
        (f32::NAN, 1.0),
        (1.0, f32::NAN),
    ] {
        let outcomes = COMPARISONS.into_iter().flat_map(|how| {
            let truth = holds(a, how, b);
            [truth, !truth, truth]
        });
        let bits = [
            a.to_bits().into(),
            b.to_bits().into(),
            f64::from(a).to_bits(),
        ];
        let [before, after] = memory(bits, outcomes);
        check(&before, &after, |c, p| {
            let at = Mem::at(p);
            let mut all = Outcomes {
                c,
                next: at.plus(24),
            };
            for how in COMPARISONS {
                all.note(|c, l| c.jump_unless(at.typed::<f32>(), how, at.plus(8), l));
                all.note(|c, l| c.jump_if(at.dword(), how, b, l));
                all.note(|c, l| c.jump_unless(at.plus(16).qword(), how, f64::from(b), l));
            }
        });
    }
}

#[test]
fn memory_with_a_width_has_the_sign_of_its_pointee_and_else_of_the_other_side() {
    let [before, after] = memory([u64::MAX, 0, 0], [true, false, true, false, false, true]);
    check(&before, &after, |c, p| {
        let (unsigned, signed): (Var<*const u32>, Var<*const i32>) = (p.cast(), p.cast());
        let bytes: Var<*const u8> = p.cast();
        jit!(c, {
            jit if dword[unsigned] > 0 { mov(byte[p + 24], 1); }
            jit if dword[signed] > 0 { mov(byte[p + 25], 1); }
            jit if byte[bytes] >= 200 { mov(byte[p + 26], 1); }
            jit if dword[bytes] > 0 { mov(byte[p + 27], 1); }
            jit if dword[p] > 0 { mov(byte[p + 28], 1); }
            jit if dword[p] > u32::MIN { mov(byte[p + 29], 1); }
        });
    });
}

#[test]
fn a_bool_is_its_one_byte() {
    let [before, after] = memory([0xFF00, 0x0001, 0], [true, false, true, false, true, false]);
    check(&before, &after, |c, p| {
        let at = Mem::at(p);
        let mut all = Outcomes {
            c,
            next: at.plus(24),
        };
        for truth in [at, at.plus(8)] {
            all.note(|c, l| c.jump_if_true(truth.typed::<bool>(), l));
        }
        for truth in [at.plus(8), at] {
            all.note(|c, l| c.jump_if_false(truth.byte(), l));
        }
        for truth in [at, at.plus(8)] {
            all.note(|c, l| {
                let wide = c.var::<u32>();
                c.assign(wide, truth);
                c.jump_if_true(wide.r8().cast::<bool>(), l);
            });
        }
    });
}

/// Constants, copies, loads, spills, reloads and the moves of edges all come between.
#[test]
fn nothing_that_the_compiler_inserts_changes_the_flags() {
    for (a, cond, taken) in [
        (i32::MAX, Cond::O, true),
        (1, Cond::O, false),
        (1, Cond::E, false),
    ] {
        check(&[a, 0], &[a, 300 + i32::from(taken)], |c, p| {
            jit!(c, {
                let many: [i32; 24];
                let zero: i32;
                let x: i32;
                let sum: i32;
                xor(zero, zero);
                spill(zero);
                mov(x, [p]);
                add(x, 1);
                for (k, &each) in many.iter().enumerate() {
                    with(|c| c.assign(each, k as i32));
                    lea(each, [each.native() + 1]);
                }
                let wide: f64 = 0.0;
                spill(wide);
                mov(sum, zero);
                jit if flags(Cond::P) { spill(many[3]); } else { alloc(many[4]); }
                jit if flags(cond) { lea(sum, [sum.native() + 1]); }
                for &each in &many { add(sum, each); }
                mov([p + 4], sum);
            });
        });
    }
}

#[test]
fn a_bit_test_and_a_comparison_of_memory_are_one_instruction_each() {
    let code = build(Target::X64, |c, p| {
        let (end, at) = (c.label(), Mem::at(p));
        c.jump_if(Masked(p, 7), Comparison::Eq, 0, end);
        c.jump_if(Masked(at.byte(), 0x80), Comparison::Ne, 0, end);
        c.jump_if(at.dword(), Comparison::Gt, 0, end);
        c.inc(at.dword());
        c.bind(end);
    });
    let decoder = iced_x86::Decoder::new(64, code.bytes(), 0).into_iter();
    let names: Vec<_> = decoder.map(|it| format!("{:?}", it.mnemonic())).collect();
    assert!(
        names.join(" ").contains("Test Je Test Jne Cmp Jg Inc"),
        "{names:?}"
    );
    assert!(!names.contains(&"And".into()), "{names:?}");
}

#[test]
fn conditions_that_cannot_hold_their_operands_are_errors() {
    let refused = |target, words: &str, jump: fn(&mut Compiler, Mem, Label)| {
        let built = try_build(target, |c, p| {
            let end = c.label();
            jump(c, Mem::at(p), end);
            c.bind(end);
        });
        let error = built.unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    };
    use Comparison::{Eq, Gt};
    refused(Target::X64, "nothing says how wide", |c, m, l| {
        c.jump_if(m, Eq, 0, l)
    });
    refused(Target::X64, "200 does not fit in `i8`", |c, m, l| {
        c.jump_if(m.byte(), Gt, 200, l)
    });
    refused(Target::X64, "256 does not fit", |c, m, l| {
        c.jump_if(Masked(m.byte(), 256), Eq, 0, l)
    });
    refused(Target::X64, "memory of 16 bits", |c, m, l| {
        c.jump_if(m.dword(), Eq, m.word(), l)
    });
    refused(Target::X64, "no such number", |c, m, l| {
        c.jump_if(m.xmmword(), Eq, 0, l)
    });
    refused(Target::X64, "no such number", |c, m, l| {
        c.jump_if(m.word(), Eq, 0.5, l)
    });
    refused(Target::X64, "memory of 32 bits", |c, m, l| {
        c.jump_if_true(m.dword(), l)
    });
    refused(Target::X86, "64 bits", |c, m, l| {
        c.jump_if(m.qword(), Eq, 0, l)
    });
    refused(
        Target::X64,
        "4 bytes at offset 0 of a `stack` area",
        |c, _, l| {
            let area = c.stack(2, 2);
            c.jump_if(area.dword(), Eq, 0, l);
        },
    );
}
