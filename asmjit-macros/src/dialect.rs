//! What an instruction set supplies to the macros.

use syn::parse::ParseStream;
use syn::{BinOp, Result};

use crate::ast::{Instruction, Memory};
use crate::class::Class;
use crate::resolve::Context;
use crate::seen::Address;
use crate::vocabulary::Vocabulary;

/// The language of one instruction set: its words, its operands and its table.
///
/// It is used as a trait object, so the stages are compiled once however many dialects there are.
pub trait Dialect {
    fn vocabulary(&self) -> &'static Vocabulary;

    fn is_mnemonic(&self, name: &str) -> bool;

    /// Reads a memory operand. `None`, with nothing read, if the operand is of another kind.
    fn parse_memory(&self, input: ParseStream) -> Result<Option<Box<dyn Memory>>>;

    /// Holds an instruction against the table, and fills in its `method` and `literal`.
    ///
    /// The dialect looks at the operands itself, so it may give any Rust expression a meaning.
    fn check_instruction(&self, instruction: &mut Instruction, context: &Context) -> Result<()>;

    /// Whether a chain of calls is a modified instruction, where its first name does not tell.
    /// `misuses_variable`: as Rust, it would need a JIT variable's value.
    fn is_instruction(
        &self,
        chain: &Instruction,
        misuses_variable: bool,
        context: &Context,
    ) -> bool;

    /// What to do about two modifiers of different groups, if they cannot stand together.
    fn modifier_conflict(&self, one: &str, other: &str) -> Option<&'static str>;

    /// How to convert the variable `name`, if its class cannot stand for the `wanted` one.
    fn conversion(&self, name: &str, given: Class, wanted: Class) -> Option<String>;

    /// What is amiss and what to do, if the memory `text` cannot be loaded as the type `ty`.
    fn load_mismatch(
        &self,
        text: &str,
        address: &Address,
        class: Class,
        ty: &str,
    ) -> Option<(String, String)>;

    /// The mnemonic that does what `=`, or an operator such as `+=`, does in Rust.
    fn assignment(&self, operator: Option<&BinOp>, class: Class, is_signed: bool)
    -> Option<String>;
}
