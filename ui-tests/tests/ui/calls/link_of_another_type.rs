use asmjit::{Link, jit_fn};

fn main() {
    let link = Link::new(jit_fn!(fn(x: i32) -> i32 { return x; }).unwrap());
    let _ = jit_fn!(fn(x: f32) -> i32 {
        return invoke(&link, x);
    });
}
