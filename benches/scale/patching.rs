//! Code in which every instruction has a label and a relocation, and is patched.

use asmjit::x86::{Assembler, Emitter, Target};
use asmjit::{Code, Label};

/// Makes and patches code of this many instructions, and returns its length.
pub type Patching = fn(usize) -> usize;

pub const PATCHINGS: [(&str, Patching); 2] = [("overwrite", overwrite), ("patch", patch)];

const FIVE_BYTE_NOP: [u8; 5] = [0x0F, 0x1F, 0x44, 0x00, 0x00];

fn call_sites(count: usize) -> (Code, Vec<Label>) {
    let mut a = Assembler::new(Target::host());
    let sites: Vec<_> = (0..count).map(|_| a.label()).collect();
    for &site in &sites {
        a.bind(site);
        a.call(0x1000);
    }
    (a.finish().unwrap(), sites)
}

fn overwrite(count: usize) -> usize {
    let (mut code, sites) = call_sites(count);
    for site in sites {
        code.overwrite(site, &FIVE_BYTE_NOP).unwrap();
    }
    code.bytes().len()
}

fn patch(count: usize) -> usize {
    let (code, sites) = call_sites(count);
    let module = code.load().unwrap();
    for site in sites {
        // SAFETY: the code never runs.
        unsafe { module.patch(site, &FIVE_BYTE_NOP) }.unwrap();
    }
    code.bytes().len()
}
