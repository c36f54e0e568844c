//! Each is refused with a reason, or passes the checker: alone, and among others under pressure.

use asmjit::x86::{Compiler, FrameStyle, Target, Var};
use asmjit::{Code, Error, ErrorKind};
use asmjit_core::testing::Modifiers;
use asmjit_table::x86::{Flow, Kind, Scheme, Trait};
use fastrand::Rng;

use super::{Subject, Variable, subjects};
use crate::specialised;

/// Each refusal says what to use instead.
const ADVICE: [&str; 6] = [
    "use `invoke",
    "use `return`",
    "use `jmp_table",
    "from `stack(size, align)`",
    "an `Assembler`",
    "table of implicit registers",
];

fn function(
    c: &mut Compiler,
    style: FrameStyle,
    body: impl FnOnce(&mut Compiler, Var<usize>),
) -> Result<Code, Error> {
    let function = c.declare::<fn(usize)>();
    c.begin(function, style);
    let p = c.param(0);
    body(c, p);
    c.end();
    c.finish()
}

/// Whether the table shows a reason why variables cannot serve.
fn is_for_the_assembler(subject: &Subject) -> bool {
    let form = subject.forms[0];
    let to_label = subject.kinds.contains(&Kind::Label) && !subject.has(Trait::FarPointer);
    let implied =
        |o: &asmjit_table::x86::FormOperand| o.field == asmjit_table::x86::Field::ImpliedMemory;
    let traits = [Trait::X87, Trait::Clobbers, Trait::RegisterGroup];
    matches!(form.flow, Flow::Call | Flow::Return)
        || (matches!(form.flow, Flow::Jump | Flow::Branch) && !to_label)
        || !form.hidden.is_empty()
        || form.operands.iter().any(implied)
        || traits.into_iter().any(|wanted| subject.has(wanted))
}

