use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(p: usize) {
        jit if [p] > 0 {}
    });
}
