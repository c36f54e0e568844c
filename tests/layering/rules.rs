//! The rules on imports and on size. Each gives its offences.

use std::collections::BTreeSet;

use crate::imports::{self, Imports};
use crate::sources::Sources;

/// Every import that lies on a circle, those of two files that import each other first.
pub fn circles(sources: &Sources, root: &str) -> Vec<String> {
    let imports = imports::of(sources, root);
    let mut offences = Vec::new();
    for (from, to, names) in edges(&imports) {
        if let Some(steps) = distance(&imports, to, from) {
            let (length, import) = (steps + 1, describe(root, from, to, names));
            offences.push((length, format!("circle of {length}: {import}")));
        }
    }
    offences.sort();
    offences.into_iter().map(|(_, text)| text).collect()
}

/// The root file is above `layers`, and a module that is not among them is below.
pub fn upward_imports(sources: &Sources, root: &str, layers: &[&str]) -> Vec<String> {
    let depth = |file: &str| match file[root.len() + 1..].split(['/', '.']).next() {
        Some("lib") => 0,
        top => {
            1 + layers
                .iter()
                .take_while(|layer| Some(**layer) != top)
                .count()
        }
    };
    edges(&imports::of(sources, root))
        .filter(|(from, to, _)| depth(to) < depth(from))
        .map(|(from, to, names)| format!("upward: {}", describe(root, from, to, names)))
        .collect()
}

pub fn excess_lines(sources: &Sources, folder: &str, limit: usize) -> Vec<String> {
    let files = sources.under(folder);
    let lines: usize = files.iter().map(|(_, text)| text.lines().count()).sum();
    let offence = format!("{folder} has {lines} lines, and must have under {limit}");
    Vec::from_iter((lines >= limit).then_some(offence))
}

fn edges(imports: &Imports) -> impl Iterator<Item = (&str, &str, &BTreeSet<String>)> {
    imports.iter().flat_map(|(from, files)| {
        (files.iter()).map(move |(to, names)| (from.as_str(), to.as_str(), names))
    })
}

/// The fewest imports that lead from one file to another.
fn distance(imports: &Imports, from: &str, to: &str) -> Option<usize> {
    let (mut seen, mut front, mut steps) = (BTreeSet::from([from]), vec![from], 0);
    while !front.contains(&to) {
        front = (front.iter().filter_map(|file| imports.get(*file)))
            .flat_map(|files| files.keys().map(String::as_str))
            .filter(|file| seen.insert(file))
            .collect();
        if front.is_empty() {
            return None;
        }
        steps += 1;
    }
    Some(steps)
}

fn describe(root: &str, from: &str, to: &str, names: &BTreeSet<String>) -> String {
    let to = to.trim_start_matches(root).trim_start_matches('/');
    let names = Vec::from_iter(names.iter().map(String::as_str)).join(", ");
    format!("{from} takes {names} from {to}")
}
