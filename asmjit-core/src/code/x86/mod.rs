//! What unwinders and linkers call the parts of x86 and x86-64.

#[cfg(any(unix, feature = "object"))]
mod dwarf;
mod machine;
#[cfg(feature = "object")]
mod object;
#[cfg(any(all(windows, target_arch = "x86_64"), feature = "object"))]
pub(crate) mod seh;

pub(crate) use machine::Machine;
