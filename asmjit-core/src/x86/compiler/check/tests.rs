//! Corrupts correct allocations, one way each, to show that the checker can fail.

use crate::compiler::check::{Watch, set_checking};
use crate::compiler::frame::Frame;
use crate::compiler::op::Opcode;
use crate::compiler::record::Facts;
use crate::regalloc::{Action, Edit, InstId, Kind, Location, RegSet, Use, UseId};
use crate::x86::arch::X86;
use crate::x86::compiler::encoders;
use crate::x86::compiler::registers::{BX, R15, SP};
use crate::x86::compiler::usage::own;
use crate::x86::instruction::{Operand, View};
use crate::x86::{Compiler, Emitter, FrameStyle, Mem, Target, Var, Ymm, reg};
use crate::{Error, ErrorKind, abi};

/// Gives a compiler whose function is recorded and not yet ended.
type Program = fn() -> Compiler;

fn begin(target: Target) -> (Compiler, Var<*mut i64>, Var<i64>, Var<i32>) {
    set_checking(true);
    let mut c = Compiler::new(target);
    let function = c.declare::<fn(*mut i64, i64, i32)>();
    c.begin(function, FrameStyle::Framed);
    let (p, a, n) = (c.param(0), c.param(1), c.param(2));
    (c, p, a, n)
}

fn call(c: &mut Compiler, a: Var<i64>, p: Var<*mut i64>) {
    let signature = abi::Signature::new(&[abi::Type::I64, abi::Type::Ptr], None);
    c.invoke_dynamic(0x1000, &signature, &[a.into(), p.into()]);
}

fn add_and_store() -> Compiler {
    let (mut c, p, a, n) = begin(Target::X64);
    c.add(a, p);
    c.shl(a, n.r8());
    c.mov(Mem::at(p), a);
    c
}

/// It has more live variables than registers.
fn crowded() -> Compiler {
    let (mut c, p, ..) = begin(Target::X64);
    let vars = c.vars::<i64>(20);
    (0..20).for_each(|k| c.mov(vars[k], Mem::at(p).plus(8 * k)));
    (0..20).for_each(|k| c.mov(Mem::at(p).minus(8 * k), vars[k]));
    c
}

/// Its first two parameters change places for a call.
fn swapping() -> Compiler {
    let (mut c, p, a, _) = begin(Target::X64);
    call(&mut c, a, p);
    c
}

fn live_across_call() -> Compiler {
    let (mut c, p, a, _) = begin(Target::X64);
    let kept = c.var::<i64>();
    c.mov(kept, Mem::at(p));
    call(&mut c, a, p);
    c.mov(Mem::absolute(8), kept);
    c
}

fn wide_across_win64_call() -> Compiler {
    let (mut c, p, a, _) = begin(Target::WIN64);
    let kept = c.var::<Ymm>();
    c.vmovups(kept, Mem::at(p));
    call(&mut c, a, p);
    c.vmovups(Mem::absolute(32), kept);
    c
}

/// Its back edge must restore what the body spills.
fn looping() -> Compiler {
    let (mut c, p, a, n) = begin(Target::X64);
    let again = c.label();
    c.bind(again);
    c.mov(Mem::at(p), a);
    c.spill(a);
    c.dec(n);
    c.jnz(again);
    c
}

/// The program passes as it is. With `before` and `after` around its allocation, it must fail, and
/// the message must have `words`.
#[track_caller]
fn assert_caught(
    program: Program,
    before: impl FnOnce(&mut Compiler),
    after: impl FnOnce(&mut Compiler, &mut Frame),
    words: &str,
) {
    let mut c = program();
    c.end();
    c.finish().unwrap();

    let mut c = program();
    before(&mut c);
    let mut frame = Frame::default();
    c.allocate(std::panic::Location::caller(), &mut frame)
        .unwrap();
    after(&mut c, &mut frame);
    assert_fault(c.emit_function(&frame), words);
}

