//! The facts that a register allocator relies on and iced does not have, against this CPU.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use asmjit_table::x86::{Access, Field, Flow, Form, Kind, Trait, features, table};
use fastrand::Rng;
use iced_x86::{Decoder, DecoderOptions, Instruction};

use super::FLAGS;
use super::cpu::{self, Loaded, State};
use super::sample::{MASK, Sample};

/// Extensions that only compute.
const HARMLESS: &str = "Cmov Cmpxchg16b Popcnt Lzcnt Movbe Bmi1 Bmi2 Adx Mmx Sse Sse2 Sse3 Ssse3 \
    Sse41 Sse42 Sse4a Aes Pclmulqdq Sha Gfni Avx Avx2 Fma F16c Vaes Vpclmulqdq AvxVnni";

/// The same, for a CPU with AVX-512.
const HARMLESS_AVX512: &str = "Avx512F Avx512Vl Avx512Bw Avx512Dq Avx512Cd Avx512Ifma Avx512Vbmi \
    Avx512Vbmi2 Avx512Vnni Avx512Bitalg Avx512Vpopcntdq Avx512Bf16";

/// Instructions that may fault on random operands, or that use more than their operands.
const UNRULY: &str = "div idiv ldmxcsr vldmxcsr maskmovq maskmovdqu vmaskmovdqu xlat xlatb \
    lar lsl verr verw sldt str smsw";

fn decode(sample: &Sample) -> Instruction {
    Decoder::new(64, &sample.bytes(), DecoderOptions::NONE).decode()
}

fn is_among(names: &str, name: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

/// The instances of a form that are safe to run here.
fn runnable(form: &Form) -> Vec<Sample<'_>> {
    static USABLE: LazyLock<Vec<bool>> = LazyLock::new(|| {
        let is_harmless =
            |name| is_among(HARMLESS, name) || cpu::has_avx512() && is_among(HARMLESS_AVX512, name);
        let usable = features()
            .iter()
            .map(|f| is_harmless(f.name) && cpu::has(f));
        usable.collect()
    });
    let is_plain = |kind: &Kind| *kind <= Kind::Mask || *kind == Kind::Imm || *kind > Kind::Mem;
    let is_tame = form.flow == Flow::Next
        && form.hidden.is_empty()
        && form.features.iter().all(|&feature| USABLE[feature])
        && !is_among(UNRULY, form.mnemonic)
        && !form.operands.is_empty()
        && !form.traits.contains(&Trait::Clobbers)
        && form.operands.iter().all(|operand| {
            operand.kinds.iter().all(is_plain)
                && !matches!(operand.field, Field::Moffs | Field::Vsib(_))
        });
    let mut samples = if is_tame {
        Sample::all(form)
    } else {
        Vec::new()
    };
    samples.retain(|sample| {
        sample.bits == 64
            && !decode(sample).is_privileged()
            && !decode(sample).is_string_instruction()
    });
    samples
}

fn load(sample: &Sample) -> Loaded {
    // SAFETY: `check` has looked for AVX, and all samples here come from `runnable`.
    unsafe { Loaded::new(sample) }
}

/// Runs it, and clears the flags that it leaves undefined.
fn run(sample: &Sample, state: State) -> State {
    let mut state = load(sample).run(state);
    let undefined = decode(sample).rflags_undefined();
    for (_, place, _) in FLAGS.iter().filter(|(_, _, bit)| undefined & bit != 0) {
        state.flags &= !(1 << place);
    }
    state
}

