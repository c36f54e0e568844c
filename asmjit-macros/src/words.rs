//! The words of the language that look like mnemonics and are none.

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

const fn word(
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

pub const DIRECTIVES: [DirectiveWord; 15] = [
    word("bind", &["label"], Emitters::Both),
    word("align", &["bytes"], Emitters::Both),
    word("alloc", &["variable"], Emitters::Compiler),
    word("spill", &["variable"], Emitters::Compiler),
    word("undefined", &["variable"], Emitters::Compiler),
    word("jmp_table", &["index", "&labels"], Emitters::Compiler),
    word("db", &["&bytes"], Emitters::Assembler),
    word("dw", &["&words"], Emitters::Assembler),
    word("dd", &["&dwords"], Emitters::Assembler),
    word("dq", &["&qwords"], Emitters::Assembler),
    word("zeros", &["count"], Emitters::Assembler),
    word("align_data", &["bytes"], Emitters::Assembler),
    word("embed_address", &["label"], Emitters::Assembler),
    word("embed_distance", &["to", "from"], Emitters::Assembler),
    word("comment", &["text"], Emitters::Assembler),
];

/// Each with its operand, if it has one.
pub const MODIFIERS: [(&str, &str); 16] = [
    ("lock", ""),
    ("rep", ""),
    ("repne", ""),
    ("short", ""),
    ("sae", ""),
    ("round", "Rounding::Nearest"),
    ("mask", "k"),
    ("maskz", "k"),
    ("xacquire", ""),
    ("xrelease", ""),
    ("notrack", ""),
    ("bnd", ""),
    ("long", ""),
    ("vex", ""),
    ("evex", ""),
    ("unchecked", ""),
];

/// The modifiers whose names a program may use for functions of its own, also to start a statement.
const UNRESERVED: [&str; 4] = ["long", "vex", "evex", "unchecked"];

/// The calls that have a value, each with its number of arguments and how it is written.
pub const BUILTINS: [(&str, usize, &str); 5] = [
    ("label", 0, "label()"),
    ("labels", 1, "labels(count)"),
    ("constant", 1, "constant([1.0f32; 4])"),
    ("stack", 2, "stack(size, align)"),
    ("with", 1, "with(|c| ..)"),
];

pub fn directive(name: &str) -> Option<&'static DirectiveWord> {
    DIRECTIVES.iter().find(|directive| directive.name == name)
}

pub fn is_modifier(name: &str) -> bool {
    MODIFIERS.iter().any(|modifier| modifier.0 == name)
}

/// Whether a chain of calls that starts with `name` is an instruction, whatever follows.
pub fn is_reserved_modifier(name: &str) -> bool {
    is_modifier(name) && !UNRESERVED.contains(&name)
}

pub fn is_builtin(name: &str) -> bool {
    BUILTINS.iter().any(|builtin| builtin.0 == name)
}
