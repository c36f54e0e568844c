//! What the table says that each form reads, writes, takes and needs, against iced.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod cpu;
mod exceptions;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod executed;
mod features;
mod registers;
mod sample;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use asmjit_table::x86::{Flow, Trait, table};
use iced_x86::{
    Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfoFactory, RflagsBits,
};

use exceptions::EXCEPTIONS;
use registers::Uses;
use sample::Sample;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Aspect {
    Decoding,
    Registers,
    Flags,
    Features,
    Successor,
    Modifiers,
}

/// The first difference in each aspect of each mnemonic.
#[derive(Default)]
struct Differences(BTreeMap<(Aspect, &'static str), String>);

impl Differences {
    fn compare<T: PartialEq + Debug>(
        &mut self,
        aspect: Aspect,
        sample: &Sample,
        ours: T,
        theirs: T,
    ) {
        if ours != theirs {
            let (bytes, bits) = (sample.bytes(), sample.bits);
            let describe =
                || format!("{bytes:02X?} in {bits} bits: ours {ours:?}, iced's {theirs:?}");
            self.0
                .entry((aspect, sample.form.mnemonic))
                .or_insert_with(describe);
        }
    }
}

#[test]
fn every_form_agrees_with_iced_or_is_a_listed_exception() {
    let mut differences = Differences::default();
    let mut factory = InstructionInfoFactory::new();
    for form in table()
        .mnemonics
        .iter()
        .flat_map(|mnemonic| &mnemonic.forms)
    {
        let samples = Sample::all(form);
        assert!(!samples.is_empty(), "{form:?} has no instance");
        for sample in &samples {
            check(sample, &mut factory, &mut differences);
        }
    }

    let mut report = String::new();
    for &(aspect, mnemonics, _) in EXCEPTIONS {
        for mnemonic in mnemonics.split_whitespace() {
            if differences.0.remove(&(aspect, mnemonic)).is_none() {
                report += &format!("{aspect:?} {mnemonic}: needs no exception\n");
            }
        }
    }
    for ((aspect, mnemonic), difference) in differences.0 {
        report += &format!("{aspect:?} {mnemonic}: {difference}\n");
    }
    assert!(report.is_empty(), "\n{report}");
}

fn check(sample: &Sample, factory: &mut InstructionInfoFactory, found: &mut Differences) {
    let form = sample.form;
    let bytes = sample.bytes();
    let decoded = Decoder::new(sample.bits, &bytes, DecoderOptions::MPX).decode();
    let length = (!decoded.is_invalid()).then_some(decoded.len());
    if length != Some(bytes.len()) {
        return found.compare(Aspect::Decoding, sample, Some(bytes.len()), length);
    }

    let info = factory.info(&decoded);
    let (ours, mut theirs) = (Uses::ours(sample), Uses::theirs(sample, &decoded, info));
    if form.traits.contains(&Trait::Clobbers) || form.traits.contains(&Trait::RegisterGroup) {
        theirs.0.retain(|register, _| ours.0.contains_key(register));
    }
    found.compare(Aspect::Registers, sample, ours.0, theirs.0);
    found.compare(
        Aspect::Registers,
        sample,
        None,
        registers::too_narrow(sample, info),
    );

    let ours = [form.flags_read, form.flags_written];
    let theirs = [decoded.rflags_read(), decoded.rflags_modified()];
    found.compare(
        Aspect::Flags,
        sample,
        ours.map(our_flags),
        theirs.map(their_flags),
    );
    found.compare(
        Aspect::Features,
        sample,
        features::ours(form),
        features::theirs(&decoded),
    );
    found.compare(Aspect::Successor, sample, form.flow, their_flow(&decoded));

    let (mut ours, mut theirs) = (BTreeSet::new(), BTreeSet::new());
    for (fact, holds) in their_modifiers(sample, &decoded) {
        ours.extend(form.traits.contains(&fact).then(|| format!("{fact:?}")));
        theirs.extend(holds.then(|| format!("{fact:?}")));
    }
    found.compare(Aspect::Modifiers, sample, ours, theirs);
}

/// Each flag's letter, its place in RFLAGS, and iced's bit for it.
const FLAGS: [(char, u32, u32); 9] = [
    ('o', 11, RflagsBits::OF),
    ('s', 7, RflagsBits::SF),
    ('z', 6, RflagsBits::ZF),
    ('a', 4, RflagsBits::AF),
    ('p', 2, RflagsBits::PF),
    ('c', 0, RflagsBits::CF),
    ('d', 10, RflagsBits::DF),
    ('i', 9, RflagsBits::IF),
    ('k', 18, RflagsBits::AC),
];

fn our_flags(mask: u32) -> String {
    let set = FLAGS.iter().filter(|(_, place, _)| mask >> place & 1 != 0);
    set.map(|flag| flag.0).collect()
}

fn their_flags(mask: u32) -> String {
    let set = FLAGS.iter().filter(|(_, _, bit)| mask & bit != 0);
    set.map(|flag| flag.0).collect()
}

fn their_flow(instruction: &Instruction) -> Flow {
    let has_target = instruction.op_count() > 0;
    match instruction.flow_control() {
        FlowControl::UnconditionalBranch | FlowControl::IndirectBranch => Flow::Jump,
        FlowControl::ConditionalBranch => Flow::Branch,
        FlowControl::XbeginXabortXend if instruction.near_branch_target() != 0 => Flow::Branch,
        FlowControl::Call | FlowControl::IndirectCall if has_target => Flow::Call,
        FlowControl::Return => Flow::Return,
        FlowControl::Exception => Flow::Trap,
        // Calls of the OS or a hypervisor come back to the next instruction.
        _ => Flow::Next,
    }
}

/// The traits that iced knows of, where they bear on this sample.
fn their_modifiers(sample: &Sample, instruction: &Instruction) -> Vec<(Trait, bool)> {
    let code = instruction.op_code();
    let form = sample.form;
    let mut facts = vec![
        (Trait::Mask, code.can_use_op_mask_register()),
        (Trait::ConsumesMask, code.require_op_mask_register()),
    ];
    if form
        .operands
        .first()
        .is_some_and(|first| sample.kind(first).is_register())
    {
        facts.push((Trait::Zeroing, code.can_use_zeroing_masking()));
    }
    if sample.memory {
        facts.push((Trait::Lock, code.can_use_lock_prefix()));
    } else {
        facts.push((Trait::Rounding, code.can_use_rounding_control()));
        facts.push((Trait::Sae, code.can_suppress_all_exceptions()));
    }
    if form.traits.contains(&Trait::NeedsRep) || !form.operands.iter().any(|o| o.implicit) {
        facts.push((Trait::Rep, code.can_use_rep_prefix()));
        facts.push((Trait::Repne, code.can_use_repne_prefix()));
    }
    // With only a destination and an index, the two rules are one.
    if code.requires_unique_reg_nums() && form.operands.len() > 2 {
        facts.push((Trait::AllDistinct, true));
    } else {
        let distinct = code.requires_unique_reg_nums() || code.requires_unique_dest_reg_num();
        facts.extend([
            (Trait::AllDistinct, false),
            (Trait::DistinctDestination, distinct),
        ]);
    }
    facts
}
