//! Generates `Feature`, and sets of features.

use std::fmt::Write;

use asmjit_table::{Isa, Table};

/// `Feature`, and the `COUNT` of its variants.
pub fn enum_source<I: Isa>(table: &Table<I>) -> String {
    let mut variants = String::new();
    for feature in table.features {
        writeln!(variants, "#[doc = {:?}] {},", feature.doc, feature.name).unwrap();
    }
    let count = table.features.len();
    format!(
        "/// An extension of the instruction set, which a [`Target`](super::Target) has or lacks.\n\
         #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\n\
         #[non_exhaustive]\n\
         pub enum Feature {{\n{variants}}}\n\
         const COUNT: usize = {count};\n"
    )
}

/// The array of the sets of features that recipes need.
pub fn needs_source<I: Isa>(table: &Table<I>, needs: &[Vec<usize>]) -> String {
    let sets = needs.iter().map(|set| set_source(table, set) + ",\n");
    let (count, sets) = (needs.len(), sets.collect::<String>());
    format!("static NEEDS: [Features; {count}] = [\n{sets}];\n")
}

/// A `Features` of these features and all that they build on.
pub fn set_source<I: Isa>(table: &Table<I>, features: &[usize]) -> String {
    let mut words = vec![0u64; table.features.len().div_ceil(64)];
    let mut pending = features.to_vec();
    while let Some(feature) = pending.pop() {
        words[feature / 64] |= 1 << (feature % 64);
        pending.extend(&table.features[feature].requires);
    }
    format!("Features({words:?})")
}
