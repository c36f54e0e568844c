use asmjit::jit;
use asmjit::x86::Assembler;

fn generate(a: &mut Assembler) {
    jit!(a, {
        #[cold] 'slow:
        jmp('slow);
    });
}

fn main() {}
