//! What engines care about: a threaded interpreter, recursion, and calls from run-time signatures.
//!
//! It needs an x86-64 Linux with libffi's library, such as Debian's `libffi-dev`.

#[path = "../common/mod.rs"]
mod common;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod ffi;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod fib;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod interpreter;

fn main() {
    if common::timing::bench_arguments().is_some() {
        #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
        for report in [interpreter::report, fib::report, ffi::report] {
            report();
        }
    }
}
