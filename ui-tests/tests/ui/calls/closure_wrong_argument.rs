use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u8) {
        invoke(closure(|_: i64| {}), x);
    });
}
