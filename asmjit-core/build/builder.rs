//! Generates the methods of `Emitter`, and the impls by which operand types select an overload.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use asmjit_table::{Access, Kind, Mismatch, Mnemonic, Table};

use crate::builder_docs::method_docs;

/// The widths that a form without one of its own lets through.
const WIDTHS: [Kind; 9] = {
    use Kind::*;
    [M8, M16, M32, M48, M64, M80, M128, M256, M512]
};

/// What may be known of the scalar behind a bare `[p]`.
const POINTEES: [Option<Kind>; 5] = {
    use Kind::*;
    [None, Some(M8), Some(M16), Some(M32), Some(M64)]
};

/// The trait that bounds the last operand, for each arity from 1.
const LAST_OPERAND: [&str; 6] = ["Only", "Second", "Third", "Fourth", "Fifth", "Sixth"];

/// An operand as the builder's types see it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Typed {
    Exact(Kind),
    /// Memory without a width, and its pointee.
    Bare(Option<Kind>),
    /// Memory without a width, whatever it points to.
    AnyBare,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Choice {
    overload: usize,
    by_pointee: bool,
}

/// Every tuple of operands that a mnemonic takes.
type Choices = BTreeMap<Vec<Typed>, Choice>;

pub fn generate(table: &Table) -> String {
    let (mut names, mut methods, mut impls) = (String::new(), String::new(), String::new());
    let mut sets = HashMap::new();
    // Choices depend only on these, and most mnemonics share them with many others.
    let mut known = HashMap::new();
    let mut first = 0;
    for mnemonic in table.mnemonics.iter() {
        let kinds: Vec<&[Kind]> = mnemonic.overloads.iter().map(|o| &o.kinds[..]).collect();
        let arities: BTreeSet<usize> = kinds.iter().map(|kinds| kinds.len()).collect();
        let set = *known
            .entry((kinds, mnemonic.checks_pointee()))
            .or_insert_with(|| {
                let next = sets.len();
                *sets.entry(choices(mnemonic)).or_insert_with_key(|choices| {
                    write_set(&mut impls, next, choices);
                    next
                })
            });
        if arities.last() > Some(&0) {
            let name = identifier(&mnemonic.marker_name());
            writeln!(names, "pub enum {name} {{}}").unwrap();
            let items = format!("type Forms = Forms{set}; const FIRST: u16 = {first};");
            writeln!(impls, "impl Mnemonic for {name} {{ {items} }}").unwrap();
        }
        for arity in arities {
            writeln!(methods, "/**\n{}\n*/", method_docs(table, mnemonic, arity)).unwrap();
            write_method(&mut methods, mnemonic, arity, first);
        }
        first += mnemonic.overloads.len();
    }
    let emitter = include_str!("emitter_trait.rs").replace("// MNEMONICS", &methods);
    format!(
        "#[allow(non_camel_case_types, missing_docs)]\npub mod mnemonic {{\n{names}}}\n\
         use mnemonic::*;\n{impls}{emitter}"
    )
}

fn identifier(name: &str) -> String {
    match name {
        "in" | "loop" => format!("r#{name}"),
        _ => name.to_owned(),
    }
}

fn write_method(out: &mut String, mnemonic: &Mnemonic, arity: usize, first: usize) {
    let name = identifier(&mnemonic.method_name(arity));
    out.push_str("#[inline] #[track_caller]\n");
    let Some(last) = arity.checked_sub(1) else {
        let overload = first + mnemonic.select(&[]).expect("a form without operands");
        return writeln!(
            out,
            "fn {name}(&mut self) {{ self.sink().emit({overload}, &[]) }}"
        )
        .unwrap();
    };
    let marker = identifier(&mnemonic.marker_name());
    let types = &["A", "B", "C", "D", "E", "F"][..arity];
    let values = &["a", "b", "c", "d", "e", "f"][..arity];
    let earlier =
        |names: &[&str]| -> String { names[..last].iter().flat_map(|name| [", ", name]).collect() };

    // A destination's bounds are on its `Itself`; `Place` says why.
    let (mut generics, mut subjects, mut bounds) = (Vec::new(), Vec::new(), Vec::new());
    for (position, &ty) in types.iter().enumerate() {
        if stores(mnemonic, arity, position) {
            generics.push(format!("{ty}: Place<Itself = {ty}>"));
            subjects.push(format!("{ty}::Itself"));
            bounds.push(format!("{ty}::Itself: Destination<{marker}>"));
        } else {
            generics.push(ty.to_owned());
            subjects.push(ty.to_owned());
        }
    }
    let subjects: Vec<_> = subjects.iter().map(String::as_str).collect();
    let form = format!("{}<{marker}{}>", LAST_OPERAND[last], earlier(&subjects));
    let mut clause = String::new();
    if bounds.is_empty() {
        write!(generics[last], ": {form}").unwrap();
    } else {
        clause = format!("\nwhere {}, {}: {form}", bounds.join(", "), subjects[last]);
    }
    let generics = generics.join(", ");
    let params: String = values
        .iter()
        .zip(types)
        .map(|(v, t)| format!(", {v}: {t}"))
        .collect();
    // rustc's errors quote the signature's line, so the body has one of its own.
    writeln!(out, "fn {name}<{generics}>(&mut self{params}){clause}").unwrap();
    let receiver = (types[last], values[last]);
    writeln!(
        out,
        "{{ {}::emit({}, self{}) }}",
        receiver.0,
        receiver.1,
        earlier(values)
    )
    .unwrap();
}

