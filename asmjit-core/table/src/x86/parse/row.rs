//! Expands a row over schemes, vector lengths, operand sizes, modes and spellings.

use super::encoding::{Template, Variant};
use super::facts::Facts;
use super::operand::{Pattern, Presence, Widths};
use crate::effect::Access;
use crate::feature;
use crate::isa::OperandKind;
use crate::source::Result;
use crate::x86::feature::features;
use crate::x86::form::{
    Encoding, Field, Form, FormOperand, HiddenRegister, Scheme, Spelling, Trait,
};
use crate::x86::kind::Kind;

/// A row whose textual choices are made.
pub struct Row<'a> {
    mnemonic: &'static str,
    operands: Vec<Pattern<'a>>,
    template: Template<'a>,
    /// For all schemes, or for each.
    features: Vec<&'a str>,
    facts: Facts,
}

impl<'a> Row<'a> {
    /// Parses the columns after the mnemonics.
    pub fn parse(mnemonic: &'static str, columns: &'a str) -> Result<Self> {
        let (operands, encoding, features, facts) = match columns.split('|').collect::<Vec<_>>()[..]
        {
            [operands, encoding, features] => (operands, encoding, features, ""),
            [operands, encoding, features, facts] => (operands, encoding, features, facts),
            _ => return Err("a row has four or five columns".into()),
        };
        let template = Template::parse(encoding)?;
        let features: Vec<_> = features.split(';').collect();
        let schemes = template.variants.last().map_or(0, |last| last.position + 1);
        if features.len() != 1 && features.len() != schemes {
            return Err(format!(
                "{} sets of features for {schemes} schemes",
                features.len()
            ));
        }
        let operands = operands.split_ascii_whitespace().map(Pattern::parse);
        Ok(Self {
            mnemonic,
            operands: operands.collect::<Result<_>>()?,
            facts: Facts::parse(facts, template.encoding.opcode)?,
            template,
            features,
        })
    }

    pub fn forms(&self) -> Result<Vec<Form>> {
        let mut ranges = self.operands.iter().filter_map(Pattern::sizes);
        let sizes = ranges.next().unwrap_or(&[0]);
        if ranges.any(|other| other != sizes) {
            return Err("the operands range over different sizes".into());
        }
        let by_mode = self.facts.counted || self.operands.iter().any(Pattern::depends_on_mode);
        let natives: &[u8] = if by_mode { &[4, 8] } else { &[0] };

        let mut forms = Vec::new();
        for &variant in &self.template.variants {
            for &size in sizes {
                for &native in natives {
                    let mut form = self.form(variant, size, native)?;
                    form.encoding.opcode += u8::from(sizes[0] == 1 && size > 1);
                    if form.in_32 || form.in_64 {
                        self.add_spellings(form, native, &mut forms);
                    }
                }
            }
        }
        if forms.is_empty() {
            return Err("no mode has it".into());
        }
        Ok(forms)
    }

    /// The form with all of the row's operands. `size` and `native` are 0 where the row has none.
    fn form(&self, variant: Variant, size: u8, native: u8) -> Result<Form> {
        let facts = &self.facts;
        let mut encoding = Encoding {
            scheme: variant.scheme,
            length: variant.length,
            ..self.template.encoding
        };
        encoding.operand_size_16 |= size == 2;
        encoding.w |= size == 8 && !facts.defaults_to_64;
        encoding.w |= variant.scheme == Scheme::Evex && self.template.evex_w;

        let widths = Widths {
            operand: match size {
                0 if encoding.operand_size_16 => 2,
                0 if encoding.w => 8,
                0 => native,
                _ => size,
            },
            native,
            vector: if variant.is_vector {
                16 << variant.length
            } else {
                0
            },
        };
        let operands = self.operands(variant.scheme, widths)?;
        let kinds = || operands.iter().flat_map(|operand| &operand.kinds);

        if variant.scheme != Scheme::Evex {
            encoding.disp8_scale = 0;
        } else if encoding.disp8_scale == 0 {
            let memory = kinds().find(|kind| kind.is_memory() && !kind.is_broadcast());
            encoding.disp8_scale = memory.map_or(1, |kind| kind.bytes().max(1));
        }

        let is_legacy = variant.scheme == Scheme::Legacy;
        let needs_64 = size == 8
            || native == 8
            || encoding.address_size == 64
            || (is_legacy && encoding.w)
            || operands.iter().any(|operand| operand.kinds[0] == Kind::R64);
        let needs_32 =
            native == 4 || encoding.address_size == 16 || (facts.defaults_to_64 && size == 4);

        let mut traits = facts.traits.clone();
        traits.retain(|&fact| applies(fact, variant));
        let has = |wanted| kinds().any(|&kind| kind == wanted);
        if is_legacy && has(Kind::M128) && has(Kind::Xmm) && !facts.unaligned {
            traits.push(Trait::Aligned);
        }

        Ok(Form {
            mnemonic: self.mnemonic,
            operands,
            spelling: Spelling::Intel,
            hidden: Vec::new(),
            encoding,
            in_32: facts.in_32 && !needs_64,
            in_64: facts.in_64 && !needs_32,
            features: self.features(variant)?,
            flags_read: facts.flags_read,
            flags_written: facts.flags_written,
            flow: facts.flow,
            traits,
        })
    }

