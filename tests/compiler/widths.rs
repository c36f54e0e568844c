//! A variable grows to the widest view that is read, so it acts as a register would.

use asmjit::x86::{Compiler, Emitter, Feature, Target, Var};
use asmjit::{ErrorKind, jit, jit_fn};

use crate::decode::{frame_size, instructions};
use crate::harness::{build, check, host_has, try_build};

extern "C" fn nothing() {}

const ONE: u32 = 1f32.to_bits();
const TWO: u32 = 2f32.to_bits();

#[test]
fn a_broadcast_float_survives_a_call() {
    let splat = jit_fn!(fn(x: f32, out: *mut f32) {
        shufps(x.xmm(), x.xmm(), 0);
        invoke(nothing as extern "C" fn());
        movups([out], x.xmm());
    });
    let mut out = [0.0; 4];
    // SAFETY: it writes four floats.
    unsafe { splat.unwrap().call(2.0, out.as_mut_ptr()) };
    assert_eq!(out, [2.0; 4]);
}

#[test]
fn an_instruction_widens_a_float_without_a_view() {
    check(&[TWO, 0, 0, 0], &[TWO; 4], |c, p| {
        jit!(c, {
            let x: f32 = [p];
            shufps(x, x, 0);
            spill(x);
            movups([p], x);
        });
    });
}

#[test]
fn upper_lanes_pass_through_copies_and_scalar_arithmetic() {
    check(&[ONE, 5, 6, 7], &[TWO, 5, 6, 7], |c, p| {
        jit!(c, {
            let first: f32;
            movups(first, [p]);
            spill(first);
            let second: f32 = first;
            addss(second, first);
            spill(second);
            let third: f32;
            movaps(third, second);
            spill(third);
            mov(dword[p + 4], 0);
            movups([p], third);
        });
    });
}

#[test]
fn scalar_floats_keep_their_small_slots() {
    let code = build(Target::WIN64, |c, p| {
        jit!(c, {
            let floats: [f32; 8];
            for (k, &x) in floats.iter().enumerate() {
                let y: f32 = [p + 4 * k];
                movaps(x, y);
                andps(x, y);
                mulss(x, y);
                spill(x);
            }
            for &x in &floats {
                movss([p], x);
            }
        });
    });
    assert_eq!(frame_size(&instructions(&code, 64)), 32);
}

#[test]
fn a_scalar_write_keeps_the_lanes_that_are_read_later() {
    check(&[1, 2, 3, 4], &[ONE, 2, 3, 4], |c, p| {
        jit!(c, {
            let x: f32;
            movups(x.xmm(), [p]);
            spill(x);
            cvtsi2ss(x, dword[p]);
            mov(dword[p + 4], 0);
            movups([p], x.xmm());
        });
    });
}

#[test]
fn an_xmm_variable_keeps_its_upper_half() {
    if !host_has(Feature::Avx) {
        return;
    }
    let input: Vec<u32> = (1..=16).collect();
    let expected = [[ONE, 2, 3, 4, 5, 6, 7, 8], [ONE, 2, 3, 4, 0, 0, 0, 0]].concat();
    check(&input, &expected, |c, p| {
        jit!(c, {
            let v: Xmm;
            vmovups(v.ymm(), [p]);
            spill(v);
            cvtsi2ss(v, dword[p]);
            let low: Xmm = v;
            vzeroupper();
            vmovups([p], v.ymm());
            vmovups([p + 32], low.ymm());
        });
    });
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_write_of_32_bits_clears_what_a_wider_view_reads() {
    const HASH: u64 = 0xDEAD_BEEF_0000_0008;
    crate::harness::check_on_host(&[HASH, 0, 0, 0], &[8, 8, 0xFFFF_FFFF, u64::MAX], |c, p| {
        jit!(c, {
            let i: u32;
            mov(i.r64(), [p]);
            mov(i, i);
            let hash: u64 = [p];
            let j: u32 = hash.r32();
            let all: u32 = -1;
            let wide: u32;
            mov(wide.r64(), -1);
            spill(wide);
            mov([p], i.r64());
            mov([p + j.native()], j.r64());
            mov([p + 16], all.r64());
            mov([p + 24], wide.r64());
        });
    });
}

#[test]
fn a_byte_variable_keeps_the_rest_of_its_register() {
    check(
        &[0x1234_5678u32, 7, 0, 0],
        &[0x1234_56FF, 0x1234_5607, 0x1234_5600, 0xFF],
        |c, p| {
            jit!(c, {
                let seven: u8 = byte[p + 4];
                let b: u8;
                mov(b.r32(), [p]);
                spill(b);
                mov(b, -1);
                mov([p], b.r32());
                mov(b, seven);
                mov([p + 4], b.r32());
                spill(b);
                xor(b, b);
                mov([p + 8], b.r32());
                let initialised: i8 = -1;
                mov([p + 12], initialised.r32());
            });
        },
    );
}

#[test]
fn parameters_and_results_have_zeros_above_their_width() {
    extern "C" fn all_ones() -> usize {
        usize::MAX
    }
    // SAFETY: the caller takes the low byte of the result's register.
    let low_byte: extern "C" fn() -> u8 = unsafe { std::mem::transmute(all_ones as *const ()) };
    let mut c = Compiler::new(Target::host());
    let function = jit_fn!(c, fn(a: u8, _b: u8, _c: u8, _d: u8, _e: u8, _f: u8, g: u16) -> usize {
        let sum: u8 = invoke(low_byte);
        add(sum.native(), a.native());
        add(sum.native(), g.native());
        return sum.native();
    });
    let module = c.finish().unwrap().load().unwrap();
    type Wide = fn(usize, usize, usize, usize, usize, usize, usize) -> usize;
    let m = usize::MAX;
    // SAFETY: a narrow parameter may arrive with anything above it.
    let sum = unsafe {
        module
            .function_at::<Wide>(function.into())
            .unwrap()
            .call(m, 0, 0, 0, 0, 0, m)
    };
    assert_eq!(sum, 0xFF + 0xFF + 0xFFFF);
}

#[test]
fn a_float_on_the_stack_grows_without_touching_its_neighbours() {
    let function = jit_fn!(fn(
        _a: f32, _b: f32, _c: f32, _d: f32, _e: f32, _f: f32, _g: f32, _h: f32,
        x: f32, y: f32, out: *mut f32,
    ) -> f32 {
        shufps(x, x, 0);
        spill(x);
        movups([out], x);
        return y;
    });
    let (function, mut out) = (function.unwrap(), [0.0; 4]);
    // SAFETY: it writes four floats.
    let y = unsafe { function.call(0., 0., 0., 0., 0., 0., 0., 0., 2., 3., out.as_mut_ptr()) };
    assert_eq!((out, y), ([2.0; 4], 3.0));
}

#[test]
fn hooks_must_cover_what_the_function_uses() {
    let hooked = |c: &mut Compiler, p: Var<usize>, covers: bool| {
        let i = c.named_var::<u32>("i");
        match covers {
            true => c.spill_with(i.r64(), |a, r| a.push(r), |a, r| a.pop(r)),
            false => c.spill_with(i, |_, _| {}, |_, _| {}),
        }
        jit!(c, {
            mov(i.r64(), [p]);
            mov([p], i.r64());
        });
    };
    try_build(Target::X64, |c, p| hooked(c, p, true)).unwrap();
    let error = try_build(Target::X64, |c, p| hooked(c, p, false)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Operand);
    assert!(error.to_string().contains("4 bytes of `i`"), "{error}");
}
