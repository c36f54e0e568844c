//! The typed face of the `Compiler`, for any architecture: variables, functions, calls and
//! branches. It checks their Rust types, then erases them. Instructions are each architecture's own.
//!
//! Most traits here are public but cannot be named from outside, which seals them. They exist for
//! their error messages as much as for their methods, so each mistake has a trait of its own.

#![allow(private_bounds, reason = "only this crate has architectures")]

pub(crate) mod arguments;
pub(crate) mod branches;
mod callee;
mod calls;
pub(crate) mod closure;
pub(crate) mod conditions;
pub(crate) mod constant;
pub(crate) mod destination;
pub(crate) mod dialect;
pub(crate) mod dyn_value;
pub(crate) mod dyn_var;
pub(crate) mod dynamic;
pub(crate) mod field;
mod functions;
pub(crate) mod given;
mod global;
pub(crate) mod import;
pub(crate) mod insertion;
pub(crate) mod int;
pub(crate) mod look_up;
pub(crate) mod macro_support;
pub(crate) mod raw;
pub(crate) mod returned;
mod tail_calls;
pub(crate) mod value;
pub(crate) mod var;
pub(crate) mod var_type;
pub(crate) mod variables;
