//! Generates the registers that each overload changes, which only `raw` links.

use asmjit_table::x86::{Field, Flow, Form, Kind, Table, Trait};

use crate::output::write;

/// What a callee of any C convention may change: all but `rbx`, `rsp`, `rbp` and `r12` to `r15`.
const CALLER_SAVED: u16 = 0x0FC7;
/// `rax`, `rcx`, `rdx`, `rsi` and `rdi`, in which instructions that the table only marks as
/// clobbering give their results.
const RESULTS: u16 = 0x00C7;

#[derive(Debug, Default, PartialEq)]
struct Writes {
    operands: u8,
    general: u16,
    vectors: u32,
    masks: bool,
    mmx: bool,
    jumps: bool,
    calls: bool,
}

pub fn generate(table: &Table) {
    let (mut distinct, mut indices) = (Vec::new(), Vec::new());
    for mnemonic in table.mnemonics.iter() {
        for overload in &mnemonic.overloads {
            let mut writes = Writes::default();
            (mnemonic.forms_of(overload)).for_each(|form| writes.add(form));
            let index = distinct.iter().position(|known| *known == writes);
            let index = index.unwrap_or_else(|| {
                distinct.push(writes);
                distinct.len() - 1
            });
            indices.push(u8::try_from(index).expect("a byte tells them apart"));
        }
    }
    write("writes.rs", format!("{distinct:?}"));
    write("writes_of", indices);
}

impl Writes {
    fn add(&mut self, form: &Form) {
        for (at, operand) in form.operands.iter().enumerate() {
            self.operands |= u8::from(operand.access.writes()) << at;
        }
        for hidden in form.hidden.iter().filter(|hidden| hidden.access.writes()) {
            match hidden.kind {
                Kind::R8 | Kind::R16 | Kind::R32 | Kind::R64 => self.general |= 1 << hidden.id,
                Kind::Xmm => self.vectors |= 1 << hidden.id,
                _ => {}
            }
        }
        self.jumps |= form.flow != Flow::Next
            && (form.operands.iter()).any(|operand| matches!(operand.field, Field::Rel(_)));
        self.mmx |= form.has(Trait::X87);
        self.masks |= form.has(Trait::RegisterGroup);
        let starts = |prefixes: &[&str]| prefixes.iter().any(|p| form.mnemonic.starts_with(p));
        if form.flow == Flow::Call {
            (self.calls, self.general) = (true, CALLER_SAVED);
            (self.vectors, self.masks, self.mmx) = (!0, true, true);
        }
        if !form.has(Trait::Clobbers) || form.has(Trait::X87) || starts(&["push", "pop"]) {
            return;
        }
        if starts(&["fxrstor", "xrstor"]) {
            (self.vectors, self.masks, self.mmx) = (!0, true, true);
        } else if starts(&["vzero", "encodekey", "aes"]) {
            self.vectors |= 0xFFFF;
        } else if starts(&["emms", "femms"]) {
            self.mmx = true;
        } else if starts(&["syscall", "int"]) {
            // Every system puts its result in `rax`.
            self.general |= 1;
        } else {
            self.general |= RESULTS;
        }
    }
}
