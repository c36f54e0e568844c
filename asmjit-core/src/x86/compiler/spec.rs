//! The facts of x86 that the shared `Compiler` looks up.

use super::convention::{self, CLOBBERS, SYSV64};
use super::registers::{ALL_GENERAL, BP, SP, class_of, number, physical};
use super::usage::ROLES;
use super::usage::mark;
use crate::abi::{Convention, DataModel, Prototype, Register, RegisterClass, ValueType};
use crate::arch::Arch;
use crate::code::{Layout, Section};
use crate::compiler::arch::{Assemble, Spec, Stack};
use crate::compiler::convention::RulesRef;
use crate::compiler::usage::{Refusal, Role, Shape, Usage};
use crate::regalloc::{Clobber, Flags, PhysReg, RegSet};
use crate::view::View;
use crate::x86::arch::X86;
use crate::x86::assembler::FrameAddress;
use crate::x86::cond::Cond;
use crate::x86::instruction::{Overload, Reg};
use crate::x86::names::RegisterName;
use crate::x86::table::Shortcut;
use crate::x86::{Assembler, Feature, Target};
use crate::{Code, Error};

impl Arch for X86 {
    type Target = Target;
    type Assembler = Assembler;
    type Reg = Reg;
    type Cond = Cond;
    type Overload = Overload;
    type Shortcut = &'static Shortcut;
    type Notes = Notes;
    type Tracked = Tracked;
}

/// What lowering leaves to the epilog.
#[derive(Clone, Copy, Debug, Default)]
pub struct Notes {
    /// The area through which floats reach the x87 stack and leave it, on 32 bits.
    pub(super) x87_area: Option<u32>,
    /// The load of the result from there.
    pub(super) x87_result: Option<Overload>,
}

/// What the emitter knows of the CPU's state.
#[derive(Clone, Copy, Default)]
pub struct Tracked {
    /// The upper halves of the vector registers may be in use.
    pub(super) upper_dirty: bool,
}

impl Spec for X86 {
    const STACK: Stack = Stack {
        pointer: SP,
        frame_pointer: BP,
        return_words: 1,
        has_link_register: false,
        call_alignment: 16,
        pushed: ALL_GENERAL,
        saved_vector_bytes: 16,
        unwound: convention::WIN64.callee_saved,
        unwound_bytes: 240,
        frame_pointer_reach: 128,
    };
    const CLOBBERS: &'static [Clobber] = &CLOBBERS;
    const ANY_RULES: RulesRef = RulesRef::Fixed(&SYSV64);

    #[inline]
    fn usage(overload: Overload) -> Usage {
        overload.usage()
    }

