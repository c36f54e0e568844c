use asmjit::jit_fn;

mod engine {
    pub struct Vm {
        secret: u8,
    }
}

fn main() {
    let _ = jit_fn!(fn(vm: *mut engine::Vm) {
        inc([vm->secret]);
    });
}
