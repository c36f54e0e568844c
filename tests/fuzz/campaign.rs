//! Runs a range of seeds, and explains the first that fails.
//!
//! Wrong code may crash or never return, so the seeds run in a child process, which announces each.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{env, thread};

use crate::isa::Compiler;

use crate::arch::TEST;
use crate::emit;
use crate::generate::{self, Purpose};
use crate::program::Program;
use crate::support::seeds::{chosen_seeds, is_checked};

const IN_CHILD: &str = "ASMJIT_FUZZ_CHILD";
const ANNOUNCEMENT: &str = "seed ";

/// How many announcements there have been.
static PROGRESS: AtomicU64 = AtomicU64::new(0);

/// Says that a failure from now on is this seed's, and switches the checker on or off for it.
///
/// Without the checker a program takes the short ways, as in a user's build.
pub fn announce(seed: u64) {
    asmjit_core::testing::set_checking(is_checked(seed));
    PROGRESS.fetch_add(1, Ordering::Relaxed);
    println!("\n{ANNOUNCEMENT}{seed}");
}

/// Has `check` try the seeds, whose programs are for `purpose`. Call it as the whole of a `#[test]`.
pub fn run(purpose: Purpose, usual: Range<u64>, check: impl FnOnce(Range<u64>)) {
    if env::var_os(IN_CHILD).is_some() {
        thread::spawn(watch_progress);
        return check(chosen_seeds().unwrap_or(usual));
    }
    let thread = thread::current();
    let test = thread.name().expect("the harness names a test's thread");
    let mut child = crate::support::this_program();
    child
        .args(["--exact", test, "--nocapture"])
        .env(IN_CHILD, "1");
    let output = child.output().unwrap();
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if output.status.success() {
        assert!(stdout.contains(" 1 passed;"), "{stdout}");
        // It may say that it was skipped.
        return std::io::Write::write_all(&mut std::io::stderr(), &output.stderr).unwrap();
    }
    let latest = stdout
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix(ANNOUNCEMENT));
    let seed: u64 = latest.and_then(|seed| seed.parse().ok()).expect(&stderr);
    let explanation =
        catch_unwind(|| describe(&generate::program(seed, purpose))).unwrap_or_default();
    panic!(
        "{explanation}\n{stderr}\nseed {seed} failed ({}); to repeat it:\nASMJIT_FUZZ=1,{seed} cargo test --test {TEST} {test}",
        output.status
    );
}

fn watch_progress() {
    loop {
        let before = PROGRESS.load(Ordering::Relaxed);
        thread::sleep(Duration::from_secs(120));
        if PROGRESS.load(Ordering::Relaxed) == before {
            eprintln!("the program does not end");
            std::process::exit(1);
        }
    }
}

/// A program, and its listing.
pub fn describe(program: &Program) -> String {
    let mut text = format!("{:?}\n", program.globals);
    for (k, function) in program.functions.iter().enumerate() {
        let (interface, style, params) = (&function.interface, function.style, &function.params);
        writeln!(text, "f{k}: {interface:?} {style:?} {params:?}").unwrap();
        writeln!(text, "    tables: {:?}", function.shared_tables).unwrap();
        let used = BTreeSet::from_iter(function.ops.iter().flat_map(|op| op.variables()));
        for (id, var) in used.into_iter().map(|id| (id, function.vars[id])) {
            writeln!(text, "    v{id}: {var:?}").unwrap();
        }
        for op in &function.ops {
            writeln!(text, "    {op:?}").unwrap();
        }
    }
    let listing = catch_unwind(std::panic::AssertUnwindSafe(|| {
        let mut c = Compiler::new(program.target);
        c.set_listing(true);
        let built = emit::build(&mut c, program, 0).ok()?;
        built.code.listing().map(str::to_owned)
    }));
    text + &listing.ok().flatten().unwrap_or_default()
}
