//! The features that an instruction needs, with all that they build on.

use std::collections::BTreeSet;

use asmjit_table::x86::{Form, features};
use iced_x86::Instruction;

/// What every CPU has that runs Rust's x86 targets, or what has no CPUID bit.
const BASELINE: &str = "INTEL8086 INTEL186 INTEL286 INTEL386 INTEL486 X64 CPUID CX8 MSR TSC RDPMC \
    SEP SYSCALL SMM PAUSE MULTIBYTENOP";

/// iced's names that differ from ours by more than case and underscores, or that ours cover.
const RENAMED: &[(&str, &str)] = &[
    ("FPU FPU287 FPU387", "X87"),
    ("D3NOW", "Amd3dnow"),
    ("D3NOWEXT", "Amd3dnowExt"),
    ("AVX512_4FMAPS", "Avx512Fmaps4"),
    ("AVX512_4VNNIW", "Avx512Vnniw4"),
    ("CET_SS CET_IBT", "ShadowStack"),
    ("CLFSH", "Clflush"),
    ("KL", "KeyLocker"),
    ("AESKLE", "KeyLockerAes"),
    ("WIDE_KL", "KeyLockerWide"),
    ("PREFETCHITI", "Prefetchi"),
    ("TSE", "Pbndkb"),
    ("HLE_or_RTM", "Rtm"),
    ("SKINIT_or_SVM", "Svm"),
    ("INVEPT INVVPID TDX", "Vmx"),
    ("SGX1 OSS", "Sgx"),
    ("RMPQUERY", "SevSnp"),
    (
        "PADLOCK_ACE PADLOCK_PHE PADLOCK_PMM PADLOCK_RNG PADLOCK_GMI",
        "Padlock",
    ),
];

pub fn ours(form: &Form) -> BTreeSet<&'static str> {
    closure(form.features.clone())
}

pub fn theirs(instruction: &Instruction) -> BTreeSet<&'static str> {
    let mut indices = Vec::new();
    for feature in instruction.cpuid_features() {
        let name = format!("{feature:?}");
        let is_among = |names: &str| names.split_whitespace().any(|known| known == name);
        if !is_among(BASELINE) {
            let renamed = RENAMED.iter().find(|(names, _)| is_among(names));
            let name = renamed.map_or(name.replace('_', ""), |(_, ours)| ours.to_string());
            let index = features()
                .iter()
                .position(|f| f.name.eq_ignore_ascii_case(&name));
            indices.push(index.unwrap_or_else(|| panic!("no feature is called {name}")));
        }
    }
    closure(indices)
}

fn closure(mut pending: Vec<usize>) -> BTreeSet<&'static str> {
    let mut names = BTreeSet::new();
    while let Some(index) = pending.pop() {
        if names.insert(features()[index].name) {
            pending.extend(&features()[index].requires);
        }
    }
    names
}
