//! Rust's types in signatures, against functions that rustc compiled.

#![allow(improper_ctypes_definitions, reason = "C has these vectors")]
#![allow(
    unpredictable_function_pointer_comparisons,
    reason = "they are all `None`"
)]

#[cfg(target_arch = "x86")]
use std::arch::x86::*;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;
use std::mem::transmute;
use std::ptr::NonNull;

use asmjit::abi::{AnyAbi, C, FnPtr, FnType, Jit};
use asmjit::x86::{Compiler, Emitter, Feature, FrameStyle, Mem, Target, Xmm, Ymm};
use asmjit::{CStruct, Func, JitFn, field};

use crate::support;

fn define<F: FnType, Abi: AnyAbi>(
    c: &mut Compiler,
    body: impl FnOnce(&mut Compiler, Func<F, Abi>),
) -> Func<F, Abi> {
    let function = c.declare_named::<F, Abi>("");
    c.begin(function, FrameStyle::Naked);
    body(c, function);
    c.end();
    function
}

fn compiler() -> Compiler {
    let mut c = Compiler::new(Target::host());
    c.set_listing(true);
    c
}

/// Loads all that `c` has, and gives a last function.
fn finish<F: FnType>(mut c: Compiler, body: impl FnOnce(&mut Compiler)) -> JitFn<F> {
    let function = define::<F, C>(&mut c, |c, _| body(c));
    c.finish().unwrap().load().unwrap().get(function).unwrap()
}

fn build<F: FnType>(body: impl FnOnce(&mut Compiler)) -> JitFn<F> {
    finish(compiler(), body)
}

#[derive(CStruct, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Pair<T> {
    first: T,
    second: T,
}

#[derive(CStruct, Debug, PartialEq)]
#[repr(C)]
struct Body<'a> {
    alive: bool,
    path: [Pair<f32>; 20],
    mass: f64,
    name: Option<&'a u8>,
    on_hit: Option<extern "C" fn()>,
}

#[derive(CStruct, Clone, Copy, Debug, PartialEq)]
#[repr(C, align(32))]
struct Aligned(u16, i64);

/// rustc calls a function that passes the struct on to rustc's, between two integers.
macro_rules! assert_passes {
    ($abi:literal $marker:ident, $($type:ty = $value:expr),*) => {$({
        extern $abi fn compiled(a: i32, value: $type, b: i32) -> $type {
            assert_eq!((a, b), (2, 1));
            value
        }
        let mut c = compiler();
        let relay = define::<fn(i32, $type, i32) -> $type, asmjit::abi::$marker>(&mut c, |c, _| {
            let (a, value, b) = (c.param::<i32>(0), c.param_as::<$type>(1, ""), c.param::<i32>(2));
            let result = c.invoke(compiled as extern $abi fn(_, _, _) -> _, (b, value, a));
            c.return_as::<$type>(result);
        });
        let relay = c.finish().unwrap().load().unwrap().get(relay).unwrap();
        // SAFETY: it only calls `compiled`.
        assert_eq!(unsafe { relay.call(1, $value, 2) }, $value, "{}", relay.listing().unwrap());
    })*};
}

#[test]
fn structs_travel_as_rustc_passes_them() {
    fn pair<T>(first: T, second: T) -> Pair<T> {
        Pair { first, second }
    }
    let body = || Body {
        alive: true,
        path: std::array::from_fn(|k| pair(k as f32, 0.5)),
        mass: 80.5,
        name: Some(&7),
        on_hit: None,
    };
    macro_rules! all {
        ($($convention:tt)*) => {
            assert_passes!($($convention)*,
                Pair<u8> = pair(1, 2),
                Pair<[u8; 3]> = pair([1, 2, 3], [4, 5, 6]),
                Pair<f32> = pair(1.5, 2.5),
                Pair<f64> = pair(1.5, 2.5),
                Pair<Pair<i32>> = pair(pair(1, 2), pair(3, 4)),
                Aligned = Aligned(1, -2),
                Body<'static> = body()
            );
        };
    }
    all!("C" C);
    #[cfg(target_arch = "x86_64")]
    {
        all!("win64" Win64);
        all!("sysv64" Sysv64);
    }
    #[cfg(target_arch = "x86")]
    {
        all!("stdcall" Stdcall);
        all!("fastcall" Fastcall);
    }
}

