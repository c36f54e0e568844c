//! The CPU computes the same wherever an operand is: in a slot, or in a low or high register.

use asmjit::x86::{Compiler, Emitter, Feature, Mem, Target, Var};
use asmjit::{ErrorKind, jit};
use asmjit_table::x86::{Access, Field, Flow, Kind};

use super::{Subject, Variable, subjects};
use crate::harness::{call, try_build};

/// These trap on random operands or outside the kernel, or have results that are not defined.
const NOT_RUN: &str = "div idiv lar lsl lldt ltr lmsw sldt str smsw verr verw vmread vmwrite lkgs \
                       ptwrite lwpins lwpval push pop shld shrd";

/// The room for each variable, and last for the flags.
const STRIDE: usize = 64;
const FLAGS: usize = 7 * STRIDE;

fn is_runnable(subject: &Subject) -> bool {
    let mut operands = subject.forms.iter().flat_map(|form| &form.operands);
    operands.any(|operand| operand.kinds.iter().any(|kind| kind.is_memory()))
        && subject.forms[0].flow == Flow::Next
        && !subject.kinds.iter().any(|kind| kind.is_memory())
        && !NOT_RUN.split_whitespace().any(|name| name == subject.name)
}

/// Runs `subject` on variables of the `declared` kinds, after spilling some, and stores them.
fn body(c: &mut Compiler, p: Var<usize>, subject: &Subject, declared: &[Kind], spilled: &[usize]) {
    let load = |(k, &kind)| Variable::load(c, kind, p, k * STRIDE);
    let variables: Vec<_> = declared.iter().enumerate().map(load).collect();
    spilled.iter().for_each(|&k| variables[k].spill(c));
    jit!(c, {
        cmp(dword[p], 0);
    });
    let mut next = variables.iter();
    subject.emit(c, p, 0, |_, _| *next.next().unwrap());
    if subject.forms[0]
        .operands
        .iter()
        .all(|o| o.access == Access::Read)
    {
        jit!(c, {
            setz(byte[p + FLAGS]);
            setc(byte[p + FLAGS + 1]);
        });
    }
    for (k, variable) in variables.iter().enumerate() {
        variable.store(c, p, k * STRIDE);
    }
}

fn widened(kind: Kind) -> Kind {
    match kind {
        Kind::R8 | Kind::R16 | Kind::R32 => Kind::R64,
        Kind::Xmm | Kind::Ymm if Target::host().has(Feature::Avx512F) => Kind::Zmm,
        Kind::Xmm => Kind::Ymm,
        other => other,
    }
}

#[test]
fn a_spilled_operand_changes_no_result() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut compared, mut with_zmm) = (0, 0);
    for subject in subjects(true).filter(is_runnable) {
        let kinds = subject.kinds.iter().copied();
        let exact: Vec<_> = kinds.filter(|kind| kind.is_register()).collect();
        let wide: Vec<_> = exact.iter().copied().map(widened).collect();
        let memory: Vec<u8> = (0..FLAGS + 2).map(|_| rng.u8(..)).collect();
        for declared in [&exact, &wide] {
            let build = |spilled: &[usize]| {
                try_build(Target::host(), |c, p| {
                    body(c, p, &subject, declared, spilled)
                })
            };
            let expected = match build(&[]) {
                Ok((code, kernel)) => call(&code, kernel, &memory),
                Err(error) if error.kind() == ErrorKind::MissingFeature => break,
                // The other tests see to it that each refusal has a reason.
                Err(error) if error.kind() == ErrorKind::Operand => break,
                Err(error) => panic!("{subject}: {error}"),
            };
            for spilled in 0..declared.len() {
                let (code, kernel) = build(&[spilled]).unwrap();
                let same = call(&code, kernel, &memory) == expected;
                assert!(same, "{subject}\n{}", code.listing().unwrap());
                compared += 1;
                with_zmm += usize::from(exact.contains(&Kind::Zmm));
            }
        }
    }
    assert!(compared > 2000, "{compared}");
    let has_zmm = Target::host().has(Feature::Avx512Bw);
    assert!(with_zmm > 1000 || !has_zmm, "{with_zmm}");
}

/// Whether it can run on any values, with its memory at the test's.
fn is_harmless(subject: &Subject) -> bool {
    let mut operands = subject.forms[0].operands.iter();
    let on_vectors = subject
        .kinds
        .iter()
        .any(|k| matches!(k, Kind::Xmm | Kind::Ymm | Kind::Zmm))
        && !operands.any(|operand| matches!(operand.field, Field::Vsib(_)))
        && !subject.name.ends_with("maskmovdqu");
    on_vectors || is_runnable(subject)
}

