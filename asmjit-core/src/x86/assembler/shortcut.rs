//! The short way to encode: legacy and VEX forms, with no modifier and with plain operands.
//!
//! It reports no errors. Whatever it is unsure of, it leaves to the general way: each `try_` method
//! emits the instruction, or else does nothing and returns `false`.

use super::Assembler;
use super::cleared::BAD_ID_BITS_64;
use super::packed::Packed;
use super::write::{Fields, write};
use crate::Label;
use crate::code::{FixupValue, JumpKind};
use crate::error::Site;
use crate::x86::arch::X86;
use crate::x86::instruction::{Known, Operand, Overload, RegClass};
use crate::x86::table::{Pattern, Shortcut};

impl Assembler {
    /// Looks the overload's shortcuts up.
    #[inline(never)]
    fn try_packed(&mut self, overload: Overload, packed: Packed) -> bool {
        let fits = |shortcut: &Shortcut| packed.fits(shortcut, self.cleared.bad_id_bits);
        (overload.find_shortcut(self.cleared.mode, fits)).is_some_and(|shortcut| {
            self.cleared.has(shortcut.needs) && self.try_write(overload, shortcut, packed)
        })
    }

    /// The same on 64 bits, with the shortcuts as constants. It folds to a few instructions.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn try_known<K: Known<X86>>(&mut self, packed: Packed) -> bool {
        let shortcuts = const { &K::OVERLOAD.first_shortcuts(0) };
        // No loop: the optimiser would not unroll it early enough to fold it.
        macro_rules! try_each {
            ($($index:literal)*) => {$(
                let shortcut = &shortcuts[$index];
                if shortcut.is(Shortcut::IN_64) && packed.fits(shortcut, BAD_ID_BITS_64) {
                    return self.cleared.has_on_64_bits(shortcut.needs)
                        && self.try_write(K::OVERLOAD, shortcut, packed);
                }
            )*};
        }
        try_each!(0 1 2);
        false
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_write(&mut self, _overload: Overload, shortcut: &Shortcut, packed: Packed) -> bool {
        let Some(out) = self.section.buffer.window() else {
            return false;
        };
        let Shortcut { pattern, core, .. } = *shortcut;
        let len = write(out, shortcut, pattern, core, packed.fields(pattern));
        self.section.buffer.advance(len);
        #[cfg(all(feature = "check", debug_assertions))]
        self.verify_packed(len, _overload, packed);
        true
    }

    /// For a `Compiler` that does not list, and knows that the shortcut takes the fields. `core` and
    /// `pattern` are as for `write`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn try_fields(
        &mut self,
        shortcut: &Shortcut,
        pattern: Pattern,
        core: u32,
        fields: Fields,
    ) -> bool {
        let is_cleared = !pattern.has(Pattern::EXTENDED) || self.cleared.has(shortcut.needs);
        let Some(out) = self.section.buffer.window().filter(|_| is_cleared) else {
            return false;
        };
        let len = write(out, shortcut, pattern, core, fields);
        self.section.buffer.advance(len);
        true
    }

    /// A jump whose size `finish` chooses, if that is what the overload is. The label is its own.
    #[inline(always)]
    pub(crate) fn try_jump(&mut self, overload: Overload, to: u32, site: Option<Site>) -> bool {
        let shortcut = overload.find_shortcut(self.cleared.mode, |it| self.cleared.has(it.needs));
        shortcut.is_some_and(|shortcut| self.try_short_jump(overload, shortcut.opcode(), to, site))
    }

    #[inline]
    fn try_short_jump(
        &mut self,
        _overload: Overload,
        opcode: u8,
        to: u32,
        site: Option<Site>,
    ) -> bool {
        let has_room = self.section.has_room_for_jump();
        let Some(out) = self.section.buffer.window().filter(|_| has_room) else {
            return false;
        };
        (out[0], out[1]) = (opcode, 0);
        self.section.buffer.advance(2);
        (self.section).add_jump(JumpKind(opcode), 2, to, site);
        #[cfg(all(feature = "check", debug_assertions))]
        self.verify(
            2,
            _overload,
            &[Operand::Label(self.section.labels().label(to))],
        );
        true
    }

    /// The same for any label.
    #[inline(never)]
    fn try_jump_to(&mut self, overload: Overload, opcode: u8, to: Label, site: Site) -> bool {
        self.section.labels().owns(to)
            && self.try_short_jump(overload, opcode, to.0.index, Some(site))
    }

    /// On 64 bits, a call that has these bytes, and then the distance to the label of this index.
    #[inline(always)]
    pub(crate) fn try_call<const N: usize>(&mut self, opcode: &[u8; N], label: u32) -> bool {
        let mut field = self.section.position();
        let window = self.section.buffer.window();
        let Some(out) = window.filter(|_| self.cleared.has_on_64_bits(0)) else {
            return false;
        };
        out[..N].copy_from_slice(opcode);
        out[N..N + 4].fill(0);
        self.section.buffer.advance(N + 4);
        field.offset += N as u32;
        let value = FixupValue::Relative {
            label,
            addend: -4,
            field: 4,
        };
        self.section.add_fixup(field, value, None);
        true
    }

    /// `try_packed` or `try_jump`, for operands of any kind.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn try_operands(
        &mut self,
        overload: Overload,
        operands: &[Operand<'_>],
        site: Option<Site>,
    ) -> bool {
        #[cfg(all(feature = "check", debug_assertions))]
        let start = self.section.buffer.len();
        let emitted = match *operands {
            [Operand::Label(to)] => {
                self.section.labels().owns(to) && self.try_jump(overload, to.0.index, site)
            }
            _ => match Packed::of(operands, self.cleared.address_class) {
                Some(packed) => self.try_packed(overload, packed),
                None => false,
            },
        };
        #[cfg(all(feature = "check", debug_assertions))]
        if emitted {
            self.verify(self.section.buffer.len() - start, overload, operands);
        }
        emitted
    }

    /// `try_known` or `try_jump`, for operands whose types fix their variants.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn try_typed<K: Known<X86>>(
        &mut self,
        operands: &[Operand<'_>],
        site: Site,
    ) -> bool {
        #[cfg(all(feature = "check", debug_assertions))]
        let start = self.section.buffer.len();
        let emitted = match *operands {
            [Operand::Label(to)] => {
                let [shortcut, ..] = const { &K::OVERLOAD.first_shortcuts(0) };
                shortcut.is(Shortcut::IN_64)
                    && self.cleared.has_on_64_bits(shortcut.needs)
                    && self.try_jump_to(K::OVERLOAD, shortcut.opcode(), to, site)
            }
            _ => match Packed::of(operands, RegClass::R64) {
                Some(packed) => self.try_known::<K>(packed),
                None => false,
            },
        };
        #[cfg(all(feature = "check", debug_assertions))]
        if emitted {
            self.verify(self.section.buffer.len() - start, K::OVERLOAD, operands);
        }
        emitted
    }
}
