//! A signal handler sends execution to the label of a `may_jump_to`.

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use asmjit::x86::{Compiler, Target};
use asmjit::{ErrorKind, jit_fn};

use crate::signals::handle;
use crate::support;

static PAD: AtomicUsize = AtomicUsize::new(0);

unsafe extern "C" fn land(_: c_int, _: &libc::siginfo_t, context: &mut libc::ucontext_t) {
    #[cfg(target_arch = "x86_64")]
    let (pc, scratch) = (libc::REG_RIP, [libc::REG_RAX, libc::REG_RCX, libc::REG_RDX]);
    #[cfg(target_arch = "x86")]
    let (pc, scratch) = (libc::REG_EIP, [libc::REG_EAX, libc::REG_ECX, libc::REG_EDX]);
    let registers = &mut context.uc_mcontext.gregs;
    registers[pc as usize] = PAD.load(Relaxed) as _;
    for register in scratch {
        registers[register as usize] = -1;
    }
}

#[test]
fn a_pad_sees_the_latest_values_wherever_the_fault_is() {
    const LOADS: usize = 24;
    support::in_own_process(&[], || {
        handle(libc::SIGSEGV, land);
        for count in [1, 4, 20] {
            let mut c = Compiler::new(Target::host());
            let pad = c.label();
            let f = jit_fn!(c, fn(pointers: *const *const u32, start: u32) -> u32 {
                let values: [u32; count];
                for value in &values {
                    mov(value, 1);
                }
                may_jump_to(pad);
                for k in 0..LOADS {
                    let p: usize = native[pointers + size_of::<usize>() * k];
                    add(values[k % count], dword[p]);
                }
                return 0;
                bind(pad);
                for value in &values {
                    imul(start, start, 3);
                    add(start, value);
                }
                return start;
            });
            let module = c.finish().unwrap().load().unwrap();
            PAD.store(module.address_of(pad).unwrap() as usize, Relaxed);
            let numbers: Vec<u32> = (10..).take(LOADS).collect();
            for faulting in 0..LOADS {
                let mut pointers: Vec<*const u32> = numbers.iter().map(|n| n as _).collect();
                pointers[faulting] = std::ptr::null();
                let mut values = vec![1; count];
                (0..faulting).for_each(|k| values[k % count] += numbers[k]);
                let expected = values
                    .iter()
                    .fold(5u32, |sum, v| sum.wrapping_mul(3).wrapping_add(*v));
                // SAFETY: the handler ends the one load that faults.
                let found = unsafe { module.get(f).unwrap().call(pointers.as_ptr(), 5) };
                assert_eq!(found, expected, "{count} variables, load {faulting}");
            }
        }
    });
}

#[test]
fn a_variable_without_a_slot_cannot_be_live_at_a_pad() {
    let mut c = Compiler::new(Target::X64);
    jit_fn!(c, fn(x: u32) -> u32 {
        with(|c| c.set_priority(x, 0));
        may_jump_to('pad);
        return 0;
        'pad:
        return x;
    });
    let error = c.finish().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Allocation);
    assert!(
        error.to_string().contains("`x` is needed at the label"),
        "{error}"
    );
}
