//! ModRM, SIB and the size of the displacement of an address, for both ways to encode.

/// The number of `rsp`, which as an index means that there is none.
pub(super) const NO_INDEX: u8 = 4;

/// The upper five bits of an address's SIB byte, and in the lowest whether it needs that byte.
#[derive(Clone, Copy)]
pub(crate) struct Indexing(u8);

impl Indexing {
    pub const NONE: Self = Self(NO_INDEX << 3);

    /// `scale` is 1, 2, 4 or 8.
    #[inline(always)]
    pub fn new(index: u8, scale: u8) -> Self {
        Self((scale.trailing_zeros() as u8) << 6 | (index & 7) << 3 | 1)
    }

    #[inline(always)]
    pub fn needs_sib(self) -> bool {
        self.0 & 1 != 0
    }

    /// The SIB byte, given a base's low bits.
    pub fn sib(self, base: u8) -> u8 {
        self.0 & !1 | base
    }

    #[cfg(all(feature = "check", debug_assertions))]
    pub fn scale(self) -> u8 {
        1 << (self.0 >> 6)
    }
}

/// The bytes of an address with a base register, up to its displacement.
#[derive(Clone, Copy)]
pub(super) struct Addressing {
    /// ModRM, and above it the SIB byte, which counts only if `start` is 2.
    pub bytes: u16,
    /// Where the displacement starts and ends, from ModRM.
    pub start: u8,
    pub end: u8,
}

impl Addressing {
    /// `reg_and_base` has ModRM's `reg` in its place, and the base's low bits in that of `rm`.
    /// `is_long` says that a byte cannot hold the displacement.
    #[inline(always)]
    pub fn new(reg_and_base: u8, indexing: Indexing, displacement: i32, is_long: bool) -> Self {
        let forms = &FORMS[usize::from(displacement != 0) + usize::from(is_long)];
        let form = &forms[usize::from(indexing.needs_sib())][usize::from(reg_and_base & 7)];
        let bytes = form.bytes ^ (u16::from(indexing.0) << 8 | u16::from(reg_and_base & 0x38));
        Self { bytes, ..*form }
    }
}

/// The bytes of an address on the stack or frame pointer, from ModRM to the displacement. The
/// highest byte says how many they are.
#[derive(Clone, Copy)]
pub(crate) struct FrameAddress(pub u64);

impl FrameAddress {
    #[inline]
    pub fn new(base: u8, displacement: i32) -> Self {
        debug_assert!(base < 8);
        let is_long = i8::try_from(displacement).is_err();
        let Addressing { bytes, start, end } =
            Addressing::new(base, Indexing::NONE, displacement, is_long);
        let lead = u64::from(bytes) & !(u64::MAX << (8 * start));
        Self(lead | u64::from(displacement.cast_unsigned()) << (8 * start) | u64::from(end) << 56)
    }

    #[inline(always)]
    pub(super) fn len(self) -> usize {
        (self.0 >> 56) as usize % 8
    }
}

/// By the bytes that the displacement needs (none, one or four), by whether there is an index, and
/// by the base's low bits. The upper byte of `bytes` turns the `Indexing` into the SIB byte.
static FORMS: [[[Addressing; 8]; 2]; 3] = {
    let (bytes, start, end) = (0, 0, 0);
    let mut forms = [[[Addressing { bytes, start, end }; 8]; 2]; 3];
    let mut k = 0;
    while k < 48 {
        let (needed, indexed, base) = (k / 16, k / 8 % 2, k % 8);
        // Without a displacement, the number of `rbp` would mean that there is no base.
        let mode = if needed == 0 && base == 5 { 1 } else { needed };
        let has_sib = indexed == 1 || base == 4;
        let (rm, start) = if has_sib { (4, 2) } else { (base, 1) };
        forms[needed][indexed][base] = Addressing {
            bytes: ((base ^ indexed) << 8 | mode << 6 | rm) as u16,
            start,
            end: start + [0, 1, 4][mode],
        };
        k += 1;
    }
    forms
};
