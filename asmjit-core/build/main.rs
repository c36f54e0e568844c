//! Generates the parts of the crate that derive from the opcode tables.

mod builder;
mod builder_docs;
mod features;
mod output;
#[macro_use]
mod pack;
mod x86;

fn main() {
    println!("cargo::rerun-if-changed=build");
    x86::generate();
}
