//! Signatures and conventions that cannot be.

use asmjit::ErrorKind;
use asmjit::abi::{Convention, CustomConvention, DataModel, Layout, Prototype, Signature, Type};
use asmjit::x86::{Compiler, DynValue, FrameStyle, Target, reg::*};

const NONE: [Type; 0] = [];

#[track_caller]
fn assert_refused(target: Target, own: &Prototype, wanted: &str, body: impl FnOnce(&mut Compiler)) {
    let mut c = Compiler::new(target);
    let entry = c.declare_dynamic("f", own);
    c.begin(entry, FrameStyle::Framed);
    body(&mut c);
    c.end();
    let error = c.finish().unwrap_err();
    assert!(error.to_string().contains(wanted), "{error}");
    assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
}

/// Neither can be defined, nor called.
#[track_caller]
fn assert_impossible(target: Target, prototype: &Prototype, wanted: &str) {
    assert_refused(target, prototype, wanted, |_| {});
    assert_call_refused(target, prototype, wanted);
}

#[track_caller]
fn assert_call_refused(target: Target, prototype: &Prototype, wanted: &str) {
    assert_refused(target, &Prototype::new(NONE, NONE), wanted, |c| {
        let arguments = vec![DynValue::from(0); prototype.params().len()];
        c.invoke_dynamic(0x1000usize, prototype, &arguments);
    });
}

fn bytes(model: DataModel, count: usize) -> Layout {
    let mut layout = Layout::empty(model);
    layout.push_array(Type::U8, count);
    layout
}

#[test]
fn a_custom_convention_must_not_contradict_itself() {
    let base = || CustomConvention::new(Convention::C);
    let with = |custom| Prototype::new(NONE, NONE).with_custom_convention(&custom);
    let all = (0..16).filter(|id| ![4, 5].contains(id)).map(Reg64::new);
    for (custom, wanted) in [
        (
            base().params([RDI, RSI, RDI]),
            "has `rdi` twice among its parameters",
        ),
        (
            base().results([XMM1, XMM1]),
            "has `xmm1` twice among its results",
        ),
        (
            base().params([RSP]),
            "has `rsp` among its parameters, which holds the frame",
        ),
        (
            base().results([RBP]),
            "has `rbp` among its results, which holds the frame",
        ),
        (base().params([XMM16]), "cannot have `xmm16`"),
        (base().params([K0]), "cannot have `k0`"),
        (base().preserves([Reg64::new(200)]), "cannot have `r200`"),
        (base().preserves([K1]), "cannot preserve a mask"),
        (base().params(all), "leaves no integer register"),
        (base().params(std::iter::repeat(RAX)), "twice"),
        (
            CustomConvention::new(Convention::Cdecl),
            "is for 32-bit targets",
        ),
    ] {
        assert_impossible(Target::X64, &with(custom), wanted);
    }
    assert_impossible(
        Target::X86,
        &with(base().params([R8D])),
        "cannot have `r8d`",
    );
    assert_call_refused(
        Target::X64,
        &with(base().callee_pops()).variadic(),
        "as its callee pops",
    );
    assert_call_refused(
        Target::X64,
        &with(base().params([RAX])).variadic(),
        "counts the vectors",
    );
}

#[test]
fn a_call_must_have_its_callees_convention() {
    let [own, other] = [RDI, RSI].map(|register| {
        let custom = CustomConvention::new(Convention::C).params([register]);
        Prototype::new([Type::I32], NONE).with_custom_convention(&custom)
    });
    assert_refused(
        Target::X64,
        &own,
        "was declared with another signature",
        |c| {
            let callee = c.declare_dynamic("g", &own);
            c.invoke_dynamic(callee, &other, &[1.into()]);
        },
    );
}

