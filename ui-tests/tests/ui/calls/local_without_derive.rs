use asmjit::jit_fn;

struct Point;

fn main() {
    let _ = jit_fn!(fn() {
        let _s = local::<Point>();
    });
}
