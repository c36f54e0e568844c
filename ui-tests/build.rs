//! Writes the cases of `tests/forms.rs` from the opcode table.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;
use std::path::Path;

use asmjit_table::x86::{Kind, Mnemonic};

/// The Rust type and a value for a kind of operand.
fn operand(kind: Kind) -> (String, String) {
    let register = |class: &str| (format!("Reg{class}"), format!("Reg{class}::new(1)"));
    let memory = |marker: &str| {
        let method = marker.replace("Bcst", "_bcst").to_lowercase();
        (format!("Mem<{marker}>"), format!("Mem::at(RAX).{method}()"))
    };
    match kind {
        Kind::R8 | Kind::R16 | Kind::R32 | Kind::R64 => register(&(8 * kind.bytes()).to_string()),
        Kind::Imm => ("i32".into(), "1".into()),
        Kind::Label => ("Label".into(), "label()".into()),
        Kind::Mem => memory("Bare"),
        Kind::M8 => memory("Byte"),
        Kind::M16 => memory("Word"),
        Kind::M32 => memory("Dword"),
        Kind::M48 => memory("Fword"),
        Kind::M64 => memory("Qword"),
        Kind::M80 => memory("Tbyte"),
        Kind::M128 => memory("Xmmword"),
        Kind::M256 => memory("Ymmword"),
        Kind::M512 => memory("Zmmword"),
        Kind::Bcst16 => memory("WordBcst"),
        Kind::Bcst32 => memory("DwordBcst"),
        Kind::Bcst64 => memory("QwordBcst"),
        _ => register(&format!("{kind:?}")),
    }
}

/// Each overload as it is, without its width, and with one operand changed.
fn near_overloads(mnemonic: &Mnemonic, rng: &mut fastrand::Rng) -> BTreeSet<Vec<Kind>> {
    let mut tuples = BTreeSet::new();
    for kinds in mnemonic.overloads.iter().map(|overload| &overload.kinds) {
        tuples.insert(kinds.clone());
        tuples.insert(
            kinds
                .iter()
                .map(|&kind| if kind.is_memory() { Kind::Mem } else { kind })
                .collect(),
        );
        if !kinds.is_empty() {
            let mut changed = kinds.clone();
            changed[rng.usize(..kinds.len())] = rng.choice(Kind::ALL).unwrap();
            tuples.insert(changed);
        }
    }
    tuples
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut calls, mut refused) = (Vec::new(), String::new());
    let (mut first, mut seen) = (0, HashSet::new());
    for mnemonic in &asmjit_table::x86::table().mnemonics {
        // Most mnemonics have the overloads of an earlier one, and get one case for each method.
        let overloads: Vec<_> = mnemonic
            .overloads
            .iter()
            .map(|overload| &overload.kinds)
            .collect();
        let mut tuples: Vec<_> = overloads.iter().map(|&kinds| kinds.clone()).collect();
        if seen.insert(overloads) {
            tuples = near_overloads(mnemonic, &mut rng).into_iter().collect();
        } else {
            rng.shuffle(&mut tuples);
            tuples.sort_by_key(Vec::len);
            tuples.dedup_by_key(|kinds| kinds.len());
        }

        for kinds in tuples {
            let (types, values): (Vec<_>, Vec<_>) = kinds.iter().map(|&kind| operand(kind)).unzip();
            let case = format!("{} {kinds:?}", mnemonic.name);
            if let Ok(overload) = mnemonic.select(&kinds) {
                let (method, values) = (mnemonic.method_name(kinds.len()), values.join(", "));
                let number = first + overload;
                calls.push(format!(
                    "r.r#{method}({values}); r.expect({number}, {case:?});\n"
                ));
            } else {
                let marker = mnemonic.marker_name();
                let probe = format!("Probe::<mnemonic::r#{marker}, ({},)>", types.join(", "));
                writeln!(refused, "({probe}::IS_TAKEN, {case:?}),").unwrap();
            }
        }
        first += mnemonic.overloads.len();
    }
    // rustc is slow both on one huge function and on thousands of small ones.
    let accepted: String = calls
        .chunks(40)
        .map(|calls| format!("|r| {{ {} }},", calls.concat()))
        .collect();
    let source = format!(
        "const ACCEPTED: &[fn(&mut Recorder)] = &[{accepted}];\n\
         const REFUSED: &[(bool, &str)] = &[{refused}];\n"
    );
    let directory = std::env::var_os("OUT_DIR").unwrap();
    std::fs::write(Path::new(&directory).join("forms.rs"), source).unwrap();
}
