//! "Did you mean".

use std::collections::BTreeSet;

/// Up to four of the `words` that are fewest slips away from `word`, if they are close.
pub fn nearest<'a>(word: &str, words: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let limit = if word.len() > 5 { 2 } else { 1 };
    let mut close: Vec<_> = words
        .filter(|other| other.len().abs_diff(word.len()) <= limit)
        .map(|other| (slips(word.as_bytes(), other.as_bytes(), limit), other))
        .filter(|(slips, _)| *slips <= limit)
        .collect();
    let shared_start = |other: &str| {
        word.bytes()
            .zip(other.bytes())
            .take_while(|(a, b)| a == b)
            .count()
    };
    let letters = |word: &str| word.chars().collect::<BTreeSet<_>>();
    let is_anagram = |other: &str| word.len() == other.len() && letters(word) == letters(other);
    close.sort_by_key(|&(slips, other)| {
        (
            slips,
            !is_anagram(other),
            std::cmp::Reverse(shared_start(other)),
            other,
        )
    });
    let fewest = close.first().map(|first| first.0);
    close
        .into_iter()
        .take_while(|other| Some(other.0) == fewest)
        .map(|other| other.1)
        .take(4)
        .collect()
}

/// How many insertions, deletions, changes and swaps turn `a` into `b`; past `limit`, any larger number.
fn slips(a: &[u8], b: &[u8], limit: usize) -> usize {
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[shared..], &b[shared..]);
    if a.is_empty() || b.is_empty() {
        return a.len() + b.len();
    }
    if limit == 0 {
        return 1;
    }
    let after = |from_a: usize, from_b: usize| 1 + slips(&a[from_a..], &b[from_b..], limit - 1);
    let best = after(1, 0).min(after(0, 1)).min(after(1, 1));
    match (a, b) {
        ([a0, a1, ..], [b0, b1, ..]) if a0 == b1 && a1 == b0 => best.min(after(2, 2)),
        _ => best,
    }
}
