//! Packs the opcode table for the run time's encoder.

mod recipes;
#[allow(dead_code, reason = "only the run time reads records")]
#[path = "../../../src/x86/table/records.rs"]
mod records;
#[allow(dead_code, reason = "only the run time reads records")]
#[path = "../../../src/x86/table/shortcut.rs"]
mod shortcut;
mod shortcuts;

use asmjit_table::x86::{Form, Kind, Table};

use self::records::{Field, FormEntry, Listed, OverloadEntry, Recipe, Scheme};
use self::shortcut::{Class, ImmediateField};
use crate::features::needs_source;
use crate::names;
use crate::output::write;
use crate::pack::{Array, Interned, narrow};

pack_bytes!(Scheme, Field, ImmediateField, Listed, Class);

/// Writes `encoder.rs`, the arrays that it includes, and `needs.rs`.
pub fn generate(table: &Table) {
    let (mut overloads, mut forms) = (Array::default(), Array::default());
    let (mut recipes, mut slots) = (Array::default(), Array::default());
    let (mut shortcuts, mut first_shortcuts) = (Array::default(), Array::default());
    let mut needs = Interned::default();
    let mut kinds = Vec::<Kind>::new();
    let mut kind_lists = std::collections::HashMap::new();
    needs.index_of(Vec::new());

    for mnemonic in &table.mnemonics {
        let of_form = |form: &Form| {
            let mut features = form.features.clone();
            features.sort_unstable();
            let needs = needs.index_of(features);
            let needs = needs.try_into().expect("too many sets of features");
            let slots = slots.share(&recipes::slots(mnemonic, form));
            recipes::recipe(table, mnemonic, form, slots, needs)
        };
        let of_forms: Vec<_> = mnemonic.forms.iter().map(of_form).collect();
        let entry = |&recipe: &Recipe| FormEntry {
            recipe: recipes.share(&[Recipe {
                opcode: 0,
                needs: 0,
                ..recipe
            }]),
            opcode: recipe.opcode,
            needs: recipe.needs,
        };
        let entries: Vec<_> = of_forms.iter().map(entry).collect();

        for (number, overload) in mnemonic.overloads.iter().enumerate() {
            let own: Vec<_> = overload.forms.iter().map(|&k| entries[k]).collect();
            let chain = shortcuts::of_overload(table, mnemonic, number, &of_forms);
            first_shortcuts.push(&shortcuts.share(&chain));
            overloads.push(&OverloadEntry {
                forms: forms.share(&own),
                kinds: *kind_lists.entry(&overload.kinds).or_insert_with(|| {
                    kinds.extend(&overload.kinds);
                    narrow(kinds.len() - overload.kinds.len())
                }),
                form_count: own.len().try_into().expect("too many forms"),
                arity: overload.kinds.len() as u8,
            });
        }
    }

    let arrays = [
        ("OVERLOADS", "OverloadEntry", overloads),
        ("FORMS", "FormEntry", forms),
        ("RECIPES", "Recipe", recipes),
        ("SLOTS", "Slot", slots),
        ("FIRST_SHORTCUTS", "u16", first_shortcuts),
        ("SHORTCUTS", "Shortcut", shortcuts),
    ];
    let source = kind_source(&kinds) + &names::source(table, "") + &names::declare("", arrays);
    write("encoder.rs", source);
    let needs = needs_source(table, &needs.into_values());
    write("needs.rs", needs);
}

/// `Kind`, and the array of overloads' kinds.
fn kind_source(lists: &[Kind]) -> String {
    let variants: String = Kind::ALL.iter().map(|kind| format!("{kind:?}, ")).collect();
    let items: String = lists.iter().map(|k| format!("Kind::{k:?}, ")).collect();
    let count = lists.len();
    format!(
        "/// The class and width of an operand. Registers come before `Imm`.\n\
         #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]\n\
         pub(crate) enum Kind {{ {variants} }}\n\
         static KINDS: [Kind; {count}] = [{items}];\n"
    )
}
