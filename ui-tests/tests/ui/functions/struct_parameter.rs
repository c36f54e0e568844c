use asmjit::jit_fn;

#[derive(Clone, Copy)]
struct Point(i32, i32);

fn main() {
    let _ = jit_fn!(fn(at: Point, x: i32) -> i32 {
        add(x, at);
        return x;
    });
}

fn result(c: &mut asmjit::x86::Compiler) {
    jit_fn!(c, fn(x: i32) -> Point { return x; });
}
