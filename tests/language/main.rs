//! The language of `jit_fn!` and `jit!`, as docs/language.md has it: what must compile, without a
//! warning, and what it must do. What must not compile is in `ui-tests`.

#![cfg(any(target_arch = "x86", target_arch = "x86_64"))]
#![deny(unused, nonstandard_style)]
#![allow(clippy::type_complexity, reason = "signatures are spelled out")]

/// Calls a generated function.
macro_rules! call {
    ($function:expr $(, $argument:expr)* $(,)?) => {
        // SAFETY: each test passes valid pointers to all the memory that its code touches.
        unsafe { $function.call($($argument),*) }
    };
}

mod avx512;
mod booleans;
mod calls;
mod cold;
mod composition;
mod conditions;
mod dynamic;
mod entry_points;
mod fields;
mod flags;
mod generated_callees;
mod generation_time;
mod hygiene;
mod immediates;
mod implicit_registers;
mod labels;
mod matches;
mod memory;
mod physical;
mod results;
mod rust_values;
mod steering;
mod structs;
#[path = "../support/mod.rs"]
mod support;
mod through_macro_rules;
mod variables;

use asmjit::x86::{Assembler, Compiler, Feature, Target};
use asmjit::{Code, Error};
use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, MemorySizeOptions};

type Outcome = Result<(), Error>;

/// What iced makes of the bytes, in decimal.
fn disassemble(target: Target, code: &Code) -> Vec<String> {
    let bitness = if target.is_64_bit() { 64 } else { 32 };
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_number_base(iced_x86::NumberBase::Decimal);
    options.set_memory_size_options(MemorySizeOptions::Always);
    let decoder = Decoder::new(bitness, code.bytes(), DecoderOptions::NONE);
    let text = |instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        text
    };
    decoder.into_iter().map(text).collect()
}

#[track_caller]
fn assembled(target: Target, emit: impl FnOnce(&mut Assembler)) -> Vec<String> {
    let mut a = Assembler::new(target);
    emit(&mut a);
    disassemble(target, &a.finish().unwrap())
}

#[track_caller]
fn compiled<T>(target: Target, emit: impl FnOnce(&mut Compiler) -> T) -> Vec<String> {
    let mut c = Compiler::new(target);
    emit(&mut c);
    disassemble(target, &c.finish().unwrap())
}

/// The message of the error that `finish` must give.
#[track_caller]
fn refusal<T>(target: Target, emit: impl FnOnce(&mut Compiler) -> T) -> String {
    let mut c = Compiler::new(target);
    emit(&mut c);
    c.finish().unwrap_err().to_string()
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in: {text}");
    }
}

/// How many of the instructions start with `prefix`.
fn count(instructions: &[String], prefix: &str) -> usize {
    let matching = instructions.iter().filter(|text| text.starts_with(prefix));
    matching.count()
}

fn host_has(feature: Feature) -> bool {
    let has = Target::host().has(feature);
    if !has {
        support::note_skipped(&format!("this CPU lacks {feature:?}"));
    }
    has
}
