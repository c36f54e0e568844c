use asmjit::jit_fn;

struct Frame {
    pc: u32,
}

struct Vm(Box<Frame>);

impl std::ops::Deref for Vm {
    type Target = Frame;

    fn deref(&self) -> &Frame {
        &self.0
    }
}

fn main() {
    let _ = jit_fn!(fn(vm: *mut Vm) {
        inc([vm->pc]);
    });
}