/// Variables of the narrowest types hold whole registers here. Nothing but `subject` reads them,
/// so they grow only if the table says that it does.
#[test]
fn a_narrow_variable_keeps_what_an_instruction_reads() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut compared = 0;
    for subject in subjects(true).filter(is_harmless) {
        let kinds = subject.kinds.iter().copied();
        let exact: Vec<_> = kinds.filter(|kind| kind.is_register()).collect();
        let memory: Vec<u8> = (0..FLAGS + 2).map(|_| rng.u8(..)).collect();
        let first_written =
            subject.kinds[0].is_register() && subject.forms[0].operands[0].access != Access::Read;
        let body = |c: &mut Compiler, p, is_narrow: bool, stored: Kind| {
            let load = |(k, &kind): (usize, &Kind)| {
                let mut variable = Variable::load(c, kind, p, (k + 1) * STRIDE);
                if is_narrow {
                    variable = variable.copy_to_narrowest(c);
                    variable.spill(c);
                }
                variable
            };
            let variables: Vec<_> = exact.iter().enumerate().map(load).collect();
            c.cmp(Mem::at(p).dword(), 0);
            let mut next = variables.iter();
            subject.emit(c, p, 0, |_, _| *next.next().unwrap());
            if first_written {
                let declared = stored;
                Variable {
                    declared,
                    ..variables[0]
                }
                .store(c, p, STRIDE);
            } else {
                c.setz(Mem::at(p).plus(FLAGS).byte());
                c.setc(Mem::at(p).plus(FLAGS + 1).byte());
            }
        };
        let mut widths = vec![exact[0]];
        widths.extend((first_written && exact[0] == Kind::Xmm).then_some(Kind::M32));
        for stored in widths {
            let build = |narrow| try_build(Target::host(), |c, p| body(c, p, narrow, stored));
            let expected = match build(false) {
                Ok((code, kernel)) => call(&code, kernel, &memory),
                Err(e) if matches!(e.kind(), ErrorKind::MissingFeature | ErrorKind::Operand) => {
                    break;
                }
                Err(error) => panic!("{subject}: {error}"),
            };
            let (code, kernel) = build(true).unwrap_or_else(|error| panic!("{subject}: {error}"));
            let same = call(&code, kernel, &memory) == expected;
            assert!(same, "{subject}\n{}", code.listing().unwrap());
            compared += 1;
        }
    }
    assert!(compared > 1500, "{compared}");
}

/// Registers 16 to 31 turn a VEX instruction into its EVEX form, and are closed to the others.
#[test]
#[cfg(target_arch = "x86_64")]
fn a_high_register_changes_no_result() {
    if !crate::harness::host_has(Feature::Avx512Vl) {
        return;
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let mut in_high_registers = 0;
    for subject in subjects(true).filter(is_runnable) {
        let kinds = subject.kinds.iter().copied();
        let declared: Vec<_> = kinds.filter(|k| k.is_register()).map(widened).collect();
        if !declared.contains(&Kind::Zmm) {
            continue;
        }
        let build = |crowd: usize| {
            try_build(Target::host(), |c, p| {
                jit!(c, {
                    let others: [Zmm; crowd];
                    for v in &others {
                        vmovups(v, [p]);
                    }
                    with(|c| body(c, p, &subject, &declared, &[]));
                    for v in &others {
                        vmovups([p + FLAGS + 2], v);
                    }
                })
            })
        };
        let (code, kernel) = match build(1) {
            Ok(built) => built,
            Err(e) if matches!(e.kind(), ErrorKind::MissingFeature | ErrorKind::Operand) => {
                continue;
            }
            Err(error) => panic!("{subject}: {error}"),
        };
        let memory: Vec<u8> = (0..FLAGS + 2 + STRIDE).map(|_| rng.u8(..)).collect();
        let expected = call(&code, kernel, &memory);
        let (code, kernel) = build(16).unwrap_or_else(|error| panic!("{subject}: {error}"));
        let same = call(&code, kernel, &memory) == expected;
        assert!(same, "{subject}\n{}", code.listing().unwrap());
        let is_high = |i: &iced_x86::Instruction| {
            i.mnemonic() != iced_x86::Mnemonic::Vmovups && i.op0_register().number() >= 16
        };
        in_high_registers +=
            usize::from(crate::decode::instructions(&code, 64).iter().any(is_high));
    }
    assert!(in_high_registers > 1000, "{in_high_registers}");
}
