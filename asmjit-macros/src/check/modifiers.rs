//! Checks the modifiers' words, whatever instruction or directive they stand in front of.

use syn::Result;

use crate::ast::Call;
use crate::dialect::Dialect;
use crate::errors::{in_backticks, mistake};
use crate::spelling::nearest;
use crate::vocabulary::Vocabulary;
use crate::words::ModifierWord;

/// What to say of an `unchecked` that is out of place.
pub const UNCHECKED_HELP: &str = "`unchecked` is only for `unchecked().jmp_table(index, &labels)`";

pub fn check_words(modifiers: &[Call], dialect: &dyn Dialect) -> Result<()> {
    let mut earlier = Vec::<&ModifierWord>::new();
    for modifier in modifiers {
        let word = look_up(modifier, dialect)?;
        for rival in &earlier {
            let help = match rival.group == word.group {
                true => Some("keep one of them"),
                false => dialect.modifier_conflict(rival.name, word.name),
            };
            if let Some(help) = help {
                let what = format!("`{}` cannot follow `{}`", word.name, rival.name);
                return Err(mistake(&modifier.name, what, help));
            }
        }
        earlier.push(word);
    }
    Ok(())
}

/// Whether it is a modifier's name with no operand.
pub fn is_bare(call: &Call, vocabulary: &Vocabulary) -> bool {
    call.operands.is_empty() && vocabulary.modifier(&call.name.to_string()).is_some()
}

/// The modifiers that `word` may be a slip for.
pub fn similar(word: &str, vocabulary: &Vocabulary) -> Vec<&'static str> {
    nearest(word, vocabulary.modifiers().map(|known| known.name))
}

fn look_up(modifier: &Call, dialect: &dyn Dialect) -> Result<&'static ModifierWord> {
    let (name, vocabulary) = (&modifier.name, dialect.vocabulary());
    let text = name.to_string();
    let Some(word) = vocabulary.modifier(&text) else {
        let help = match &similar(&text, vocabulary)[..] {
            [] if dialect.is_mnemonic(&text) => format!(
                "modifiers go in front of the mnemonic: `{}`",
                vocabulary.advice.modified
            ),
            [] => format!(
                "a modifier is one of {}",
                in_backticks(vocabulary.modifiers().map(|known| known.name))
            ),
            similar => format!("did you mean {}?", in_backticks(similar)),
        };
        return Err(mistake(name, format!("`{name}` is not a modifier"), help));
    };
    let example = word.operand;
    if modifier.operands.len() != usize::from(!example.is_empty()) {
        let count = if example.is_empty() {
            "no operands"
        } else {
            "one operand"
        };
        return Err(mistake(
            name,
            format!("`{name}` takes {count}"),
            format!("write `{name}({example})`"),
        ));
    }
    Ok(word)
}
