use asmjit::jit_fn;

struct Frame {
    pc: u32,
}

struct Vm {
    small: u8,
    regs: [u32; 4],
    frame: Box<Frame>,
    next: *mut Vm,
}

fn main() {
    let _ = jit_fn!(fn(vm: *mut Vm) {
        inc(byte[vm->small * 2]);
    });
}
