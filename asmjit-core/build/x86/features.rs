//! Generates what the run time knows of each feature.

use std::fmt::Write;

use asmjit_table::x86::{Detection, Table};

use crate::features::{enum_source, set_source};

pub fn generate(table: &Table) -> String {
    let mut facts = String::new();
    for (index, feature) in table.features.iter().enumerate() {
        let (name, Detection { cpuid, xcr0 }) = (feature.name, &feature.detection);
        writeln!(
            facts,
            "Facts {{ feature: Feature::{name}, builds_on: {}, \
             leaf: {}, subleaf: {}, register: {}, bit: {}, os_state: {} }},",
            set_source(table, &[index]),
            cpuid.leaf,
            cpuid.subleaf,
            cpuid.register,
            cpuid.bit,
            xcr0,
        )
        .unwrap();
    }
    let features = enum_source(table);
    format!("{features}pub(super) static FACTS: [Facts; COUNT] = [\n{facts}];\n")
}
