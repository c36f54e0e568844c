use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn() {
        let _v: dyn *const u8;
    });
}
