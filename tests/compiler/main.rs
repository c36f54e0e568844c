//! The `Compiler`'s variables and its allocator. The symbolic checker sees every function here.

#![cfg(any(target_arch = "x86", target_arch = "x86_64"))]

#[path = "../support/specialised.rs"]
mod specialised;
#[path = "../support/mod.rs"]
mod support;

mod addresses;
mod cold;
mod conditions;
mod copies;
mod decode;
mod errors;
mod harness;
mod implicit;
mod insertion;
mod jump_tables;
mod overloads;
mod parts;
mod pitfalls;
mod programs;
mod quality;
mod raw;
mod size;
mod steering;
mod switches;
mod unwritten;
mod variables;
mod widths;
