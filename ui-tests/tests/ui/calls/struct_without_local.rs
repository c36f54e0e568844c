use asmjit::jit_fn;

#[derive(Clone, Copy, asmjit::CStruct)]
#[repr(C)]
struct Point {
    x: i32,
}

fn main() {
    let _ = jit_fn!(fn() {
        let s: Point;
        mov([s->x], 1);
    });
}
