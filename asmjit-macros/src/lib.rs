//! The macros `jit_fn!`, `jit!` and `field!`, and the derive `CStruct`. Use them through the
//! `asmjit` crate.
//!
//! The `driver` runs three stages: `parse` builds the tree of `ast`, `check` finds its mistakes,
//! and `expand` turns it into calls on the typed builder. They serve every instruction set, and
//! know one only as a `Dialect`, which has a folder of its own.

mod ast;
mod c_struct;
mod check;
mod class;
mod dialect;
mod driver;
mod errors;
mod expand;
#[cfg(test)]
mod fuzz;
mod parse;
mod resolve;
mod seen;
mod spelling;
mod tokens;
mod types;
mod unsuffixed;
mod vocabulary;
mod words;
mod x86;

// The documentation is on the re-exports in `asmjit`, where its examples can run.
#[allow(missing_docs)]
#[proc_macro]
pub fn jit_fn(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    driver::function(&x86::X86, input.into()).into()
}

#[allow(missing_docs)]
#[proc_macro]
pub fn jit(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    driver::fragment(&x86::X86, input.into()).into()
}

#[allow(missing_docs)]
#[proc_macro]
pub fn field(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    driver::field(&x86::X86, input.into()).into()
}

#[allow(missing_docs)]
#[proc_macro_derive(CStruct)]
pub fn c_struct(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    c_struct::derive(input.into()).into()
}
