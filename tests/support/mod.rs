//! What the test binaries share. Include it with `#[path = "../support/mod.rs"] mod support;`.

// Each binary uses a part of it.
#![allow(dead_code)]

#[cfg(all(target_os = "linux", any(target_arch = "x86", target_arch = "x86_64")))]
pub mod elf32;

#[cfg(all(windows, target_env = "gnu"))]
mod mingw;
pub mod seeds;

use std::env;
use std::io::Write;
use std::process::Command;

/// A command for a program on `PATH`. If there is none, says that the test is skipped, or in CI
/// fails it.
///
/// Use it as `let Some(mut gdb) = support::tool("gdb") else { return };`.
pub fn tool(name: &str) -> Option<Command> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH").unwrap_or_default();
    let mut candidates = env::split_paths(&path).map(|directory| directory.join(&file));
    let found = candidates.find(|candidate| candidate.is_file());
    if found.is_none() {
        skip(&format!("`{name}` is not installed"));
    }
    found.map(Command::new)
}

/// Says that the running test is skipped for want of something that CI has; in CI, fails it.
pub fn skip(reason: &str) {
    let in_ci = env::var_os("CI").is_some_and(|value| !value.is_empty());
    assert!(!in_ci, "this test must run in CI, but {reason}");
    note_skipped(reason);
}

/// Says that the running test is skipped, also in CI: for want of a CPU feature, say.
pub fn note_skipped(reason: &str) {
    let thread = std::thread::current();
    let line = format!("skipped {}: {reason}\n", thread.name().unwrap_or("a test"));
    // The harness hides what `eprintln!` prints in a test that passes.
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// From now on no page of this process can become executable. False before Linux 6.3.
#[cfg(target_os = "linux")]
pub fn deny_write_execute() -> bool {
    let refuse_gain = libc::PR_MDWE_REFUSE_EXEC_GAIN as usize;
    // SAFETY: the call takes no pointers.
    unsafe { libc::prctl(libc::PR_SET_MDWE, refuse_gain, 0usize, 0usize, 0usize) == 0 }
}

/// Runs a command that must succeed, and returns its standard output.
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    let status = output.status;
    assert!(
        status.success(),
        "{command:?}: {status}\n{stdout}\n{stderr}"
    );
    stdout.into_owned()
}

/// The emulator that cargo runs this AArch64 test under, if any, with its options.
pub fn emulator() -> Option<Vec<String>> {
    let runner = env::var("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER").ok();
    let runner = runner.filter(|_| cfg!(all(target_arch = "aarch64", target_os = "linux")))?;
    Some(runner.split_whitespace().map(String::from).collect())
}

/// How many of `count` cases to try: a twentieth under an emulator, which is that much slower.
pub fn sample(count: usize) -> usize {
    count.div_ceil(if emulator().is_some() { 20 } else { 1 })
}

/// A command for this test program, under the emulator if there is one.
pub fn this_program() -> Command {
    let program = env::current_exe().unwrap();
    let Some(emulator) = emulator() else {
        return Command::new(program);
    };
    let mut command = Command::new(&emulator[0]);
    command.args(&emulator[1..]).arg(program);
    command
}

/// Runs the body of a test in a process of its own, where it can measure or change what is
/// process-wide. Call it as the whole of a `#[test]`.
pub fn in_own_process(variables: &[(&str, &str)], body: impl FnOnce()) {
    const CHOSEN: &str = "ASMJIT_TEST_IN_OWN_PROCESS";
    if env::var_os(CHOSEN).is_some() {
        return body();
    }
    let thread = std::thread::current();
    let name = thread.name().expect("the harness names a test's thread");
    let mut command = this_program();
    command.args(["--exact", name, "--nocapture"]);
    let report = output_of(command.env(CHOSEN, "1").envs(variables.iter().copied()));
    assert!(report.contains(" 1 passed;"), "{report}");
}
