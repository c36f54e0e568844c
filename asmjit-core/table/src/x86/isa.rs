//! x86's answers to the shared table's questions.

use super::feature::Detection;
use super::form::{Field, Form, Scheme, Spelling, Trait};
use super::immediate;
use super::kind::Kind;
use super::parse::Row;
use crate::effect::Access;
use crate::isa::Isa;

/// x86 and x86-64.
#[derive(Debug)]
pub enum X86 {}

impl Isa for X86 {
    type Kind = Kind;
    type Form = Form;
    type Detection = Detection;

    const KEYWORDS: &[&str] = &["in", "loop"];

    fn parse(mnemonic: &'static str, columns: &str) -> Result<Vec<Form>, String> {
        Row::parse(mnemonic, columns)?.forms()
    }

    fn arity(form: &Form) -> usize {
        form.operands.len()
    }

    fn operand(form: &Form, at: usize) -> (&[Kind], Access) {
        let operand = &form.operands[at];
        (&operand.kinds, operand.access)
    }

    fn encodes(form: &Form, at: usize, value: i128) -> bool {
        immediate::fits(value, form, at)
    }

    fn length(form: &Form) -> u8 {
        let encoding = &form.encoding;
        let prefixes = match encoding.scheme {
            Scheme::Legacy => {
                u8::from(encoding.prefix != 0)
                    + u8::from(encoding.operand_size_16)
                    + u8::from(encoding.w)
                    + encoding.map.min(2)
            }
            Scheme::Vex if encoding.map == 1 && !encoding.w => 2,
            Scheme::Vex | Scheme::Xop => 3,
            Scheme::Evex => 4,
        };
        let mut modrm = encoding.modrm.is_some();
        let mut tail = u8::from(encoding.suffix.is_some());
        for operand in &form.operands {
            match operand.field {
                Field::Reg | Field::Rm | Field::RegAndRm | Field::Vsib(_) | Field::Sib => {
                    modrm = true
                }
                Field::Imm { bytes, .. } | Field::Rel(bytes) => tail += bytes,
                Field::Is4 => tail += 1,
                // Against ModRM with a 32-bit address, it saves a byte in 32-bit mode only.
                Field::Moffs if form.in_64 => tail += 3,
                _ => {}
            }
        }
        prefixes + 1 + u8::from(modrm) + tail
    }

    /// That of most of Intel's forms, and the smallest among equals.
    fn usual_arity(mnemonic: &str, forms: &[Form]) -> usize {
        match mnemonic {
            "imul" => return 2,
            "nop" => return 0,
            // These are also string instructions.
            "movsd" => return 2,
            "cmpsd" => return 3,
            "fxch" => return 1,
            // AVX2's gathers name their mask.
            name if name.starts_with("vpgather")
                || name.starts_with("vgather") && !name.contains("pf") =>
            {
                return 3;
            }
            _ => {}
        }
        let intel = forms.iter().filter(|form| form.spelling == Spelling::Intel);
        let arities = intel.map(|form| form.operands.len());
        let forms_with = |arity| arities.clone().filter(|&other| other == arity).count();
        arities
            .clone()
            .max_by_key(|&arity| (forms_with(arity), std::cmp::Reverse(arity)))
            .unwrap_or(0)
    }

    /// That holds for the general-purpose instructions that access their memory operand.
    fn checks_pointee(form: &Form) -> bool {
        use Kind::*;
        !form.traits.contains(&Trait::X87)
            && form.operands.iter().all(|operand| {
                operand.kinds.iter().all(|kind| match kind {
                    Mm | Xmm | Ymm | Zmm | Mask | St | Tile | Bound => false,
                    _ => !kind.is_memory() || operand.access != Access::None,
                })
            })
    }
}
