use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(k: Mask) {
        knotw(k, k);
    });
}
