//! What needs `fork`, `/proc` or seccomp.

mod elf32;
#[cfg(target_arch = "x86_64")]
mod emulator;
mod erasure;
mod fork;
mod hardened;
mod mappings;
mod process;
mod refusals;
mod serializing;