#[test]
fn c_has_one_result_and_only_its_own_types() {
    let two = Prototype::new(NONE, [Type::I32; 2]);
    assert_impossible(
        Target::X64,
        &two,
        "one result at most; use `extern \"jit\"`",
    );
    assert_impossible(
        Target::X64,
        &Prototype::new([Type::Mask], NONE),
        "cannot pass `Mask`",
    );
    assert_impossible(
        Target::WIN64,
        &Prototype::new(NONE, [Type::Mm]),
        "cannot pass `Mm`",
    );
    assert_impossible(
        Target::X86,
        &Prototype::new([Type::U128], NONE),
        "no 128-bit integers",
    );
    let vector = Prototype::new([Type::Xmm], NONE).variadic();
    assert_call_refused(Target::WIN32, &vector, "a vector to a variadic function");
    let jit = Prototype::new(NONE, NONE).with_convention(Convention::Jit);
    assert_call_refused(Target::X64, &jit.variadic(), "cannot be variadic");
}

#[test]
fn too_many_values_are_refused_at_once() {
    let endless = || std::iter::repeat(Type::I32);
    assert_impossible(
        Target::X64,
        &Prototype::new(endless(), NONE),
        "at most 1000 parameters",
    );
    assert_impossible(
        Target::X64,
        &Prototype::new(NONE, endless()),
        "at most 1000 results",
    );
    let mut c = Compiler::new(Target::X64);
    c.declare_dynamic("f", &Signature::new(&[Type::I32; 70_000], None));
    assert_eq!(c.error().unwrap().kind(), ErrorKind::Limit);
}

#[test]
fn a_struct_must_suit_its_target() {
    let mut mixed = Layout::empty(DataModel::Bits64);
    mixed.push(bytes(DataModel::Bits32, 1));
    for (layout, wanted) in [
        (Layout::empty(DataModel::Bits64), "is empty"),
        (bytes(DataModel::Bits32, 4), "pointers of another width"),
        (mixed, "mixes data models"),
        (bytes(DataModel::Bits64, 4).aligned(24), "no power of two"),
        (bytes(DataModel::Bits64, usize::MAX), "larger than 1 GiB"),
    ] {
        assert_impossible(Target::X64, &Prototype::new([layout], NONE), wanted);
        assert_impossible(Target::X64, &Prototype::new(NONE, [layout]), wanted);
    }
    let pops = Prototype::new([bytes(DataModel::Bits64, 70_000)], NONE);
    assert_refused(
        Target::X64,
        &pops.with_convention(Convention::Jit),
        "pops at most",
        |_| {},
    );
}

#[test]
fn values_must_fit_their_types() {
    let [small, large] = [8, 24].map(|count| bytes(DataModel::Bits64, count));
    let returns = Prototype::new([small], [large]);
    assert_refused(Target::X64, &returns, "another layout", |c| {
        let small = c.param_value(0);
        c.return_value(small);
    });
    assert_refused(Target::X64, &returns, "a struct is needed", |c| {
        c.return_value(1)
    });
    assert_refused(Target::X64, &returns, "a struct is needed", |c| {
        _ = c.dynamic_param(0)
    });
    assert_refused(
        Target::X64,
        &returns,
        "24 bytes at offset 0 of a `stack` area that has 8",
        |c| {
            let memory = c.dynamic_local(small);
            c.return_value(DynValue::structure(memory, large));
        },
    );

    let three =
        Prototype::new(NONE, [Type::Bool, Type::I128, Type::I32]).with_convention(Convention::Jit);
    assert_refused(Target::X64, &three, "has 3 results, not 2", |c| {
        c.return_value((true, 2))
    });
    assert_refused(Target::X64, &three, "a `bool` is 0 or 1", |c| {
        c.return_value((2, 2, 2))
    });
    assert_refused(Target::X64, &three, "travels as a pair", |c| {
        c.return_value((1, 2, 3))
    });
    assert_refused(Target::X64, &three, "without `return`", |_| {});

    let never = Prototype::new(NONE, NONE).diverging();
    assert_refused(Target::X64, &never, "never returns", |c| c.return_void());
    assert_refused(Target::X64, &never, "never returns, but a path", |_| {});
}
