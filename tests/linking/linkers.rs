//! Object files, in the hands of other people's linkers.

use std::fs;
use std::path::Path;
use std::process::Command;

use asmjit::x86::{Compiler, Target};
use asmjit::{Code, ObjectFormat, jit_fn};
use tempfile::TempDir;

use crate::support::{self, output_of};

/// What `driver.c` prints: `weigh(-3)` is `10 * abs(-3)` and the eight numbers from -3 up.
const EXPECTED: &str = "34 5 50 500 4.50 9 1";

/// Has calls of the program and of the C library, a local function, a jump table and a constant.
fn kernels(target: Target) -> Code {
    let mut c = Compiler::new(target);
    let step = c.import::<extern "C" fn(i32) -> i32>("step");
    let abs = c.import::<extern "C" fn(i32) -> i32>("abs");
    let inner = jit_fn!(c, #[naked] fn(n: i32) -> i32 {
        let live: [i32; 8];
        for (k, &var) in live.iter().enumerate() {
            mov(var, n);
            add(var, k);
        }
        let magnitude: i32 = invoke(abs, n);
        let sum: i32 = invoke(step, magnitude);
        for var in live {
            add(sum, var);
        }
        return sum;
    });
    jit_fn!(
        c,
        fn weigh(n: i32) -> i32 {
            return invoke(inner, n);
        }
    );
    jit_fn!(
        c,
        fn pick(k: usize) -> i32 {
            let cases = labels(3);
            let shared = table(&cases);
            jit if k == 1 {
                jmp_table(k, shared);
            }
            jmp_table(k, &cases);
            for (case, value) in cases.into_iter().zip([5, 50, 500]) {
                bind(case);
                return value;
            }
        }
    );
    jit_fn!(
        c,
        #[naked]
        fn magnitude(n: i32) -> i32 {
            become invoke(abs, n);
        }
    );
    jit_fn!(
        c,
        fn scale(x: f64) -> f64 {
            mulsd(x, constant(1.5f64));
            return x;
        }
    );
    c.finish().unwrap()
}

/// A directory with `kernels.o` and `driver.c`.
fn sources(target: Target, format: ObjectFormat) -> TempDir {
    let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let object = kernels(target).to_object_as(format).unwrap();
    fs::write(directory.path().join("kernels.o"), object).unwrap();
    fs::write(directory.path().join("driver.c"), include_str!("driver.c")).unwrap();
    directory
}

/// Whether `compiler` is there. A warning of the linker, such as for an executable stack, fails.
fn link(compiler: &str, directory: &TempDir, arguments: &str) -> bool {
    support::tool(compiler).is_some_and(|mut compiler| {
        compiler
            .current_dir(directory)
            .args(["-O1", "-Wl,--fatal-warnings"]);
        output_of(compiler.args(arguments.split(' ')));
        true
    })
}

#[test]
fn gnu_ld_links_programs_and_a_shared_library() {
    for (target, steps) in [
        (
            Target::X64,
            &["-pie -fpie -Wl,-z,text driver.c kernels.o"][..],
        ),
        (Target::X64, &["-static driver.c kernels.o"]),
        (Target::X86, &["-m32 -no-pie driver.c kernels.o"]),
        (
            Target::X64,
            &["-shared -Wl,-z,text kernels.o -o k.so", "driver.c ./k.so"],
        ),
    ] {
        let directory = sources(target, ObjectFormat::Elf);
        if steps.iter().all(|step| link("gcc", &directory, step)) {
            let mut program = Command::new(directory.path().join("a.out"));
            assert_eq!(
                output_of(program.current_dir(&directory)),
                EXPECTED,
                "{steps:?}"
            );
        }
    }
}

