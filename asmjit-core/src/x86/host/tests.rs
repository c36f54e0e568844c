//! Detection on made-up CPUs and systems.

use super::system::macos::avx512_state;
use super::*;
use Feature::*;

#[derive(Clone, Copy)]
struct Mock {
    state: u64,
    shadow_stack: bool,
    fsgsbase: bool,
    monitor: bool,
    tracking: bool,
}

const GENEROUS: Mock = Mock {
    state: !0,
    shadow_stack: true,
    fsgsbase: true,
    monitor: true,
    tracking: true,
};

impl System for Mock {
    fn saved_state(&self) -> u64 {
        self.state
    }
    fn has_shadow_stack(&self) -> bool {
        self.shadow_stack
    }
    fn allows_fsgsbase(&self) -> bool {
        self.fsgsbase
    }
    fn allows_monitor(&self) -> bool {
        self.monitor
    }
    fn tracks_branches(&self) -> bool {
        self.tracking
    }
}

/// A CPU that sets every bit of every leaf, except that `edit` changes subleaf 0 of one of them.
fn detect(system: Mock, edited: u32, edit: fn(&mut [u32; 4])) -> Host {
    let mut cpuid = |leaf: u32, subleaf| {
        let mut answer = match (leaf, subleaf) {
            _ if leaf & 0xFFFF == 0 => [leaf + 0x30, 0, 0, 0],
            (7, 0) => [1, !0, !0, !(1 << 11)],
            _ => [!0; 4],
        };
        if (leaf, subleaf) == (edited, 0) {
            edit(&mut answer);
        }
        answer
    };
    Host::from_answers(Cpuid(&mut cpuid), &system)
}

/// What the host lacks, of all that a host can have.
fn lost(host: Host) -> Vec<Feature> {
    let possible = Features::ALL.without(Uintr).without(Mcommit).iter();
    possible.filter(|&f| !host.features.has(f)).collect()
}

fn lost_by_system(edit: impl FnOnce(&mut Mock)) -> Vec<Feature> {
    let mut system = GENEROUS;
    edit(&mut system);
    lost(detect(system, 0, |_| ()))
}

fn lost_by_cpu(leaf: u32, edit: fn(&mut [u32; 4])) -> Vec<Feature> {
    lost(detect(GENEROUS, leaf, edit))
}

#[test]
fn only_what_cannot_be_asked_about_is_always_missing() {
    let host = detect(GENEROUS, 0, |_| ());
    assert!(!host.features.has(Uintr) && !host.features.has(Mcommit));
    assert_eq!(lost(host), []);
}

#[test]
fn a_feature_that_the_system_left_off_is_missing() {
    assert_eq!(lost_by_system(|s| s.shadow_stack = false), [ShadowStack]);
    assert_eq!(lost_by_system(|s| s.fsgsbase = false), [Fsgsbase]);
    assert_eq!(lost_by_system(|s| s.monitor = false), [Monitor]);
    assert_eq!(lost_by_system(|s| s.state = !0x18), [Mpx]);
    assert_eq!(lost_by_system(|s| s.state = !(1 << 62)), [Lwp]);
    let tiles = [AmxTile, AmxInt8, AmxBf16, AmxFp16, AmxComplex];
    assert_eq!(lost_by_system(|s| s.state = !(1 << 18)), tiles);
}

#[test]
fn a_switch_that_cpuid_mirrors_counts() {
    assert_eq!(lost_by_cpu(7, |r| r[2] &= !(1 << 4)), [Pku]);
    assert_eq!(lost_by_cpu(7, |r| r[3] |= 1 << 11), [Rtm]);
    let key_locker = [KeyLocker, KeyLockerAes, KeyLockerWide];
    assert_eq!(lost_by_cpu(0x19, |r| r[1] &= !1), key_locker);
    let lost = lost_by_cpu(1, |r| r[2] &= !(1 << 27));
    let saved = [Xsave, Xsaveopt, Xsavec, Xsaves, Avx, Avx512F, AmxTile];
    assert!(saved.iter().all(|f| lost.contains(f)) && !lost.contains(&Sse42));
}

#[test]
fn nothing_is_read_past_the_last_leaf_or_subleaf() {
    let of_7_1 = FACTS.iter().filter(|f| (f.leaf, f.subleaf) == (7, 1));
    let of_7_1: Vec<_> = of_7_1.map(|facts| facts.feature).collect();
    assert_eq!(lost_by_cpu(7, |r| r[0] = 0), of_7_1);
    let lost = lost_by_cpu(0, |r| r[0] = 6);
    assert!(lost.contains(&Bmi1) && lost.contains(&RaoInt) && !lost.contains(&Avx));
    assert_eq!(lost_by_cpu(0xC000_0000, |r| r[0] = 0x30), [Padlock]);
}

#[test]
fn macos_has_avx512_before_its_first_use_once_it_keeps_the_masks() {
    for (offered, release, usable) in [
        (true, "21.3.0\0\0", true),
        (true, "23.0.0", true),
        (true, "21.2.0", false),
        (true, "9.8.0", false),
        (true, "", false),
        (false, "23.0.0", false),
    ] {
        let lost = lost_by_system(|s| s.state = 7 | avx512_state(offered, release));
        assert_eq!(!lost.contains(&Avx512F), usable, "{release}");
    }
}

#[test]
fn branches_are_tracked_if_the_cpu_can_and_the_system_does() {
    let mut lax = GENEROUS;
    lax.tracking = false;
    assert!(detect(GENEROUS, 0, |_| ()).tracks_branches);
    assert!(!detect(lax, 0, |_| ()).tracks_branches);
    assert!(!detect(GENEROUS, 7, |r| r[3] &= !(1 << 20)).tracks_branches);
}
