use asmjit::jit_fn;

#[derive(Clone, Copy, asmjit::CStruct)]
#[repr(C)]
struct Point {
    x: i32,
}

fn main() {
    let _ = jit_fn!(fn(s: Point) -> i32 {
        return s;
    });
}
