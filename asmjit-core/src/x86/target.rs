//! What code is generated for.

use std::fmt;

use super::feature::{Feature, Features};
use crate::abi::{Convention, DataModel};

/// A mode, a C calling convention and a set of CPU features.
///
/// An instruction that the target lacks is an error that names the feature.
///
/// ```
/// use asmjit::x86::{Feature, Target};
///
/// let older = Target::X64.without(Feature::Avx);
/// assert!(older.has(Feature::Sse2) && !older.has(Feature::Avx2));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    pub(super) features: Features,
    c_convention: Convention,
    model: DataModel,
    landing_pads: bool,
}

impl Target {
    /// x86-64 with every feature. C is System V.
    pub const X64: Self = Self::complete(Convention::Sysv64, DataModel::Bits64);

    /// x86-64 with every feature. C is Win64.
    pub const WIN64: Self = Self::complete(Convention::Win64, DataModel::Bits64);

    /// 32-bit x86 with every feature. C is cdecl, with structs and vectors as on Linux.
    pub const X86: Self = Self::complete(Convention::Cdecl, DataModel::Bits32);

    /// 32-bit x86 with every feature. C is cdecl, with structs and vectors as on Windows.
    pub const WIN32: Self = Self::complete(Convention::Cdecl, DataModel::Windows32);

    const fn complete(c_convention: Convention, model: DataModel) -> Self {
        Self {
            features: Features::ALL,
            c_convention,
            model,
            landing_pads: false,
        }
    }

    /// This process: its mode, its C convention and the features that it may use.
    ///
    /// The features are detected once. One that the operating system must switch on, such as AMX on
    /// Linux or the shadow stack, counts only if it is on by then. A host that is not x86 gets
    /// [`X64`](Self::X64), whose code it cannot load.
    #[inline]
    pub fn host() -> Self {
        Self::runnable().unwrap_or(Self::X64)
    }

    /// The target whose code this process can run, if it is an x86 process.
    #[inline]
    pub(super) fn runnable() -> Option<Self> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            use super::host::Host;

            // Without a lock, which a forked child could inherit while it is held.
            static HOST: once_cell::race::OnceBox<Host> = once_cell::race::OnceBox::new();
            let host = HOST.get_or_init(|| Box::new(Host::detect()));
            Some(Self {
                features: host.features,
                c_convention: Convention::HOST_C,
                model: DataModel::HOST,
                landing_pads: host.tracks_branches,
            })
        }
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        None
    }

    /// Whether instructions that need `feature` may be used.
    #[inline]
    pub const fn has(self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    /// The same target without `feature`, and without what builds on it.
    #[must_use]
    pub fn without(mut self, feature: Feature) -> Self {
        self.features = self.features.without(feature);
        self
    }

    /// The same target, where a `Compiler` does or does not put `endbr64` (or `endbr32`) at each
    /// place that an indirect call or jump can reach.
    ///
    /// Indirect-branch tracking faults without them, and every other CPU takes them for a `nop`.
    /// They are on in [`host`](Self::host) where the system enforces it, and otherwise off.
    #[must_use]
    pub const fn with_landing_pads(mut self, on: bool) -> Self {
        self.landing_pads = on;
        self
    }

    /// Whether a `Compiler` emits [landing pads](Self::with_landing_pads).
    #[inline]
    pub const fn has_landing_pads(self) -> bool {
        self.landing_pads
    }

    /// Whether the mode is 64-bit, and pointers with it.
    #[inline]
    pub const fn is_64_bit(self) -> bool {
        matches!(self.model, DataModel::Bits64)
    }

    /// How its C lays out a struct.
    #[inline]
    pub const fn data_model(self) -> DataModel {
        self.model
    }

    /// The convention that `fn` and `extern "C"` stand for.
    #[inline]
    pub const fn c_convention(self) -> Convention {
        self.c_convention
    }

    /// Whether this process has the target's mode.
    #[inline]
    pub(super) const fn has_host_mode(self) -> bool {
        cfg!(any(target_arch = "x86", target_arch = "x86_64"))
            && self.is_64_bit() == cfg!(target_arch = "x86_64")
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Target")
            .field("data_model", &self.model)
            .field("c_convention", &self.c_convention)
            .field("landing_pads", &self.landing_pads)
            .field("features", &self.features.iter().collect::<Vec<_>>())
            .finish()
    }
}
