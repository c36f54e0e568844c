//! A `DynVar` goes wherever a `Var` does: with the same bytes, or with an error from `finish`.

use asmjit::abi::Type;
use asmjit::x86::{Comparison, Compiler, Cond, DynVar, Emitter, FrameStyle, Masked, Mem};
use asmjit::x86::{Mask, Mnemonic, Target, Var, Xmm, Ymm, Zmm};
use asmjit::{ErrorKind, jit};

use crate::{function, refusal};

fn bytes(target: Target, body: impl FnOnce(&mut Compiler, Var<*mut u32>)) -> Vec<u8> {
    let mut c = Compiler::new(target);
    let f = c.declare::<fn(*mut u32)>();
    c.begin(f, FrameStyle::Framed);
    let p = c.param(0);
    body(&mut c, p);
    c.end();
    c.finish().unwrap().bytes().to_vec()
}

/// Builds a body with variables of these types, then with `DynVar`s, and compares the bytes.
macro_rules! agree {
    ($targets:expr, |$c:ident, $p:ident, $($var:ident: $type:ty),*| $body:block) => {
        for target in $targets {
            let typed = bytes(target, |$c, $p| {
                $(let $var = $c.var::<$type>(); $c.assign($var, Mem::at($p));)*
                $body
            });
            let dynamic = bytes(target, |$c, $p| {
                $(let $var = DynVar::from($c.var::<$type>()); $c.assign($var, Mem::at($p));)*
                $body
            });
            assert_eq!(dynamic, typed, "{target:?}: {}", stringify!($body));
        }
    };
}

const BOTH: [Target; 2] = [Target::X64, Target::X86];

#[test]
fn integers_of_each_width_give_the_bytes_of_typed_ones() {
    macro_rules! each {
        ($targets:expr, $($type:ty)*) => {$(
            agree!($targets, |c, p, a: $type, b: $type, n: u8| {
                let (end, at) = (c.label(), Mem::at(p));
                c.set_priority(a, 1);
                c.add(a, b);
                c.sub(&a, 3);
                c.shl(a, n);
                c.lock().xadd(at, a);
                c.setcc(Cond::L, n);
                c.spill(b);
                c.jump_if(a, Comparison::Lt, b, end);
                c.jump_unless(Masked(a, 6), Comparison::Eq, 0, end);
                c.jump_if(&b, Comparison::Ge, at, end);
                c.assign(b, a);
                c.assign(a, 100);
                c.xor(a.r8(), b.r8());
                c.bind(end);
                c.mov(at, a);
            });
        )*};
    }
    each!(BOTH, i8 u8 i16 u16 i32 u32 isize usize);
    each!([Target::X64], i64 u64);
}

#[test]
fn addresses_tables_and_pointees_give_the_bytes_of_typed_ones() {
    agree!(BOTH, |c, p, base: usize, index: isize, x: u32, f: f32| {
        let cases = c.labels(2);
        c.cmovcc(Cond::Ne, x, Mem::at(base).index(index, 4).plus(8));
        c.jmp_table(index, &cases);
        c.bind(cases[0]);
        jit!(c, {
            add(x, [base + index * 8 - 4]);
            add([p], x);
            cvtsi2ss(f, [p]);
            addps(f.xmm(), [p]);
            mov(base, [base + index]);
            movzx(x, byte[base]);
            imul(x, x, 5);
        });
        c.bind(cases[1]);
        c.jump_if(f, Comparison::Gt, 0.1, cases[0]);
    });
}

#[test]
fn vectors_and_masks_give_the_bytes_of_typed_ones() {
    macro_rules! each {
        ($($type:ty)*) => {$(
            agree!(BOTH, |c, p, v: $type, indices: $type, k: Mask| {
                c.maskz(k).vaddps(v, v, Mem::at(p).dword_bcst());
                c.vpternlogd(v, v, indices, 0x96);
                c.mask(k).vpgatherdd_2(v, Mem::at(p).index(indices, 4));
                c.vaddss(v.xmm(), v.xmm(), Mem::at(p));
                c.vmovups(Mem::at(p), v);
            });
        )*};
    }
    each!(Xmm Ymm Zmm);
}

#[test]
fn emit_takes_variables_and_does_the_moves_of_implicit_registers() {
    for (mnemonic, expected) in [
        (Mnemonic::Div, u32::MAX / 7),
        (Mnemonic::Mul, 7u32.wrapping_neg()),
    ] {
        let f = function::<fn(u32, u32) -> u32>(|c| {
            let (low, by, high) = (c.param::<u32>(0), c.dynamic_param(1), c.var::<u32>());
            c.emit(Mnemonic::Xor, &[high.into(), high.into()]);
            c.emit(mnemonic, &[high.into(), low.into(), by.into()]);
            c.return_value(low);
        });
        // SAFETY: it touches no memory.
        assert_eq!(unsafe { f.call(u32::MAX, 7) }, expected);
    }
}

#[test]
fn typed_calls_returns_and_switches_take_them() {
    extern "C" fn scale(x: f64, n: i16) -> f64 {
        x * f64::from(n)
    }
    type Scale = extern "C" fn(f64, i16) -> f64;
    let f = function::<fn(f64, i16) -> f64>(|c| {
        let (x, n) = (c.dynamic_param(0), c.dynamic_param(1));
        let (negative, other) = (c.label(), c.label());
        c.switch(n, &[(-3, negative)], other);
        c.bind(negative);
        c.invoke_into(x, scale as Scale, (x, &n));
        c.bind(other);
        c.return_as::<f64>(x);
    });
    // SAFETY: it touches no memory.
    assert_eq!(unsafe { (f.call(1.5, -3), f.call(1.5, 3)) }, (-4.5, 1.5));
    let error = refusal::<fn(f64)>(Target::X64, |c| {
        let x = c.dynamic_param(0);
        c.invoke(scale as Scale, (x, x));
    });
    assert!(error.to_string().contains("has the wrong type"), "{error}");
}

