use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u32, p: *mut u32) {
        let v: Xmm;
        let z: Zmm;
        let k: Mask;
        'top:
        short().long().jmp('top);
        long().jrcxz(p, 'top);
        long().add(x, 1);
        vex().evex().vaddps(v, v, v);
        mask(k).vex().vaddps(v, v, v);
        vex().vaddps(z, z, z);
        vex().addps(v, v);
        evex().vpand(v, v, v);
    });
}
