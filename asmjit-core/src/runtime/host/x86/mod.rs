//! An x86 or x86-64 process, which loads the code of its own mode.

mod cpu;
mod detour;
#[cfg(target_os = "linux")]
pub mod linux;

pub use cpu::*;
pub use detour::Cell;
