//! What the short way may do without asking the general one.

use crate::x86::Target;
use crate::x86::instruction::RegClass;
use crate::x86::table::Shortcut;

pub(super) const BAD_ID_BITS_64: u32 = 0xF0F0_F0F0;

/// The target's mode, and the features that are known to be in order.
pub(super) struct Cleared {
    /// `mode` for the sets of features that the general encoder has found and recorded, and 0 for
    /// the others. There are none while it lists.
    needs: [u8; 256],
    /// `Shortcut::IN_32` or `IN_64`.
    pub mode: u8,
    /// The bits that no register number has in this mode, in each byte.
    pub bad_id_bits: u32,
    /// The class of the registers in an address that needs no prefix.
    pub address_class: RegClass,
}

impl Cleared {
    pub fn new(target: Target, is_listing: bool) -> Self {
        let (mode, bad_id_bits, address_class) = match target.is_64_bit() {
            true => (Shortcut::IN_64, BAD_ID_BITS_64, RegClass::R64),
            false => (Shortcut::IN_32, 0xF8F8_F8F8, RegClass::R32),
        };
        let mut needs = [0; 256];
        needs[0] = if is_listing { 0 } else { mode };
        Self {
            needs,
            mode,
            bad_id_bits,
            address_class,
        }
    }

    #[inline]
    pub fn has(&self, needs: u8) -> bool {
        self.needs[usize::from(needs)] != 0
    }

    /// The same, and the target has 64 bits.
    #[inline(always)]
    pub fn has_on_64_bits(&self, needs: u8) -> bool {
        self.needs[usize::from(needs)] == Shortcut::IN_64
    }

    pub fn add(&mut self, needs: u8) {
        self.needs[usize::from(needs)] = self.mode;
    }
}
