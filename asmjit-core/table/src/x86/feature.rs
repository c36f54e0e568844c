//! The features, and how `cpuid` shows them.

use std::sync::LazyLock;

use crate::feature;
use crate::source::{Result, file_of_rows};

/// An extension of the instruction set.
pub type Feature = feature::Feature<Detection>;

/// What must hold for a feature to be usable.
#[derive(Clone, Debug)]
pub struct Detection {
    /// The bit that is set where the CPU has it.
    pub cpuid: Cpuid,
    /// The bits of `XCR0` that the OS must have set.
    pub xcr0: u64,
}

/// One bit of what `cpuid` returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpuid {
    /// The value of `eax`.
    pub leaf: u32,
    /// The value of `ecx`.
    pub subleaf: u32,
    /// 0 to 3 for `eax`, `ebx`, `ecx` and `edx`.
    pub register: u8,
    /// The bit's number.
    pub bit: u8,
}

/// All features, without the cost of parsing the rows.
pub fn features() -> &'static [Feature] {
    static FEATURES: LazyLock<Vec<Feature>> =
        LazyLock::new(|| feature::parse(file_of_rows!("x86", "features"), parse_detection));
    &FEATURES
}

fn parse_detection(columns: &[&str]) -> Result<Detection> {
    let &[cpuid, xcr0] = columns else {
        return Err("a feature has five columns".into());
    };
    Ok(Detection {
        cpuid: parse_cpuid(cpuid).ok_or("bad CPUID bit")?,
        xcr0: match xcr0 {
            "" => 0,
            bits => u64::from_str_radix(bits, 16).or(Err("bad XCR0 bits"))?,
        },
    })
}

fn parse_cpuid(text: &str) -> Option<Cpuid> {
    let [leaf, subleaf, register, bit] = text.split('.').collect::<Vec<_>>()[..] else {
        return None;
    };
    let registers = ["eax", "ebx", "ecx", "edx"];
    Some(Cpuid {
        leaf: u32::from_str_radix(leaf, 16).ok()?,
        subleaf: subleaf.parse().ok()?,
        register: registers.iter().position(|&name| name == register)? as u8,
        bit: bit.parse().ok().filter(|&bit| bit < 32)?,
    })
}
