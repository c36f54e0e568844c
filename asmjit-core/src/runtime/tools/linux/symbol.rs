//! The names that tools show for generated code.

use std::ops::Range;

use crate::Code;
use crate::code::FunctionInfo;

/// A named stretch of loaded code.
pub(super) struct Symbol {
    /// One line of text.
    pub name: String,
    pub addresses: Range<usize>,
}

/// A symbol for each function, in order; for code without functions, one for the whole.
pub(super) fn all(code: &Code, address: usize) -> Vec<Symbol> {
    if code.functions.is_empty() {
        return vec![Symbol {
            name: format!("jit_code_{address:x}"),
            addresses: address..address + code.bytes.len(),
        }];
    }
    let symbol = |function: &FunctionInfo| Symbol {
        name: name(function),
        addresses: address + function.range.start as usize..address + function.range.end as usize,
    };
    code.functions.iter().map(symbol).collect()
}

fn name(function: &FunctionInfo) -> String {
    if function.name.is_empty() {
        return function.default_name();
    }
    let mut name = String::new();
    for character in function.name.chars() {
        if character.is_control() {
            name.extend(character.escape_default());
        } else {
            name.push(character);
        }
    }
    name
}