    fn operands(&self, scheme: Scheme, widths: Widths) -> Result<Vec<FormOperand>> {
        let operands = self.operands.iter().map(|pattern| pattern.resolve(widths));
        let mut operands = operands.collect::<Result<Vec<_>>>()?;
        if scheme != Scheme::Evex {
            for operand in &mut operands {
                operand.kinds.retain(|kind| !kind.is_broadcast());
                if operand.kinds.is_empty() || operand.kinds.contains(&Kind::Zmm) {
                    return Err("an operand needs EVEX".into());
                }
            }
        }

        let mut placed: Vec<_> = operands.iter_mut().collect();
        placed.retain(|operand| matches!(operand.field, Field::Rm | Field::Vsib(_) | Field::Sib));
        let can_be_memory = |operand: &FormOperand| operand.kinds.iter().any(|k| k.is_memory());
        let memory = placed.iter().position(|operand| can_be_memory(operand));
        let fields = self.template.layout.fields(placed.len(), memory)?;
        for (operand, field) in placed.into_iter().zip(fields) {
            match field {
                Field::Rm => {}
                _ if can_be_memory(operand) => return Err("two operands can be memory".into()),
                Field::Vvvv | Field::Is4 if scheme == Scheme::Legacy => {
                    return Err("too many operands for a legacy encoding".into());
                }
                _ => operand.field = field,
            }
        }
        Ok(operands)
    }

    fn features(&self, variant: Variant) -> Result<Vec<usize>> {
        let text = self
            .features
            .get(variant.position)
            .unwrap_or(&self.features[0]);
        let names = text
            .split_ascii_whitespace()
            .map(|word| match word.split_once('>') {
                Some((narrow, _)) if variant.length == 0 => narrow,
                Some((_, wide)) => wide,
                None => word,
            });
        let is_short = variant.scheme == Scheme::Evex && variant.is_vector && variant.length < 2;
        names
            .chain(is_short.then_some("Avx512Vl"))
            .filter(|name| !name.is_empty())
            .map(|name| feature::position(name, features()))
            .collect()
    }

    /// Adds Intel's spelling of `full`, and those that name its implicit registers.
    fn add_spellings(&self, full: Form, native: u8, forms: &mut Vec<Form>) {
        let has_explicit = self
            .operands
            .iter()
            .any(|p| p.presence == Presence::Explicit);
        let explicit = has_explicit.then(|| self.spell(full.clone(), Spelling::Explicit));
        forms.push(self.spell(full, Spelling::Intel));
        let Some(mut explicit) = explicit else { return };

        if let Some(kind) = Kind::general(native).filter(|_| self.facts.counted) {
            forms.push(with_count(explicit.clone(), kind));
            // A prefix would use a register that this spelling does not name.
            (explicit.traits).retain(|fact| !matches!(fact, Trait::Rep | Trait::Repne));
        }
        forms.push(explicit);
    }

    /// Hides the operands that `spelling` does not have.
    fn spell(&self, mut form: Form, spelling: Spelling) -> Form {
        for (operand, pattern) in std::mem::take(&mut form.operands)
            .into_iter()
            .zip(&self.operands)
        {
            match (pattern.presence, spelling, operand.fixed) {
                (Presence::Never, _, Some(id))
                | (Presence::Explicit, Spelling::Intel, Some(id)) => {
                    let (kind, access) = (operand.kinds[0], operand.access);
                    form.hidden.push(HiddenRegister { kind, id, access });
                }
                _ => form.operands.push(operand),
            }
        }
        form.spelling = if self.facts.is_explicit {
            Spelling::Explicit
        } else {
            spelling
        };
        form
    }
}

/// Whether a fact of the row holds for this scheme and length.
fn applies(fact: Trait, variant: Variant) -> bool {
    let is_evex = variant.scheme == Scheme::Evex;
    match fact {
        Trait::Mask | Trait::Zeroing | Trait::ConsumesMask | Trait::MaskSelects => is_evex,
        Trait::Sae | Trait::Rounding => is_evex && (!variant.is_vector || variant.length == 2),
        _ => true,
    }
}

/// A string instruction with its repeat count as the last operand.
fn with_count(mut form: Form, kind: Kind) -> Form {
    for operand in &mut form.operands {
        // The count may be zero.
        if operand.access == Access::Write {
            operand.access = Access::MaybeWrite;
        }
    }
    form.operands.push(FormOperand {
        kinds: vec![kind],
        access: Access::ReadWrite,
        field: Field::Implied,
        fixed: Some(1),
        implicit: true,
    });
    form.traits.push(Trait::NeedsRep);
    form
}