#[track_caller]
fn assert_fault(outcome: Result<(), Error>, words: &str) {
    let error = outcome.expect_err("the checker saw nothing");
    assert_eq!(error.kind(), ErrorKind::Internal, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[track_caller]
fn corrupt(program: Program, after: impl FnOnce(&mut Compiler, &mut Frame), words: &str) {
    assert_caught(program, |_| {}, after, words);
}

fn position(edits: &[Edit], is_wanted: fn(Action) -> bool) -> usize {
    let found = edits.iter().position(|edit| is_wanted(edit.action));
    found.expect("the program has such an edit")
}

fn is_spill(action: Action) -> bool {
    matches!(action, Action::Store(_))
}

#[test]
fn a_read_of_the_wrong_register() {
    let exchange = |c: &mut Compiler, _: &mut Frame| {
        let [.., value, address] = c.body.function.uses.as_mut_slice() else {
            unreachable!()
        };
        value.location = address.location;
    };
    corrupt(add_and_store, exchange, "is read from");
}

#[test]
fn a_shift_count_outside_its_register() {
    let misplace = |c: &mut Compiler, _: &mut Frame| {
        let mut uses = c.body.function.uses.iter_mut();
        let count = uses.rfind(|used| used.constraint.fixed_reg().is_some());
        count.unwrap().location = Location::of(BX);
    };
    corrupt(add_and_store, misplace, "that the operand cannot be");
}

#[test]
fn a_variable_in_the_stack_pointer() {
    let misplace = |c: &mut Compiler, _: &mut Frame| {
        c.body.function.uses.last_mut().unwrap().location = Location::of(SP);
    };
    corrupt(add_and_store, misplace, "a register that is not for it");
}

#[test]
fn a_lost_spill() {
    let lose = |c: &mut Compiler, _: &mut Frame| {
        let edits = &mut c.allocator.edits.inline;
        edits.remove(position(edits, is_spill));
    };
    corrupt(crowded, lose, "out of date");
}

#[test]
fn a_lost_reload() {
    let lose = |c: &mut Compiler, _: &mut Frame| {
        let edits = &mut c.allocator.edits.inline;
        edits.remove(position(edits, |action| matches!(action, Action::Load(_))));
    };
    corrupt(crowded, lose, "is read from");
}

#[test]
fn a_value_that_is_wrong_only_from_the_second_iteration() {
    let lose = |c: &mut Compiler, _: &mut Frame| {
        let edits = &mut c.allocator.edits;
        edits.inline.retain(|edit| !edit.on_edge);
        edits.stubs.clear();
        // The body uses the register that the spill freed, and the back edge does not reload it.
        let spill = edits.inline[position(&edits.inline, is_spill)];
        let Action::Store(to) = spill.action else {
            unreachable!()
        };
        let mut destroy = spill;
        destroy.action = Action::Move { to, from: BX };
        destroy.before = InstId::new(c.body.ops.len() - 2);
        edits.inline.push(destroy);
    };
    corrupt(looping, lose, "is read from");
}

#[test]
fn a_swap_that_is_too_narrow() {
    let narrow = |c: &mut Compiler, _: &mut Frame| {
        let n = c.body.function.uses[UseId::new(2)].var;
        let edits = &mut c.allocator.edits.inline;
        let swap = position(edits, |action| matches!(action, Action::Swap(..)));
        edits[swap].var = n;
    };
    corrupt(swapping, narrow, "overwritten");
}

#[test]
fn slots_that_overlap_by_half() {
    let overlap = |c: &mut Compiler, _: &mut Frame| {
        (c.body.function.vars.iter_mut()).for_each(|var| var.slot /= 2);
    };
    corrupt(crowded, overlap, "overwritten");
}

#[test]
fn slots_among_the_saved_registers() {
    corrupt(crowded, |_, frame| frame.slots += 8, "outside the room");
}

#[test]
fn a_register_that_is_not_saved() {
    let forget = |_: &mut Compiler, frame: &mut Frame| frame.pushed -= RegSet::of(BX);
    corrupt(crowded, forget, "not saved");
}

#[test]
fn a_stack_that_is_misaligned_at_a_call() {
    let misalign = |_: &mut Compiler, frame: &mut Frame| frame.allocated += 8;
    corrupt(swapping, misalign, "not aligned for calls");
}

#[test]
fn an_allocator_that_thinks_a_call_destroys_nothing() {
    let mislead = |c: &mut Compiler| {
        let function = &mut c.body.function;
        let entry = function.insts[InstId::FIRST].kind;
        for inst in function.insts.iter_mut() {
            if matches!(inst.kind, Kind::Boundary(_)) {
                inst.kind = entry;
            }
        }
        function.clobbered = RegSet::EMPTY;
    };
    assert_caught(live_across_call, mislead, |_, _| {}, "overwritten");
}

#[test]
fn an_allocator_that_thinks_win64_keeps_upper_halves() {
    let mislead = |c: &mut Compiler| {
        (c.body.function.vars.iter_mut()).for_each(|var| var.size = var.size.min(16));
    };
    assert_caught(wide_across_win64_call, mislead, |_, _| {}, "overwritten");
}

fn watch_edit_of(view: View) -> Watch {
    let mut watch = Watch::default();
    watch.expect_edit::<X86>(Target::X64, view);
    watch
}

#[test]
fn an_edit_that_changes_the_flags() {
    let watch = watch_edit_of(View::R64);
    watch.see::<X86>(own::XCHG_R64_R64).unwrap();
    assert_fault(watch.see::<X86>(own::OR_R64_R64), "changes the flags");
}

#[test]
fn an_edit_that_moves_half_a_vector() {
    let watch = watch_edit_of(View::V256);
    watch.see::<X86>(own::VMOVUPS_M256_YMM).unwrap();
    assert_fault(watch.see::<X86>(own::VMOVUPS_M128_XMM), "only a part");
}

#[test]
fn a_shortcut_that_emits_another_instruction() {
    let exchange = |c: &mut Compiler, _: &mut Frame| {
        let is_add = |code| code == Opcode::Instruction(own::ADD_R64_R64);
        let add = c.body.ops.iter_mut().find(|op| is_add(op.code));
        add.unwrap().shortcut = Some(const { &encoders::only(own::OR_R64_R64) });
    };
    corrupt(add_and_store, exchange, "the short way emits");
}

#[test]
fn a_short_way_that_records_a_read_as_a_write() {
    let (mut c, p, a, _) = begin(Target::X64);
    let facts = Facts {
        overload: own::ADD_R64_R64,
        usage: own::ADD_R64_R64.usage(),
        roles: &own::MOV_R64_R64.first_roles(),
        is_constant: false,
        shortcut: None,
        tied_shortcut: None,
    };
    let operands = [a.erased(), p.erased()].map(Operand::Var);
    let site = std::panic::Location::caller();
    c.prepare(site);
    assert!(c.try_known(facts, &operands, site));
    assert_fault(c.finish().map(drop), "the short way records `add`");
}

/// Its copy is only read, so the copy is left out.
fn forwarding() -> Compiler {
    let (mut c, p, a, _) = begin(Target::X64);
    let (copy, other) = (c.named_var::<i64>("copy"), c.var::<i64>());
    c.mov(other, Mem::at(p));
    c.assign(copy, a);
    c.not(other);
    c.mov(Mem::at(p), copy);
    c.mov(Mem::at(p).plus(8), a);
    c
}

#[test]
fn a_copy_that_is_forwarded_across_a_write_of_its_source() {
    let write_source = |c: &mut Compiler, _: &mut Frame| {
        let function = &mut c.body.function;
        let source = function.uses[function.forwarded[0].0];
        let mut uses = function.uses.iter_mut();
        let other = uses.rfind(|used| used.is(Use::WRITE)).unwrap();
        (other.var, other.location) = (source.var, source.location);
    };
    corrupt(forwarding, write_source, "`copy` is read from");
}

/// Its landing pad reads a variable that changes after the edge.
fn landing() -> Compiler {
    let (mut c, p, a, _) = begin(Target::X64);
    let pad = c.label();
    c.may_jump_to(pad);
    c.add(a, Mem::at(p));
    c.add(a, Mem::at(p).plus(8));
    c.return_void();
    c.bind(pad);
    c.mov(Mem::absolute(8), a);
    c
}

#[test]
fn a_write_that_does_not_go_through_to_the_slot() {
    // One store follows the parameter's arrival, and one the `add` after the edge.
    for store in 0..2 {
        let lose = |c: &mut Compiler, _: &mut Frame| {
            let edits = &mut c.allocator.edits.inline;
            let stores = (0..edits.len()).filter(|&k| is_spill(edits[k].action));
            let chosen = stores.collect::<Vec<_>>()[store];
            edits.remove(chosen);
        };
        corrupt(landing, lose, "out of date");
    }
}

/// It keeps a global across a call that preserves nothing.
fn with_global() -> Compiler {
    let (mut c, p, a, _) = begin(Target::X64);
    let (global, loaded) = (c.global_in::<i64>(reg::R15), c.named_var::<i64>("loaded"));
    c.mov(global, a);
    c.mov(loaded, Mem::at(p));
    c.mov(Mem::absolute(16), loaded);
    let nothing = abi::CustomConvention::new(abi::Convention::Sysv64);
    let prototype = abi::Prototype::new([abi::Type::I64; 0], [abi::Type::I64; 0]);
    c.invoke_dynamic(0x1000, &prototype.with_custom_convention(&nothing), &[]);
    c.mov(Mem::absolute(8), global);
    c
}

#[test]
fn a_variable_in_the_register_of_a_global() {
    let misplace = |c: &mut Compiler, _: &mut Frame| {
        let mut declared = c.body.declarations.with_ids();
        let (loaded, _) = declared.find(|(_, var)| var.name == "loaded").unwrap();
        let uses = c.body.function.uses.iter_mut();
        (uses.filter(|used| used.var == loaded)).for_each(|used| used.location = Location::of(R15));
    };
    corrupt(with_global, misplace, "a register that is not for it");
}

#[test]
fn a_global_that_is_lost_across_a_call() {
    let mislead = |c: &mut Compiler| c.body.custom_calls[0].preserved |= RegSet::of(R15);
    assert_caught(with_global, mislead, |_, _| {}, "overwritten");
}

/// Its two stack parameters change places in a tail call.
fn tail_calling() -> Compiler {
    set_checking(true);
    let mut c = Compiler::new(Target::X64);
    let signature = abi::Signature::new(&[abi::Type::I64; 8], None);
    let function = c.declare_dynamic("f", &signature);
    c.begin(function, FrameStyle::Naked);
    let args = [0, 1, 2, 3, 4, 5, 7, 6].map(|k| c.dynamic_param(k).into());
    c.tail_invoke_dynamic(function, &signature, &args);
    c
}

#[test]
fn a_stack_parameter_that_is_read_after_a_tail_call_overwrote_it() {
    let mislead = |c: &mut Compiler| c.body.overwrites_parameters = false;
    assert_caught(tail_calling, mislead, |_, _| {}, "overwritten");
}
