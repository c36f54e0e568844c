//! Checks the terms of a memory operand, as far as their types are known.

use asmjit_table::x86::Kind;
use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::Result;
use syn::spanned::Spanned;

use super::kinds::class_kind;
use super::vocabulary::VOCABULARY;
use crate::ast::{Operand, See};
use crate::check::product::Product;
use crate::class::{Class, Pointee};
use crate::errors::{mistake, quoted, show};
use crate::seen::{Address, Place, Pointer, Seen};
use crate::types::atomic_content;

/// One summand of an address.
pub struct Term {
    pub negative: bool,
    /// Written as `abs(..)`.
    pub absolute: bool,
    /// Never empty.
    pub factors: Vec<Operand>,
}

/// The terms so far.
#[derive(Default)]
struct Sum {
    /// Variables, labels, constants and stack areas.
    places: usize,
    has_index: bool,
    has_fixed_base: bool,
    pointers: Vec<Pointer>,
    displacement: i128,
}

pub fn check(terms: &mut [Term], written: &TokenStream, see: See) -> Result<Address> {
    let mut address = Address::default();
    let mut sum = Sum::default();
    for term in terms.iter_mut() {
        add(term, &mut sum, &mut address, see)?;
    }
    // On 32 bits an absolute address may have its top bit set, so the emitter judges it.
    let is_relative = sum.places > 0 && !terms.iter().any(|term| term.absolute);
    if is_relative && !address.has_unknown_term && i32::try_from(sum.displacement).is_err() {
        return Err(mistake(
            written,
            format!(
                "the displacement {} does not fit in 32 signed bits",
                show(sum.displacement)
            ),
            "put it in a variable and use that as the index",
        ));
    }
    // In brackets, an array may be a table.
    let is_alone = terms.len() == 1;
    address
        .unsuffixed
        .take_if(|constant| !is_alone || constant.count > 1);
    address.pointer = sum.pointers.pop().filter(|_| sum.pointers.is_empty());
    Ok(address)
}

fn add(term: &mut Term, sum: &mut Sum, address: &mut Address, see: See) -> Result<()> {
    let is_product = term.factors.len() > 1;
    let mut atomic = None;
    let at = if term.absolute {
        Place::Number
    } else {
        Place::Address
    };
    let advice = &VOCABULARY.advice;
    let Product {
        place,
        number,
        literal,
    } = Product::of(&mut term.factors, at, see, advice)?;
    address.has_unknown_term |= number.is_none();
    let Some((factor, seen)) = place else {
        let value = number.unwrap_or(0);
        sum.displacement = sum.displacement.saturating_add(if term.negative {
            value.saturating_neg()
        } else {
            value
        });
        return Ok(());
    };
    let refuse = |what: String, help: &str| Err(mistake(&factor.tokens, what, help));
    let name = || quoted(&factor.tokens);
    if term.negative {
        return refuse(
            format!("an address cannot subtract `{}`", name()),
            "only a Rust integer can be subtracted; `neg` a copy of the variable and add that",
        );
    }
    let mut is_index = is_product && number != Some(1) && number.is_some();
    match seen {
        Seen::Variable(class, ty) => {
            check_class(factor, class, &ty)?;
            if let (Some(scale), Some(at)) = (number, literal) {
                check_scale(scale, at, factor)?;
            }
            match class {
                Class::Pointer { mutable, pointee } if !is_product => {
                    atomic = atomic_content(&ty);
                    sum.pointers.push(Pointer {
                        name: name(),
                        ty,
                        mutable: mutable || atomic.is_some(),
                        pointee: atomic.unwrap_or(pointee),
                    })
                }
                Class::Vector(_) => {
                    (address.vector_index, is_index) = (Some((class, factor.tokens.clone())), true)
                }
                _ => {}
            }
        }
        _ if is_product => {
            return refuse(
                format!("`{}` cannot be scaled", name()),
                "only a variable can be an index",
            );
        }
        _ if std::mem::replace(&mut sum.has_fixed_base, true) => {
            return refuse(
                format!(
                    "this address has a base already, so `{}` cannot be one",
                    name()
                ),
                &advice.address_shape(),
            );
        }
        Seen::Memory(base) => address.unsuffixed = base.unsuffixed,
        _ => {}
    }
    sum.places += 1;
    if sum.places > 2 {
        return refuse(
            format!(
                "`{}` is one too many: an address has one base and one index",
                name()
            ),
            "add two of them first, with `lea` or `add`",
        );
    }
    if is_index && std::mem::replace(&mut sum.has_index, true) {
        return refuse(
            format!(
                "this address has an index already, so `{}` cannot be one",
                name()
            ),
            &advice.address_shape(),
        );
    }
    // As in Rust, an atomic can be written through a `*const`, which is what `keep` gives.
    if let Some(Pointee::Scalar(content, _)) = atomic {
        let pointer = &mut term.factors[0].tokens;
        let content = Ident::new(content, pointer.span());
        pointer.extend(quote_spanned!(content.span()=> .cast::<*mut #content>()));
    }
    Ok(())
}

fn check_class(variable: &Operand, class: Class, ty: &str) -> Result<()> {
    let name = || quoted(&variable.tokens);
    let kind = class_kind(class);
    let help = match (class, kind) {
        (Class::Float(_), _) | (_, Kind::Mm | Kind::Mask) => {
            "a base or an index is a pointer, an `isize` or a `usize`".into()
        }
        (_, Kind::R8 | Kind::R16 | Kind::R32) => {
            let name = name();
            let widen = match (ty.starts_with('i'), kind) {
                (true, Kind::R32) => format!("let wide: isize; movsxd(wide, {name});"),
                (true, _) => format!("let wide: isize; movsx(wide, {name});"),
                (false, Kind::R32) => format!("let wide: usize; mov(wide.r32(), {name});"),
                (false, _) => format!("let wide: usize; movzx(wide, {name});"),
            };
            format!(
                "a base or an index is as wide as a pointer; declare it `usize`, or widen it: `{widen}`"
            )
        }
        _ => return Ok(()),
    };
    Err(mistake(
        &variable.tokens,
        format!(
            "`{}` has type `{ty}`, so it cannot be part of an address",
            name()
        ),
        help,
    ))
}

fn check_scale(scale: i128, at: &Operand, index: &Operand) -> Result<()> {
    if matches!(scale, 1 | 2 | 4 | 8) {
        return Ok(());
    }
    let index = quoted(&index.tokens);
    let help = match scale {
        3 | 5 | 9 => format!(
            "without a base, `[{index} + {index} * {}]` does it; else multiply first, with `imul`",
            scale - 1
        ),
        _ => format!("multiply `{index}` first, with `shl` or `imul`, or let it count bytes"),
    };
    Err(mistake(
        &at.tokens,
        format!("an index is scaled by 1, 2, 4 or 8, not by {scale}"),
        help,
    ))
}