#[test]
fn a_struct_is_memory_with_fields_and_a_call_copies_it() {
    extern "C" fn spoil(mut long: Pair<[i32; 40]>) -> Pair<[i32; 40]> {
        (long.first[0], long.second[39]) = (long.second[39], long.first[0]);
        std::hint::black_box(long)
    }
    let spoil = spoil as extern "C" fn(_) -> _;
    let f = build::<fn(*mut Pair<[i32; 40]>) -> Pair<i32>>(|c| {
        let (given, local) = (
            c.param::<*mut Pair<[i32; 40]>>(0),
            c.local::<Pair<[i32; 40]>>(),
        );
        let given = Mem::at(given).typed::<Pair<[i32; 40]>>();
        c.invoke_into(local, spoil, (given,));
        c.invoke_into((), spoil, (local,));
        // The result may go where the argument is.
        c.invoke_into(given, spoil, (given,));
        let (ends, t) = (c.local::<Pair<i32>>(), c.var::<i32>());
        c.mov(t, field!(local->first[0]));
        c.mov(field!(ends->first), t);
        c.mov(t, field!(local->second[39]));
        c.mov(field!(ends->second), t);
        c.return_value(ends);
    });
    let (first, second) = ([1; 40], [2; 40]);
    let mut long = Pair { first, second };
    // SAFETY: the pointer is valid.
    let ends = unsafe { f.call(&mut long) };
    assert_eq!((ends.first, ends.second), (2, 1));
    assert_eq!(long, spoil(Pair { first, second }));
}

#[cfg(target_os = "linux")]
#[test]
fn no_byte_past_a_struct_is_read_or_written() {
    #[derive(CStruct)]
    #[repr(C)]
    struct Odd([u8; 11]);
    extern "C" fn reverse(mut odd: Odd) -> Odd {
        odd.0.reverse();
        odd
    }
    let f = build::<fn(*mut Odd, usize)>(|c| {
        let (base, index) = (c.param::<*mut Odd>(0), c.param::<usize>(1));
        let odd = Mem::at(base).index(index, 1).typed::<Odd>();
        c.invoke_into(odd, reverse as extern "C" fn(_) -> _, (odd,));
    });
    let (access, kind) = (
        libc::PROT_READ | libc::PROT_WRITE,
        libc::MAP_PRIVATE | libc::MAP_ANONYMOUS,
    );
    // SAFETY: the struct ends where the first of two new pages does.
    unsafe {
        let pages = libc::mmap(std::ptr::null_mut(), 8192, access, kind, -1, 0);
        assert_eq!(libc::mprotect(pages.add(4096), 4096, libc::PROT_NONE), 0);
        let odd = pages.add(4096 - 11).cast::<[u8; 11]>();
        *odd = *b"abcdefghijk";
        f.call(pages.cast(), 4096 - 11);
        assert_eq!(&*odd, b"kjihgfedcba");
        libc::munmap(pages, 8192);
    }
}

#[test]
fn references_and_bools_are_as_rust_has_them() {
    extern "C" fn add(to: &mut i32, twice: bool, from: &i32, also: NonNull<i32>) -> bool {
        // SAFETY: the test passes a valid pointer.
        *to += (*from + unsafe { *also.as_ptr() }) << u8::from(twice);
        *to > 100
    }
    extern "C" fn larger<'a>(a: &'a i32, b: Option<&'a i32>) -> &'a i32 {
        b.map_or(a, |b| a.max(b))
    }
    let f = build::<fn(*mut i32, *mut i32, bool) -> bool>(|c| {
        let (to, from, twice) = (
            c.param::<*mut i32>(0),
            c.param::<*mut i32>(1),
            c.param::<bool>(2),
        );
        let most = c.invoke(
            larger as extern "C" fn(_, _) -> _,
            (from, std::ptr::null::<i32>()),
        );
        let add = add as extern "C" fn(&mut i32, bool, &i32, NonNull<i32>) -> bool;
        let is_large = c.invoke(add, (to, twice, most, from));
        c.return_value(is_large);
    });
    let mut sum = 1;
    // SAFETY: the pointers are valid.
    let found = unsafe {
        [
            f.call(&mut sum, &mut 20, false),
            f.call(&mut sum, &mut 20, true),
        ]
    };
    assert_eq!((found, sum), ([false, true], 121));
}

