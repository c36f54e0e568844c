//! The fast way to encode: legacy and VEX forms, with no modifier and with plain operands.
//!
//! It reports no errors. Whatever it is unsure of, it leaves to the general encoder.

use super::Assembler;
use crate::Label;
use crate::code::{JumpKind, WINDOW};
use crate::error::Site;
use crate::x86::Target;
use crate::x86::instruction::{Known, Overload, RegClass};
use crate::x86::table::{FIRST_SHORTCUTS, OVERLOAD_COUNT, SHORTCUTS, Shortcut};

const BAD_ID_BITS_64: u32 = 0xF0F0_F0F0;

/// What shortcuts may do without asking.
pub(super) struct Cleared {
    /// `mode` for the sets of features that the general encoder has found and recorded, and 0 for
    /// the others. There are none while it lists.
    needs: [u8; 256],
    /// 32 or 64.
    mode: u8,
    /// The bits that no register number has in this mode, in each byte.
    bad_id_bits: u32,
    address_class: RegClass,
    first_shortcuts: &'static [u16; OVERLOAD_COUNT],
}

impl Cleared {
    pub fn new(target: Target, is_listing: bool) -> Self {
        let (mode, bad_id_bits, address_class) = match target.is_64_bit() {
            true => (64, BAD_ID_BITS_64, RegClass::R64),
            false => (32, 0xF8F8_F8F8, RegClass::R32),
        };
        let mut needs = [0; 256];
        needs[0] = if is_listing { 0 } else { mode };
        Self {
            needs,
            mode,
            bad_id_bits,
            address_class,
            first_shortcuts: &FIRST_SHORTCUTS[usize::from(target.is_64_bit())],
        }
    }

    #[inline]
    pub fn has(&self, needs: u8) -> bool {
        self.needs[usize::from(needs)] != 0
    }

    pub fn add(&mut self, needs: u8) {
        self.needs[usize::from(needs)] = self.mode;
    }
}

/// The number of `rsp`, which as an index means that there is none.
pub(super) const NO_INDEX: u8 = 4;

/// The upper five bits of an address's SIB byte, and in the lowest whether it has an index.
#[derive(Clone, Copy)]
pub(super) struct Indexing(u8);

impl Indexing {
    pub const NONE: Self = Self(NO_INDEX << 3);

    /// `scale` is 1, 2, 4 or 8.
    #[inline(always)]
    pub fn new(index: u8, scale: u8) -> Self {
        Self((scale.trailing_zeros() as u8) << 6 | (index & 7) << 3 | 1)
    }

    #[inline(always)]
    pub fn has_index(self) -> bool {
        self.0 & 1 != 0
    }

    pub fn scale(self) -> u8 {
        1 << (self.0 >> 6)
    }
}

/// The operands of a plain instruction: up to three registers, one of which may be the base of an
/// address of the usual class, and one immediate.
#[derive(Clone, Copy, Default)]
pub(crate) struct Packed {
    /// As a `Shortcut` takes them.
    pub(super) ids: u32,
    pub(super) memory: Option<(Indexing, i32)>,
    pub immediate: Option<i64>,
}

impl Packed {
    /// Sets the register, or the address's base, at one of the first three places.
    #[inline]
    pub fn set_register(&mut self, place: u8, id: u8) {
        self.ids |= u32::from(id) << (8 * (place % 4));
    }

    #[inline]
    pub fn replace_register(&mut self, place: u8, id: u8) {
        self.ids &= !(0xFF << (8 * (place % 4)));
        self.set_register(place, id);
    }

    /// Adds an address without an index.
    #[inline]
    pub fn set_memory(&mut self, displacement: i32) {
        self.memory = Some((Indexing::NONE, displacement));
    }

    /// Gives the address an index, which must not be the stack pointer. `scale` is 1, 2, 4 or 8.
    #[inline]
    pub fn set_index(&mut self, id: u8, scale: u8) {
        self.set_register(3, id);
        if let Some((indexing, _)) = &mut self.memory {
            *indexing = Indexing::new(id, scale);
        }
    }

    #[inline(always)]
    fn fits(self, shortcut: &Shortcut, bad_id_bits: u32) -> bool {
        let (min, max, _) = shortcut.immediate.limits();
        self.ids & (shortcut.mask | bad_id_bits) == shortcut.fixed
            && self.immediate.is_none_or(|n| *min <= n && n <= *max)
    }
}

impl Assembler {
    /// The class of the registers in an address that needs no prefix.
    #[inline(always)]
    pub(super) fn address_class(&self) -> RegClass {
        self.cleared.address_class
    }

    /// Emits the instruction if it has a shortcut, and else does nothing.
    #[inline(always)]
    pub(crate) fn try_packed(&mut self, overload: Overload, packed: Packed) -> bool {
        let mut index = usize::from(self.cleared.first_shortcuts[usize::from(overload.0)]);
        while !packed.fits(&SHORTCUTS[index], self.cleared.bad_id_bits) {
            if !SHORTCUTS[index].has_next {
                return false;
            }
            index += 1;
        }
        self.cleared.has(SHORTCUTS[index].needs) && self.try_write(&SHORTCUTS[index], packed)
    }

