//! A function's convention and types, and what the fuzzer knows of conventions by itself.

use asmjit::abi::{Convention, CustomConvention, Prototype, Register, Type};
use asmjit::x86::{Reg32, RegMask, RegXmm, Target};

/// Registers, by the hardware's numbers.
#[derive(Clone, Debug, Default)]
pub struct Registers {
    pub general: Vec<u8>,
    pub vectors: Vec<u8>,
    pub masks: Vec<u8>,
}

impl Registers {
    /// The integer and vector registers that a convention can name.
    pub fn all(target: Target) -> Self {
        let count = if target.is_64_bit() { 16 } else { 8 };
        Self {
            general: (0..4).chain(6..count).collect(),
            vectors: (0..count).collect(),
            masks: Vec::new(),
        }
    }

    fn each(&self) -> impl Iterator<Item = Register> {
        let general = self.general.iter().map(|&id| Reg32::new(id).into());
        let vectors = self.vectors.iter().map(|&id| RegXmm::new(id).into());
        let masks = self.masks.iter().map(|&id| RegMask::new(id).into());
        general.chain(vectors).chain(masks)
    }
}

/// A convention that is built at run time.
#[derive(Clone, Debug)]
pub struct Custom {
    pub params: Registers,
    pub results: Registers,
    pub preserved: Registers,
    pub pops: bool,
    pub has_floats_of_base: bool,
}

/// How a function is called.
#[derive(Clone, Debug)]
pub struct Interface {
    /// The base of `custom`, if there is one.
    pub convention: Convention,
    pub custom: Option<Custom>,
    /// One is a `Type::Ptr`, and points at the program's memory.
    pub params: Vec<Type>,
    pub results: Vec<Type>,
}

/// The one signature that is declared and called through the typed builder, which can deliver a
/// result straight into a variable that already exists.
pub type Typed = fn(u32, *mut u8, f64) -> u32;
pub const TYPED_PARAMS: [Type; 3] = [Type::U32, Type::Ptr, Type::F64];

pub fn is_scalar(ty: Type) -> bool {
    !matches!(ty, Type::Xmm | Type::Ymm | Type::Zmm | Type::Mask)
}

impl Interface {
    pub fn in_c(params: &[Type], results: &[Type]) -> Self {
        Self {
            convention: Convention::C,
            custom: None,
            params: params.to_vec(),
            results: results.to_vec(),
        }
    }

    pub fn is_typed(&self) -> bool {
        (self.convention == Convention::C && self.is_c())
            && (self.params == TYPED_PARAMS && self.results == [Type::U32])
    }

    pub fn is_jit(&self) -> bool {
        self.convention == Convention::Jit && self.custom.is_none()
    }

    pub fn is_c(&self) -> bool {
        self.convention != Convention::Jit && self.custom.is_none()
    }

    /// Whether a float result of 32-bit code is on the x87 stack.
    pub fn returns_on_x87(&self) -> bool {
        self.convention != Convention::Jit
            && (self.custom.as_ref()).is_none_or(|custom| custom.has_floats_of_base)
    }

    /// The prototype, cut short after `count` parameters.
    pub fn prototype_up_to(&self, count: usize) -> Prototype {
        let params = self.params[..count].iter().copied();
        let prototype = Prototype::new(params, self.results.iter().copied());
        let Some(custom) = &self.custom else {
            return prototype.with_convention(self.convention);
        };
        let mut convention = CustomConvention::new(self.convention)
            .params(custom.params.each())
            .results(custom.results.each())
            .preserves(custom.preserved.each());
        if custom.pops {
            convention = convention.callee_pops();
        }
        if custom.has_floats_of_base {
            convention = convention.floats_as_in_base();
        }
        prototype.with_custom_convention(&convention)
    }

    pub fn prototype(&self) -> Prototype {
        self.prototype_up_to(self.params.len())
    }

    /// The integer and vector registers that the function need not preserve.
    pub fn destroyed(&self, target: Target) -> Registers {
        let mut all = Registers::all(target);
        let named = match self.convention {
            Convention::C | Convention::Jit => target.c_convention(),
            named => named,
        };
        let (general, vectors): (&[u8], &[u8]) = match (&self.custom, named) {
            (Some(custom), _) => (&custom.preserved.general, &custom.preserved.vectors),
            (_, Convention::Sysv64) => (&[3, 12, 13, 14, 15], &[]),
            (_, Convention::Win64) => (
                &[3, 6, 7, 12, 13, 14, 15],
                &[6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
            ),
            _ => (&[3, 6, 7], &[]),
        };
        all.general.retain(|id| !general.contains(id));
        all.vectors.retain(|id| !vectors.contains(id));
        all
    }
}
