use asmjit::jit_fn;

fn main() {
    let _ = jit_fn!(fn(x: u32, p: *mut u32) {
        let v: Xmm;
        'top:
        lnog().jmp('top);
        far().jmp('top);
        lokc().inc([p]);
        atomic().add(dword[p], x);
        evx().vaddps(v, v, v);
        vex().vadps(v, v, v);
    });
}