#[test]
fn mingw_links_a_program_that_runs_under_wine() {
    let directory = sources(Target::WIN64, ObjectFormat::Coff);
    let wine = Path::new("/usr/lib/wine/wine64");
    if !wine.exists() {
        return support::skip("Wine is not installed");
    }
    if link("x86_64-w64-mingw32-gcc", &directory, "driver.c kernels.o") {
        let mut wine = Command::new(wine);
        wine.env(
            "WINEPREFIX",
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("wine"),
        );
        wine.env("WINEDEBUG", "-all");
        wine.env("WINEDLLOVERRIDES", "mscoree,mshtml,winedbg.exe=d");
        assert_eq!(
            output_of(wine.arg(directory.path().join("a.exe"))),
            EXPECTED
        );
    }
}

/// The words of each line that `llvm-objdump` prints.
fn dump(directory: &TempDir, options: &str) -> Option<Vec<Vec<String>>> {
    let mut objdump = support::tool("llvm-objdump-19")?;
    let text = output_of(
        objdump
            .current_dir(directory)
            .args(options.split(' '))
            .arg("kernels.o"),
    );
    let words = |line: &str| line.split_whitespace().map(String::from).collect();
    Some(text.lines().map(words).collect())
}

/// The line that has all of `words`, which must exist.
#[track_caller]
fn line_with<'a>(lines: &'a [Vec<String>], words: &[&str]) -> &'a [String] {
    let has = |line: &[String], word| line.iter().any(|found| found == word);
    let found = (lines.iter()).find(|line| words.iter().all(|&word| has(line, word)));
    found.unwrap_or_else(|| panic!("no {words:?} in {lines:?}"))
}

/// Each kernel is a global function, at whose address an FDE starts.
fn assert_frames_of_mach_o(directory: &TempDir) {
    let Some(lines) = dump(directory, "-t --dwarf=frames") else {
        return;
    };
    for name in ["_weigh", "_pick", "_scale"] {
        let symbol = line_with(&lines, &["g", "F", "__TEXT,__text", name]);
        let start = format!("pc={}...", &symbol[0][8..]);
        let mut words = lines.iter().flatten();
        assert!(
            words.any(|word| word.starts_with(&start)),
            "{start} {lines:?}"
        );
    }
}

#[test]
fn llvm_reads_the_symbols_relocations_and_frames_of_mach_o() {
    let directory = sources(Target::X64, ObjectFormat::MachO);
    let Some(lines) = dump(&directory, "-tr") else {
        return;
    };
    for name in ["_step", "_abs"] {
        line_with(&lines, &["*UND*", name]);
        line_with(&lines, &["X86_64_RELOC_BRANCH", name]);
    }
    assert_frames_of_mach_o(&directory);
}

#[test]
fn lld_links_mach_o_and_keeps_its_frames() {
    let directory = sources(Target::X64, ObjectFormat::MachO);
    let libraries = output_of(Command::new("rustc").args(["--print", "target-libdir"]));
    let lld = Path::new(libraries.trim()).with_file_name("bin/rust-lld");
    if !lld.exists() {
        return support::note_skipped("this Rust comes without lld");
    }
    let arguments = "-flavor darwin -arch x86_64 -platform_version macos 12 12 -dylib \
                     -undefined dynamic_lookup -fatal_warnings kernels.o -o linked";
    output_of(
        Command::new(lld)
            .current_dir(&directory)
            .args(arguments.split(' ')),
    );
    let [linked, dumped] = ["linked", "kernels.o"].map(|name| directory.path().join(name));
    fs::rename(linked, dumped).unwrap();
    assert_frames_of_mach_o(&directory);
}

#[test]
fn llvm_reads_the_symbols_and_relocations_of_32_bit_coff() {
    let directory = sources(Target::X86, ObjectFormat::Coff);
    let Some(lines) = dump(&directory, "-tr") else {
        return;
    };
    line_with(&lines, &["_weigh"]);
    line_with(&lines, &["IMAGE_REL_I386_REL32", "_step"]);
    line_with(&lines, &["IMAGE_REL_I386_DIR32", ".text"]);
}
