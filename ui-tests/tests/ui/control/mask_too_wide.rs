use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u8) {
        jit if x & 0x100 == 0 {}
    });
}
