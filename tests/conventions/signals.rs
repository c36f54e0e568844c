//! What Windows does to a stack, played with Linux's signals: guard pages, and no red zone.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use asmjit::abi::{Convention, Signature, Type};
use asmjit::x86::{Assembler, Emitter, Mem, Target};

use crate::both_directions::{Pressure, Shared};
use crate::spy::Native;
use crate::{CONVENTIONS, FRAMES, Function, procedure, run, support};

const PAGE: usize = 4096;
const SP: Native = Native::new(4);
const BP: Native = Native::new(5);

/// Installs a handler that runs on a stack of its own.
pub fn handle(
    signal: c_int,
    handler: unsafe extern "C" fn(c_int, &libc::siginfo_t, &mut libc::ucontext_t),
) {
    let stack = vec![0u8; 1 << 17].leak();
    let stack = libc::stack_t {
        ss_sp: stack.as_mut_ptr().cast(),
        ss_flags: 0,
        ss_size: stack.len(),
    };
    // SAFETY: the stack lives for ever, and zeroes are an empty `sigaction`.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        assert_eq!(libc::sigaltstack(&stack, null_mut()), 0);
        assert_eq!(libc::sigaction(signal, &action, null_mut()), 0);
    }
}

/// Runs code that `body` assembles, with a frame pointer. It may call an `fn()` of `convention`.
fn run_in_frame(convention: Convention, body: impl FnOnce(&mut Assembler)) {
    let mut a = Assembler::new(Target::host());
    let entry = a.label();
    a.bind(entry);
    a.push(BP);
    a.mov(BP, SP);
    a.sub(SP, 32);
    a.and(SP, -16);
    body(&mut a);
    a.leave();
    a.ret();
    let module = a.finish().unwrap().load().unwrap();
    // SAFETY: it is an `fn()` that preserves what its callee does.
    unsafe { run(module.address_of(entry).unwrap() as usize, convention) };
}

#[test]
fn a_large_frame_touches_each_page_in_turn() {
    const SIZE: usize = 2 << 20;
    /// The lowest page that may be used. The one below is the guard.
    static LIMIT: AtomicUsize = AtomicUsize::new(0);
    static SKIPPED: AtomicUsize = AtomicUsize::new(0);

    unsafe extern "C" fn grow(_: c_int, info: &libc::siginfo_t, _: &mut libc::ucontext_t) {
        // SAFETY: a fault has an address.
        let page = unsafe { info.si_addr() } as usize & !(PAGE - 1);
        let length = LIMIT.swap(page, Relaxed).wrapping_sub(page);
        SKIPPED.fetch_add(length / PAGE - 1, Relaxed);
        // SAFETY: the pages are the test's stack; any other fault ends the process.
        unsafe {
            if length > SIZE
                || libc::mprotect(
                    page as *mut c_void,
                    length,
                    libc::PROT_READ | libc::PROT_WRITE,
                ) != 0
            {
                libc::abort();
            }
        }
    }
    extern "C" fn nothing() {}

    support::in_own_process(&[], || {
        handle(libc::SIGSEGV, grow);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new mapping.
        let stack = unsafe { libc::mmap(null_mut(), SIZE, libc::PROT_NONE, flags, -1, 0) };
        let top = stack as usize + SIZE;
        let areas = [
            (4000, 16),
            (4080, 16),
            (4096, 16),
            (4097, 64),
            (4208, 8),
            (8176, 16),
            (8192, 64),
            (4096, 4096),
            (30_000, 16),
            (1 << 20, 64),
        ];
        for (&convention, frame) in CONVENTIONS
            .iter()
            .flat_map(|c| FRAMES.map(|frame| (c, frame)))
        {
            for ((size, alignment), touches, calls) in areas
                .into_iter()
                .flat_map(|area| [(area, true, true), (area, false, true), (area, true, false)])
            {
                let function = Function::new(procedure(convention), frame, |c| {
                    let (area, pointer) = (c.stack(size, alignment), c.var::<usize>());
                    c.lea(pointer, area);
                    if touches {
                        c.mov(Mem::at(pointer).byte(), 1);
                    }
                    if calls {
                        c.invoke(nothing as extern "C" fn(), ());
                    }
                });
                // The entry lies at the top of a page, at its bottom, and around them.
                for depth in [32, 48, 2048, PAGE - 64, PAGE - 32, PAGE - 16, PAGE] {
                    // SAFETY: nothing runs on that stack now.
                    assert_eq!(unsafe { libc::mprotect(stack, SIZE, libc::PROT_NONE) }, 0);
                    LIMIT.store(top, Relaxed);
                    run_in_frame(convention, |a| {
                        a.mov(SP, top - depth);
                        a.mov(Mem::at(SP).byte(), 0);
                        a.call(function.address);
                    });
                    assert!(top - LIMIT.load(Relaxed) >= size, "{}", function.listing());
                    assert_eq!(
                        SKIPPED.load(Relaxed),
                        0,
                        "from depth {depth}\n{}",
                        function.listing()
                    );
                }
            }
        }
    });
}

