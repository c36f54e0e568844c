//! The typed builder, without macros.
//!
//! That its types agree with the opcode table on every form is tested in `ui-tests`.

#![cfg(any(target_arch = "x86", target_arch = "x86_64"))]

mod addresses;
mod branches;
mod calls;
mod cond;
mod dyn_var;
mod dynamic;
#[cfg(target_os = "linux")]
#[path = "../support/look_up_traces.rs"]
mod look_up_traces;
mod operands;
mod variables;

use asmjit::abi::FnType;
use asmjit::x86::{Assembler, Compiler, FrameStyle, Target};
use asmjit::{Error, JitFn};
use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, MemorySizeOptions};

/// What iced makes of the bytes, one instruction after another.
fn disassemble(bitness: u32, bytes: &[u8]) -> Vec<String> {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_number_base(iced_x86::NumberBase::Decimal);
    options.set_memory_size_options(MemorySizeOptions::Always);
    let instructions = Decoder::new(bitness, bytes, DecoderOptions::NONE).into_iter();
    instructions
        .map(|instruction| {
            let mut text = String::new();
            formatter.format(&instruction, &mut text);
            text
        })
        .collect()
}

/// Assembles for 64 bits, and disassembles.
fn assembled(emit: impl FnOnce(&mut Assembler)) -> Result<String, Error> {
    let mut a = Assembler::new(Target::X64);
    emit(&mut a);
    Ok(disassemble(64, a.finish()?.bytes()).join("; "))
}

/// A function for this host.
fn function<F: FnType>(body: impl FnOnce(&mut Compiler)) -> JitFn<F> {
    let mut c = Compiler::new(Target::host());
    let f = c.declare::<F>();
    c.begin(f, FrameStyle::Framed);
    body(&mut c);
    c.end();
    c.finish().unwrap().load().unwrap().get(f).unwrap()
}

/// The error of a function that must not build. It blames a line of the test that wrote the body.
#[track_caller]
fn refusal<F: FnType>(target: Target, body: impl FnOnce(&mut Compiler)) -> Error {
    let mut c = Compiler::new(target);
    let f = c.declare::<F>();
    c.begin(f, FrameStyle::Framed);
    body(&mut c);
    c.end();
    let error = c.finish().expect_err("the function was built");
    let file = error.location().map(|location| location.file());
    assert_eq!(file, Some(std::panic::Location::caller().file()), "{error}");
    error
}
