//! What a `Code` remembers of its target.

/// A mode, and the family of systems whose rules for the stack the code follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Machine {
    X86,
    Sysv64,
    Win64,
}

impl Machine {
    #[cfg(all(test, any(target_arch = "x86", target_arch = "x86_64")))]
    pub const HOST: Self = match (size_of::<usize>(), cfg!(windows)) {
        (4, _) => Self::X86,
        (_, false) => Self::Sysv64,
        (_, true) => Self::Win64,
    };

    #[inline]
    pub const fn pointer_size(self) -> u8 {
        match self {
            Self::X86 => 4,
            Self::Sysv64 | Self::Win64 => 8,
        }
    }
}
