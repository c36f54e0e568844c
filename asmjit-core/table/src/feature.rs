//! CPU features, and which build on which.

use crate::source::{File, Result};

/// An extension of an instruction set.
#[derive(Clone, Debug)]
pub struct Feature<Detection> {
    /// Its name in Rust.
    pub name: &'static str,
    /// A sentence that says what it is.
    pub doc: &'static str,
    /// Indices of the features that it builds on directly. They come before it.
    pub requires: Vec<usize>,
    /// How to tell that a CPU has it.
    pub detection: Detection,
}

/// Reads lines of `name | .. | requires | doc`. `detection` reads the columns in between.
pub fn parse<D>(file: File, detection: fn(&[&str]) -> Result<D>) -> Vec<Feature<D>> {
    let mut features = Vec::new();
    for line in file.lines() {
        let feature = parse_line(line.text, &features, detection);
        features.push(feature.unwrap_or_else(|problem| line.refuse(&problem)));
    }
    features
}

/// The index of the feature called `name`.
pub fn position<D>(name: &str, features: &[Feature<D>]) -> Result<usize> {
    let index = features.iter().position(|feature| feature.name == name);
    index.ok_or_else(|| format!("unknown feature `{name}`"))
}

fn parse_line<D>(
    text: &'static str,
    earlier: &[Feature<D>],
    detection: fn(&[&str]) -> Result<D>,
) -> Result<Feature<D>> {
    let columns: Vec<_> = text.split('|').map(str::trim).collect();
    let [name, between @ .., requires, doc] = &columns[..] else {
        return Err("a feature has a name, what it requires, and a sentence".into());
    };
    let requires = requires
        .split_whitespace()
        .map(|name| position(name, earlier));
    Ok(Feature {
        name,
        doc,
        requires: requires.collect::<Result<_>>()?,
        detection: detection(between)?,
    })
}
