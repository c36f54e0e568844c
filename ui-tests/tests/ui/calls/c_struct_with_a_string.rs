#[derive(asmjit::CStruct)]
#[repr(C)]
struct Named {
    name: String,
}

fn main() {}
