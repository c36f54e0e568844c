//! A call thunk made from a run-time signature, against libffi's `ffi_call`. Both take a pointer
//! to each argument, and one to the result.

use std::ffi::{c_int, c_uint, c_void};
use std::hint::black_box;

use asmjit::JitFn;
use asmjit::abi::{Prototype, Type};
use asmjit::x86::{Compiler, FrameStyle, Mem, Target};

use crate::common::timing::{best_of_turns, format_ns};

/// `FFI_UNIX64`.
const DEFAULT_ABI: c_int = 2;

/// Room for an `ffi_cif`, which has 32 bytes on this target.
#[repr(C)]
struct Cif([usize; 8]);

#[link(name = "ffi")]
unsafe extern "C" {
    static ffi_type_sint64: c_void;
    static ffi_type_double: c_void;
    fn ffi_prep_cif(
        cif: &mut Cif,
        abi: c_int,
        count: c_uint,
        result: *const c_void,
        params: *const *const c_void,
    ) -> c_int;
    fn ffi_call(cif: &Cif, function: *const (), result: *mut i64, arguments: *const *const u8);
}

type Thunk = fn(*const (), *mut i64, *const *const u8);

fn thunk(prototype: &Prototype) -> JitFn<Thunk> {
    let mut c = Compiler::new(Target::host());
    let thunk = c.declare::<Thunk>();
    c.begin(thunk, FrameStyle::Framed);
    let (function, result) = (c.param::<*const ()>(0), c.param::<*mut i64>(1));
    let pointers = Mem::at(c.param::<*const *const u8>(2));
    let mut arguments = Vec::new();
    for (k, &ty) in prototype.params().iter().enumerate() {
        let pointer = c.var::<usize>();
        c.assign(pointer, pointers.plus(8 * k));
        arguments.push(c.value_at(ty, Mem::at(pointer)));
    }
    for value in c.invoke_dynamic(function, prototype, &arguments) {
        c.store_value(Mem::at(result), value);
    }
    c.end();
    c.finish().unwrap().load().unwrap().get(thunk).unwrap()
}

extern "C" fn two(a: i64, b: i64) -> i64 {
    a - b
}

extern "C" fn mixed(a: i64, x: f64, b: i64, y: f64) -> i64 {
    a - b + (x * y) as i64
}

extern "C" fn eight(a: i64, b: i64, c: i64, d: i64, e: i64, f: i64, g: i64, h: i64) -> i64 {
    a + b + c + d + e + f + g - h
}

pub fn report() {
    use Type::{F64, I64};
    let cases: [(&str, *const (), &[Type]); 3] = [
        ("2 integers", two as _, &[I64; 2]),
        ("2 integers, 2 floats", mixed as _, &[I64, F64, I64, F64]),
        ("8 integers", eight as _, &[I64; 8]),
    ];
    for (name, function, params) in cases {
        let bits = |(k, &ty): (usize, &Type)| {
            if ty == F64 {
                (k as f64).to_bits()
            } else {
                3 * k as u64
            }
        };
        let values: Vec<_> = params.iter().enumerate().map(bits).collect();
        let pointers: Vec<*const u8> = values
            .iter()
            .map(|value| std::ptr::from_ref(value).cast())
            .collect();
        let (integer, float) = (&raw const ffi_type_sint64, &raw const ffi_type_double);
        let types: Vec<_> = params
            .iter()
            .map(|&ty| if ty == F64 { float } else { integer })
            .collect();
        let mut cif = Cif([0; 8]);
        // SAFETY: `types` outlives `cif`.
        let status = unsafe {
            ffi_prep_cif(
                &mut cif,
                DEFAULT_ABI,
                types.len() as c_uint,
                integer,
                types.as_ptr(),
            )
        };
        assert_eq!(status, 0);

        let thunk = thunk(&Prototype::new(params.iter().copied(), [I64]));
        let (mut ours, mut theirs) = (0, 0);
        let [thunk, libffi] = best_of_turns(
            10_000,
            [
                // SAFETY: the arguments have the function's types.
                &mut || unsafe { thunk.call(black_box(function), &mut ours, pointers.as_ptr()) },
                // SAFETY: the same.
                &mut || unsafe {
                    ffi_call(&cif, black_box(function), &mut theirs, pointers.as_ptr())
                },
            ],
        );
        assert!(ours == theirs && ours != 0);
        println!(
            "thunk, {name}: {}, libffi {}, {:.1} times as fast",
            format_ns(thunk),
            format_ns(libffi),
            libffi / thunk
        );
    }
}