#[test]
fn a_pair_takes_numbers_memory_and_pairs() {
    let (ty, size) = match cfg!(target_pointer_width = "64") {
        true => (Type::I128, 16),
        false => (Type::I64, 8),
    };
    let f = function::<fn(*mut u8)>(|c| {
        let cells = Mem::at(c.param::<*mut u8>(0));
        let pairs = c.named_dynamic_vars("pair", ty, 3);
        c.assign(pairs[0], cells);
        c.assign(pairs[1], pairs[0]);
        c.assign(pairs[0], -0x1_0000_0002i64);
        c.assign(pairs[2], 1u64 << 63 | 5);
        for (k, &pair) in pairs.iter().enumerate() {
            c.spill(pair);
            c.store(cells.plus(16 * k), pair);
        }
    });
    let first = 0x0102_0304_0506_0708_090A_0B0C_0D0E_0F10i128;
    let mut cells = [first, 0, 0];
    // SAFETY: it stays within the three cells.
    unsafe { f.call(cells.as_mut_ptr().cast()) };
    let low = |value: i128| value.to_le_bytes()[..size].to_vec();
    assert_eq!(
        cells.map(low),
        [-0x1_0000_0002, first, 1 << 63 | 5].map(low)
    );
}

#[test]
fn mismatches_are_errors_in_the_words_of_the_macros() {
    macro_rules! refused {
        (|$c:ident, $p:ident| $($($var:ident: $ty:ident),* => $body:expr, $words:literal;)*) => {$(
            let error = refusal::<fn(*const u8)>(Target::X64, |$c| {
                #[allow(unused_variables)]
                let $p = $c.param::<*const u8>(0);
                $(let $var = $c.load(Type::$ty, Mem::at($p));)*
                $body;
            });
            assert!(error.to_string().contains($words), "{error}");
            assert_ne!(error.kind(), ErrorKind::Internal);
        )*};
    }
    refused! { |c, p|
        a: U32, b: I64 => c.add(a, b), "no form of `add` takes (u32, i64); `add` takes (r32, r32), ";
        v: Ymm => c.addps(v, v), "no form of `addps` takes (Ymm, Ymm)";
        a: U8 => c.cmovcc(Cond::L, a, a), "no form of `cmovl` takes (u8, u8)";
        a: U32 => c.mov(a, Mem::at(p).qword()), "no form of `mov` takes (u32, qword[..])";
        a: U32 => c.movzx(a, Mem::at(p)),
            "nothing says how wide the memory of this `movzx` is; write `byte[..]` or `word[..]`";
        a: U32 => jit!(c, { mov(a, [p]) }),
            "the pointer points to `u8`, but this `mov` accesses 4 bytes; write `dword[..]` if you";
        a: U32 => c.emit(Mnemonic::Mov, &[Mem::at(p).into(), a.into()]),
            "`mov` writes to memory, but its pointer is a `*const`";
        a: U32 => c.emit(Mnemonic::Neg, &[a.into(), a.into()]), "`neg` takes 1 operand, not 2";
        a: U8 => c.add(a, 256), "256";
        a: U128 => c.add(a, a), "is a pair of variables";
        a: U128 => c.jmp_table(a, &[]), "is a pair of variables";
        a: U32 => c.jmp_table(a, &[]), "has the wrong type";
        a: U32 => c.mov(a, Mem::at(a)), "cannot be part of an address";
        a: U32, f: F64 => c.mov(a, Mem::at(p).index(f, 2)), "cannot be part of an address";
        a: U32 => c.addps(a.xmm(), a.xmm()), "has no such view";
        v: Xmm => c.inc(v.r32().typed::<u32>().unwrap()), "has no such view";
        a: U32 => c.inc(a.cast::<u64>()), "cannot cast";
        v: Zmm => c.mask(v).vaddps(v, v, v), "is not a write mask";
        a: U32, b: U64 => c.assign(a, b), "has the wrong type";
        a: U32 => c.assign(a, 1.0), "has the wrong type";
        a: U32 => c.assign(a, Mem::at(p).word()), "expected a value of type `u32`, found memory of 16";
        a: U32 => jit!(c, { let _b: dyn a.ty() = [p]; }), "expected a value of type `u32`, found memory of 8";
        f: F32 => c.assign(f, 1e300), "1e300 does not fit in `f32`";
        a: U128, b: U64 => c.assign(a, b), "expected a value of type `u128`";
        v: Xmm => { let l = c.label(); c.jump_if(v, Comparison::Eq, v, l) }, "`Xmm` cannot be compared";
        f: F32 => { let l = c.label(); c.jump_if(Masked(f, f), Comparison::Eq, f, l) }, "cannot be masked";
        a: U8 => { let l = c.label(); c.jump_if_true(a, l) }, "expected a value of type `bool`, found `u8`";
        a: I8 => { let l = c.label(); c.jump_if(a, Comparison::Lt, 200, l) }, "200 does not fit in `i8`";
    }
}

#[test]
#[cfg(target_os = "linux")]
fn this_binary_has_the_look_up() {
    assert_eq!(crate::look_up_traces::found(), [true; 2]);
}
