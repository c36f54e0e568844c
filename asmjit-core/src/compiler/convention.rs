//! Calling conventions as data. One description serves the caller and the callee.

use crate::abi::{Convention, Type};
use crate::compiler::bank::VECTOR;
use crate::regalloc::{ClobberId, PhysReg, RegSet};
use crate::view::View;

/// The rules of one convention.
#[derive(Debug)]
pub(crate) struct Rules {
    /// Never `C`, which stands for one of the others.
    pub convention: Convention,
    pub integer_arguments: &'static [PhysReg],
    pub vector_arguments: &'static [PhysReg],
    /// An argument's position picks its register, whatever the types before it. A variadic callee
    /// looks for floats in the integer registers too.
    pub positional: bool,
    /// The register that tells a variadic callee how many vector registers hold arguments.
    pub vector_count: Option<PhysReg>,
    /// For an integer result, and for its high half if it takes two.
    pub integer_results: [PhysReg; 2],
    /// Without one, the architecture carries a float result in its own way.
    pub vector_result: Option<PhysReg>,
    /// The bytes that the caller leaves to the callee, below the stack arguments.
    pub shadow_space: u32,
    /// The alignment of the stack that a callee may count on.
    pub stack_alignment: u32,
    pub callee_pops: bool,
    pub callee_saved: RegSet,
    /// What a call destroys.
    pub clobber: ClobberId,
    /// The size of a pointer, and of the smallest stack argument.
    pub word: u32,
}

impl Rules {
    pub fn returns_in_register(&self, ty: Type) -> bool {
        View::of(ty).bank() != VECTOR || self.vector_result.is_some()
    }
}

/// Where an argument travels.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Register(PhysReg),
    /// This far above the stack pointer at the call.
    Stack(u32),
}

/// Hands out the places of a list of arguments.
pub(crate) struct Places {
    rules: &'static Rules,
    integers: usize,
    pub vectors: u8,
    /// The stack space so far.
    pub stack_bytes: u32,
}

impl Places {
    #[inline]
    pub fn new(rules: &'static Rules) -> Self {
        Self {
            rules,
            integers: 0,
            vectors: 0,
            stack_bytes: rules.shadow_space,
        }
    }

    #[inline]
    pub fn next(&mut self, ty: Type) -> Place {
        let rules = self.rules;
        let words = 1 + u32::from(rules.word == 4 && View::of(ty).bytes(false) == 8);
        let float = matches!(ty, Type::F32 | Type::F64);
        let register = match float {
            true => rules.vector_arguments.get(usize::from(self.vectors)),
            false => rules.integer_arguments.get(self.integers),
        };
        // As in gcc and rustc, a 64-bit integer takes the turn of two 32-bit registers, unused.
        if !float || rules.positional {
            self.integers += words as usize;
        }
        if float || rules.positional {
            self.vectors = (rules.vector_arguments.len() as u8).min(self.vectors + 1);
        }
        match register {
            Some(&register) if words == 1 => Place::Register(register),
            _ => {
                self.stack_bytes += words * rules.word;
                Place::Stack(self.stack_bytes - words * rules.word)
            }
        }
    }

    /// The integer register of the latest position, in a positional convention.
    pub fn integer_of_position(&self) -> Option<PhysReg> {
        let latest = self.rules.integer_arguments.get(self.integers - 1);
        latest.copied()
    }
}
