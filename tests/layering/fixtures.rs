//! Small crates that show each rule failing, and what it lets pass.

use crate::names::architecture_names;
use crate::rules::{circles, excess_lines, upward_imports};
use crate::sources::Sources;

/// The circles of a crate in which `b.rs` imports `a.rs`, and `a.rs` has this text.
fn circles_with(a: &str) -> Vec<String> {
    let lib = "mod a; mod b; pub use b::{B as Renamed, b}; pub mod all { pub use crate::b::*; }";
    let b = "use crate::a::A; pub struct B(A); pub const fn b() {} make!(Made);";
    let a = format!("{a} pub struct A;");
    let files = [("s/lib.rs", lib), ("s/a.rs", &a), ("s/b.rs", b)];
    circles(&Sources::of(&files), "s")
}

#[test]
fn every_way_to_import_closes_a_circle() {
    for (a, name) in [
        ("use crate::b::B;", "B"),
        ("use super::{all::{self as other}}; type T = other::B;", "B"),
        ("use crate::Renamed;", "B"),
        ("use crate::all::B as _;", "B"),
        ("use crate::all::*; fn f(_: B) {}", "B"),
        ("pub use crate::b::B; fn f(_: B) {}", "B"),
        ("use crate::all::Made;", "Made"),
        ("fn f() { use crate::b::B; }", "B"),
        ("fn f() { crate::b() }", "b"),
        ("fn f(_: Vec<self::super::b::B>) {}", "B"),
        ("macro_rules! m { () => { $crate::b::B::new() } }", "B"),
        ("mod inner { use super::super::b::B; }", "B"),
    ] {
        let expected = [
            format!("circle of 2: s/a.rs takes {name} from b.rs"),
            "circle of 2: s/b.rs takes A from a.rs".into(),
        ];
        assert_eq!(circles_with(a), expected, "{a}");
    }
}

#[test]
fn re_exports_links_and_unit_tests_are_not_imports() {
    for a in [
        "pub(crate) use crate::b::B;",
        "/// [`crate::b::B`]\n",
        "use other::b::B; type T = ::b::B;",
        "#[cfg(test)] mod tests { use crate::b::B; }",
    ] {
        assert_eq!(circles_with(a), [""; 0], "{a}");
    }
}

#[test]
fn a_long_circle_through_a_parent_and_a_chosen_file() {
    let sources = Sources::of(&[
        ("s/main.rs", "mod p; fn main() { p::run() }"),
        (
            "s/p/mod.rs",
            "mod a; #[cfg_attr(unix, path = \"unix.rs\")] mod os; struct P; fn run() { a::a() }",
        ),
        ("s/p/a.rs", "fn a() { super::os::call() }"),
        ("s/p/unix.rs", "use super::P; fn call() {}"),
    ]);
    let expected = [
        "circle of 3: s/p/a.rs takes call from p/unix.rs",
        "circle of 3: s/p/mod.rs takes a from p/a.rs",
        "circle of 3: s/p/unix.rs takes P from p/mod.rs",
    ];
    assert_eq!(circles(&sources, "s"), expected);
}

#[test]
fn an_import_from_a_higher_layer() {
    let sources = Sources::of(&[
        ("s/lib.rs", "mod high; mod low; mod leaf; pub use high::H;"),
        ("s/high/mod.rs", "struct H(crate::low::L, crate::leaf::E);"),
        ("s/low.rs", "struct L(crate::H, crate::leaf::E);"),
        ("s/leaf.rs", "struct E(crate::low::L);"),
    ]);
    let expected = [
        "upward: s/leaf.rs takes L from low.rs",
        "upward: s/low.rs takes H from high/mod.rs",
    ];
    assert_eq!(upward_imports(&sources, "s", &["high", "low"]), expected);
}

fn names_in(file: &str, text: &str) -> Vec<String> {
    architecture_names(&Sources::of(&[(file, text)]), "s")
}

#[test]
fn an_architecture_named_in_shared_code() {
    assert_eq!(
        names_in("s/a.rs", "\n// Not RAX."),
        ["s/a.rs:2: `RAX` in: // Not RAX."]
    );
    for text in [
        "fn has_avx512f() {}",
        "struct RegXmm;",
        "struct SSELevel;",
        "enum Abi { SysV64 }",
        "struct AArch64Host;",
        "use crate::x86::Compiler;",
        "/// ```\n/// ```\n/// As on x86-64.",
        "mod x86;\npub use x86::A;\nconst INT3: u8 = 0xCC;",
        "mod x86;\n// See x86::A.",
    ] {
        assert_eq!(names_in("s/a.rs", text).len(), 1, "{text}");
        assert_eq!(names_in("s/x86/a.rs", text), [""; 0]);
        assert_eq!(names_in("s/host/x86.rs", text), [""; 0]);
    }
}

#[test]
fn examples_and_selectors_may_name_an_architecture() {
    for text in [
        "/// ```\n/// use asmjit::x86::Xmm;\n/// ```",
        "pub mod x86;\npub use x86::{\n    Xmm,\n};\nfn main() { x86::generate() }",
        "#[cfg(any(\n    target_arch = \"x86\",\n    target_arch = \"x86_64\"\n))]",
        "// A convex, vexing assessment of the stripes, especially.",
    ] {
        assert_eq!(names_in("s/lib.rs", text), [""; 0], "{text}");
    }
}

#[test]
fn a_folder_that_reaches_its_limit() {
    let sources = Sources::of(&[
        ("s/x/a.rs", "\n\n"),
        ("s/x/b/c.rs", "\n"),
        ("s/xy.rs", "\n"),
    ]);
    assert_eq!(excess_lines(&sources, "s/x", 4), [""; 0]);
    let expected = ["s/x has 3 lines, and must have under 3"];
    assert_eq!(excess_lines(&sources, "s/x", 3), expected);
}
