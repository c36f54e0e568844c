//! Links that generate their target at the first call.

use std::sync::atomic::{AtomicU8, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use asmjit::abi::Jit;
use asmjit::x86::{Assembler, Compiler, Emitter, Feature, FrameStyle, Mem, Target, reg::*};
use asmjit::x86::{Mask, Mm, Xmm, Ymm, Zmm};
use asmjit::{Link, Runtime, jit_fn};

use crate::fixtures::{Unary, abort_of, adding, assert_empty, load, panic_of};
use crate::links::calling;
use crate::support::note_skipped;

#[test]
fn it_generates_once_whichever_threads_race() {
    let (runtime, runs) = (Arc::new(Runtime::new()), Arc::new(AtomicU32::new(0)));
    for round in 0..50 {
        let (pool, counter) = (runtime.clone(), runs.clone());
        let link = Link::lazy(move || {
            counter.fetch_add(1, Relaxed);
            // So that the others arrive meanwhile.
            std::thread::sleep(Duration::from_millis(round % 3));
            Ok(adding(&pool, 100))
        });
        let (caller, start) = (&calling(&runtime, &link), &Barrier::new(4));
        assert_eq!(runs.load(Relaxed), 0);
        std::thread::scope(|scope| {
            for n in 0..4 {
                scope.spawn(move || {
                    start.wait();
                    assert_eq!(
                        unsafe { [caller.call(n), caller.call(-n)] },
                        [100 + n, 100 - n]
                    );
                });
            }
        });
        assert_eq!(runs.swap(0, Relaxed), 1);
    }
    assert_empty(&runtime);
}

/// Changes every register that C lets it.
fn spoil_registers() {
    let (target, mut a) = (Target::host(), Assembler::new(Target::host()));
    let is_64_bit = target.is_64_bit();
    let entry = a.label();
    a.bind(entry);
    let (general, vectors): (&[u8], _) = match (is_64_bit, cfg!(windows)) {
        (false, _) => (&[0, 1, 2], 8),
        (true, true) => (&[0, 1, 2, 8, 9, 10, 11], 6),
        (true, false) => (&[0, 1, 2, 6, 7, 8, 9, 10, 11], 16),
    };
    general.iter().for_each(|&id| a.mov(Reg32::new(id), -1));
    (0..vectors).for_each(|id| a.pcmpeqd(RegXmm::new(id), RegXmm::new(id)));
    (0..8).for_each(|id| a.pcmpeqd(RegMm::new(id), RegMm::new(id)));
    a.emms();
    if target.has(Feature::Avx512F) {
        (0..8).for_each(|id| a.kxnorw(RegMask::new(id), K0, K0));
        for id in (16..32).filter(|_| is_64_bit) {
            a.vpternlogd(RegZmm::new(id), ZMM0, ZMM0, 0xFF);
        }
    }
    if target.has(Feature::Avx) {
        a.vzeroupper();
    }
    a.ret();
    let module = a.finish().unwrap().load().unwrap();
    unsafe { module.function_at::<fn()>(entry).unwrap().call() };
}

macro_rules! arguments_survive {
    ($($(#[$host:meta])* $test:ident: $convention:literal,)*) => {$(
        $(#[$host])*
        #[test]
        fn $test() {
            let link = Link::lazy(|| {
                spoil_registers();
                jit_fn!(extern $convention fn(
                    out: *mut u64, i0: u32, f0: f64, i1: u32, f1: f64, i2: u32, f2: f64, i3: u32,
                    f3: f64, i4: u32, f4: f64, i5: u32, f5: f64, i6: u32, f6: f64, f7: f64,
                ) -> u32 {
                    for (k, i) in [i0, i1, i2, i3, i4, i5, i6].into_iter().enumerate() {
                        mov(dword[out + 8 * k], i);
                    }
                    for (k, f) in [f0, f1, f2, f3, f4, f5, f6, f7].into_iter().enumerate() {
                        movsd(qword[out + 8 * (7 + k)], f);
                    }
                    return 42;
                })
            });
            let caller = jit_fn!(#[naked] fn(out: *mut u64, live: u32) -> u32 {
                let r: u32 = invoke(
                    &link, out, 1, 0.5, 2, 1.5, 3, 2.5, 4, 3.5, 5, 4.5, 6, 5.5, 7, 6.5, 7.5,
                );
                add(r, live);
                return r;
            });
            let mut out = [0; 15];
            assert_eq!(unsafe { caller.unwrap().call(out.as_mut_ptr(), 100) }, 142);
            let floats = (0..8).map(|k| (f64::from(k) + 0.5).to_bits());
            assert_eq!(out[..], (1..8).chain(floats).collect::<Vec<_>>());
        }
    )*};
}

arguments_survive! {
    #[cfg(target_arch = "x86_64")] arguments_survive_in_sysv64: "sysv64",
    #[cfg(target_arch = "x86_64")] arguments_survive_in_win64: "win64",
    #[cfg(target_arch = "x86")] arguments_survive_in_cdecl: "cdecl",
    #[cfg(target_arch = "x86")] arguments_survive_in_stdcall: "stdcall",
    #[cfg(target_arch = "x86")] arguments_survive_in_fastcall: "fastcall",
}

/// As many values of one type as a signature can have, which fill their registers.
macro_rules! values_survive_in_jit {
    ($($test:ident: $type:ident, $bytes:expr, $mov:ident, $feature:ident;)*) => {$(
        #[test]
        fn $test() {
            if !Target::host().has(Feature::$feature) {
                return note_skipped(concat!("this CPU lacks ", stringify!($feature)));
            }
            type T = $type;
            static STORED: [AtomicU8; 16 * 64] = [const { AtomicU8::new(0) }; _];
            let link = Link::lazy(|| {
                spoil_registers();
                let mut c = Compiler::new(Target::host());
                let store = c.declare_named::<fn(T, T, T, T, T, T, T, T, T, T, T, T, T, T, T, T), Jit>("");
                c.begin(store, FrameStyle::Naked);
                let values: [_; 16] = std::array::from_fn(|k| c.param::<T>(k));
                for (k, value) in values.into_iter().enumerate() {
                    c.$mov(Mem::absolute(STORED[k * $bytes].as_ptr().expose_provenance()), value);
                }
                c.end();
                c.finish()?.load()?.get(store)
            });
            let caller = jit_fn!(fn(from: *const ()) {
                let v: [$type; 16];
                for k in 0..16 {
                    $mov(v[k], [from + k * $bytes]);
                }
                invoke(
                    &link, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10], v[11],
                    v[12], v[13], v[14], v[15],
                );
            });
            let mut rng = fastrand::Rng::with_seed(1);
            let bytes: Vec<u8> = (0..16 * $bytes).map(|_| rng.u8(1..255)).collect();
            unsafe { caller.unwrap().call(bytes.as_ptr().cast()) };
            let stored = STORED[..bytes.len()].iter().map(|byte| byte.load(Relaxed));
            assert_eq!(stored.collect::<Vec<_>>(), bytes);
        }
    )*};
}

values_survive_in_jit! {
    integers_survive_in_jit: usize, size_of::<usize>(), mov, Sse2;
    xmm_survives_in_jit: Xmm, 16, movups, Sse2;
    ymm_survives_in_jit: Ymm, 32, vmovups, Avx;
    zmm_survives_in_jit: Zmm, 64, vmovups, Avx512F;
    masks_survive_in_jit: Mask, 2, kmovw, Avx512F;
    mmx_survives_in_jit: Mm, 8, movq, Mmx;
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn arguments_are_kept_on_a_cpu_without_xsave() {
    let Some(mut qemu) = crate::support::tool("qemu-x86_64") else {
        return;
    };
    qemu.args(["-cpu", "Nehalem"])
        .arg(std::env::current_exe().unwrap());
    let report = crate::support::output_of(qemu.arg("survive"));
    assert!(report.contains("xmm_survives_in_jit ... ok"), "{report}");
}

#[test]
fn an_error_is_a_panic_of_each_call_until_a_target_is_set() {
    let runtime = Runtime::new();
    let link = Link::<Unary>::lazy(|| {
        let too_large = 1u64 << 40;
        jit_fn!(fn(n: i32) -> i32 { add(n, too_large); return n; })
    });
    let caller = calling(&runtime, &link);
    for _ in 0..2 {
        let message = panic_of(|| unsafe { caller.call(0) });
        let cause = link.target().unwrap_err().to_string();
        assert!(
            cause.contains("add") && message.contains(&cause),
            "{message}"
        );
    }
    link.set(adding(&runtime, 5));
    assert_eq!(unsafe { caller.call(0) }, 5);
}

#[test]
fn a_panic_of_the_generator_reaches_the_caller_and_strands_no_thread() {
    let link = Link::lazy(|| {
        std::thread::sleep(Duration::from_millis(20));
        panic!("no code today")
    });
    let caller = calling(Runtime::shared(), &link);
    let mut messages = std::thread::scope(|scope| {
        let call = || panic_of(|| unsafe { caller.call(0) });
        [scope.spawn(call), scope.spawn(call)].map(|thread| thread.join().unwrap())
    });
    messages.sort();
    assert_eq!(messages[0], "no code today");
    assert!(messages[1].contains("as it panicked"), "{messages:?}");
}

#[test]
fn a_generator_that_calls_through_its_own_link_panics() {
    let link = Link::empty();
    let caller = calling(Runtime::shared(), &link);
    let inner = caller.clone();
    link.set_lazy(move || Ok(adding(Runtime::shared(), unsafe { inner.call(0) })));
    let message = panic_of(|| unsafe { caller.call(0) });
    assert!(
        message.contains("needs the link's target itself"),
        "{message}"
    );
}

#[test]
fn a_target_that_is_set_meanwhile_wins() {
    let link = Link::empty();
    let weak = link.downgrade();
    link.set_lazy(move || {
        weak.upgrade().unwrap().set(adding(Runtime::shared(), 2));
        Ok(adding(Runtime::shared(), 1))
    });
    assert_eq!(unsafe { calling(Runtime::shared(), &link).call(0) }, 2);
}

#[test]
fn a_recursive_function_is_freed_whether_it_was_generated_or_not() {
    for is_called in [false, true] {
        let runtime = Arc::new(Runtime::new());
        let link = Link::<Unary>::empty();
        let (itself, pool) = (link.downgrade(), runtime.clone());
        link.set_lazy(move || {
            Ok(load(&pool, |c| {
                jit_fn!(c, fn(n: i32) -> i32 {
                    jit if n == 0 { return 1; }
                    let less: i32 = n;
                    dec(less);
                    let product: i32 = invoke(&itself, less);
                    imul(product, n);
                    return product;
                })
            }))
        });
        if is_called {
            assert_eq!(unsafe { calling(&runtime, &link).call(6) }, 720);
        }
        drop(link);
        assert_eq!(Arc::strong_count(&runtime), 1);
        assert_empty(&runtime);
    }
}

#[test]
fn a_generator_that_drops_the_last_handle_leaves_nothing_to_call() {
    let said = abort_of(|| {
        let link = Link::empty();
        let (caller, last) = (calling(Runtime::shared(), &link), link.clone());
        link.set_lazy(move || {
            drop(last);
            Ok(adding(Runtime::shared(), 1))
        });
        drop(link);
        unsafe { caller.call(0) };
    });
    assert!(said.contains("its last handle was dropped"), "{said}");
}