#[test]
fn nothing_lives_below_the_stack_pointer_or_the_red_zone() {
    static RED_ZONE: AtomicUsize = AtomicUsize::new(0);
    static STEPS: AtomicUsize = AtomicUsize::new(0);

    /// Runs after every instruction.
    unsafe extern "C" fn scribble(_: c_int, _: &libc::siginfo_t, context: &mut libc::ucontext_t) {
        #[cfg(target_arch = "x86")]
        const STACK_POINTER: c_int = libc::REG_ESP;
        #[cfg(target_arch = "x86_64")]
        const STACK_POINTER: c_int = libc::REG_RSP;
        let free =
            context.uc_mcontext.gregs[STACK_POINTER as usize] as usize - RED_ZONE.load(Relaxed);
        // SAFETY: this part of the stack is anybody's, as the test is here to show.
        unsafe { ((free - 1024) as *mut u8).write_bytes(0xDD, 1024) };
        STEPS.fetch_add(1, Relaxed);
    }

    support::in_own_process(&[], || {
        const TRAP_FLAG: i32 = 0x100;
        handle(libc::SIGTRAP, scribble);
        for (&convention, frame) in CONVENTIONS
            .iter()
            .flat_map(|c| FRAMES.map(|frame| (c, frame)))
        {
            RED_ZONE.store(
                if convention == Convention::Sysv64 {
                    128
                } else {
                    0
                },
                Relaxed,
            );
            for (live, alignment) in [(0, 8), (3, 8), (9, 16), (20, 16), (20, 64)] {
                let (pressure, result) = (Pressure::new(live), Shared::new(0.0));
                let signature =
                    Signature::new(&[Type::F64], Some(Type::F64)).with_convention(convention);
                let leaf = Function::new(signature, frame, |c| {
                    let (x, area) = (c.param::<f64>(0), c.stack(8, alignment));
                    c.movsd(area, x);
                    pressure.around(c, |c| c.addsd(x, area));
                    c.return_value(x);
                });
                let caller = Function::new(procedure(convention), frame, |c| {
                    let twice = c
                        .invoke_dynamic(leaf.address, &signature, &[1.25.into()])
                        .unwrap();
                    let cell = result.mem(c);
                    c.store(cell, twice);
                });
                let spy = crate::spy::Spy::new(caller.address, convention);
                let set_flags = |a: &mut Assembler, change: fn(&mut Assembler)| {
                    if usize::BITS == 64 {
                        a.pushfq()
                    } else {
                        a.pushfd()
                    }
                    change(a);
                    if usize::BITS == 64 {
                        a.popfq()
                    } else {
                        a.popfd()
                    }
                };
                run_in_frame(convention, |a| {
                    set_flags(a, |a| a.or(Mem::at(SP).dword(), TRAP_FLAG));
                    a.call(spy.address);
                    set_flags(a, |a| a.and(Mem::at(SP).dword(), !TRAP_FLAG));
                });
                let listings = format!("{}{}", leaf.listing(), caller.listing());
                assert!(STEPS.swap(0, Relaxed) > 10);
                assert_eq!(result.get(), 2.5, "{listings}");
                spy.assert_preserved(&listings);
                pressure.assert_survived(&listings);
            }
        }
    });
}
