//! From the files of rows to mnemonics. A mnemonic's rows are parsed when it is first asked for.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crate::choices::{Choices, Lists};
use crate::feature::Feature;
use crate::isa::Isa;
use crate::mnemonic::Mnemonic;
use crate::source::{File, Line, Result};

/// A whole instruction set.
#[derive(Debug)]
pub struct Table<I: Isa> {
    /// Sorted by name.
    pub mnemonics: Vec<Mnemonic<I>>,
    /// What the forms' feature indices refer to.
    pub features: &'static [Feature<I::Detection>],
}

/// Which rows each mnemonic has.
pub struct Index<I: Isa> {
    lists: Lists,
    entries: BTreeMap<String, Entry<I>>,
}

struct Entry<I: Isa> {
    /// Each with the choices that spell this mnemonic.
    rows: Vec<(Line, Choices)>,
    parsed: OnceLock<Mnemonic<I>>,
}

impl<I: Isa> Index<I> {
    pub fn new(files: &[File]) -> Self {
        let (definitions, rows): (Vec<_>, Vec<_>) = (files.iter().copied())
            .flat_map(File::lines)
            .partition(|line| Lists::is_definition(line.text));
        let mut lists = Lists::default();
        for line in definitions {
            (lists.define(line.text)).unwrap_or_else(|problem| line.refuse(&problem));
        }
        let mut entries = BTreeMap::new();
        for line in rows {
            let names = lists.names(line.text);
            for (name, choices) in names.unwrap_or_else(|problem| line.refuse(&problem)) {
                let entry = entries.entry(name).or_insert_with(|| Entry {
                    rows: Vec::new(),
                    parsed: OnceLock::new(),
                });
                entry.rows.push((line, choices));
            }
        }
        Self { lists, entries }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn mnemonic(&'static self, name: &str) -> Option<&'static Mnemonic<I>> {
        let (name, entry) = self.entries.get_key_value(name)?;
        Some(entry.parsed.get_or_init(|| self.parse(name, entry)))
    }

    pub fn table(&'static self, features: &'static [Feature<I::Detection>]) -> Table<I> {
        let mnemonics = (self.entries.iter()).map(|(name, entry)| self.parse(name, entry));
        Table {
            mnemonics: mnemonics.collect(),
            features,
        }
    }

    fn parse(&self, name: &'static str, entry: &Entry<I>) -> Mnemonic<I> {
        let mut all = Vec::new();
        for &(line, choices) in &entry.rows {
            let more = forms::<I>(name, line.text, choices, &self.lists);
            all.append(&mut more.unwrap_or_else(|problem| line.refuse(&problem)));
        }
        Mnemonic::new(name, all)
    }
}

/// The forms that a row gives one of its mnemonics.
pub fn forms<I: Isa>(
    name: &'static str,
    row: &str,
    choices: Choices,
    lists: &Lists,
) -> Result<Vec<I::Form>> {
    let mut forms = Vec::new();
    for columns in lists.columns(row, choices)? {
        forms.append(&mut I::parse(name, &columns)?);
    }
    Ok(forms)
}
