//! The listing: what it says, and that GNU `as` makes the same bytes of it.

use asmjit::jit;
use asmjit::x86::{Assembler, Target, reg::*};

fn listing_assembler(target: Target) -> Assembler {
    let mut a = Assembler::new(target);
    a.set_listing(true);
    a
}

fn countdown(a: &mut Assembler) -> asmjit::Code {
    jit!(a, {
        a.comment("count down");
        'again:
        sub(dword[RDI + RCX * 4 - 8], 1);
        jnz('again);
        addss(XMM0, constant(1.0f32));
        ret();
    });
    a.finish().unwrap()
}

const COUNTDOWN: &str = "\
.intel_syntax noprefix
    # count down
again:
    sub dword ptr [rdi + rcx*4 - 8], 1
    jnz again
    addss xmm0, dword ptr [rip + L1]
    ret
    .balign 4, 0xcc
L1:
    .byte 0x0, 0x0, 0x80, 0x3f
";

#[test]
fn it_is_kept_on_request() {
    let mut a = Assembler::new(Target::X64);
    assert_eq!(countdown(&mut a).listing(), None);
    a.set_listing(true);
    assert_eq!(countdown(&mut a).listing(), Some(COUNTDOWN));
    assert_eq!(countdown(&mut a).listing(), Some(COUNTDOWN));
    a.set_listing(false);
    assert_eq!(countdown(&mut a).listing_with_bytes(), None);
}

#[test]
fn offsets_and_bytes_are_the_final_ones() {
    let mut a = listing_assembler(Target::X64);
    jit!(a, { jz('end); a.zeros(200); align(16); 'end: ret(); });
    let text = a.finish().unwrap().listing_with_bytes().unwrap();
    let lines: Vec<Vec<_>> = text
        .lines()
        .map(|l| l.split_whitespace().collect())
        .collect();
    assert_eq!(
        lines[1],
        ["/*", "000000", "0f84ca000000", "*/", "jz", "end"]
    );
    assert_eq!(lines[3], ["/*", "0000ce", "6690", "*/", ".balign", "16"]);
    assert_eq!(lines[5], ["/*", "0000d0", "c3", "*/", "ret"]);
}

#[test]
fn the_environment_sends_every_listing_to_stderr() {
    if std::env::var_os("ASMJIT_LOG").is_some() {
        assert_eq!(countdown(&mut Assembler::new(Target::X64)).listing(), None);
        return;
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", std::thread::current().name().unwrap()]);
    let output = child.env("ASMJIT_LOG", "1").output().unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains(COUNTDOWN));
}

#[cfg(all(target_os = "linux", any(target_arch = "x86", target_arch = "x86_64")))]
mod reassembled {
    use asmjit::x86::{Emitter, Mem, Rounding};

    use super::*;
    use crate::{hex, support};

    /// Asserts that both listings assemble and link, at address 0, to the code's bytes.
    fn assert_reassembles(a: &mut Assembler) {
        let [mode, machine] = match a.target().is_64_bit() {
            true => ["--64", "-melf_x86_64"],
            false => ["--32", "-melf_i386"],
        };
        let code = a.finish().unwrap();
        let directory = tempfile::tempdir().unwrap();
        for text in [code.listing().unwrap(), &code.listing_with_bytes().unwrap()] {
            let (Some(mut assembler), Some(mut linker)) =
                (support::tool("as"), support::tool("ld"))
            else {
                return;
            };
            std::fs::write(directory.path().join("a.s"), text).unwrap();
            assembler.args([mode, "--fatal-warnings", "a.s", "-o", "a.o"]);
            support::output_of(assembler.current_dir(&directory));
            linker.args([
                machine,
                "-Ttext=0",
                "-e0",
                "--oformat=binary",
                "a.o",
                "-o",
                "a",
            ]);
            support::output_of(linker.current_dir(&directory));
            let bytes = std::fs::read(directory.path().join("a")).unwrap();
            assert_eq!(hex(&bytes), hex(code.bytes()), "{text}");
        }
    }

    #[test]
    fn labels_data_and_constants() {
        for target in [Target::X64, Target::X86] {
            let mut a = listing_assembler(target);
            let (start, table) = (a.label(), a.label());
            jit!(a, {
                bind(start);
                jz('far);
                short().jmp('near);
                call(start);
                'near:
                mov(EAX, [table + 4]);
                cmp(word[table - 2], 1000);
                paddd(XMM1, constant([1u32, 2, 3, 4]));
                movzx(ECX, byte[EAX * 1 - 8]);
                a.dq(&[u64::MAX; 17]);
                a.dd(&[1, 2, 3, 4, 5]);
                a.dw(&[0xFFFF]);
                a.align_data(8);
                bind(table);
                a.embed_address(start);
                a.embed_distance(start, table);
                a.zeros(3);
                'far:
                add(AL, constant(7u8));
            });
            assert_reassembles(&mut a);
        }
    }

    #[test]
    fn modifiers_and_addresses() {
        let mut a = listing_assembler(Target::X64);
        jit!(a, {
            lock().xadd([GS + RAX + RSP], ECX);
            rep().stosb(RDI, AL, RCX);
            shl(RAX, RCX);
            div(RDX, RAX, qword[R13]);
            mov(ECX, [abs(0x8000_0000u32)]);
            mov(ECX, [abs(-16)]);
            mov(AL, [abs(1u64 << 40)]);
            lea(RAX, [RIP - 7]);
            mov(RAX, u64::MAX - 1);
            mov(RAX, i64::MIN);
            maskz(K1).round(Rounding::Down).vaddps(ZMM1, ZMM2, ZMM3);
            sae().mask(K2).vcmpps(K1, ZMM2, ZMM3, 5);
            vpaddq(YMM1, YMM2, qword_bcst[RAX + 8]);
            mask(K1).vscatterdps([RAX + ZMM17 * 4], ZMM0);
            vpdpbusd(YMM0, YMM1, YMM2);
        });
        assert_reassembles(&mut a);
    }

    #[test]
    fn forced_encodings_and_addresses_of_labels() {
        for target in [Target::X64, Target::X86] {
            let mut a = listing_assembler(target);
            jit!(a, {
                'top:
                long().jmp('top);
                bnd().long().jz('top);
                long().call('top);
                vex().vaddps(XMM0, XMM1, XMM2);
                vex().vpdpbusd(YMM0, YMM1, YMM2);
                evex().vpdpbusd(YMM0, YMM1, YMM2);
                evex().vmovups(['end], YMM2);
                if target.is_64_bit() {
                    mov(R9, 'end);
                    movabs(RAX, 'end);
                } else {
                    push('end);
                    mov(dword['top + 4], 'end);
                    sub(EAX, 'end);
                    jmp(0x23, 'end);
                }
                'end:
            });
            assert_reassembles(&mut a);
        }
    }

    #[test]
    fn any_name_stays_one_label() {
        let names = "rax EAX r8d r15 xmm0 k1 st cs al axl byte Offset and shl mod flat short rip \
                     twice twice L0 L1 1 .text $ é é a\nnop a;nop a#b a*/b \u{1b}[2J \0 ";
        for target in [Target::X64, Target::X86] {
            let mut a = listing_assembler(target);
            let mut labels = a.labels(2);
            labels.extend(names.split(' ').map(|name| a.named_label(name)));
            for label in labels {
                a.jmp(label);
                a.comment("one line\n    nop\r\u{1b}");
                a.lea(EAX, Mem::at(label));
                a.bind(label);
            }
            assert_reassembles(&mut a);
        }
    }
}
