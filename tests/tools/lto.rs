//! gdb's two symbols under fat link-time optimisation, with two versions of this crate.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::support;

const MANIFEST: &str = r#"
[package]
name = "program"
edition = "2024"

[features]
another-jit = []

[dependencies]
asmjit = { path = "ROOT" }
twin = { package = "asmjit-core", path = "../twin/asmjit-core" }

[profile.dev]
lto = "fat"
debug = false
incremental = false

[workspace]
"#;

const PROGRAM: &str = r#"
#[cfg(feature = "another-jit")]
mod another_jit {
    #[unsafe(no_mangle)]
    pub static mut __jit_debug_descriptor: [usize; 3] = [1, 0, 0];
    #[unsafe(no_mangle)]
    #[inline(never)]
    extern "C" fn __jit_debug_register_code() {
        println!("the other JIT's function ran");
    }
}

fn main() {
    use twin::x86::{Compiler, FrameStyle, Target};
    let mut c = Compiler::new(Target::host());
    let second = c.declare_named::<fn(), twin::abi::C>("of_the_twin");
    c.begin(second, FrameStyle::Framed);
    c.end();
    let second = c.finish().unwrap().load().unwrap().get(second).unwrap();
    let first = asmjit::jit_fn!(fn of_this_version() {}).unwrap();
    unsafe { (first.call(), second.call()) };
}
"#;

fn put(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn the_program_links_and_gdb_sees_both_versions_also_beside_another_jit() {
    let Some(gdb) = support::tool("gdb") else {
        return;
    };
    let root = env!("CARGO_MANIFEST_DIR");
    let read = |name| fs::read_to_string(Path::new(root).join(name)).unwrap();
    let work = tempfile::tempdir().unwrap();
    let (twin, program) = (work.path().join("twin"), work.path().join("program"));

    // The same sources, in a workspace with another version.
    let manifest = read("Cargo.toml").replace(env!("CARGO_PKG_VERSION"), "999.0.0");
    put(
        &twin.join("Cargo.toml"),
        &manifest[..manifest.find("[package]").unwrap()],
    );
    symlink(format!("{root}/asmjit-core"), twin.join("asmjit-core")).unwrap();
    put(&program.join("Cargo.toml"), &MANIFEST.replace("ROOT", root));
    put(&program.join("Cargo.lock"), &read("Cargo.lock"));
    put(&program.join("src/main.rs"), PROGRAM);

    for features in ["", "another-jit"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([
            "build",
            "--offline",
            "--target-dir=target",
            "--features",
            features,
        ]);
        support::output_of(cargo.current_dir(&program));

        let mut gdb = Command::new(gdb.get_program());
        gdb.env("ASMJIT_DEBUG", "1").env_remove("DEBUGINFOD_URLS");
        gdb.args(["-nx", "-batch", "-ex=set breakpoint pending on"]);
        gdb.args(["-ex=break of_this_version", "-ex=break of_the_twin"]);
        gdb.args(["-ex=run", "-ex=continue", "-ex=continue"]);
        let output = support::output_of(gdb.arg(program.join("target/debug/program")));
        for stop in [
            "1, of_this_version ()",
            "2, of_the_twin ()",
            "exited normally",
        ] {
            assert!(output.contains(stop), "no {stop:?}:\n{output}");
        }
        assert_eq!(output.contains("other JIT"), !features.is_empty());
    }
}
