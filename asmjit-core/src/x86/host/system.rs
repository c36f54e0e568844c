//! Asks the operating system what it has switched on.

#[cfg(target_arch = "x86")]
use std::arch::x86::_xgetbv;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::_xgetbv;

/// What CPUID does not say. Each question is only for a CPU that has the feature.
pub(super) trait System {
    /// The bits of `XCR0` whose registers this process may use.
    fn saved_state(&self) -> u64;
    fn has_shadow_stack(&self) -> bool;
    fn allows_fsgsbase(&self) -> bool;
    /// Whether `monitor` and `mwait` work outside the kernel.
    fn allows_monitor(&self) -> bool;
    /// Whether an indirect branch faults unless it lands on `endbr64`.
    fn tracks_branches(&self) -> bool;
}

pub(super) struct ThisSystem;

impl System for ThisSystem {
    fn saved_state(&self) -> u64 {
        // SAFETY: the caller has seen OSXSAVE, which enables `xgetbv`, and register 0 always exists.
        let enabled = unsafe { _xgetbv(0) };
        #[cfg(target_os = "linux")]
        let enabled = linux::permitted(enabled);
        #[cfg(target_os = "macos")]
        let enabled = enabled | macos::state_on_demand();
        enabled
    }

    fn has_shadow_stack(&self) -> bool {
        crate::runtime::has_shadow_stack()
    }

    fn allows_fsgsbase(&self) -> bool {
        #[cfg(target_os = "linux")]
        return linux::has_capability(linux::HWCAP2_FSGSBASE);
        #[cfg(windows)]
        {
            use windows_sys::Win32::System::Threading::{
                IsProcessorFeaturePresent, PF_RDWRFSGSBASE_AVAILABLE,
            };
            // SAFETY: the call has no conditions.
            unsafe { IsProcessorFeaturePresent(PF_RDWRFSGSBASE_AVAILABLE) != 0 }
        }
        #[cfg(not(any(target_os = "linux", windows)))]
        cfg!(target_os = "freebsd")
    }

    fn allows_monitor(&self) -> bool {
        #[cfg(target_os = "linux")]
        return linux::has_capability(linux::HWCAP2_RING3MWAIT);
        #[cfg(not(target_os = "linux"))]
        false
    }

    fn tracks_branches(&self) -> bool {
        #[cfg(target_os = "linux")]
        return linux::tracks_branches();
        #[cfg(not(target_os = "linux"))]
        cfg!(all(target_os = "openbsd", target_arch = "x86_64"))
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use libc::{c_int, c_long, c_ulong};

    pub const HWCAP2_RING3MWAIT: c_ulong = 1 << 0;
    pub const HWCAP2_FSGSBASE: c_ulong = 1 << 1;

    pub fn has_capability(bit: c_ulong) -> bool {
        // SAFETY: the call has no conditions, and gives 0 for an entry that the kernel lacks.
        unsafe { libc::getauxval(libc::AT_HWCAP2) & bit != 0 }
    }

    /// Linux enables the tile registers in `XCR0`, yet faults a process that has not asked for them.
    pub fn permitted(enabled: u64) -> u64 {
        const TILE_DATA: u64 = 1 << 18;
        const ARCH_GET_XCOMP_PERM: c_long = 0x1022;
        #[cfg(target_arch = "x86")]
        const ARCH_PRCTL: c_long = 384;
        #[cfg(target_arch = "x86_64")]
        const ARCH_PRCTL: c_long = libc::SYS_arch_prctl;

        let mut granted = 0u64;
        if enabled & TILE_DATA != 0 {
            // SAFETY: the call writes one `u64` through the pointer, or fails and writes nothing.
            unsafe { libc::syscall(ARCH_PRCTL, ARCH_GET_XCOMP_PERM, &raw mut granted) };
        }
        enabled & (granted | !TILE_DATA)
    }

    pub fn tracks_branches() -> bool {
        const PR_GET_CFI: c_int = 80;
        const PR_CFI_BRANCH_LANDING_PADS: c_ulong = 0;
        const PR_CFI_ENABLE: u64 = 1;

        let (mut state, unused) = (0u64, 0 as c_ulong);
        let kind = PR_CFI_BRANCH_LANDING_PADS;
        // SAFETY: the call writes at most a `u64`. A kernel that cannot track branches refuses it.
        unsafe { libc::prctl(PR_GET_CFI, kind, &raw mut state, unused, unused) };
        state & PR_CFI_ENABLE != 0
    }
}

#[cfg(any(target_os = "macos", test))]
pub(super) mod macos {
    /// macOS sets AVX-512's bits in `XCR0` only when a thread first uses it.
    #[cfg(target_os = "macos")]
    pub fn state_on_demand() -> u64 {
        fn ask<const N: usize>(name: &std::ffi::CStr) -> [u8; N] {
            let (mut answer, mut len) = ([0; N], N);
            let (room, nothing) = (answer.as_mut_ptr().cast(), std::ptr::null_mut());
            // SAFETY: there is room for `len` bytes. An unknown name leaves the zeros.
            unsafe { libc::sysctlbyname(name.as_ptr(), room, &mut len, nothing, 0) };
            answer
        }
        let offered = ask(c"hw.optional.avx512f") != [0; 4];
        let release = ask::<64>(c"kern.osrelease");
        avx512_state(offered, str::from_utf8(&release).unwrap_or_default())
    }

    /// Before Darwin 21.3, which is macOS 12.2, a signal could wipe the mask registers.
    pub fn avx512_state(offered: bool, release: &str) -> u64 {
        let mut numbers = release.split('.').map(|part| part.parse().unwrap_or(0u32));
        let sound = (numbers.next(), numbers.next()) >= (Some(21), Some(3));
        if offered && sound { 0xE0 } else { 0 }
    }
}
