//! What code refers to outside itself: Rust values, closures, links, imports and object files.

#![cfg(any(target_arch = "x86", target_arch = "x86_64"))]
#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "each calls code that its test shows"
)]

mod fixtures;
mod imports;
mod kept;
mod lazy;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod linkers;
mod links;
mod objects;
#[path = "../support/mod.rs"]
mod support;
#[cfg(any(unix, target_arch = "x86_64"))]
mod unwinding;
