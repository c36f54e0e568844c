//! Generates the parts of `src/x86` that derive from its table.

mod docs;
mod encoder;
mod features;
mod look_up;
mod usage;
mod writes;

use crate::builder;
use crate::output::write;

pub fn generate() {
    let table = asmjit_table::x86::table();
    let emitter = include_str!("emitter_trait.rs");
    write("emitter.rs", builder::generate(table, emitter, docs::forms));
    write("features.rs", features::generate(table));
    write("usage.rs", usage::generate(table));
    encoder::generate(table);
    look_up::generate(table);
    writes::generate(table);
}
