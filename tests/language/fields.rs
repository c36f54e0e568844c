//! Fields of Rust's structs. Rust reads what the code wrote, and writes what it reads.

use std::cell::{Cell, UnsafeCell};
use std::num::NonZero;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};

use asmjit::x86::{Assembler, Compiler, Emitter, Mem, Target, Var, reg::*};
use asmjit::{field, jit, jit_fn};

use crate::{Outcome, assembled, assert_mentions, compiled, count, refusal};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Frame {
    flag: u8,
    pc: u32,
    pair: (i16, (u8, u32)),
}

/// Without `repr(C)`, so that rustc reorders it.
#[derive(Clone, Debug, Default, PartialEq)]
struct Vm {
    small: u8,
    top: usize,
    frame: Frame,
    regs: [u32; 4],
    ratio: f32,
    quad: [f32; 4],
    frames: [Frame; 3],
    grid: [[u16; 4]; 2],
    r#type: i8,
}

#[test]
fn a_field_has_its_offset_and_its_width() -> Outcome {
    let k = 2usize;
    let fill = jit_fn!(fn(vm: *mut Vm, i: usize) {
        mov([vm->small], 0xFF);
        mov([vm->top], i);
        inc([vm->frame.pc]);
        dec([vm->frame.pair.0]);
        mov([vm->frame.pair.1.1], 9);
        mov([vm->regs[3]], 30);
        mov([vm->regs[k]], 20);
        mov([vm->regs[i]], 10);
        mov([vm->regs[i - 1]], 5);
        mov([vm->grid[k - 1][i * 2 + 1]], 7);
        mov([vm->frames[i].pc], 8);
        not([vm->r#type]);
        let v: Xmm = constant([1.0f32, 2.0, 3.0, 4.0]);
        movups([vm->quad], v);
        movss([vm->ratio], v);
    })?;
    let (mut vm, mut expected) = (Vm::default(), Vm::default());
    call!(fill, &mut vm, 1);
    (expected.small, expected.top, expected.r#type) = (0xFF, 1, -1);
    (expected.frame.pc, expected.frame.pair) = (1, (-1, (0, 9)));
    (expected.regs, expected.grid[1][3]) = ([5, 10, 20, 30], 7);
    (expected.quad, expected.ratio) = ([1.0, 2.0, 3.0, 4.0], 1.0);
    expected.frames[1].pc = 8;
    assert_eq!(vm, expected);
    Ok(())
}

#[test]
fn a_field_initialises_is_passed_and_is_returned() -> Outcome {
    extern "C" fn scale(n: u32, by: f32) -> u32 {
        (n as f32 * by) as u32
    }
    let run = jit_fn!(fn(vm: *mut Vm) -> u32 {
        let pc: u32 = [vm->frame.pc];
        let scaled: u32 = invoke(scale as extern "C" fn(u32, f32) -> u32, [vm->regs[1]], [vm->ratio]);
        add(pc, scaled);
        let small: u32;
        movzx(small, [vm->small]);
        add(pc, small);
        mov([vm->regs[0]], pc);
        return [vm->regs[0]];
    })?;
    let mut vm = Vm::default();
    (vm.frame.pc, vm.regs[1], vm.ratio, vm.small) = (100, 8, 2.5, 3);
    assert_eq!(call!(run, &mut vm), 123);
    Ok(())
}

#[test]
fn lea_and_prefetches_take_any_field() -> Outcome {
    let addresses = jit_fn!(fn(vm: *const Vm, i: usize, out: *mut [usize; 4]) {
        let t: usize;
        prefetcht0([vm->top]);
        prefetcht0([vm->frame]);
        lea(t, [vm->small]);
        mov([out], t);
        lea(t, [vm->frame]);
        mov([out + size_of::<usize>()], t);
        lea(t, [vm->frames[i]]);
        mov([out + 2 * size_of::<usize>()], t);
        lea(t, [vm->frames[i].pc + 1]);
        mov([out + 3 * size_of::<usize>()], t);
    })?;
    let (vm, mut out) = (Vm::default(), [0; 4]);
    call!(addresses, &vm, 2, &mut out);
    let expected = [
        (&raw const vm.small).addr(),
        (&raw const vm.frame).addr(),
        (&raw const vm.frames[2]).addr(),
        (&raw const vm.frames[2].pc).addr() + 1,
    ];
    assert_eq!(out, expected);
    Ok(())
}

struct Rows<const N: usize> {
    rows: [[u8; N]; 2],
}

fn check_stride<const N: usize>() -> Outcome {
    let offset = jit_fn!(fn(p: *const Rows<N>, i: isize) -> isize {
        let (t, carry) = with(|c| (c.var::<isize>(), c.var::<u8>()));
        stc();
        lea(t, [p->rows[i]]);
        setc(carry);
        jit if carry == 0 {
            return -1;
        }
        return t;
    })?;
    for i in [0, 1, 5, -3] {
        assert_eq!(call!(offset, std::ptr::null(), i), i * N as isize, "{N}");
    }
    Ok(())
}

#[test]
fn elements_of_any_size_keep_the_flags() -> Outcome {
    macro_rules! sizes {
        ($($size:literal)*) => {$(check_stride::<$size>()?;)*};
    }
    sizes!(0 1 2 3 5 7 8 12 16 17 24 40 64 100 255 256 1000 4096 4097 43690 65535);
    let error = check_stride::<65536>().unwrap_err().to_string();
    assert_mentions(&error, &["no scale", "64 KiB"]);
    Ok(())
}

#[test]
fn a_loop_scales_its_index_at_each_test() -> Outcome {
    let find = jit_fn!(fn(vm: *const Vm, pc: u32) -> usize {
        let i: usize = 0;
        jit while pc != [vm->frames[i].pc] {
            inc(i);
        }
        return i;
    })?;
    let mut vm = Vm::default();
    vm.frames[2].pc = 6;
    assert_eq!(call!(find, &vm, 6), 2);
    Ok(())
}

#[test]
fn wrappers_have_the_width_of_their_contents() -> Outcome {
    extern "C" fn seven() -> u32 {
        7
    }
    struct Shared<'a> {
        cell: Cell<u16>,
        guard: u16,
        hits: [AtomicU32; 2],
        cells: UnsafeCell<[u8; 2]>,
        target: AtomicPtr<u32>,
        reference: &'a u32,
        non_null: NonNull<u32>,
        optional: Option<&'a u32>,
        boxed: Box<u32>,
        function: Option<extern "C" fn() -> u32>,
        non_zero: NonZero<u32>,
    }
    let sum = jit_fn!(fn(s: *const Shared<'static>) -> u32 {
        dec([s->cell]);
        lock().inc([s->hits[1]]);
        mov([s->cells[1]], 4);
        let f: extern "C" fn() -> u32 = [s->function];
        let sum: u32 = invoke(f);
        add(sum, [s->non_zero]);
        let p: *const u32 = [s->reference];
        add(sum, [p]);
        mov([s->target], p);
        mov(p, [s->non_null]);
        add(sum, [p]);
        mov(p, [s->optional]);
        add(sum, [p]);
        mov(p, [s->boxed]);
        add(sum, [p]);
        return sum;
    })?;
    let mut shared = Shared {
        cell: Cell::new(0),
        guard: 0,
        hits: Default::default(),
        cells: Default::default(),
        target: Default::default(),
        reference: &10,
        non_null: NonNull::from(&200),
        optional: Some(&3000),
        boxed: Box::new(40000),
        function: Some(seven),
        non_zero: NonZero::new(500000).unwrap(),
    };
    assert_eq!(call!(sum, &shared), 543217);
    assert_eq!((shared.cell.get(), shared.guard), (0xFFFF, 0));
    assert_eq!(shared.hits[1].load(Ordering::Relaxed), 1);
    assert_eq!(*shared.cells.get_mut(), [0, 4]);
    assert!(std::ptr::eq(*shared.target.get_mut(), shared.reference));
    Ok(())
}

#[test]
fn packed_structs_unions_newtypes_and_enums_have_fields() -> Outcome {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Value(u32);
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(u8)]
    enum State {
        Idle,
        Done,
    }
    #[derive(Clone, Copy)]
    union Bits {
        whole: u32,
        bytes: [u8; 4],
    }
    #[repr(C, packed)]
    struct Packed(State, Value, Bits);

    let run = jit_fn!(fn(p: *mut Packed, n: u32) {
        mov(byte[p->0], State::Done as u8);
        mov([p->1], n);
        inc([p->1.0]);
        mov([p->2.whole], n);
        inc([p->2.bytes[1]]);
    })?;
    let mut packed = Packed(State::Idle, Value(0), Bits { whole: 0 });
    call!(run, &mut packed, 5);
    assert_eq!((packed.0, packed.1), (State::Done, Value(6)));
    // SAFETY: any bits are a `u32`.
    assert_eq!(unsafe { packed.2.whole }, 0x105);
    Ok(())
}

#[test]
fn a_struct_with_deref_keeps_its_own_fields() -> Outcome {
    struct Outer(Box<Frame>, u32);
    impl Deref for Outer {
        type Target = Frame;

        fn deref(&self) -> &Frame {
            &self.0
        }
    }
    let get = jit_fn!(fn(p: *const Outer) -> u32 { return [p->1]; })?;
    assert_eq!(call!(get, &Outer(Box::default(), 3)), 3);
    Ok(())
}

#[test]
fn a_struct_may_be_larger_than_the_stack() -> Outcome {
    #[repr(C)]
    struct Machine {
        memory: [u8; 1 << 30],
        pc: u32,
    }
    let offset = jit_fn!(fn(p: *const Machine) -> usize {
        lea(p, [p->pc]);
        return p;
    })?;
    assert_eq!(call!(offset, std::ptr::null()), 1 << 30);
    Ok(())
}

#[test]
fn the_base_is_any_expression_with_a_type() -> Outcome {
    struct Generator<T> {
        c: Compiler,
        vm: Option<Var<*mut (u8, T)>>,
    }
    impl<T> Generator<T> {
        fn bump(&mut self) {
            jit!(self.c, { inc([self.vm.unwrap()->0]) });
            let memory = field!(self.vm.unwrap()->0);
            self.c.add(memory, 2);
        }
    }
    macro_rules! set {
        ($c:expr, $base:expr, $name:ident, $value:expr) => {
            jit!($c, { mov([$base->$name], $value) })
        };
    }
    let mut frames = [Frame::default(); 2];
    let fixed = frames.as_mut_ptr();
    let mut generator = Generator::<f64> {
        c: Compiler::new(Target::host()),
        vm: None,
    };
    let run = jit_fn!(generator.c, fn(pair: *mut (u8, f64), address: usize) -> u32 {
        generator.vm = Some(pair);
        generator.bump();
        set!(generator.c, fixed, pc, 4);
        mov([address.cast::<*mut Frame>()->pc], 5);
        let area = stack(size_of::<Frame>(), 4);
        let local = area.typed::<Frame>();
        mov([local->pc], 6);
        return [local->pc];
    });
    let run = generator.c.finish()?.load()?.get(run)?;
    let mut pair = (0, 0.0);
    let second = fixed.wrapping_add(1).expose_provenance();
    assert_eq!(call!(run, &mut pair, second), 6);
    assert_eq!((pair.0, frames[0].pc, frames[1].pc), (3, 4, 5));
    Ok(())
}

#[test]
fn a_register_gets_a_type() {
    #[repr(C)]
    struct Plain {
        count: u32,
        items: [u16; 4],
        triples: [[u8; 3]; 2],
    }
    let (target, plain) = (Target::host(), Mem::at(EDI).typed::<Plain>());
    let text = assembled(target, |a| jit!(a, { inc([plain->items[ESI + 1]]) }));
    assert_eq!(text, ["inc word ptr [edi+esi*2+6]"]);

    let refusal = |emit: &dyn Fn(&mut Assembler)| {
        let mut a = Assembler::new(target);
        emit(&mut a);
        a.finish().unwrap_err().to_string()
    };
    let error = refusal(&|a| jit!(a, { inc([plain->triples[ESI][0]]) }));
    assert_mentions(&error, &["no scale", "`Compiler`"]);
    let error = refusal(&|a| jit!(a, { mov([plain->triples[1]], EAX) }));
    assert_mentions(&error, &["4 bytes of a field that has 3"]);
}

#[test]
fn a_plain_field_costs_no_instruction() {
    let text = compiled(
        Target::host(),
        |c| jit_fn!(c, fn(vm: *mut Vm, i: usize) { inc([vm->regs[i]]); }),
    );
    assert_eq!((count(&text, "inc dword"), count(&text, "lea")), (1, 0));
}

#[test]
fn finish_refuses_what_leaves_a_field() {
    let host = Target::host();
    for k in [4, -1, i64::MAX] {
        let error = refusal(
            host,
            |c| jit_fn!(c, fn(vm: *mut Vm) { inc([vm->regs[k]]); }),
        );
        assert_mentions(&error, &["past the end", "fields.rs"]);
    }
    let error = refusal(
        host,
        |c| jit_fn!(c, fn(vm: *mut Vm, v: f32) { movups([vm->grid[0]], v); }),
    );
    assert_mentions(&error, &["16 bytes of a field that has 8"]);
    let error = refusal(
        host,
        |c| jit_fn!(c, fn(vm: *mut Vm) { let _v: Xmm = [vm->grid[1]]; }),
    );
    assert_mentions(&error, &["16 bytes of a field that has 8"]);
    let error = refusal(
        host,
        |c| jit_fn!(c, fn(vm: *mut Vm, i: usize) { inc([vm->grid[i][i]]); }),
    );
    assert_mentions(&error, &["at most one variable"]);
}

#[test]
fn a_target_of_another_width_has_no_fields() {
    let other = match cfg!(target_pointer_width = "64") {
        true => Target::X86,
        false => Target::X64,
    };
    let error = refusal(other, |c| jit_fn!(c, fn(vm: *mut Vm) { inc([vm->small]); }));
    assert_mentions(&error, &["another width"]);
    let error = refusal(
        other,
        |c| jit_fn!(c, fn(vm: *mut Vm) -> u8 { return byte[vm->frame + 1]; }),
    );
    assert_mentions(&error, &["another width"]);
    let mut a = Assembler::new(other);
    a.inc(field!(Mem::at(EDI).typed::<Vm>()->small));
    assert_mentions(&a.finish().unwrap_err().to_string(), &["another width"]);
}
