//! Chooses a program's target, and a function's types, instructions and areas.

use asmjit::aarch64::{Feature, Target};
use asmjit::abi::{Convention, Type};
use fastrand::Rng;

use super::services::whole;
use crate::convention::Interface;
use crate::forms::{FAMILIES, Form, Kind, Rule};
use crate::generate::Generator;
use crate::program::{Address, Bank, Base};

/// What programs are for.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// To be run by a `Machine`.
    Run,
    /// To be interpreted or built. They are as for a CPU with every feature.
    Count,
}

impl Purpose {
    pub fn runs(self) -> bool {
        true
    }

    pub fn may_fault(self) -> bool {
        true
    }

    pub fn target(self, _seed: u64, rng: &mut Rng) -> Target {
        let target = [Target::LINUX, Target::APPLE, Target::WINDOWS][rng.usize(..3)];
        let target = target.with_landing_pads(rng.u8(..4) == 0);
        let is_native = cfg!(target_arch = "aarch64") && matches!(self, Self::Run);
        let is_lacking = |&feature: &Feature| is_native && !Target::host().has(feature);
        let features = FAMILIES
            .iter()
            .filter_map(|family| family[0].meaning.feature);
        features.filter(is_lacking).fold(target, Target::without)
    }
}

impl Generator<'_> {
    pub fn choose_shapes(&mut self) {
        let groups: [(u8, Bank, &[usize]); 4] = [
            (70, Bank::General, &[1, 2, 4, 4, 8, 8]),
            (30, Bank::General, &[8; 6]),
            (60, Bank::Vector, &[4, 8, 16, 16]),
            (30, Bank::Vector, &[16; 12]),
        ];
        self.shapes.push((Bank::General, 8));
        for (percent, bank, widths) in groups {
            if self.chance(percent) {
                self.shapes
                    .extend(widths.iter().map(|&bytes| (bank, bytes)));
            }
        }
    }

    pub fn has_many_registers(&self) -> bool {
        true
    }

    /// Whether the target has the form, and the function has variables for it.
    fn can_use(&self, form: &Form) -> bool {
        let has_variables = |kind: &Kind| {
            let (bank, bytes, count) = kind.variables();
            count == 0 || (self.shapes.iter()).any(|shape| shape.0 == bank && shape.1 >= bytes)
        };
        (form.meaning.feature).is_none_or(|feature| self.target().has(feature))
            && form.spelling.kinds.iter().all(has_variables)
    }

    /// Besides the basic ones, it takes about `share` percent.
    pub fn choose_families(&mut self, share: u8) {
        let list_weight = self.one_of(&[0, 0, 1, 8]);
        for family in FAMILIES.iter() {
            let kinds = || family.iter().flat_map(|form| form.spelling.kinds);
            let weight = match family[0].spelling.name {
                "add" | "eor" | "mov" | "cmp" => 1,
                "ldr" | "str" => 2,
                _ if kinds().any(|&kind| kind == Kind::Imm(Rule::Distance)) => {
                    4 * usize::from(self.chance(8))
                }
                _ if kinds().any(|kind| kind.variables().2 > 1) => {
                    list_weight * usize::from(self.chance(70))
                }
                _ => self.chance(share).into(),
            };
            for _ in 0..weight {
                let forms: Vec<_> = family.iter().filter(|form| self.can_use(form)).collect();
                self.families.extend((!forms.is_empty()).then_some(forms));
            }
        }
    }

    /// The unused bytes put the rest, and perhaps the slots, beyond each kind of offset.
    pub fn add_area(&mut self) {
        let filled = self.one_of(&[16, 48, 64, 384, 384]);
        let unused = match self.chance(1) {
            true => 17 << 20,
            false => self.one_of(&[0, 0, 0, 0, 0, 240, 496, 4080, 32_752, 70_000]),
        };
        let alignment = self.one_of(&[1, 4, 8, 16, 16, 32, 64, 256]);
        let (area, start) = (
            Base::Area(self.function.areas.len()),
            self.one_of(&[0, unused]),
        );
        let (kind, chunk) = (whole(Bank::Vector, 16), self.declare(Bank::Vector, 16));
        for offset in (0..filled).step_by(16) {
            self.transfer(
                "ldr",
                kind,
                chunk,
                Address::at(Base::Var(self.pointers[0]), offset),
            );
            self.transfer("str", kind, chunk, Address::at(area, start + offset));
        }
        self.function.areas.push((filled + unused, alignment));
        self.windows.push((start, filled));
    }

    pub fn c_convention(&mut self) -> Convention {
        use Convention::{Aapcs64, AppleArm64, C, WinArm64};
        self.one_of(&[C, C, Aapcs64, AppleArm64, WinArm64])
    }

    /// The types beside scalars that an interface may have.
    pub fn wide_types(&self, _: &Interface) -> Vec<Type> {
        vec![Type::U8x16, Type::F32x4, Type::U8x8]
    }
}
