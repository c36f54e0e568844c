use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn() {
        let width = 16;
        let _v: dyn width;
    });
}
