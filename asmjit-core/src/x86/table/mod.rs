//! The opcode table as the run time sees it: packed by the build script, and read in place.

use std::ops::Range;

/// A mnemonic with the kinds of its operands, by its number in the opcode table.
///
/// Variables and memory of native width count as 64-bit here; the emitter narrows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Overload(pub u16);

#[allow(dead_code, reason = "only the build script makes records")]
mod records;
mod shortcut;

pub(crate) use records::*;
pub use shortcut::Shortcut;
pub(crate) use shortcut::{ABSENT, Class, Pattern, common_patterns};

include!(concat!(env!("OUT_DIR"), "/encoder.rs"));

impl Kind {
    /// The bytes that a memory operand of this kind covers, if it has a width.
    pub(crate) fn memory_bytes(self) -> Option<u8> {
        Some(match self {
            Self::M8 => 1,
            Self::M16 | Self::Bcst16 => 2,
            Self::M32 | Self::Bcst32 => 4,
            Self::M48 => 6,
            Self::M64 | Self::Bcst64 => 8,
            Self::M80 => 10,
            Self::M128 => 16,
            Self::M256 => 32,
            Self::M512 => 64,
            _ => return None,
        })
    }

    #[cfg(all(feature = "check", debug_assertions))]
    pub(crate) fn is_register(self) -> bool {
        (self as u8) < Self::Imm as u8
    }

    pub(crate) fn is_broadcast(self) -> bool {
        matches!(self, Self::Bcst16 | Self::Bcst32 | Self::Bcst64)
    }
}

impl Overload {
    /// The overload of `mnemonic` that takes exactly these kinds.
    pub(crate) fn find(mnemonic: &str, kinds: &[Kind]) -> Option<Self> {
        search(NAMES.overloads(mnemonic_named(mnemonic)?), kinds)
    }

    /// `find` for constants, where a mistake fails the build.
    pub(crate) const fn named(mnemonic: &str, kinds: &[Kind]) -> Self {
        let Range { mut start, end } = NAMES.overloads(NAMES.find(mnemonic).expect("a mnemonic"));
        while start < end {
            let (entry, mut at) = (&OVERLOADS[start as usize], 0);
            let is_as_long = entry.arity as usize == kinds.len();
            while is_as_long
                && at < kinds.len()
                && KINDS[entry.kinds as usize + at] as u8 == kinds[at] as u8
            {
                at += 1;
            }
            if is_as_long && at == kinds.len() {
                return Self(start);
            }
            start += 1;
        }
        panic!("the table has no such overload")
    }

    /// The first overload of the mnemonic of this index.
    pub(crate) fn first_of(mnemonic: usize) -> Self {
        Self(NAMES.overloads(mnemonic).start)
    }

    /// The overload of the same mnemonic that takes exactly these kinds.
    pub(crate) fn sibling(self, kinds: &[Kind]) -> Option<Self> {
        search(NAMES.overloads(self.mnemonic_index()), kinds)
    }

    /// All overloads of its mnemonic.
    pub(crate) fn siblings(self) -> impl Iterator<Item = Self> {
        self.sibling_numbers().map(Self)
    }

    pub(crate) fn sibling_numbers(self) -> Range<u16> {
        NAMES.overloads(self.mnemonic_index())
    }

    pub(crate) fn mnemonic(self) -> &'static str {
        NAMES.name(self.mnemonic_index())
    }

    /// Whether a vector says which lanes it loads.
    pub(crate) fn is_masked_load(self) -> bool {
        const fn loads(mnemonic: &str) -> [Overload; 2] {
            [
                Overload::named(mnemonic, &[Kind::Xmm, Kind::Xmm, Kind::M128]),
                Overload::named(mnemonic, &[Kind::Ymm, Kind::Ymm, Kind::M256]),
            ]
        }
        const ALL: [[Overload; 2]; 4] = [
            loads("vmaskmovps"),
            loads("vmaskmovpd"),
            loads("vpmaskmovd"),
            loads("vpmaskmovq"),
        ];
        ALL.as_flattened().contains(&self)
    }

    #[inline]
    pub(crate) fn kinds(self) -> &'static [Kind] {
        let entry = &OVERLOADS[usize::from(self.0)];
        &KINDS[entry.kinds.into()..][..entry.arity.into()]
    }

    /// Its encodings, shortest first.
    #[inline]
    pub(super) fn recipes(self) -> impl ExactSizeIterator<Item = Recipe> {
        let entry = &OVERLOADS[usize::from(self.0)];
        let forms = &FORMS[entry.forms.into()..][..entry.form_count.into()];
        forms.iter().map(|form| Recipe {
            opcode: form.opcode,
            needs: form.needs,
            ..RECIPES[usize::from(form.recipe)]
        })
    }

    /// The first of its shortcuts that has all of `flags` and passes `test`.
    #[inline(always)]
    pub(super) fn find_shortcut(
        self,
        flags: u8,
        test: impl Fn(&Shortcut) -> bool,
    ) -> Option<&'static Shortcut> {
        for shortcut in &SHORTCUTS[FIRST_SHORTCUTS[usize::from(self.0)].into()..] {
            if shortcut.is(flags) && test(shortcut) {
                return Some(shortcut);
            } else if !shortcut.is(Shortcut::HAS_NEXT) {
                break;
            }
        }
        None
    }

    /// The first of its shortcuts on 64 bits that have all of `flags`, filled up with `NONE`.
    pub(super) const fn first_shortcuts(self, flags: u8) -> [Shortcut; 3] {
        let (mut found, mut count) = ([Shortcut::NONE; 3], 0);
        let mut index = FIRST_SHORTCUTS[self.0 as usize] as usize;
        loop {
            if count < found.len() && SHORTCUTS[index].is(Shortcut::IN_64 | flags) {
                found[count] = SHORTCUTS[index];
                count += 1;
            }
            if !SHORTCUTS[index].is(Shortcut::HAS_NEXT) {
                return found;
            }
            index += 1;
        }
    }

    fn mnemonic_index(self) -> usize {
        NAMES.mnemonic_of(self.0)
    }
}

impl Recipe {
    /// The slots of its operands, and all that follow in the table.
    #[inline]
    pub(super) fn slots(&self) -> &'static [Slot] {
        &SLOTS[self.slots.into()..]
    }
}

/// The first of a constant's `first_shortcuts` that passes `test`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn first_that(
    [first, second, third]: &[Shortcut; 3],
    test: impl Fn(&Shortcut) -> bool,
) -> Option<&Shortcut> {
    // No loop: the optimiser would not unroll it early enough to fold it.
    match () {
        _ if first.is(Shortcut::IN_64) && test(first) => Some(first),
        _ if second.is(Shortcut::IN_64) && test(second) => Some(second),
        _ => (third.is(Shortcut::IN_64) && test(third)).then_some(third),
    }
}

/// The index of a mnemonic.
pub(crate) fn mnemonic_named(name: &str) -> Option<usize> {
    NAMES.find(name)
}

fn search(overloads: Range<u16>, kinds: &[Kind]) -> Option<Overload> {
    let mut overloads = overloads.map(Overload);
    overloads.find(|overload| overload.kinds() == kinds)
}
