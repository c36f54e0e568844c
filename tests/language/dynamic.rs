//! Variables whose types are chosen at generation time.

use asmjit::abi::Type;
use asmjit::x86::{Compiler, DynVar, Feature, Target, Var};
use asmjit::{jit, jit_fn};

use crate::{Outcome, assert_mentions, host_has, refusal};

fn double(c: &mut Compiler, width: Type, from: Var<*mut f32>) {
    jit!(c, {
        let v: dyn width;
        vmovups(v, [from]);
        vaddps(v, v, v);
        vmovups([from], v);
    })
}

#[test]
fn one_function_serves_every_width() -> Outcome {
    for (width, lanes, feature) in [
        (Type::Xmm, 4, Feature::Avx),
        (Type::Ymm, 8, Feature::Avx),
        (Type::Zmm, 16, Feature::Avx512F),
    ] {
        if host_has(feature) {
            let f = jit_fn!(fn(p: *mut f32) { with(|c| double(c, width, p)); })?;
            let mut values = [1.5; 17];
            call!(f, values.as_mut_ptr());
            assert_eq!(
                values,
                std::array::from_fn(|k| if k < lanes { 3.0 } else { 1.5 })
            );
        }
    }
    Ok(())
}

#[test]
fn a_dyn_variable_goes_wherever_a_variable_does() -> Outcome {
    fn clamp(c: &mut Compiler, x: DynVar, limit: &DynVar) {
        jit!(c, {
            jit if x > limit { mov(x, limit); }
            jit if x & 1 != 0 { add(x, 200); }
            jit match x { 0 => mov(x, 9), _ => {} }
        })
    }
    struct Column {
        ty: Type,
    }
    for (ty, bytes, is_signed) in [
        (Type::U8, 1, false),
        (Type::I16, 2, true),
        (Type::U32, 4, false),
        (Type::I32, 4, true),
    ] {
        let column = Column { ty };
        let f = jit_fn!(fn(p: *mut [u8; 8]) {
            #[priority(1)] let x: dyn column.ty = [p];
            let limits: [dyn x.ty(); 2];
            let mut first: dyn if bytes == 0 { Type::Bool } else { ty } = 40;
            mov(limits[1], first);
            spill(x);
            with(|c| clamp(c, x, &limits[1]));
            mov([p], x);
        })?;
        for value in [-2i64, 0, 7, 8, 100] {
            let clamped = if value > 40 || (value < 0 && !is_signed) {
                40
            } else {
                value
            };
            let expected = match clamped {
                0 => 9,
                odd if odd & 1 != 0 => odd + 200,
                even => even,
            };
            let mut cell = value.to_le_bytes();
            call!(f, &mut cell);
            assert_eq!(
                cell[..bytes],
                expected.to_le_bytes()[..bytes],
                "{ty:?} {value}"
            );
            assert_eq!(cell[bytes..], value.to_le_bytes()[bytes..]);
        }
    }
    Ok(())
}

#[test]
fn a_dyn_variable_is_an_address_an_argument_and_a_result() -> Outcome {
    extern "C" fn square(x: i32) -> i32 {
        x * x
    }
    let f = jit_fn!(fn(p: *const i32, i: usize) -> i32 {
        let index: dyn Type::Usize = i;
        let x: dyn Type::I32 = [p + index * 4];
        let y: dyn Type::I32 = invoke(square as extern "C" fn(i32) -> i32, x);
        let z: i32 = y;
        add(y, z);
        return y;
    })?;
    assert_eq!(call!(f, [3, 5].as_ptr(), 1), 50);
    Ok(())
}

#[test]
fn a_mismatch_is_an_error_in_the_macros_words() {
    let error = refusal(Target::X64, |c| {
        jit_fn!(c, fn(total: i32) {
            let v: dyn Type::Xmm;
            add(total, v);
        })
    });
    assert_mentions(&error, &["no form of `add` takes (i32, Xmm)", "dynamic.rs"]);
}
