// What the macros and the look-up at generation time both say of operands that match no form.
//
// The core's build script copies this text into its crate, so that no program has to compile the
// tables a second time. It may therefore use nothing but `std`, and has no inner attributes.

use std::fmt::Display;

/// How many forms an error lists.
pub const MAX_FORMS: usize = 6;

/// `a`, `a or b`, `a, b or c`.
pub fn one_of<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() {
        last
    } else {
        format!("{} or {last}", items.join(", "))
    }
}

/// The spelt forms as a list, which is cut short if it is long.
pub fn abridge(mut forms: Vec<String>) -> String {
    if forms.len() > MAX_FORMS + 1 {
        let more = forms.split_off(MAX_FORMS).len();
        forms.push(format!("{more} more"));
    }
    one_of(forms)
}

/// `word` is no mnemonic.
pub fn no_instruction(word: impl Display) -> String {
    format!("there is no instruction `{word}`")
}

/// `counts` are the numbers of operands that would do, in order.
pub fn wrong_count(name: &str, counts: &[usize], given: usize) -> String {
    let takes = match counts {
        [0] => "no operands".into(),
        [1] => "1 operand".into(),
        _ => format!("{} operands", one_of(counts)),
    };
    format!("`{name}` takes {takes}, not {given}")
}

/// `given` has the operands' types.
pub fn no_form(name: &str, given: &[String]) -> String {
    format!("no form of `{name}` takes ({})", given.join(", "))
}

/// The advice for a wrong count or form. `are_all` says that the mnemonic has no other `forms`.
pub fn takes_forms(name: &str, forms: &str, are_all: bool) -> String {
    let here = if are_all { "" } else { " here" };
    format!("`{name}` takes {forms}{here}")
}

/// Memory without a width fits several forms.
pub fn open_width(name: &str) -> String {
    format!("nothing says how wide the memory of this `{name}` is")
}

/// A bare `[p]` is not as wide as its pointee. `bytes` are the widths that would fit.
pub fn wrong_pointee(name: &str, pointer: &str, pointee: impl Display, bytes: &[u8]) -> String {
    let (accessed, unit) = (one_of(bytes), if bytes == [1] { "byte" } else { "bytes" });
    format!("{pointer} points to `{pointee}`, but this `{name}` accesses {accessed} {unit}")
}

/// A store goes through a pointer of the type `ty`.
pub fn read_only(name: &str, pointer: &str, ty: &str) -> String {
    format!("`{name}` writes to memory, but {pointer} is a `{ty}`")
}
