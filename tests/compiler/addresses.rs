//! Addresses: within `stack` areas, beyond 32 bits, and of labels.

use asmjit::x86::{Compiler, Feature, Mem, Target, Var};
use asmjit::{ErrorKind, jit, jit_fn};

use crate::harness::{check, try_build};

type Access = fn(&mut Compiler, Mem);

#[test]
fn a_fixed_offset_stays_inside_its_area() {
    let accesses: [(i64, Access); 9] = [
        (1, |c, at| {
            jit!(c, {
                inc(byte[at]);
            })
        }),
        (4, |c, at| {
            jit!(c, {
                let t: u32 = 0;
                add(t, [at]);
            })
        }),
        (32, |c, at| {
            jit!(c, {
                let v: Ymm;
                vpxor(v, v, v);
                vmovups([at], v);
            })
        }),
        (16, |c, at| {
            jit!(c, {
                let _v: Xmm = [at];
            })
        }),
        (
            2,
            |c, at| jit!(c, { let t: u16 = 0; jit if t == word[at] { nop(); } }),
        ),
        (8, |c, at| {
            jit!(c, {
                let take: extern "C" fn(u64);
                undefined(take);
                invoke(take, [at]);
            })
        }),
        (8, |c, at| _ = c.load(asmjit::abi::Type::F64, at)),
        (4, |c, at| {
            jit!(c, {
                let x: f32 = 1.0;
                with(|c| c.store(at, x.into()));
            })
        }),
        (4, |c, at| {
            jit!(c, {
                let v: Zmm;
                vpxord(v, v, v);
                vpaddd(v, v, dword_bcst[at]);
            })
        }),
    ];
    for (bytes, access) in accesses {
        for target in [Target::X64, Target::X86] {
            for offset in [i64::MIN, -1, 0, 40 - bytes, 41 - bytes, 40, i64::MAX] {
                let result = try_build(target, |c, _| {
                    let area = c.stack(40, 8);
                    access(c, area.plus(offset));
                });
                let is_inside = (0..=40 - bytes).contains(&offset);
                let refusal = result.err().map(|error| error.to_string());
                assert_eq!(refusal.is_none(), is_inside, "{bytes} at {offset}");
                assert!(refusal.is_none_or(|text| text.contains("`stack` area that has 40")));
            }
        }
    }
}

#[test]
fn what_may_stay_inside_an_area_is_accepted() {
    let accepted = try_build(Target::X64, |c, p| {
        jit!(c, {
            let area = stack(16, 16);
            lea(p, [area + 16]);
            prefetcht0([area + 64]);
            mov(byte[area + p - 1], 0);
            let v: Ymm = [p];
            vmaskmovps([area], v, v);
            let k: Mask = [p];
            mask(k).vmovups([area], v);
        });
    });
    accepted.unwrap();
}

#[test]
#[cfg(target_arch = "x86_64")]
fn any_instruction_reaches_a_far_address() {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    let cells: Vec<_> = (0..8).map(AtomicU32::new).collect();
    let far = cells.as_ptr().expose_provenance();
    crate::harness::check_on_host(&[0u32; 4], &[1, 12, 2, 3], |c, p| {
        jit!(c, {
            let one: usize = 1;
            let four: usize = 4;
            let t: u32 = dword[abs(far + 12)];
            cmp(one, 1);
            mov(dword[abs(far)], 4);
            sete(byte[p]);
            imul(t, [abs(far)]);
            mov([p + 4], t);
            mov(t, [abs(far) + one * 8]);
            mov([p + 8], t);
            movzx(t, byte[abs(far) + four + one * 8]);
            mov([p + 12], t);
            lock().add(dword[abs(far + 12) + four], 10);
        });
    });
    assert_eq!(cells[4].load(Relaxed), 4 + 3 * 10);
}

#[test]
fn a_far_address_needs_abs_and_64_bits() {
    const FAR: u64 = 0x7F00_1234_5678;
    let refusal = |target, body: &dyn Fn(&mut Compiler, Var<usize>)| {
        try_build(target, body).err().map(|error| error.kind())
    };
    let absolute = |c: &mut Compiler, p: Var<usize>| {
        jit!(c, {
            add(p.r32(), dword[abs(FAR)]);
        })
    };
    let displaced = |c: &mut Compiler, p: Var<usize>| {
        jit!(c, {
            add(p.r32(), dword[p + FAR]);
        })
    };
    assert_eq!(refusal(Target::X64, &absolute), None);
    assert_eq!(refusal(Target::X86, &absolute), Some(ErrorKind::Operand));
    assert_eq!(refusal(Target::X64, &displaced), Some(ErrorKind::Operand));
}

#[test]
fn a_label_is_an_immediate() {
    check(&[9u32], &[0], |c, p| {
        jit!(c, {
            'here:
            let moved: usize;
            spill(moved);
            mov(moved, 'here);
            let computed: usize;
            lea(computed, ['here]);
            cmp(moved, computed);
            setne(byte[p]);
        });
    });
}

#[test]
fn unreachable_code_has_no_address() {
    let mut c = Compiler::new(Target::host());
    let (live, pad) = (c.label(), c.label());
    jit_fn!(c, fn(a: i32, code: i32) -> i32 {
        bind(live);
        return a;
        bind(pad);
        return code;
    });
    let code = c.finish().unwrap();
    assert!(code.offset_of(live).is_some() && code.offset_of(pad).is_none());
    let error = code.load().unwrap().address_of(pad).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Label);
    assert!(error.to_string().contains("no path leads to"), "{error}");

    // From its own function, and from an earlier one.
    for is_own in [true, false] {
        let pad = c.label();
        jit_fn!(c, fn(p: usize) { if !is_own { lea(p, [pad]); } });
        jit_fn!(c, fn(p: usize) {
            if is_own { mov(p, pad); }
            return;
            bind(pad);
        });
        let error = c.finish().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Label);
        assert!(error.to_string().contains("no path leads to"), "{error}");
    }
}

#[test]
fn a_mask_without_bw_is_loaded_from_two_bytes() {
    let load = |c: &mut Compiler, _| {
        jit!(c, {
            let _k: Mask = stack(2, 2);
        })
    };
    assert!(try_build(Target::X64.without(Feature::Avx512Bw), load).is_ok());
    assert!(try_build(Target::X64, load).is_err());
}
