//! A program that has only typed operands does not link the look-up of forms.
//!
//! This binary is such a program. `tests/builder` finds the same bytes in one that is not.

#![cfg(all(target_os = "linux", any(target_arch = "x86", target_arch = "x86_64")))]

#[path = "support/look_up_traces.rs"]
mod look_up_traces;

use asmjit::abi::Type;
use asmjit::x86::{Assembler, Cond, Mem, Target, reg::*};
use asmjit::{jit, jit_fn};

#[test]
fn typed_instructions_leave_the_look_up_out() {
    let f = jit_fn!(fn(p: *const u32, n: u32) -> u32 {
        // A `DynVar` that no instruction takes needs no look-up.
        let loaded = with(|c| c.load(Type::U32, Mem::at(p)).cast::<u32>());
        add(n, loaded);
        cmovcc(Cond::B, n, [p]);
        jit if n & 1 == 0 {
            lock().add([with(|c| c.stack(4, 4))], n);
        }
        return n;
    });
    // SAFETY: it reads one `u32`.
    assert_eq!(unsafe { f.unwrap().call(&40, 2) }, 42);
    let mut a = Assembler::new(Target::X64);
    jit!(a, { vaddps(YMM0, YMM1, [RAX]) });
    assert_eq!(a.finish().unwrap().bytes(), [0xC5, 0xF4, 0x58, 0x00]);

    assert_eq!(look_up_traces::found(), [false; 2]);
}
