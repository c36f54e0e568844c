use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn() {
        let v: Xmm;
        jit if v == v {}
    });
}
