//! The words that look like mnemonics and are none, as far as every dialect has them.

/// A statement that calls the emitter's method of the same name.
pub struct DirectiveWord {
    pub name: &'static str,
    /// Its operands, as the manual names them.
    pub operands: &'static [&'static str],
    pub emitters: Emitters,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Emitters {
    Both,
    Compiler,
    Assembler,
}

pub const fn word(
    name: &'static str,
    operands: &'static [&'static str],
    emitters: Emitters,
) -> DirectiveWord {
    DirectiveWord {
        name,
        operands,
        emitters,
    }
}

pub const DIRECTIVES: [DirectiveWord; 11] = [
    word("bind", &["label"], Emitters::Both),
    word("align", &["bytes"], Emitters::Both),
    word("alloc", &["variable"], Emitters::Compiler),
    word("spill", &["variable"], Emitters::Compiler),
    word("undefined", &["variable"], Emitters::Compiler),
    word("jmp_table", &["index", "&labels"], Emitters::Compiler),
    word("zeros", &["count"], Emitters::Assembler),
    word("align_data", &["bytes"], Emitters::Assembler),
    word("embed_address", &["label"], Emitters::Assembler),
    word("embed_distance", &["to", "from"], Emitters::Assembler),
    word("comment", &["text"], Emitters::Assembler),
];

/// A call that may stand in front of an instruction or a directive.
pub struct ModifierWord {
    pub name: &'static str,
    /// An example of its operand; empty if it has none.
    pub operand: &'static str,
    /// An instruction takes one modifier of each group.
    pub group: &'static str,
    /// A chain of calls that starts with it is an instruction, whatever follows. A program may use
    /// the other names for functions of its own.
    pub is_reserved: bool,
}

pub static UNCHECKED: ModifierWord = ModifierWord {
    name: "unchecked",
    operand: "",
    group: "unchecked",
    is_reserved: false,
};

/// The calls that have a value, each with its number of arguments and how it is written.
pub const BUILTINS: [(&str, usize, &str); 5] = [
    ("label", 0, "label()"),
    ("labels", 1, "labels(count)"),
    ("constant", 1, "constant([1.0f32; 4])"),
    ("stack", 2, "stack(size, align)"),
    ("with", 1, "with(|c| ..)"),
];

pub fn is_builtin(name: &str) -> bool {
    BUILTINS.iter().any(|builtin| builtin.0 == name)
}
