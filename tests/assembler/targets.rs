//! Targets and their features.

use asmjit::ErrorKind;
use asmjit::x86::{Assembler, Emitter, Feature, Target, reg::*};

use crate::{assert_error, hex};

#[test]
fn a_feature_takes_along_what_builds_on_it() {
    let target = Target::X64.without(Feature::Avx2);
    assert!(target.has(Feature::Avx) && target.has(Feature::Fma));
    for lost in [Feature::Avx2, Feature::Avx512F, Feature::Avx512Vbmi2] {
        assert!(Target::X64.has(lost) && !target.has(lost));
    }
}

#[test]
fn landing_pads_are_off_until_asked_for() {
    for plain in [Target::X64, Target::WIN64, Target::X86] {
        let padded = plain.with_landing_pads(true);
        assert!(!plain.has_landing_pads() && padded.without(Feature::Avx).has_landing_pads());
        assert_eq!(padded.with_landing_pads(false), plain);
    }
}

#[test]
fn a_missing_feature_is_named_every_time() {
    let mut a = Assembler::new(Target::X64.without(Feature::Avx2));
    for _ in 0..2 {
        a.vpaddd(XMM0, XMM1, XMM2);
        a.finish().unwrap();
        a.vpaddd(YMM0, YMM1, YMM2);
        let words = "needs Feature::Avx2, which the target lacks";
        assert_error(a.finish(), ErrorKind::MissingFeature, words);
        a.vpaddd(XMM16, XMM1, XMM2);
        assert_error(a.finish(), ErrorKind::MissingFeature, "Feature::Avx512Vl");
    }
}

#[test]
fn the_features_choose_between_vex_and_evex() {
    for (target, bytes) in [
        (Target::X64, "C4 E2 75 50 C2"),
        (Target::X64.without(Feature::AvxVnni), "62 F2 75 28 50 C2"),
    ] {
        let mut a = Assembler::new(target);
        a.vpdpbusd(YMM0, YMM1, YMM2);
        a.vpdpbusd(YMM0, YMM1, YMM2);
        assert_eq!(hex(a.finish().unwrap().bytes()), [bytes; 2].join(" "));
    }
}

#[test]
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fn the_host_has_what_the_standard_library_detects() {
    macro_rules! compare {
        ($($feature:ident $name:tt)*) => {$(
            let expected = std::arch::is_x86_feature_detected!($name);
            assert_eq!(Target::host().has(Feature::$feature), expected, $name);
        )*};
    }
    compare! {
        Sse2 "sse2" Ssse3 "ssse3" Sse42 "sse4.2" Sse4a "sse4a" Popcnt "popcnt" Lzcnt "lzcnt"
        Bmi1 "bmi1" Bmi2 "bmi2" Tbm "tbm" Adx "adx" Aes "aes" Sha "sha" Gfni "gfni" Avx "avx"
        Avx2 "avx2" Fma "fma" F16c "f16c" AvxVnni "avxvnni" Avx512F "avx512f" Avx512Vl "avx512vl"
        Avx512Bw "avx512bw" Avx512Fp16 "avx512fp16" Xsavec "xsavec" Rdseed "rdseed" Movbe "movbe"
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn what_the_system_must_switch_on_runs_if_the_host_has_it() {
    let mut a = Assembler::new(Target::host());
    let has = |feature| Target::host().has(feature);
    let entry = a.label();
    a.bind(entry);
    a.xor(ECX, ECX);
    if has(Feature::ShadowStack) {
        a.incsspq(RCX);
    }
    if has(Feature::Fsgsbase) {
        a.rdfsbase(RAX);
    }
    if has(Feature::Pku) {
        a.rdpkru();
    }
    if has(Feature::Uintr) {
        a.testui();
    }
    if has(Feature::Mcommit) {
        a.mcommit();
    }
    a.ret();
    let module = a.finish().unwrap().load().unwrap();
    // SAFETY: it changes only scratch registers.
    unsafe { module.function_at::<fn()>(entry).unwrap().call() };
}

#[test]
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fn code_that_this_process_cannot_run_does_not_load() {
    let (own, other) = match cfg!(target_arch = "x86_64") {
        true => (Target::X64, Target::X86),
        false => (Target::X86, Target::X64),
    };
    let mut a = Assembler::new(other);
    a.ret();
    assert_error(
        a.finish().unwrap().load(),
        ErrorKind::Unsupported,
        "this process",
    );

    // No CPU has both of these.
    let mut a = Assembler::new(own);
    for _ in 0..2 {
        a.vprotd(XMM0, XMM1, 1);
        a.vaddps(ZMM0, ZMM1, ZMM2);
        let loaded = a.finish().unwrap().load();
        assert_error(loaded, ErrorKind::MissingFeature, "which this CPU lacks");
        a.ret();
        a.finish().unwrap().load().unwrap();
    }
}
