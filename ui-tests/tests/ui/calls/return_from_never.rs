use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn() -> ! {
        return;
    });
}
