#[derive(asmjit::CStruct)]
#[repr(C)]
enum Shape {
    Point(i32),
}

fn main() {}
