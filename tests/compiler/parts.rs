//! A new variable can be filled in parts.

use asmjit::x86::{Compiler, Feature, Target, Var};
use asmjit::{ErrorKind, jit};

use crate::decode::{count, instructions, is_move, touches_frame};
use crate::harness::{Body, build, check, check_on_host, host_has, try_build};

#[test]
fn a_flag_becomes_an_integer() {
    check(&[5u32, 9], &[1, 1], |c, p| {
        jit!(c, {
            cmp(dword[p], 5);
            let t: u32;
            sete(t.r8());
            movzx(t, t.r8());
            let masked: u32;
            sete(masked.r8());
            and(masked, 1);
            mov([p], t);
            mov([p + 4], masked);
        });
    });
}

#[test]
fn both_arms_may_write_a_part() {
    check(&[5u32], &[2], |c, p| {
        jit!(c, {
            let t: u32;
            let x: u32 = [p];
            jit if x == 4 {
                mov(t.r8(), 1);
            } else {
                mov(t.r8(), 2);
            }
            movzx(t, t.r8());
            mov([p], t);
        });
    });
}

#[test]
fn a_vector_is_filled_lane_by_lane() {
    if !host_has(Feature::Sse41) {
        return;
    }
    type Fill = fn(&mut Compiler, Var<usize>, Var<asmjit::x86::Xmm>);
    let fills: [Fill; 4] = [
        |c, p, v| {
            jit!(c, {
                for k in 0..4 {
                    pinsrd(v, dword[p + 4 * (k ^ 2)], k);
                }
            })
        },
        |c, p, v| {
            jit!(c, {
                for k in 0..4 {
                    insertps(v, dword[p + 4 * (k ^ 2)], k << 4);
                }
            })
        },
        |c, p, v| {
            jit!(c, {
                movhps(v, [p]);
                movlps(v, [p + 8]);
            })
        },
        |c, p, v| {
            jit!(c, {
                let swapped: Xmm = [p];
                pshufd(swapped, swapped, 0x4E);
                blendps(v, swapped, 0b0101);
                pblendw(v, swapped, 0xCC);
            })
        },
    ];
    for fill in fills {
        check(&[1u32, 2, 3, 4], &[3, 4, 1, 2], |c, p| {
            jit!(c, {
                let v: Xmm;
                with(|c| fill(c, p, v));
                movups([p], v);
            });
        });
    }
}

#[test]
fn a_converted_integer_is_broadcast() {
    check(&[3u32, 0, 0, 0], &[3f32.to_bits(); 4], |c, p| {
        jit!(c, {
            let v: Xmm;
            cvtsi2ss(v, dword[p]);
            shufps(v, v, 0);
            movups([p], v);
        });
    });
}

#[test]
fn avx_fills_a_variable_from_itself() {
    if !host_has(Feature::Avx2) {
        return;
    }
    let three = 3f32.to_bits();
    check(
        &[3u32, 4, 0, 0, 0, 0, 0, 0],
        &[4, 3, 4, 3, three, three, three, three],
        |c, p| {
            jit!(c, {
                let low: Xmm;
                for k in 0..4 {
                    vpinsrd(low, low, dword[p + 4 * (!k & 1)], k);
                }
                let high: Xmm;
                vcvtsi2ss(high, high, dword[p]);
                vshufps(high, high, high, 0);
                let v: Ymm;
                vinserti128(v, v, low, 0);
                vinserti128(v, v, high, 1);
                vmovups([p], v);
            });
        },
    );
}

#[test]
fn a_gather_needs_no_old_value() {
    if !host_has(Feature::Avx2) {
        return;
    }
    check(&[3u32, 0, 1, 2], &[2, 3, 0, 1], |c, p| {
        jit!(c, {
            let indices: Xmm = [p];
            let all: Xmm;
            vpcmpeqd(all, all, all);
            let v: Xmm;
            vpgatherdd(v, [p + indices * 4], all);
            vmovups([p], v);
        });
    });
}

#[test]
fn a_merging_mask_needs_no_old_value() {
    let body = |c: &mut Compiler, p: Var<usize>| {
        jit!(c, {
            let k: Mask;
            kxnorw(k, k, k);
            let indices: Zmm;
            mask(k).vmovdqu32(indices, [p]);
            let v: Zmm;
            mask(k).vpgatherdd(v, [p + indices * 4]);
            vmovups([p], v);
        });
    };
    build(Target::X64, body);
    if host_has(Feature::Avx512F) {
        let (reversed, ordered): (Vec<u32>, Vec<u32>) =
            ((0..16).rev().collect(), (0..16).collect());
        check_on_host(&reversed, &ordered, body);
    }
}

#[test]
fn ternary_logic_reads_only_what_its_table_depends_on() {
    for table in 0..=255u8 {
        for new in 0..3 {
            let row = |row: u8| table >> row & 1;
            let matters = (0..8).any(|r| row(r) != row(r ^ 4 >> new));
            let result = try_build(Target::X64, |c, p| {
                jit!(c, {
                    let v: [Zmm; 3];
                    for k in (0..3).filter(|&k| k != new) {
                        vmovups(v[k], [p]);
                    }
                    vpternlogd(v[0], v[1], v[2], table);
                    vmovups([p], v[0]);
                });
            });
            let refusal = result.err().map(|error| error.kind());
            assert_eq!(
                refusal,
                matters.then_some(ErrorKind::Uninitialized),
                "{table:#x} {new}"
            );
        }
    }
}

fn select(c: &mut Compiler, p: Var<usize>, says_so: bool) {
    jit!(c, {
        let t: u32;
        if says_so {
            undefined(t);
        }
        cmp(dword[p], 0);
        cmovz(t, [p + 4]);
        cmovnz(t, [p + 8]);
        mov([p], t);
    });
}

#[test]
fn undefined_stands_for_a_value_that_does_not_matter() {
    check(&[1u32, 2, 3], &[3, 2, 3], |c, p| select(c, p, true));
    let error = try_build(Target::X64, |c, p| select(c, p, false)).unwrap_err();
    assert!(error.to_string().contains("`undefined(t)`"), "{error}");
}

#[test]
fn filling_a_new_variable_costs_nothing() {
    let inserted = |body: &dyn Body| {
        let all = instructions(&build(Target::X64, body), 64);
        count(&all[2..], |i| is_move(i) || touches_frame(i))
    };
    assert_eq!(inserted(&|c, p| select(c, p, true)), 0);
    let in_a_loop = |c: &mut Compiler, p: Var<usize>| {
        jit!(c, {
            'top: for _ in 0..40 {
                let t: u32;
                sete(t.r8());
                movzx(t, t.r8());
                let v: Xmm;
                pinsrd(v, t, 0);
                movd([p], v);
            }
            jnz('top);
        });
    };
    assert_eq!(inserted(&in_a_loop), 0);
}

#[test]
fn a_value_from_later_in_the_text_is_kept() {
    check(&[0x1234_5678u32], &[0x1234_5601], |c, p| {
        jit!(c, {
            jmp('start);
            'finish:
            let t: u32;
            mov(t.r8(), 1);
            mov([p], t);
            jmp('end);
            'start:
            mov(t, [p]);
            spill(t);
            jmp('finish);
            'end:
        });
    });
}
