//! Signatures and variable types that are known only at run time.
//!
//! `tests/conventions` runs every type and convention through this interface.

use asmjit::abi::{Signature, Type};
use asmjit::x86::{Compiler, DynValue, DynVar, Emitter, FrameStyle, Mem, Target};

use crate::{function, refusal};

#[test]
fn a_dynamic_function_is_built_called_and_loaded() {
    let signature = Signature::new(&[Type::I32, Type::F64], Some(Type::F64));
    let mut c = Compiler::new(Target::host());
    let scale = c.declare_dynamic(format!("scale{}", 2), &signature);
    c.begin(scale, FrameStyle::Framed);
    let (n, x) = (c.dynamic_param(0), c.dynamic_param(1));
    assert_eq!((n.ty(), x.ty()), (Type::I32, Type::F64));
    assert!(n.typed::<u32>().is_none() && n.halves().is_none());
    let factor = c.var::<f64>();
    c.cvtsi2sd(factor, n.typed::<i32>().unwrap());
    c.mulsd(x.typed::<f64>().unwrap(), factor);
    c.return_value(x);
    c.end();

    let typed = c.declare::<fn(f64) -> f64>();
    c.begin(typed, FrameStyle::Framed);
    let x = c.param::<f64>(0);
    let result = c.invoke_dynamic(scale, &signature, &[3.into(), x.into()]);
    c.return_value(result.unwrap());
    c.end();

    let module = c.finish().unwrap().load().unwrap();
    // SAFETY: that is its signature, and both only compute.
    unsafe {
        assert_eq!(
            module
                .function_at::<fn(i32, f64) -> f64>(scale)
                .unwrap()
                .call(4, 1.5),
            6.0
        );
        assert_eq!(module.get(typed).unwrap().call(1.5), 4.5);
    }
}

#[test]
fn loads_and_stores_have_their_types_width() {
    use Type::*;
    let native = size_of::<usize>();
    let widths = [
        (I8, 1),
        (U16, 2),
        (I32, 4),
        (F32, 4),
        (U64, 8),
        (F64, 8),
        (Isize, native),
        (Ptr, native),
    ];
    for (ty, width) in widths {
        let copy = function::<fn(*mut u8, *const u8)>(|c| {
            let (to, from) = (c.param::<*mut u8>(0), c.param::<*const u8>(1));
            let value = c.load(ty, Mem::at(from));
            c.store(Mem::at(to), value);
        });
        let (mut to, from) = ([0u8; 16], [0x5Au8; 16]);
        // SAFETY: it copies at most 8 bytes.
        unsafe { copy.call(to.as_mut_ptr(), from.as_ptr()) };
        assert_eq!(
            to,
            std::array::from_fn(|k| if k < width { 0x5A } else { 0 }),
            "{ty:?}"
        );
    }
}

#[test]
fn a_64_bit_variable_is_a_pair_only_on_32_bits() {
    for (target, is_pair) in [(Target::X86, true), (Target::X64, false)] {
        let mut c = Compiler::new(target);
        let f = c.declare::<fn(i64) -> i64>();
        c.begin(f, FrameStyle::Naked);
        let n = c.dynamic_param(0);
        assert_eq!(
            (n.halves().is_some(), n.typed::<i64>().is_none()),
            (is_pair, is_pair)
        );
        c.return_value(n.halves().map_or(n, DynVar::from));
        c.end();
        c.finish().unwrap();
    }
}

#[test]
fn arguments_must_fit_the_signature() {
    let call = |signature: Signature, arguments: &[DynValue]| {
        refusal::<fn()>(Target::X64, |c| {
            _ = c.invoke_dynamic(0x1000usize, &signature, arguments)
        })
    };
    let byte = Signature::new(&[Type::U8], None);
    call(byte, &[]);
    call(byte, &[1.into(), 2.into()]);
    call(byte, &[256.into()]);
    call(byte, &[1.5.into()]);
    call(byte.variadic(), &[]);
    call(byte.variadic(), &[1.into(); 1001]);
    call(Signature::new(&[Type::I32; 1001], None), &[1.into(); 1001]);
    refusal::<fn(i32)>(Target::X64, |c| {
        let wide = c.dynamic_param(0);
        c.invoke_dynamic(0x1000usize, &byte, &[wide.into()]);
    });
    refusal::<fn(i32)>(Target::X64, |c| _ = c.dynamic_param(1));
}

#[test]
fn types_outlast_an_error_which_can_be_asked_for() {
    let mut c = Compiler::new(Target::X64);
    assert!(c.error().is_none());
    c.return_void();
    let function = c.declare_dynamic("f", &Signature::new(&[Type::I32, Type::F64], None));
    c.begin(function, FrameStyle::Framed);
    assert!(c.dynamic_param(0).typed::<i32>().is_some());
    assert_eq!(c.dynamic_param(1).ty(), Type::F64);
    c.end();
    let early = c.error().unwrap().to_string();
    assert!(early.contains("only inside a function"), "{early}");
    assert_eq!(c.finish().unwrap_err().to_string(), early);
    assert!(c.error().is_none());
}
