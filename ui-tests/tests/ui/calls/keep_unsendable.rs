use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn() {
        let _ = keep(std::cell::Cell::new(0));
    });
}