/// Whether memory at `position` is written, whichever form takes it.
fn stores(mnemonic: &Mnemonic, arity: usize, position: usize) -> bool {
    let mut memory = (mnemonic.forms.iter())
        .filter(|form| form.operands.len() == arity)
        .map(|form| &form.operands[position])
        .filter(|operand| operand.kinds.iter().any(|kind| kind.is_memory()))
        .peekable();
    memory.peek().is_some()
        && memory.all(|operand| {
            !matches!(
                operand.access,
                Access::None | Access::Read | Access::ReadAbove(_)
            )
        })
}

fn write_set(out: &mut String, set: usize, choices: &Choices) {
    // Mnemonics without operands need no set.
    if !choices.is_empty() {
        writeln!(out, "pub enum Forms{set} {{}}").unwrap();
    }
    for (operands, choice) in choices {
        let generics = if operands.contains(&Typed::AnyBare) {
            "<P>"
        } else {
            ""
        };
        let kinds = operands.iter().map(|operand| match operand {
            Typed::Exact(kind) => format!("kind::{kind:?},"),
            Typed::Bare(None) => "kind::Mem,".to_owned(),
            Typed::Bare(Some(pointee)) => format!("kind::Mem<kind::{pointee:?}>,"),
            Typed::AnyBare => "kind::Mem<P>,".to_owned(),
        });
        let (kinds, index) = (kinds.collect::<String>(), choice.overload);
        let by_pointee = if choice.by_pointee {
            " const BY_POINTEE: bool = true;"
        } else {
            ""
        };
        writeln!(out, "impl{generics} Takes<({kinds})> for Forms{set} {{ const INDEX: u16 = {index};{by_pointee} }}").unwrap();
    }
}

fn choices(mnemonic: &Mnemonic) -> Choices {
    let mut choices = Choices::new();
    for overload in mnemonic
        .overloads
        .iter()
        .filter(|overload| !overload.kinds.is_empty())
    {
        for operands in spellings(&overload.kinds) {
            if let Some(choice) = choose(mnemonic, &operands) {
                choices.insert(operands, choice);
            }
        }
    }
    merge_pointees(&mut choices);
    choices
}

/// The tuples that might mean these kinds: memory may leave out its width, or add one.
fn spellings(kinds: &[Kind]) -> Vec<Vec<Typed>> {
    kinds.iter().fold(vec![Vec::new()], |tuples, &kind| {
        let mut options = match kind {
            Kind::Mem => WIDTHS.map(Typed::Exact).to_vec(),
            _ => vec![Typed::Exact(kind)],
        };
        if kind.is_memory() {
            options.extend(POINTEES.map(Typed::Bare));
        }
        let longer = |tuple| {
            options
                .iter()
                .map(move |option| [tuple, &[*option][..]].concat())
        };
        tuples.iter().map(Vec::as_slice).flat_map(longer).collect()
    })
}

/// A pointee decides a width that the other operands leave open, and may have to agree otherwise.
fn choose(mnemonic: &Mnemonic, operands: &[Typed]) -> Option<Choice> {
    let select = |by_pointee: bool| {
        let kinds = operands.iter().map(|operand| match *operand {
            Typed::Exact(kind) => kind,
            Typed::Bare(Some(pointee)) if by_pointee => pointee,
            _ => Kind::Mem,
        });
        let overload = mnemonic.select(&kinds.collect::<Vec<_>>())?;
        Ok(Choice {
            overload,
            by_pointee,
        })
    };
    let has_pointee = operands
        .iter()
        .any(|operand| matches!(operand, Typed::Bare(Some(_))));
    let has_width = |choice: Choice| {
        !mnemonic.overloads[choice.overload]
            .kinds
            .contains(&Kind::Mem)
    };
    match select(false) {
        Ok(choice) if has_pointee && has_width(choice) && mnemonic.checks_pointee() => select(true),
        Err(Mismatch::Ambiguous { .. }) => select(true),
        other => other,
    }
    .ok()
}

/// Lets one generic impl stand for all pointees where they make no difference.
fn merge_pointees(choices: &mut Choices) {
    let is_bare = |operand: &Typed| matches!(operand, Typed::Bare(_));
    for (operands, choice) in choices.clone() {
        let Some(position) = operands.iter().position(is_bare) else {
            continue;
        };
        let with =
            |operand| [&operands[..position], &[operand], &operands[position + 1..]].concat();
        let variants = POINTEES.map(|pointee| with(Typed::Bare(pointee)));
        if variants
            .iter()
            .all(|variant| choices.get(variant) == Some(&choice))
        {
            choices.retain(|operands, _| !variants.contains(operands));
            choices.insert(with(Typed::AnyBare), choice);
        }
    }
}
