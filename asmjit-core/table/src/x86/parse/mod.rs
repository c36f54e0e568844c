//! From the columns of a row to its forms. `rows/x86/README.md` describes the notation.

mod encoding;
mod facts;
mod operand;
mod row;
#[cfg(test)]
mod tests;

pub use row::Row;
