use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u8) {
        let ok: bool = false;
        sete(ok);
        if ok {
            inc(x);
        }
    });
}
