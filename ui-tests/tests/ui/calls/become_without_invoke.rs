use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn again(x: u8) -> u8 {
        become again(x);
    });
}