#[test]
fn nothing_but_a_trap_follows_a_call_that_never_returns() {
    extern "C-unwind" fn fail(code: i32) -> ! {
        std::panic::resume_unwind(Box::new(code))
    }
    let mut c = compiler();
    let trap = define::<fn(i32) -> !, Jit>(&mut c, |c, _| {
        let code = c.param::<i32>(0);
        c.invoke(fail as extern "C-unwind" fn(i32) -> !, (code,));
    });
    // It needs no `return`.
    let f = finish::<fn() -> i32>(c, |c| c.invoke(trap, (7,)));
    assert_eq!(f.listing().unwrap().matches("ud2").count(), 2);
    // SAFETY: it only calls `fail`.
    let payload = std::panic::catch_unwind(|| unsafe { f.call() }).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&7));
}

#[test]
fn several_results_come_as_a_tuple() {
    type Results = (i32, f64, Pair<i32>, u64, bool);
    let mut c = compiler();
    let split = define::<fn(i32) -> Results, Jit>(&mut c, |c, _| {
        let (n, pair) = (c.param::<i32>(0), c.local::<Pair<i32>>());
        c.mov(field!(pair->first), n);
        c.mov(field!(pair->second), 9);
        c.return_as::<Results>((n, 2.5, pair, 1u64 << 40, true));
    });
    let f = finish::<fn(*mut [f64; 5])>(c, |c| {
        let out = Mem::at(c.param::<*mut [f64; 5]>(0));
        let (n, float, truth) = (c.var::<i32>(), c.var::<f64>(), c.var::<bool>());
        let (pair, (low, high)) = (c.local::<Pair<i32>>(), (c.var::<u32>(), c.var::<u32>()));
        c.invoke_into((n, float, pair, (low, high), truth), split, (4,));
        c.invoke_into(((), (), (), (), ()), split, (5,));
        c.store_value(out, n);
        c.store_value(out.plus(8), float);
        c.store_value(out.plus(16), pair);
        c.store(out.plus(24), (low, high).into());
        c.store_value(out.plus(32), truth);
    });
    let mut out = [0.0; 5];
    // SAFETY: the pointer is valid.
    unsafe { f.call(&mut out) };
    assert_eq!(
        out.map(f64::to_bits),
        [4, 2.5f64.to_bits(), 9 << 32 | 4, 1 << 40, 1]
    );

    let mut c = compiler();
    let twins = define::<fn() -> (i32, i32), Jit>(&mut c, |c, _| c.return_value((1, 2)));
    define::<fn(), C>(&mut c, |c, _| {
        let (a, _) = c.invoke(twins, ());
        c.invoke_into((a, a), twins, ());
    });
    let error = c.finish().unwrap_err().to_string();
    assert!(error.contains("stands for two outputs"), "{error}");
}

#[test]
fn jit_functions_are_called_by_name_by_pointer_and_from_other_code() {
    type Step = fn(i32) -> i32;
    let mut c = compiler();
    let fib = define::<Step, Jit>(&mut c, |c, fib| {
        asmjit::jit!(c, {
            let n: i32 = with(|c| c.param::<i32>(0));
            jit if n < 2 { return n; }
            dec(n);
            let a: i32 = invoke(fib, n);
            dec(n);
            let b: i32 = invoke(fib, n);
            add(a, b);
            return a;
        })
    });
    let fib = c.finish().unwrap().load().unwrap().get(fib).unwrap();

    let mut c = compiler();
    let apply = define::<fn(FnPtr<Step, Jit>, i32) -> i32, Jit>(&mut c, |c, _| {
        let (step, n) = (c.param::<FnPtr<Step, Jit>>(0), c.param::<i32>(1));
        let result = c.invoke(step, (n,));
        c.return_value(result);
    });
    let later = c.declare_named::<Step, Jit>("later");
    let real = define::<Step, Jit>(&mut c, |c, _| {
        let n = c.param::<i32>(0);
        let result = c.invoke(&fib, (n,));
        c.return_value(result);
    });
    c.define(later, real);
    let f = finish::<Step>(c, |c| {
        let n = c.param::<i32>(0);
        let once = c.invoke(apply, (later, n));
        let twice = c.invoke(apply, (fib.as_ptr(), once));
        c.return_value(twice);
    });
    // SAFETY: it touches no memory.
    assert_eq!(unsafe { f.call(7) }, 233);
}

