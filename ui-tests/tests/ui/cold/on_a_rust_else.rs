use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u8) {
        if cfg!(test) {
            inc(x);
        } else #[cold] {
            dec(x);
        }
    });
}
