//! What `to_object` refuses, on any host.

use asmjit::x86::{Assembler, Compiler, Emitter, Mem, Target, reg::*};
use asmjit::{ErrorKind, Link, ObjectFormat, Runtime, jit, jit_fn};

use crate::fixtures::adding;

extern "C" fn nothing() {}

static DATA: i32 = 0;

#[test]
fn an_address_of_this_process_is_refused_with_its_line() {
    let function = adding(Runtime::shared(), 1);
    let (link, data) = (Link::new(&function), &raw const DATA);
    let pointer = nothing as extern "C" fn();
    macro_rules! refused {
        ($c:ident: $($body:block)*) => {$(
            let mut $c = Compiler::new(Target::host());
            jit_fn!($c, fn kernel() { with(|$c| $body); });
            let error = $c.finish().unwrap().to_object().expect_err(stringify!($body));
            assert_eq!(error.kind(), ErrorKind::Unsupported, "{}", stringify!($body));
            assert!(error.to_string().contains("an address of this process"), "{error}");
            assert!(error.location().unwrap().file().ends_with("objects.rs"), "{error}");
        )*};
    }
    refused! { c:
        { c.invoke(pointer, ()); }
        { c.invoke(&function, (1,)); }
        { c.invoke(&link, (1,)); }
        { c.keep(1); }
        { let f = c.closure(|| {}); c.invoke(f, ()); }
        { let f = c.import::<fn(*const i32)>("f"); c.invoke(f, (data,)); }
        { let f = c.import::<fn(extern "C" fn())>("f"); c.invoke(f, (pointer,)); }
        { jit!(c, { let p: *const i32 = data; prefetcht0([p]); }); }
        { jit!(c, { let p: *const i32 = 0; jit if p == data { nop(); } }); }
        { let t = c.var::<i32>(); c.mov(t, Mem::absolute(data.addr())); }
    }

    let bodies: [fn(&mut Assembler); 2] = [
        |a| a.call(nothing as *const () as usize),
        |a| a.mov(EAX, Mem::absolute((&raw const DATA).addr())),
    ];
    for body in bodies {
        let mut a = Assembler::new(Target::host());
        let entry = a.label();
        a.bind(entry);
        body(&mut a);
        let mut code = a.finish().unwrap();
        code.export(entry, "kernel").unwrap();
        assert_eq!(code.to_object().unwrap_err().kind(), ErrorKind::Unsupported);
    }
}

#[test]
fn null_is_no_such_address_and_the_next_code_starts_clean() {
    let mut c = Compiler::new(Target::host());
    c.keep(1);
    c.finish().unwrap();
    jit_fn!(
        c,
        fn kernel() -> *const u8 {
            return std::ptr::null::<u8>();
        }
    );
    c.finish().unwrap().to_object().unwrap();
}

#[test]
fn names_must_exist_and_differ() {
    let mut c = Compiler::new(Target::X64);
    let unnamed = jit_fn!(c, fn() {});
    let mut code = c.finish().unwrap();
    assert_eq!(code.to_object().unwrap_err().kind(), ErrorKind::Symbol);
    assert_eq!(
        code.export(unnamed, "a\0").unwrap_err().kind(),
        ErrorKind::Symbol
    );

    let [first, _] = [(); 2].map(|()| jit_fn!(c, fn twin() {}));
    let mut code = c.finish().unwrap();
    let error = code.to_object().unwrap_err();
    assert!(
        error.to_string().contains("two symbols are named `twin`"),
        "{error}"
    );
    assert_eq!(
        code.export(unnamed, "a").unwrap_err().kind(),
        ErrorKind::ForeignHandle
    );
    code.export(first, "other").unwrap();
    code.to_object().unwrap();
}

#[test]
fn the_format_suits_the_target() {
    let object = |target, format: Option<ObjectFormat>| {
        let mut c = Compiler::new(target);
        jit_fn!(c, fn kernel() {});
        let code = c.finish().unwrap();
        format.map_or_else(|| code.to_object(), |format| code.to_object_as(format))
    };
    // The first bytes: COFF's number for the machine, and the magic numbers of the others.
    for (target, format, start) in [
        (Target::WIN64, None, &b"\x64\x86"[..]),
        (Target::X86, Some(ObjectFormat::Coff), b"\x4C\x01"),
        (Target::X64, Some(ObjectFormat::Elf), b"\x7FELF\x02"),
        (Target::X86, Some(ObjectFormat::Elf), b"\x7FELF\x01"),
        (Target::X64, Some(ObjectFormat::MachO), b"\xCF\xFA\xED\xFE"),
    ] {
        assert!(object(target, format).unwrap().starts_with(start));
    }
    for (target, format) in [
        (Target::X64, ObjectFormat::Coff),
        (Target::X86, ObjectFormat::MachO),
    ] {
        assert_eq!(
            object(target, Some(format)).unwrap_err().kind(),
            ErrorKind::Unsupported
        );
    }
}
