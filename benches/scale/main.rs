//! Time and peak memory for each instruction, as one function, or patched code, grows a hundredfold.
//!
//! Arguments choose shapes. `SHAPE INSTRUCTIONS` measures one case in this process, for profilers.

#[path = "../common/mod.rs"]
mod common;
mod memory;
mod patching;
mod shapes;

use std::process::Command;

use asmjit::x86::{Compiler, Target};
use common::generate;
use common::timing::{BUDGET, bench_arguments, best_ns};
use patching::PATCHINGS;
use shapes::{SHAPES, Shape};

const SIZES: [usize; 3] = [10_000, 100_000, 1_000_000];

fn main() {
    let Some(arguments) = bench_arguments() else {
        return;
    };
    if let [name, size] = &arguments[..]
        && let Ok(size) = size.parse()
    {
        return measure_case(name, size);
    }
    let mut names: Vec<_> = arguments.iter().map(String::as_str).collect();
    if names.is_empty() {
        names.extend(SHAPES.iter().map(|shape| shape.0));
        names.extend(PATCHINGS.iter().map(|patching| patching.0));
    }
    println!("For each instruction: time, and bytes of peak heap, peak resident memory and code.");
    println!("Growth is of the total time and heap, from the row above.");
    println!("shape     instructions        ns    growth      heap    growth  resident      code");
    for name in names {
        let mut previous = None;
        for size in SIZES {
            let [ns, heap, resident, code] = measure_in_child(name, size);
            let totals = [ns, heap].map(|each| each * size as f64);
            let before = previous.replace(totals).unwrap_or(totals);
            let [slower, larger] = [0, 1].map(|k| totals[k] / before[k]);
            print!("{name:10}{size:>12}{ns:>10.1}{slower:>10.1}{heap:>10.0}{larger:>10.1}");
            println!("{resident:>10.0}{code:>10.1}");
        }
    }
}

/// A process for each case, so that none finds memory that another left behind.
fn measure_in_child(name: &str, size: usize) -> [f64; 4] {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--bench", name, &size.to_string()])
        .stderr(std::process::Stdio::inherit())
        .output()
        .unwrap();
    assert!(output.status.success(), "{name} {size}: {}", output.status);
    let figures = String::from_utf8(output.stdout).unwrap();
    let mut figures = figures.split_whitespace();
    [(); 4].map(|()| figures.next().unwrap().parse().unwrap())
}

fn measure_case(name: &str, size: usize) {
    if let Some((_, shape)) = SHAPES.iter().find(|shape| shape.0 == name) {
        measure(size, || compile(*shape, size));
    } else if let Some((_, patch)) = PATCHINGS.iter().find(|patching| patching.0 == name) {
        measure(size, || patch(size));
    } else {
        panic!("no shape is called {name}");
    }
}

fn compile(shape: Shape, size: usize) -> usize {
    let mut c = Compiler::new(Target::host());
    let function = generate::function(&mut c, |c, x, y| shape(c, x, y, size));
    let code = c.finish().unwrap();
    code.load().unwrap().get(function).unwrap();
    code.bytes().len()
}

/// `build` returns the bytes of its code.
fn measure(size: usize, build: impl Fn() -> usize) {
    let before = [memory::peak_heap(), memory::peak_resident()];
    let code = build() as f64;
    let heap = memory::peak_heap() - before[0];
    let resident = memory::peak_resident() - before[1];
    let ns = best_ns(BUDGET, 1, || _ = build());
    let [ns, heap, resident, code] = [ns, heap, resident, code].map(|total| total / size as f64);
    println!("{ns} {heap} {resident} {code}");
}