/// Asserts that `holds` does, for all samples for which it has an answer: at least `minimum`.
fn check(minimum: usize, holds: impl Fn(&Sample, &mut Rng) -> Option<bool>) {
    if !is_x86_feature_detected!("avx2") {
        return eprintln!("skipped: this CPU lacks AVX2");
    }
    let mut rng = Rng::with_seed(1);
    let (mut count, mut failures) = (0, BTreeSet::new());
    let forms = table()
        .mnemonics
        .iter()
        .flat_map(|mnemonic| &mnemonic.forms);
    for sample in forms.flat_map(runnable) {
        let Some(held) = holds(&sample, &mut rng) else {
            continue;
        };
        count += 1;
        if !held {
            let kinds: Vec<_> = sample
                .form
                .operands
                .iter()
                .map(|o| sample.kind(o))
                .collect();
            failures.insert(format!("{} {kinds:?}", sample.form.mnemonic));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(count >= minimum, "only {count} forms were run");
}

#[test]
fn an_idiom_ignores_its_register() {
    check(90, |sample, rng| {
        if sample.memory || sample.masked || !sample.form.traits.contains(&Trait::Idiom) {
            return None;
        }
        let sample = Sample {
            one_register: true,
            ..*sample
        };
        let [first, last] = [0, sample.form.operands.len() - 1].map(|at| &sample.form.operands[at]);
        let (kind, id) = (sample.kind(last), sample.id(last));
        let mut state = State::random(rng);
        let [one, other] = [(); 2].map(|()| {
            rng.fill(state.register(kind, id));
            let mut after = run(&sample, state);
            // A comparison into a mask leaves its source as it was.
            if sample.kind(first) != kind {
                after.register(kind, id).fill(0);
            }
            after
        });
        Some(one == other)
    });
}

#[test]
fn the_low_bytes_of_a_partial_write_are_new_and_the_rest_are_kept() {
    check(40, |sample, rng| {
        if sample.masked {
            return None;
        }
        let (operand, low) = sample.form.operands.iter().find_map(|o| match o.access {
            Access::WriteLow(low) | Access::ReadAbove(low) => Some((o, usize::from(low))),
            _ => None,
        })?;
        let (source, result) = (sample.id(operand), sample.id(&sample.form.operands[0]));
        let mut state = State::random(rng);
        let [mut one, mut other] = [(); 2].map(|()| {
            rng.fill(state.register(Kind::Xmm, source));
            run(sample, state)
        });
        let [one, other] = [&mut one, &mut other].map(|after| after.register(Kind::Xmm, result));
        Some(one[..low] == other[..low] && other[low..] == state.register(Kind::Xmm, source)[low..])
    });
}

#[test]
fn a_mask_keeps_lanes_of_the_destination_unless_it_selects() {
    if !cpu::has_avx512() {
        return crate::support::note_skipped("this CPU lacks AVX-512");
    }
    check(2000, |sample, rng| {
        let first = &sample.form.operands[0];
        let (kind, id) = (sample.kind(first), sample.id(first));
        if !sample.masked || !kind.is_register() {
            return None;
        }
        let mut state = State::random(rng);
        state.register(Kind::Mask, MASK).fill(0);
        let [one, other] = [(); 2].map(|()| {
            rng.fill(state.register(kind, id));
            run(sample, state)
        });
        Some((one == other) == sample.form.traits.contains(&Trait::MaskSelects))
    });
}

#[test]
fn exactly_the_aligned_forms_fault_on_an_odd_address() {
    check(500, |sample, rng| {
        // A mask may suppress the fault.
        if sample.masked {
            return None;
        }
        let mut kinds = sample
            .form
            .operands
            .iter()
            .map(|operand| sample.kind(operand));
        kinds.find(|kind| kind.is_memory() && kind.bytes() >= 16)?;
        let faults = load(sample).faults_if_misaligned(State::random(rng));
        // AMD's CPUs do not check the alignment that Intel's manual asks for SHA.
        let is_lenient = !faults && sample.form.mnemonic.starts_with("sha");
        Some(is_lenient || faults == sample.form.traits.contains(&Trait::Aligned))
    });
}

#[test]
fn memory_stands_in_for_a_register_unless_the_table_says_otherwise() {
    check(1000, |sample, rng| {
        // The allocator gives a masked instruction no slot.
        if !sample.memory || sample.masked || sample.form.traits.contains(&Trait::MemoryDiffers) {
            return None;
        }
        let position = (sample.form.operands.iter()).position(|o| sample.kind(o).is_memory())?;
        let twins = register_twins(sample, position);
        let mut trials = twins
            .iter()
            .flat_map(|twin| [2, 0xC5].map(|immediate| (twin, immediate)));
        let agree = trials.all(|(twin, immediate)| {
            let [sample, twin] = [sample, twin].map(|&sample| Sample {
                immediate,
                ..sample
            });
            stands_in(&sample, &twin, position, State::random(rng))
        });
        (!twins.is_empty()).then_some(agree)
    });
}

/// The instances of the same mnemonic that have a register for the memory at `position`.
fn register_twins<'a>(sample: &Sample<'a>, position: usize) -> Vec<Sample<'a>> {
    let immediate = |field| matches!(field, Field::Imm { .. } | Field::One).then_some(field);
    let kinds = |sample: &Sample| -> Vec<_> {
        let operands = sample.form.operands.iter();
        operands
            .map(|operand| {
                (
                    sample.kind(operand),
                    operand.fixed,
                    immediate(operand.field),
                )
            })
            .collect()
    };
    let wanted = kinds(sample);
    let forms = &asmjit_table::x86::mnemonic(sample.form.mnemonic)
        .unwrap()
        .forms;
    let mut twins: Vec<_> = forms.iter().flat_map(runnable).collect();
    twins.retain(|twin| {
        let mut found = kinds(twin);
        if twin.masked || found.len() != wanted.len() || !found[position].0.is_register() {
            return false;
        }
        found[position] = wanted[position];
        // A register whose own form pairs it with another width is not this memory's twin.
        let mut memory = twin.form.operands[position]
            .kinds
            .iter()
            .filter(|k| k.is_memory() && !k.is_broadcast());
        found == wanted && memory.all(|&kind| kind == wanted[position].0)
    });
    twins
}

/// Whether `sample`, on memory that holds the register of `twin`, has the same effect.
fn stands_in(sample: &Sample, twin: &Sample, position: usize, start: State) -> bool {
    let outcome = |instance: &Sample| {
        // The two may put an operand in different fields, so values go by position.
        let mut rng = Rng::with_seed(start.flags);
        let mut state = start;
        let operands = instance
            .form
            .operands
            .iter()
            .zip(&twin.form.operands)
            .enumerate();
        let homes: Vec<_> = operands
            .filter(|(_, (_, theirs))| twin.kind(theirs).is_register())
            .map(|(index, (ours, theirs))| {
                let is_memory = instance.memory && index == position;
                (twin.kind(theirs), (!is_memory).then(|| instance.id(ours)))
            })
            .collect();
        for &(kind, id) in &homes {
            let value = home(&mut state, kind, id);
            rng.fill(value);
            // A 16-bit `shld` by more than 16 is undefined.
            value[0] &= !16;
        }
        let mut state = run(instance, state);
        let values = homes
            .iter()
            .map(|&(kind, id)| home(&mut state, kind, id).to_vec());
        (values.collect::<Vec<_>>(), state.flags)
    };
    outcome(sample) == outcome(twin)
}

/// The bytes of a register, or of the memory that holds it.
fn home(state: &mut State, kind: Kind, id: Option<u8>) -> &mut [u8] {
    match id {
        Some(id) => state.register(kind, id),
        None => &mut state.memory[..kind.bytes().into()],
    }
}