    #[inline]
    fn roles(usage: Usage) -> &'static [Role] {
        usage.roles(ROLES)
    }

    fn mnemonic(overload: Overload) -> &'static str {
        overload.mnemonic()
    }

    #[inline]
    fn folded(overload: Overload, role: &Role) -> Overload {
        overload.folded(role)
    }

    fn accessed_bytes(overload: Overload, at: u8) -> u32 {
        match overload.kinds()[usize::from(at)].memory_bytes() {
            Some(16 | 32) if overload.is_masked_load() => 1,
            Some(bytes) => bytes.into(),
            None => match overload.mnemonic() {
                name if name.starts_with("fxsave") => 512,
                name if name.starts_with("xsave") => 576,
                name if name.starts_with("aes") => 48,
                "sgdt" | "sidt" | "lgdt" | "lidt" => 6,
                _ => 1,
            },
        }
    }

    fn tests_bits(overload: Overload) -> bool {
        matches!(overload.mnemonic(), "test" | "bt")
    }

    fn advice(overload: Overload, reason: Refusal) -> String {
        let is_explicit =
            |usage: &Usage| usage.is(Usage::FIXED) && !matches!(usage.shape, Shape::Refused(_));
        match (
            reason,
            overload.siblings().map(Overload::usage).find(is_explicit),
        ) {
            (Refusal::Unallocated, _) => {
                "a `Compiler` does not allocate the x87 stack; use `f32` and `f64` \
                 variables with SSE or AVX instructions, or an `Assembler` through `raw`"
                    .into()
            }
            (_, Some(explicit)) => format!(
                "it uses implicit registers, for which a `Compiler` takes variables; write it \
                 with {} operands, as in the manual's table of implicit registers",
                explicit.role_count
            ),
            (_, None) => {
                "it uses implicit registers that no form has operands for; use an `Assembler` \
                 through `raw`"
                    .into()
            }
        }
    }

    #[inline]
    fn register(view: View, reg: PhysReg) -> Reg {
        physical(class_of(view), reg)
    }

    fn register_name(reg: Reg) -> String {
        RegisterName(reg).to_string()
    }

    #[inline]
    fn marks(view: View) -> Flags<Usage> {
        match view {
            View::V256 | View::V512 => mark::VEX | mark::WIDE,
            View::Aux64 => mark::MMX,
            _ => Flags::EMPTY,
        }
    }

    fn type_name(view: View) -> &'static str {
        match view {
            View::V256 => "a `Ymm`",
            View::V512 => "a `Zmm`",
            View::Aux64 => "an `Mm`",
            View::Mask => "a `Mask`",
            _ => "an `Xmm`",
        }
    }

    #[inline]
    fn stored_bytes(target: Target, view: View) -> u8 {
        match view {
            View::Mask if !target.has(Feature::Avx512Bw) => 2,
            _ => view.bytes(target.is_64_bit()),
        }
    }

    #[inline]
    fn is_64_bit(target: Target) -> bool {
        target.is_64_bit()
    }

    #[inline]
    fn is_foreign(target: Target, signature: &Prototype) -> bool {
        let is_scalar =
            |ty: &ValueType| matches!(*ty, ValueType::Plain(ty) if View::of(ty).bytes(true) <= 8);
        let types = || signature.params().iter().chain(signature.results());
        (matches!(signature.convention, Convention::C | Convention::Jit)
            && target.c_convention() != Convention::HOST_C)
            || (target.data_model() != DataModel::HOST && !types().all(is_scalar))
    }

    #[inline]
    fn has_landing_pads(target: Target) -> bool {
        target.has_landing_pads()
    }

    #[inline(always)]
    fn rules(target: Target, signature: &Prototype) -> Result<RulesRef, Error> {
        convention::rules(signature, &target)
    }

    fn in_convention(target: Target, register: Register) -> (String, Option<PhysReg>) {
        let (word, count) = [(View::R32, 8), (View::R64, 16)][usize::from(target.is_64_bit())];
        let (view, ids) = match register.class {
            RegisterClass::Integer => (word, 0..count),
            RegisterClass::Vector => (View::V128, 0..count),
            RegisterClass::HalfVector => (View::V128, 0..0),
            RegisterClass::Mask => (View::Mask, 1..8),
        };
        let (class, id) = (class_of(view), register.id);
        let reg = ids.contains(&id).then(|| number(view.bank(), id));
        (RegisterName(Reg { class, id }).to_string(), reg)
    }

    fn clobber(preserved: RegSet) -> Clobber {
        convention::clobber_of_call(preserved)
    }

    /// First come those that no instruction insists on.
    fn global_registers(target: Target) -> &'static [PhysReg] {
        use super::registers::{BX, DI, R12, R13, R14, R15, SI};
        match target.c_convention() {
            Convention::Sysv64 => &[R15, R14, R13, R12, BX],
            Convention::Win64 => &[R15, R14, R13, R12, BX, DI, SI],
            _ => &[DI, SI, BX],
        }
    }

    #[inline]
    fn encode_slot(base: PhysReg, displacement: i32) -> u64 {
        FrameAddress::new(base.number(), displacement).0
    }

    /// A function that names System V may run on Windows, which has no red zone.
    #[inline(always)]
    fn red_zone(target: Target, signature: &Prototype) -> u32 {
        match (signature.convention, target.c_convention()) {
            (Convention::C | Convention::Jit, Convention::Sysv64)
                if signature.custom().is_none() =>
            {
                128
            }
            _ => 0,
        }
    }
}

impl Assemble<X86> for Assembler {
    #[inline]
    fn new(target: Target) -> Self {
        Self::new(target)
    }

    #[inline]
    fn target(&self) -> Target {
        self.target()
    }

    #[inline]
    fn section(&self) -> &Section<X86> {
        &self.section
    }

    #[inline]
    fn section_mut(&mut self) -> &mut Section<X86> {
        &mut self.section
    }

    #[inline]
    fn set_listing(&mut self, on: bool) {
        self.set_listing(on);
    }

    #[inline]
    fn finish_with(&mut self, complete: impl FnOnce(&mut Code, &Layout)) -> Result<Code, Error> {
        self.finish_with(complete)
    }
}
