//! The conventions of x86 and x86-64 as types.

use crate::abi::marker::markers;
use crate::abi::{Abi, AnyAbi, Convention, FnType, sealed};

markers! {
    /// `extern "cdecl"`, on 32 bits.
    Cdecl,
    /// `extern "stdcall"`, on 32 bits.
    Stdcall,
    /// `extern "fastcall"`, on 32 bits.
    Fastcall,
    /// `extern "win64"`, on 64 bits.
    Win64,
    /// `extern "sysv64"`, on 64 bits.
    Sysv64,
}
