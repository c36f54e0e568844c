#[derive(asmjit::CStruct)]
struct Point {
    x: i32,
}

fn main() {}
