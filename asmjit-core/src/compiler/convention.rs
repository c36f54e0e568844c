//! Calling conventions as data. One description serves the caller and the callee.

use std::ops::Deref;

use crate::abi::{Convention, DataModel, Family};
use crate::compiler::bank::{GENERAL, MASK, VECTOR};
use crate::regalloc::{Bank, ClobberId, PhysReg, RegSet};

/// The rules of one convention.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    /// The target's convention that it is, or whose preserved registers and alignment it starts
    /// from. Never `C` or `Jit`.
    pub convention: Convention,
    /// C compilers have it, so it has one result at most, and only C's types.
    pub is_c: bool,
    pub is_jit: bool,
    /// How structs and vectors travel.
    pub family: Family,
    pub model: DataModel,
    pub arguments: Registers,
    pub results: Registers,
    /// An argument's position picks its register, whatever the types before it. A variadic callee
    /// looks for floats in the integer registers too.
    pub positional: bool,
    /// An integer that is too wide for a register uses up their turns, though it is on the stack.
    pub wastes_turns: bool,
    /// So does a struct.
    pub structs_waste_turns: bool,
    /// The register that tells a variadic callee how many vector registers hold arguments.
    pub vector_count: Option<PhysReg>,
    /// For the target of an indirect call. It carries no argument.
    pub scratch: PhysReg,
    /// Those that would do as well, if it holds a global.
    pub spare: RegSet,
    /// For the prolog. It carries no argument.
    pub probe: PhysReg,
    /// The bytes that the caller leaves to the callee, below the stack arguments.
    pub shadow_space: u32,
    /// The alignment of the stack that a callee may count on.
    pub stack_alignment: u32,
    /// The callee pops all stack arguments.
    pub callee_pops: bool,
    /// The address for results in memory is on the stack, whatever registers are free.
    pub result_pointer_on_stack: bool,
    /// The callee pops that address, if it is on the stack.
    pub pops_result_pointer: bool,
    pub callee_saved: RegSet,
    /// What a call destroys. A custom convention gets one only in the function that calls.
    pub clobber: ClobberId,
    /// The size of a pointer, and of the smallest stack argument.
    pub word: u32,
}

/// `Rules` that are cheap to move.
#[derive(Clone, Debug)]
pub(crate) enum RulesRef {
    Fixed(&'static Rules),
    Made(Box<Rules>),
}

impl Deref for RulesRef {
    type Target = Rules;

    #[inline(always)]
    fn deref(&self) -> &Rules {
        match self {
            Self::Fixed(rules) => rules,
            Self::Made(rules) => rules,
        }
    }
}

/// The registers for arguments, or those for results, in the order that they are taken.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Registers {
    pub integers: RegList,
    pub vectors: RegList,
    pub masks: RegList,
    /// Otherwise a float is on the stack as an argument, and as a result the architecture carries
    /// it in its own way.
    pub takes_floats: bool,
}

impl Registers {
    /// The register of `bank` that comes after `taken` others.
    #[inline]
    pub fn get(&self, bank: Bank, taken: u32) -> Option<PhysReg> {
        match bank {
            GENERAL => self.integers.get(taken),
            VECTOR => self.vectors.get(taken),
            MASK => self.masks.get(taken),
            _ => None,
        }
    }
}

/// Up to 16 registers in an order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RegList([PhysReg; 16]);

impl RegList {
    pub const EMPTY: Self = Self([PhysReg::NONE; 16]);

    pub const fn new(registers: &[PhysReg]) -> Self {
        let mut list = Self::EMPTY;
        let (used, _) = list.0.split_at_mut(registers.len());
        used.copy_from_slice(registers);
        list
    }

    /// `count` registers with consecutive numbers.
    pub const fn run(first: PhysReg, count: usize) -> Self {
        let (mut list, mut k) = (Self::EMPTY, 0);
        while k < count {
            list.0[k] = PhysReg::new(first.index() + k);
            k += 1;
        }
        list
    }

    #[inline]
    pub fn get(&self, position: u32) -> Option<PhysReg> {
        let register = self.0.get(position as usize);
        register.copied().filter(|register| register.is_some())
    }
}