#[test]
fn vectors_are_parameters_and_results() {
    #[target_feature(enable = "sse2")]
    extern "C" fn subtract(a: __m128i, b: __m128i) -> __m128i {
        _mm_sub_epi32(a, b)
    }
    let f = build::<fn(Xmm, __m128i) -> __m128i>(|c| {
        let (a, b) = (c.param::<Xmm>(0), c.param::<Xmm>(1));
        let difference = c.invoke(subtract as unsafe extern "C" fn(_, _) -> _, (b, a));
        c.return_value(difference);
    });
    // SAFETY: any bits are a vector, and it touches no memory.
    let found = unsafe {
        let (a, b) = (
            transmute::<[i32; 4], __m128>([1, 2, 3, 4]),
            _mm_set1_epi32(10),
        );
        transmute::<__m128i, [i32; 4]>(f.call(a, b))
    };
    assert_eq!(found, [9, 8, 7, 6]);
}

#[test]
fn upper_halves_are_cleared_unless_they_hold_a_value() {
    if !Target::host().has(Feature::Avx) {
        return support::note_skipped("the CPU lacks AVX");
    }
    let mut c = compiler();
    let double = define::<fn(Ymm) -> Ymm, Jit>(&mut c, |c, _| {
        let v = c.param::<Ymm>(0);
        c.vaddps(v, v, v);
        c.return_value(v);
    });
    let low = define::<fn(Xmm) -> Xmm, Jit>(&mut c, |c, _| {
        let v = c.param::<Xmm>(0);
        c.return_value(v);
    });
    let f = finish::<fn(*mut [f32; 8])>(c, |c| {
        let cells = Mem::at(c.param::<*mut [f32; 8]>(0));
        let once = c.invoke(double, (cells,));
        c.invoke(low, (once.xmm(),));
        let twice = c.invoke(double, (once,));
        c.vmovups(cells, twice);
    });
    let mut cells = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
    let expected = cells.map(|x| 4.0 * x);
    // SAFETY: the pointer is valid.
    unsafe { f.call(&mut cells) };
    assert_eq!(cells, expected);
    let words = f.listing().unwrap().split_whitespace();
    let order: Vec<_> = words
        .filter(|word| ["call", "vzeroupper", "ret"].contains(word))
        .collect();
    let wanted = "ret ret call vzeroupper call call vzeroupper ret";
    assert_eq!(order.join(" "), wanted);
}

#[test]
fn a_closure_takes_references_and_structs() {
    let mut c = compiler();
    let swap = c.closure(|calls: &mut u32, pair: Pair<f32>| -> Pair<f32> {
        *calls += 1;
        let (first, second) = (pair.second, pair.first);
        Pair { first, second }
    });
    let f = finish::<fn(*mut u32, Pair<f32>) -> Pair<f32>>(c, |c| {
        // A parameter may be taken after the first instruction, a struct too.
        let calls = c.param::<*mut u32>(0);
        c.inc(Mem::at(calls).dword());
        let pair = c.param_as::<Pair<f32>>(1, "pair");
        let swapped = c.invoke(swap, (calls, pair));
        c.return_value(swapped);
    });
    let (mut calls, first, second) = (0, 1.0, 2.0);
    // SAFETY: the pointer is valid.
    let swapped = unsafe { f.call(&mut calls, Pair { first, second }) };
    assert_eq!((calls, swapped.first, swapped.second), (2, second, first));
}

#[test]
fn rust_calls_with_wide_vectors() {
    if !Target::host().has(Feature::Avx) {
        return support::note_skipped("the CPU lacks AVX");
    }
    let f = build::<fn(i32, Ymm) -> Ymm>(|c| {
        let v = c.param::<Ymm>(1);
        c.vmulps(v, v, v);
        c.return_value(v);
    });
    let numbers = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
    // SAFETY: any bits are a vector, and the CPU has AVX.
    let squares =
        unsafe { transmute::<__m256, [f32; 8]>(f.call(0, transmute::<[f32; 8], __m256>(numbers))) };
    assert_eq!(squares, numbers.map(|x| x * x));
}
