//! Generates `Mnemonic`, and the tables that only a look-up at generation time links.

use asmjit_table::x86::{Kind, Table};

use crate::look_up;
use crate::output::write;

const DOCS: &str = r#"
/// An instruction's name as a value, for [`Emitter::emit`](super::Emitter::emit).
///
/// A variant is the mnemonic with a capital, and with one for each `_`: `Add`, `VcmpeqUqps`. It
/// covers every number of operands. `FromStr` takes the name in either case, and `Display` gives it
/// in lower case.
///
/// ```
/// use asmjit::x86::Mnemonic;
///
/// assert_eq!("vaddps".parse::<Mnemonic>()?, Mnemonic::Vaddps);
/// assert_eq!(Mnemonic::Cmpxchg16b.to_string(), "cmpxchg16b");
/// # Ok::<(), asmjit::Error>(())
/// ```"#;

pub fn generate(table: &Table) {
    write("mnemonic.rs", look_up::mnemonics(table, DOCS));
    write("overload_facts", look_up::facts(table));
    write("kind_names", Kind::ALL.map(Kind::name).join(" "));
}
