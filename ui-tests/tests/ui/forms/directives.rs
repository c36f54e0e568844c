use asmjit::x86::Assembler;
use asmjit::{jit, jit_fn};

fn data(a: &mut Assembler) {
    jit!(a, {
        zeros(-1);
        lock().zeros(1);
    });
}

fn main() {
    let _ = jit_fn!(fn(p: *mut u32) {
        undefined([p]);
        comment("here");
    });
}
