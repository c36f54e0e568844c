//! `long()`, `vex()` and `evex()`. The bytes are GNU `as`'s for `{disp32}`, `{vex}` and `{evex}`.

use asmjit::ErrorKind;
use asmjit::x86::{Assembler, Emitter, Feature, Rounding, Target, reg::*};

use crate::{assert_error, hex};

#[test]
fn a_long_jump_stays_long() {
    encodes! { X64;
        { 'l: long().jmp('l); } "E9 FB FF FF FF"
        { long().jz('l); 'l: } "0F 84 00 00 00 00"
        { 'l: bnd().long().jz('l); } "F2 0F 84 F9 FF FF FF"
        { 'l: long().call('l); } "E8 FB FF FF FF"
        { 'l: long().xbegin('l); } "C7 F8 FA FF FF FF"
        { 'l: long().jmp('l); jmp('l); } "E9 FB FF FF FF EB F9"
    }
    encodes! { X86;
        { 'l: long().jnc('l); } "0F 83 FA FF FF FF"
        { long().jmp(0x1000); } "E9 FB 0F 00 00"
    }
}

#[test]
fn a_scheme_is_forced() {
    encodes! { X64;
        { vex().vaddps(XMM0, XMM1, XMM2); } "C5 F0 58 C2"
        { evex().vaddps(XMM0, XMM1, XMM2); } "62 F1 74 08 58 C2"
        { evex().vaddps(YMM0, YMM1, [RAX + 256]); } "62 F1 74 28 58 40 08"
        { evex().mask(K1).vaddps(XMM0, XMM1, XMM2); } "62 F1 74 09 58 C2"
        { vex().vpdpbusd(XMM0, XMM1, XMM2); } "C4 E2 71 50 C2"
        { evex().vpdpbusd(XMM0, XMM1, XMM2); } "62 F2 75 08 50 C2"
        { vex().andn(EAX, EBX, ECX); } "C4 E2 60 F2 C1"
    }
    encodes! { X86;
        { evex().vaddps(XMM0, XMM1, XMM2); } "62 F1 74 08 58 C2"
    }
}

#[test]
fn a_forced_scheme_does_not_give_way_to_the_target() {
    let mut a = Assembler::new(Target::X64.without(Feature::AvxVnni));
    a.vpdpbusd(XMM0, XMM1, XMM2);
    assert_eq!(hex(a.finish().unwrap().bytes()), "62 F2 75 08 50 C2");
    a.vex().vpdpbusd(XMM0, XMM1, XMM2);
    assert_error(a.finish(), ErrorKind::MissingFeature, "AvxVnni");

    let mut a = Assembler::new(Target::X64.without(Feature::Avx512F));
    a.evex().vaddps(XMM0, XMM1, XMM2);
    assert_error(a.finish(), ErrorKind::MissingFeature, "Avx512");
}

#[test]
fn what_has_no_such_form_is_refused() {
    let refuses = |emit: fn(&mut Assembler, asmjit::Label), words| {
        let mut a = Assembler::new(Target::X64);
        let l = a.label();
        a.bind(l);
        emit(&mut a, l);
        assert_error(a.finish(), ErrorKind::Operand, words);
    };
    let (long, vex, evex) = ("not take `long`", "not take `vex`", "not take `evex`");
    refuses(|a, l| a.long().r#loop(l), long);
    refuses(|a, l| a.long().jrcxz(l), long);
    refuses(|a, l| a.long().mov(RAX, l), long);
    refuses(|a, _| a.long().jmp(RAX), long);
    refuses(|a, _| a.long().add(EAX, 1), long);
    refuses(|a, _| a.vex().addps(XMM0, XMM1), vex);
    refuses(|a, _| a.vex().vaddps(ZMM0, ZMM1, ZMM2), vex);
    refuses(|a, _| a.vex().vpandd(XMM0, XMM1, XMM2), vex);
    refuses(|a, _| a.vex().vprotd(XMM0, XMM1, XMM2), vex);
    refuses(|a, _| a.evex().vpand(XMM0, XMM1, XMM2), evex);
    refuses(|a, _| a.evex().vzeroupper(), evex);
    refuses(|a, _| a.vex().vaddps(XMM0, XMM1, XMM16), "xmm16, and `vex`");

    let both = "contradict";
    refuses(|a, l| a.short().long().jmp(l), both);
    refuses(|a, _| a.evex().vex().vaddps(XMM0, XMM1, XMM2), both);
    refuses(|a, _| a.vex().maskz(K1).vaddps(XMM0, XMM1, XMM2), both);
    refuses(|a, _| a.sae().vex().vmaxss(XMM0, XMM1, XMM2), both);
    refuses(
        |a, _| a.vex().round(Rounding::Up).vaddss(XMM0, XMM1, XMM2),
        both,
    );
}