    /// The same on 64 bits, with the shortcuts as constants. It folds to a few instructions.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn try_known<K: Known>(&mut self, packed: Packed) -> bool {
        self.try_among(const { &K::OVERLOAD.first_shortcuts() }, packed)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_among(&mut self, [first, second, third]: &[Shortcut; 3], packed: Packed) -> bool {
        if packed.fits(first, BAD_ID_BITS_64) {
            self.is_cleared_on_64_bits(first) && self.try_write(first, packed)
        } else if first.has_next && packed.fits(second, BAD_ID_BITS_64) {
            self.is_cleared_on_64_bits(second) && self.try_write(second, packed)
        } else {
            (second.has_next && packed.fits(third, BAD_ID_BITS_64))
                && (self.is_cleared_on_64_bits(third) && self.try_write(third, packed))
        }
    }

    #[inline(always)]
    fn is_cleared_on_64_bits(&self, shortcut: &Shortcut) -> bool {
        shortcut.needs != Shortcut::NEVER && self.cleared.needs[usize::from(shortcut.needs)] == 64
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn try_write(&mut self, shortcut: &Shortcut, packed: Packed) -> bool {
        let Some(out) = self.section.buffer.window() else {
            return false;
        };
        let len = write(out, shortcut, packed);
        self.section.buffer.advance(len);
        true
    }

    /// Emits a jump whose size `finish` chooses, if that is what the overload is.
    #[inline(always)]
    pub(crate) fn try_jump(&mut self, overload: Overload, to: Label, site: Option<Site>) -> bool {
        let shortcut = &SHORTCUTS[self.cleared.first_shortcuts[overload.0 as usize] as usize];
        let may_jump = self.section.labels().owns(to) && self.cleared.has(shortcut.needs);
        let Some(out) = self.section.buffer.window().filter(|_| may_jump) else {
            return false;
        };
        out[0] = shortcut.last;
        self.section.buffer.advance(2);
        self.section
            .add_jump(JumpKind(shortcut.last), to.0.index, site);
        true
    }
}

/// The sum of the bytes of `ids`, each times its weight. The products stay too small to carry.
#[inline(always)]
fn dot(ids: u32, weights: u32) -> u32 {
    ids.wrapping_mul(weights) >> 24
}

/// What an address adds to an instruction, apart from its `Indexing`.
#[derive(Clone, Copy)]
struct AddressForm {
    /// ModRM's mode and `rm`, and above them what turns the `Indexing` into the SIB byte.
    bits: u16,
    /// Where the displacement starts and ends, from ModRM.
    start: u8,
    end: u8,
}

/// By the bytes that the displacement needs (none, one or four), by whether there is an index, and
/// by the base's low bits.
static ADDRESS_FORMS: [[[AddressForm; 8]; 2]; 3] = {
    let (bits, start, end) = (0, 0, 0);
    let mut forms = [[[AddressForm { bits, start, end }; 8]; 2]; 3];
    let mut k = 0;
    while k < 48 {
        let (needed, has_index, base) = (k / 16, k / 8 % 2, k % 8);
        // Without a displacement, the number of `rbp` would mean that there is no base.
        let mode = if needed == 0 && base == 5 { 1 } else { needed };
        let has_sib = has_index == 1 || base == 4;
        let (rm, start) = if has_sib { (4, 2) } else { (base, 1) };
        forms[needed][has_index][base] = AddressForm {
            bits: ((base ^ has_index) << 8 | mode << 6 | rm) as u16,
            start,
            end: start + [0, 1, 4][mode],
        };
        k += 1;
    }
    forms
};

/// Writes the instruction and returns its length.
///
/// Register numbers are as good as random to the branch predictor, so they only index tables. Bytes
/// that may be absent are written anyway, and then overwritten. Masks spare bounds checks.
#[cfg_attr(not(debug_assertions), inline(always))]
fn write(out: &mut [u8; WINDOW], shortcut: &Shortcut, packed: Packed) -> usize {
    let Packed {
        ids,
        memory,
        immediate,
    } = packed;
    let extensions = dot(ids >> 3 & 0x0101_0101, shortcut.rex_weights);
    let is_long = (extensions | Shortcut::ALWAYS as u32) & u32::from(shortcut.long_for) != 0;
    let [short, long] = shortcut.starts;
    let mut start = std::hint::select_unpredictable(is_long, long, short);
    start ^= extensions.wrapping_shl(shortcut.extension_shift.into());
    if shortcut.vvvv_weights != 0 {
        start ^= dot(ids, shortcut.vvvv_weights) << (11 + 8 * u32::from(is_long));
    }
    out[..4].copy_from_slice(&start.to_le_bytes());
    out[4] = shortcut.fifth;
    let mut len = usize::from(shortcut.last_at & 7) + usize::from(is_long);

    let last = u32::from(shortcut.last) | dot(ids & 0x0707_0707, shortcut.last_weights);
    if let Some((indexing, displacement)) = memory {
        let is_long = displacement != displacement as i8 as i32;
        let forms = &ADDRESS_FORMS[usize::from(displacement != 0) + usize::from(is_long)];
        let form = &forms[usize::from(indexing.has_index())][last as usize & 7];
        let modrm_and_sib = form.bits ^ (u16::from(indexing.0) << 8 | last as u16 & 0x38);
        out[len..][..2].copy_from_slice(&modrm_and_sib.to_le_bytes());
        out[len + usize::from(form.start & 3)..][..4].copy_from_slice(&displacement.to_le_bytes());
        len += usize::from(form.end & 7);
    } else {
        out[len] = last as u8;
        len += 1;
    }
    if let Some(value) = immediate {
        out[len..][..8].copy_from_slice(&value.to_le_bytes());
        len += shortcut.immediate.limits().2;
    }
    len
}
