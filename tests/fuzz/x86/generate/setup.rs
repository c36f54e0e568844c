//! Chooses a program's target, and a function's types, instructions and areas.

use asmjit::abi::{Convention, Type};
use asmjit::x86::{Feature, Target};
use fastrand::Rng;

use super::instructions::{imm, native};
use crate::convention::Interface;
use crate::forms::{FAMILIES, Form, Kind, Meaning, with_host_features};
use crate::generate::Generator;
use crate::program::{Address, Arg, Bank, Base, Op};

/// What programs are for.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// To be run in this process.
    Host,
    /// To be interpreted. They are as on a host with Linux and every feature.
    Count,
    /// To be run on this target, or on a part of it.
    Run(Target),
    /// To be built with AVX-512, for any target.
    Build,
}

impl Purpose {
    pub fn runs(self) -> bool {
        !matches!(self, Self::Build)
    }

    pub fn may_fault(self) -> bool {
        match self {
            // No other has the signal handler.
            Self::Host => cfg!(target_os = "linux"),
            Self::Run(_) => false,
            Self::Count | Self::Build => true,
        }
    }

    pub fn target(self, seed: u64, rng: &mut Rng) -> Target {
        let whole = match self {
            // Windows could not run the reverse, since it has no red zone.
            Self::Host if cfg!(target_arch = "x86_64") && seed % 4 == 2 => {
                with_host_features(Target::WIN64)
            }
            Self::Host => Target::host(),
            Self::Count => Target::X64,
            Self::Run(target) => target,
            Self::Build => [Target::X64, Target::WIN64, Target::X86][rng.usize(..3)],
        };
        let runs = self.runs();
        let target = match rng.u8(..6) {
            0 | 1 if runs => whole.without(Feature::Avx),
            2 if runs => whole.without(Feature::Avx512F),
            _ => whole,
        };
        // Without any of these there are only 16 vector registers, and without BW masks are narrow.
        let parts = [Feature::Avx512Vl, Feature::Avx512Bw, Feature::Avx512Dq];
        (parts.get(rng.usize(..15))).map_or(target, |&part| target.without(part))
    }
}

impl Generator<'_> {
    pub fn choose_shapes(&mut self) {
        let general = [1, 2, 4, 4, self.word, self.word].map(|bytes| (Bank::General, bytes));
        let mut groups = vec![
            (70, general.to_vec()),
            (30, vec![(Bank::General, 4); 4]),
            (
                40,
                vec![
                    (Bank::Vector, 4),
                    (Bank::Vector, 8),
                    (Bank::Vector, 16),
                    (Bank::Vector, 16),
                ],
            ),
            (15, vec![(Bank::Mmx, 8); 3]),
        ];
        if self.target().has(Feature::Avx2) {
            groups.push((
                60,
                vec![
                    (Bank::Vector, 16),
                    (Bank::Vector, 32),
                    (Bank::Vector, 32),
                    (Bank::Vector, 32),
                ],
            ));
        }
        // The other functions meet AVX-512 in their callers, and in the upper 16 registers.
        if self.target().has(Feature::Avx512F) && self.chance(85) {
            groups.push((100, vec![(Bank::Mask, 8)]));
            groups.push((80, vec![(Bank::Vector, 64); 2]));
            groups.push((20, vec![(Bank::Vector, 16); 12]));
            groups.push((50, vec![(Bank::Vector, 64); 12]));
            groups.push((30, vec![(Bank::Mask, 8); 6]));
        }
        self.shapes.push((Bank::General, self.word));
        for (percent, group) in groups {
            if self.chance(percent) {
                self.shapes.extend(group);
            }
        }
    }

    fn has_masks(&self) -> bool {
        self.shapes.contains(&(Bank::Mask, 8))
    }

    /// Whether the target has the form, and the function has variables for it.
    pub fn can_use(&self, form: &Form) -> bool {
        let has_variables = |kind: &Kind| match *kind {
            Kind::Var(bank, bytes) => self
                .shapes
                .iter()
                .any(|shape| shape.0 == bank && shape.1 >= bytes),
            _ => true,
        };
        form.is_in(self.target())
            && !(self.shared.runs && form.meaning.is(Meaning::UNMODELLED))
            && (self.word == 8 || !form.spelling.only_64)
            && form.spelling.kinds.iter().all(has_variables)
    }

    /// Besides the basic ones, it takes about `share` percent.
    pub fn choose_families(&mut self, share: u8) {
        for family in FAMILIES.iter() {
            let is_basic = matches!(family[0].spelling.name, "add" | "xor" | "mov");
            let is_avx512 = self.has_masks() && family[0].meaning.is(Meaning::AVX512);
            if is_basic || self.chance(share) || is_avx512 && self.rng.bool() {
                let forms: Vec<_> = family.iter().filter(|form| self.can_use(form)).collect();
                self.families.extend((!forms.is_empty()).then_some(forms));
            }
        }
    }

    pub fn add_area(&mut self) {
        let sizes = [4, 16, 40, 64, 384];
        let filled = self.one_of(&sizes[..if self.may_use_strings() { 5 } else { 3 }]);
        let unused = self.one_of(&[0, 0, 0, 0, 64, 4096, 12_800]);
        let alignment = self.one_of(&[1, 4, 8, 16, 16, 32, 64, 256]);
        let (area, start) = (
            Base::Area(self.function.areas.len()),
            self.one_of(&[0, unused]),
        );
        if filled <= 40 {
            for offset in (start..start + filled).step_by(4) {
                let bits = self.immediate(4);
                self.put(
                    "mov",
                    &[
                        (Kind::Mem(4), Arg::Mem(Address::at(area, offset))),
                        imm(bits),
                    ],
                );
            }
        } else {
            let [to, from, count] = [(); 3].map(|()| self.declare(Bank::General, self.word));
            self.put(
                "lea",
                &[
                    native(to),
                    (Kind::Address, Arg::Mem(Address::at(area, start))),
                ],
            );
            self.push(Op::Assign(from, Arg::Var(self.pointers[0])));
            self.push(Op::Assign(count, Arg::Imm(filled as i64)));
            self.put("rep movsb_3", &[to, from, count].map(native));
        }
        self.function.areas.push((filled + unused, alignment));
        self.windows.push((start, filled));
    }

    /// Whether there are 32 vector registers to fill.
    pub fn has_many_registers(&self) -> bool {
        self.has_masks()
    }

    pub fn c_convention(&mut self) -> Convention {
        use Convention::{C, Cdecl, Fastcall, Stdcall, Sysv64, Win64};
        match self.word {
            // System V's first parameters are in `rdi` and `rsi`.
            8 if self.has_global_in(&[6, 7]) => self.one_of(&[C, Win64]),
            8 => self.one_of(&[C, Sysv64, Win64]),
            _ => self.one_of(&[C, Cdecl, Stdcall, Fastcall]),
        }
    }

    /// The types beside scalars that `interface` may have.
    pub fn wide_types(&self, interface: &Interface) -> Vec<Type> {
        let target = self.target();
        let mut wide = vec![Type::Xmm];
        wide.extend(target.has(Feature::Avx2).then_some(Type::Ymm));
        if target.has(Feature::Avx512F) {
            wide.push(Type::Zmm);
            wide.extend((!interface.is_c()).then_some(Type::Mask));
        }
        wide
    }
}
