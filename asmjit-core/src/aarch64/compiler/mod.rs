//! What AArch64 supplies to the shared `Compiler`: its `spec`, its `lower`ing and what it `emit`s.

mod access;
mod alias;
mod backend;
#[cfg(feature = "check")]
mod check;
mod convention;
mod embed;
mod emit;
mod encoders;
mod exclusive;
mod frame;
mod integer;
mod lower;
mod own;
mod registers;
mod scratch;
mod spec;
mod usage;

pub use alias::{Compiler, FrameStyle, Raw, Unchecked};
pub(super) use encoders::Encoder;
