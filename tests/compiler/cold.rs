//! Cold code costs the hot path nothing, and no jump goes to the next instruction.

use asmjit::x86::{Compiler, Cond, Target};
use asmjit::{Code, jit, jit_fn};
use iced_x86::{FlowControl, Instruction, Mnemonic};

use crate::decode::{count, instructions, is_move, loops, touches_frame};
use crate::harness::{build, check};

const TARGETS: [(Target, u32); 3] = [(Target::X64, 64), (Target::WIN64, 64), (Target::X86, 32)];

/// On 32 bits any call, a cold one too, has the prolog realign the stack.
const ALIGNED: [(Target, u32); 2] = [TARGETS[0], TARGETS[1]];

/// A callee for any target. It is never run.
fn callee(c: &mut Compiler) -> asmjit::Func<fn()> {
    jit_fn!(c, #[naked] fn() { ud2(); })
}

/// The instructions after those of `callee`, up to the first `ret`.
fn hot_path(code: &Code, bits: u32) -> Vec<Instruction> {
    let all = instructions(code, bits).into_iter();
    let mut path: Vec<_> = all.skip_while(|i| i.ip() < 16).collect();
    let end = path.iter().position(|i| i.mnemonic() == Mnemonic::Ret);
    path.truncate(end.unwrap());
    path
}

#[test]
fn an_overflow_check_adds_one_branch() {
    for (target, bits) in ALIGNED {
        let build = |is_checked| {
            let mut c = Compiler::new(target);
            c.set_listing(true);
            let f = callee(&mut c);
            jit_fn!(c, #[naked] fn(a: isize, b: isize, z: isize) -> isize {
                add(a, b);
                if is_checked {
                    #[cold] jit if flags(Cond::O) { invoke(f); }
                }
                add(a, z);
                return a;
            });
            c.finish().unwrap()
        };
        let (plain, checked) = (build(false), build(true));
        let mnemonics = |code| {
            let path = hot_path(code, bits).into_iter();
            let path =
                path.filter(|i| !i.op0_register().is_gpr() || i.op0_register().number() != 4);
            path.map(|i| i.mnemonic()).collect::<Vec<_>>()
        };
        let mut found = mnemonics(&checked);
        let listing = checked.listing().unwrap();
        assert_eq!(
            found.extract_if(.., |m| *m == Mnemonic::Jo).count(),
            1,
            "{listing}"
        );
        assert_eq!(found, mnemonics(&plain), "{listing}");
    }
}

#[test]
fn a_cold_call_leaves_its_loop_in_registers() {
    for (target, bits) in ALIGNED {
        let mut c = Compiler::new(target);
        c.set_listing(true);
        let f = callee(&mut c);
        jit_fn!(c, #[naked] fn(n: u32) -> u32 {
            let sum: u32 = 0;
            'top:
            add(sum, n);
            #[cold] jit if flags(Cond::B) { invoke(f); inc(sum); }
            #[cold] jit if sum == 77 { invoke(f); }
            dec(n);
            jnz('top);
            return sum;
        });
        let code = c.finish().unwrap();
        let (path, listing) = (hot_path(&code, bits), code.listing().unwrap());
        let is_overhead =
            |i: &Instruction| is_move(i) || touches_frame(i) || i.mnemonic() == Mnemonic::Jmp;
        assert_eq!(count(loops(&path)[0], is_overhead), 0, "{listing}");
        assert_eq!(
            count(&path, |i| matches!(
                i.mnemonic(),
                Mnemonic::Push | Mnemonic::Call
            )),
            0,
            "{listing}"
        );
    }
}

#[test]
fn what_only_cold_code_reaches_is_cold() {
    let mut c = Compiler::new(Target::X64);
    callee(&mut c);
    jit_fn!(c, #[naked] fn(x: u32) -> u32 {
        jit if x > 9 { jmp('slow); }
        jmp('done);
        #[cold] 'slow:
        jit if x & 1 == 0 { not(x); }
        'further:
        neg(x);
        js('further);
        'done:
        return x;
    });
    let path = hot_path(&c.finish().unwrap(), 64);
    let found: Vec<_> = path.iter().map(Instruction::mnemonic).collect();
    assert_eq!(found, [Mnemonic::Cmp, Mnemonic::Ja, Mnemonic::Mov]);
}

#[test]
fn cold_code_computes_what_it_would_in_place() {
    let model = |mut x: u32| {
        let mut odd = 0;
        while x != 1 {
            (x, odd) = if x & 1 == 1 {
                (3 * x + 1, odd + 1)
            } else {
                (x / 2, odd)
            };
        }
        odd
    };
    for [first, second, third] in (0..8).map(|bits| [1, 2, 4].map(|bit| bits & bit != 0)) {
        check(&[27, 0], &[27, model(27)], |c, p| {
            let [is_odd, is_even, done] = [first, second, third].map(|is_cold| {
                let label = c.label();
                if is_cold {
                    c.set_cold(label);
                }
                label
            });
            jit!(c, {
                let x: u32 = dword[p];
                let odd: u32 = 0;
                'top:
                cmp(x, 1);
                je(done);
                test(x, 1);
                jz(is_even);
                bind(is_odd);
                imul(x, x, 3);
                inc(x);
                inc(odd);
                bind(is_even);
                shr(x, 1);
                jmp('top);
                bind(done);
                mov(dword[p + 4], odd);
            });
        });
    }
}

#[test]
fn no_jump_goes_to_the_next_instruction() {
    for (target, bits) in TARGETS {
        let code = build(target, |c, p| {
            jit!(c, {
                let x: u32 = dword[p];
                jit if x == 1 {}
                jit if x == 2 { inc(x); } else {}
                jmp('a);
                'b:
                jmp('c);
                'a:
                'c:
                jit if x == 3 { let _unused: u32; undefined(_unused); }
                jit if x == 4 { mov(dword[p], x); return; } else { return; }
            });
        });
        let is_idle = |i: &Instruction| {
            let jumps = matches!(
                i.flow_control(),
                FlowControl::ConditionalBranch | FlowControl::UnconditionalBranch
            );
            jumps && i.near_branch_target() == i.next_ip()
        };
        let (all, listing) = (instructions(&code, bits), code.listing().unwrap());
        assert_eq!(count(&all, is_idle), 0, "{listing}");
        let is_instruction =
            |line: &&str| line.starts_with("    ") && !line.trim().starts_with(['.', '#']);
        assert_eq!(
            listing.lines().filter(is_instruction).count(),
            all.len(),
            "{listing}"
        );
    }
}

#[test]
fn a_jump_over_padding_and_a_jump_to_itself_stay() {
    let code = build(Target::X64, |c, _| {
        jit!(c, { jmp('far); align(64); 'far: jc('far); });
    });
    let all = instructions(&code, 64);
    assert_eq!(
        count(&all, |i| matches!(
            i.mnemonic(),
            Mnemonic::Jmp | Mnemonic::Jb
        )),
        2
    );
}
