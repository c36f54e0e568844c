use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u8) {
        match 1 {
            #[cold]
            0 => inc(x),
            _ => dec(x),
        }
    });
}
