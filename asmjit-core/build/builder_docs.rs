//! The rustdoc of a mnemonic's method: its forms, and what each needs.

use std::fmt::Write;

use asmjit_table::{Field, Form, FormOperand, Kind, Mnemonic, Table, Trait};

pub fn method_docs(table: &Table, mnemonic: &Mnemonic, arity: usize) -> String {
    let mut lines = Vec::<(String, String)>::new();
    for form in mnemonic
        .forms
        .iter()
        .filter(|form| form.operands.len() == arity)
    {
        let operands: Vec<_> = form.operands.iter().map(operand).collect();
        let line = (
            format!("{} {}", mnemonic.name, operands.join(", ")),
            needs(table, form),
        );
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    // A form that is the same in both modes may still have a row for each.
    for k in (0..lines.len()).rev() {
        let (form, needs) = lines[k].clone();
        let twin = (form, needs.replace(ONLY_64, ONLY_32));
        if let Some(first) = lines[..k].iter().position(|line| *line == twin) {
            lines[first].1 = needs.replace(ONLY_64, "");
            lines.remove(k);
        }
    }

    let width = lines.iter().map(|(form, _)| form.len()).max().unwrap_or(0);
    let mut docs = format!("Emits `{}`.\n\n```text\n", mnemonic.name);
    for (form, needs) in lines {
        writeln!(docs, "{}", format!("{form:width$}{needs}").trim_end()).unwrap();
    }
    docs.push_str("```");

    let mut others: Vec<_> = mnemonic.overloads.iter().map(|o| o.kinds.len()).collect();
    others.sort_unstable();
    others.dedup();
    others.retain(|&other| other != arity);
    for (k, other) in others.into_iter().enumerate() {
        let lead = if k == 0 {
            "\n\nWith another number of operands:"
        } else {
            ","
        };
        write!(
            docs,
            "{lead} [`{0}`](Self::{0})",
            mnemonic.method_name(other)
        )
        .unwrap();
    }
    docs
}

const ONLY_32: &str = "  (32-bit mode)";
const ONLY_64: &str = "  (64-bit mode)";

/// The features, mode and modifiers, each group after two spaces.
fn needs(table: &Table, form: &Form) -> String {
    let mut text = String::new();
    let features: Vec<_> = form
        .features
        .iter()
        .map(|&f| table.features[f].name)
        .collect();
    if !features.is_empty() {
        write!(text, "  {}", features.join(" + ")).unwrap();
    }
    text.push_str(match (form.in_32, form.in_64) {
        (true, false) => ONLY_32,
        (false, true) => ONLY_64,
        _ => "",
    });
    let modifiers = [
        (Trait::Lock, "lock"),
        (Trait::Rep, "rep"),
        (Trait::Repne, "repne"),
        (Trait::Mask, "mask"),
        (Trait::Zeroing, "maskz"),
        (Trait::Sae, "sae"),
        (Trait::Rounding, "round"),
    ];
    let taken = modifiers
        .iter()
        .filter(|(modifier, _)| form.traits.contains(modifier));
    let names: Vec<_> = taken.map(|&(_, name)| name).collect();
    if !names.is_empty() {
        write!(text, "  {{{}}}", names.join(", ")).unwrap();
    }
    text
}

fn operand(operand: &FormOperand) -> String {
    let names = operand
        .kinds
        .iter()
        .map(|&kind| match (operand.field, operand.fixed) {
            _ if kind == Kind::Label => kind.name().to_owned(),
            (Field::One, _) => "1".to_owned(),
            (Field::Imm4, _) => "imm4".to_owned(),
            (Field::Imm { bytes, .. }, _) => format!("imm{}", 8 * bytes),
            (Field::Rel(_), _) => "address".to_owned(),
            (Field::Vsib(index), _) => format!("{}[{} index]", kind.name(), index.name()),
            (Field::Moffs, _) => format!("{}[absolute]", kind.name()),
            (Field::ImpliedMemory, Some(id)) => {
                format!("{}[{}]", kind.name(), register(Kind::R64, id))
            }
            (_, Some(id)) => register(kind, id),
            _ if kind.is_broadcast() => format!("m{}bcst", 8 * kind.bytes()),
            _ => kind.name().to_owned(),
        });
    let names = names.collect::<Vec<_>>().join("/");
    if operand.implicit {
        format!("<{names}>")
    } else {
        names
    }
}

fn register(kind: Kind, id: u8) -> String {
    let word = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"].get(usize::from(id));
    match (kind, word) {
        (Kind::R8, Some(word)) => format!("{}l", word.trim_end_matches('x')),
        (Kind::R16, Some(word)) => (*word).to_owned(),
        (Kind::R32, Some(word)) => format!("e{word}"),
        (Kind::R64, Some(word)) => format!("r{word}"),
        (Kind::R64, None) => format!("r{id}"),
        (Kind::Segment, _) => ["es", "cs", "ss", "ds", "fs", "gs"][usize::from(id)].to_owned(),
        _ => format!("{}{id}", kind.name()),
    }
}
