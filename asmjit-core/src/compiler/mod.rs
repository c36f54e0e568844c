//! The emitter with variables, for any architecture.
//!
//! `record` turns what the user asks for into a `Body`. When the function ends, `driver` has the
//! allocator assign its registers, lays out its `frame`, lets `check` prove both, and has `emit`
//! write the bytes. Start with `driver`; `arch` lists what an architecture supplies.

#![allow(private_bounds, reason = "only this crate has architectures")]

pub(crate) mod arch;
mod arrival;
pub(crate) mod bank;
pub(crate) mod body;
#[cfg_attr(not(feature = "check"), path = "check/off.rs")]
pub(crate) mod check;
pub(crate) mod convention;
mod custom;
mod declared;
mod describe;
mod driver;
pub(crate) mod emit;
pub(crate) mod entries;
pub(crate) mod frame;
mod globals;
mod held;
pub(crate) mod job;
mod machine;
pub(crate) mod misuse;
pub(crate) mod op;
mod outline;
mod output;
mod places;
pub(crate) mod record;
pub(crate) mod request;
pub(crate) mod spot;
mod state;
pub(crate) mod usage;

pub(crate) use held::Held;
pub use state::Compiler;
