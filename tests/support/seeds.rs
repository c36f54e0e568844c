//! Which seeds a fuzzer tries, and for which of them the checker runs.

use std::ops::Range;

/// Those of `ASMJIT_FUZZ=count` or `ASMJIT_FUZZ=count,first`.
pub fn chosen_seeds() -> Option<Range<u64>> {
    let setting = std::env::var("ASMJIT_FUZZ").ok()?;
    let (count, first) = setting.split_once(',').unwrap_or((&setting, "0"));
    let [count, first] =
        [count, first].map(|number| number.parse::<u64>().expect("ASMJIT_FUZZ=count[,first]"));
    Some(first..first + count)
}

/// A short run checks most programs. A long one is optimised, and the checker would take most of
/// its time. Seeds go in runs of ten, so that this is unrelated to what else a remainder decides.
pub fn is_checked(seed: u64) -> bool {
    match cfg!(debug_assertions) {
        true => seed / 10 % 8 != 7,
        false => (seed / 10).is_multiple_of(10),
    }
}
