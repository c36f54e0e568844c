//! A label as an immediate, which is its address.

use asmjit::x86::reg::*;

use crate::hex;

#[test]
fn every_32_bit_immediate_takes_one() {
    encodes! { X86;
        { push('l); 'l: } "68 05 00 00 00"
        { mov(ECX, 'l); 'l: } "B9 05 00 00 00"
        { add(EAX, 'l); 'l: } "05 05 00 00 00"
        { cmp(EBX, 'l); 'l: } "81 FB 06 00 00 00"
        { test(dword[EAX], 'l); 'l: } "F7 00 06 00 00 00"
        { mov(native[ESP + 4], 'l); 'l: } "C7 44 24 04 08 00 00 00"
        { lock().xor(dword[EAX], 'l); 'l: } "F0 81 30 07 00 00 00"
        { imul(EAX, ECX, 'l); 'l: } "69 C1 06 00 00 00"
        { jmp(0x23, 'l); 'l: } "EA 07 00 00 00 23 00"
    }
}

#[test]
fn it_follows_grown_jumps_and_the_base() {
    let code = assemble!(X86, {
        jmp('end);
        'slot:
        mov(dword['slot + 1], 'end);
        zeros(0x100);
        'end:
    });
    let bytes = code.unwrap().relocate(0x1234_0000).unwrap();
    assert_eq!(hex(&bytes[5..15]), "C7 05 06 00 34 12 0F 01 34 12");

    let code = assemble!(X64, { mov(R9, 'l); 'l: }).unwrap();
    let bytes = code.relocate(0x7F12_3456_0000).unwrap();
    assert_eq!(hex(&bytes), "49 B9 0A 00 56 34 12 7F 00 00");
}

#[test]
fn on_64_bits_only_a_whole_immediate_does() {
    refuses! { X64, Operand;
        { 'l: push('l); } "`lea`"
        { 'l: mov(EAX, 'l); } "`lea`"
        { 'l: mov(qword[RAX], 'l); } "`lea`"
        { 'l: cmp(RAX, 'l); } "`lea`"
    }
}

#[test]
fn the_label_must_be_bound() {
    refuses! { X86, Label; { push(label()); } "never bound" }
}

#[cfg(all(target_os = "linux", any(target_arch = "x86", target_arch = "x86_64")))]
#[test]
fn code_runs_through_such_addresses() {
    let mut a = asmjit::x86::Assembler::new(asmjit::x86::Target::X86);
    let entry = a.label();
    asmjit::jit!(a, {
        bind(entry);
        push('load);
        ret();
        'data:
        dd(&[77]);
        'load:
        mov(EAX, 'data);
        mov(EAX, [EAX]);
        ret();
    });
    let code = a.finish().unwrap();
    if let Some(outcome) = crate::support::elf32::Call::new(&code, entry, &[], &[]).run() {
        assert_eq!(outcome.eax, 77);
    }
}
