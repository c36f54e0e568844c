//! The facts column.

use crate::effect::Flow;
use crate::source::Result;
use crate::x86::form::Trait;

/// The letters of the flags, at their places in RFLAGS.
const FLAGS: &str = "c.p.a.zs.ido......k";

/// The flags that each pair of condition codes tests.
const CONDITIONS: [&str; 8] = ["o", "c", "z", "cz", "s", "p", "so", "zso"];

/// What a row says beside its operands and encoding.
pub struct Facts {
    pub flags_read: u32,
    pub flags_written: u32,
    pub flow: Flow,
    pub traits: Vec<Trait>,
    pub in_32: bool,
    pub in_64: bool,
    pub defaults_to_64: bool,
    pub counted: bool,
    pub unaligned: bool,
    pub is_explicit: bool,
}

impl Facts {
    pub fn parse(text: &str, opcode: u8) -> Result<Self> {
        let mut facts = Self {
            flags_read: 0,
            flags_written: 0,
            flow: Flow::Next,
            traits: Vec::new(),
            in_32: true,
            in_64: true,
            defaults_to_64: false,
            counted: false,
            unaligned: false,
            is_explicit: false,
        };
        for word in text.split_ascii_whitespace() {
            match word {
                "cc" => facts.flags_read |= flags(CONDITIONS[usize::from(opcode & 15) / 2])?,
                "only32" => facts.in_64 = false,
                "only64" => facts.in_32 = false,
                "d64" => facts.defaults_to_64 = true,
                "count" => facts.counted = true,
                "unaligned" => facts.unaligned = true,
                "explicit" => facts.is_explicit = true,
                "jump" => facts.flow = Flow::Jump,
                "branch" => facts.flow = Flow::Branch,
                "call" => facts.flow = Flow::Call,
                "return" => facts.flow = Flow::Return,
                "trap" => facts.flow = Flow::Trap,
                _ => match word.split_once('=') {
                    Some(("rf", letters)) => facts.flags_read |= flags(letters)?,
                    Some(("wf", letters)) => facts.flags_written |= flags(letters)?,
                    _ => facts.traits.extend(traits(word)?),
                },
            }
        }
        Ok(facts)
    }
}

fn flags(letters: &str) -> Result<u32> {
    letters.chars().try_fold(0, |mask, letter| {
        let bit = FLAGS.find(letter).filter(|_| letter != '.');
        Ok(mask | 1 << bit.ok_or_else(|| format!("no flag is called `{letter}`"))?)
    })
}

fn traits(word: &str) -> Result<&'static [Trait]> {
    use Trait::*;
    Ok(match word {
        "lock" => &[Lock],
        "rep" => &[Rep],
        "repne" => &[Repne],
        "k" => &[Mask],
        "kz" => &[Mask, Zeroing],
        "kconsumed" => &[Mask, ConsumesMask],
        "kselects" => &[MaskSelects],
        "sae" => &[Sae],
        "er" => &[Rounding],
        "idiom" => &[Idiom],
        "memdiffers" => &[MemoryDiffers],
        "aligned" => &[Aligned],
        "distinct" => &[DistinctDestination],
        "alldistinct" => &[AllDistinct],
        "group" => &[RegisterGroup],
        "x87" => &[X87],
        "clobbers" => &[Clobbers],
        "far" => &[FarPointer],
        _ => return Err(format!("unknown fact `{word}`")),
    })
}