/// The subjects that the `Compiler` takes.
fn sweep_alone(c: &mut Compiler, is_64_bit: bool) -> Vec<Subject> {
    let mut complaints = Vec::new();
    let mut taken = Vec::new();
    for subject in subjects(is_64_bit) {
        let result = function(c, FrameStyle::Naked, |c, p| {
            let fresh = |c: &mut Compiler, kind| Variable::load(c, kind, p, 0);
            subject.emit(c, p, subject.least_modifiers(), fresh);
        });
        let Err(error) = result else {
            taken.push(subject);
            continue;
        };
        let text = error.to_string();
        let explained = error.kind() == ErrorKind::Operand
            && text.contains(subject.name)
            && ADVICE.iter().any(|advice| text.contains(advice));
        if !explained || !is_for_the_assembler(&subject) {
            complaints.push(format!("{subject}: {text}"));
        }
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
    taken
}

fn random_modifiers(subject: &Subject, rng: &mut Rng) -> u16 {
    let in_registers = !subject.kinds.iter().any(|kind| kind.is_memory());
    let loads = subject.kinds.first().is_some_and(|kind| kind.is_register());
    let choices = [
        (Modifiers::MASK, subject.has(Trait::Mask)),
        (
            Modifiers::MASK | Modifiers::ZEROING,
            subject.has(Trait::Zeroing) && loads,
        ),
        (
            Modifiers::ROUND,
            subject.has(Trait::Rounding) && in_registers,
        ),
        (
            Modifiers::VEX,
            subject.forms[0].encoding.scheme == Scheme::Vex,
        ),
        (Modifiers::SAE, subject.has(Trait::Sae) && in_registers),
    ];
    let (flags, takes_them) = choices.get(rng.usize(..8)).copied().unwrap_or_default();
    if takes_them {
        flags
    } else {
        subject.least_modifiers()
    }
}

/// More variables of each class than it has registers, in all declared widths.
fn pools(c: &mut Compiler, p: Var<usize>, is_64_bit: bool) -> [Vec<Variable>; 4] {
    use Kind::{M32, M64, Mask, Mm, R8, R16, R32, R64, Xmm, Ymm, Zmm};
    let (widest, scale) = if is_64_bit { (R64, 4) } else { (R32, 2) };
    let classes: [(&[Kind], _); 4] = [
        (&[R8, R16, R32, widest, widest], 5 * scale),
        (&[M32, M64, Xmm, Xmm, Ymm, Ymm, Zmm, Zmm], 10 * scale),
        (&[Mm], 10),
        (&[Mask], 10),
    ];
    classes.map(|(kinds, count)| {
        let kinds = kinds.iter().cycle().take(count);
        kinds.map(|&kind| Variable::load(c, kind, p, 0)).collect()
    })
}

/// Emits `batch` on shared variables, some of which are in two roles or were just spilled.
fn crowd(c: &mut Compiler, p: Var<usize>, batch: &[Subject], is_64_bit: bool, rng: &mut Rng) {
    let pools = pools(c, p, is_64_bit);
    for subject in batch {
        let form = subject.forms[0];
        let is_output =
            |o: &&asmjit_table::x86::FormOperand| o.access != asmjit_table::x86::Access::Read;
        let may_repeat = form.operands.iter().filter(is_output).count() <= 1;
        let mut next = pools.each_ref().map(|pool| rng.usize(..pool.len()));
        let flags = random_modifiers(subject, rng);
        subject.emit(c, p, flags, |c, kind| {
            let class = match kind {
                Kind::Xmm | Kind::Ymm | Kind::Zmm => 1,
                Kind::Mm => 2,
                Kind::Mask => 3,
                _ => 0,
            };
            next[class] += usize::from(!may_repeat || rng.u8(..4) > 0);
            let variable = pools[class][next[class] % pools[class].len()];
            if rng.u8(..4) == 0 {
                variable.spill(c);
            }
            variable
        });
    }
    pools
        .iter()
        .flatten()
        .for_each(|variable| variable.store(c, p, 0));
}

fn sweep(target: Target, is_64_bit: bool) {
    let mut c = Compiler::new(target);
    let mut taken = sweep_alone(&mut c, is_64_bit);
    assert!(taken.len() > 5000, "{}", taken.len());
    // Nothing runs after these, so the rest of a batch would go unchecked.
    taken.retain(|subject| subject.forms[0].flow != Flow::Trap);
    let seed = std::env::var("ASMJIT_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = Rng::with_seed(seed);
    for style in [
        FrameStyle::Framed,
        FrameStyle::Naked,
        FrameStyle::AllocableEbp,
    ] {
        rng.shuffle(&mut taken);
        for batch in taken.chunks(200) {
            let seed = rng.u64(..);
            let mut build = |listing| {
                c.set_listing(listing);
                let rng = &mut Rng::with_seed(seed);
                function(&mut c, style, |c, p| crowd(c, p, batch, is_64_bit, rng)).unwrap()
            };
            let code = build(false);
            // Without a listing, the emitter takes shortcuts that the checker does not see.
            if style == FrameStyle::Framed {
                let listed = build(true);
                assert!(
                    code.bytes() == listed.bytes(),
                    "{}",
                    listed.listing().unwrap()
                );
            }
        }
    }
}

#[test]
fn on_64_bits() {
    sweep(Target::X64, true);
}

#[test]
fn on_32_bits() {
    sweep(Target::X86, false);
}

/// Only 64-bit code has a specialised way.
#[test]
fn the_specialised_way_gives_the_bytes_of_the_general_one() {
    let mut c = Compiler::new(Target::X64);
    let mut batch = sweep_alone(&mut c, true);
    let way = |subject: &Subject| specialised::sampled::<Compiler>(subject.id);
    batch.retain(|subject| way(subject).is_some() && subject.forms[0].flow != Flow::Trap);
    assert!(batch.len() > 400, "{}", batch.len());
    for seed in 0..8 {
        let rng = &mut Rng::with_seed(seed);
        rng.shuffle(&mut batch);
        for subject in batch
            .iter_mut()
            .filter(|subject| takes_any_address(subject))
        {
            subject.displacement = rng.choice([0, 127, -128, 128, 1 << 30]).unwrap();
            subject.scale = rng.bool().then(|| 1 << rng.u8(..4));
        }
        let mut specialised = batch.clone();
        for subject in &mut specialised {
            subject.way = way(subject).unwrap();
        }
        let [listed, code] = [(true, &batch), (false, &specialised)].map(|(listing, batch)| {
            c.set_listing(listing);
            let rng = &mut Rng::with_seed(seed);
            function(&mut c, FrameStyle::Framed, |c, p| {
                crowd(c, p, batch, true, rng)
            })
            .unwrap()
        });
        assert!(code.bytes() == listed.bytes(), "seed {seed}");
    }
}

fn takes_any_address(subject: &Subject) -> bool {
    subject.kinds.iter().any(|kind| kind.is_memory()) && subject.name != "movabs"
}
