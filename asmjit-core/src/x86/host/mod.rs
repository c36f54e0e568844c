//! Finds out what this process may use.

mod system;
#[cfg(test)]
mod tests;

#[cfg(target_arch = "x86")]
use std::arch::x86::__cpuid_count;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::__cpuid_count;

use super::feature::{FACTS, Feature, Features};
use system::{System, ThisSystem};

/// What the CPU has and the operating system has switched on.
pub(super) struct Host {
    pub features: Features,
    pub tracks_branches: bool,
}

impl Host {
    pub fn detect() -> Self {
        // A hypervisor traps each CPUID, so no leaf is asked for twice.
        let mut answers = Vec::new();
        let mut cpuid = |leaf, subleaf| {
            if let Some(&(_, answer)) = answers.iter().find(|(key, _)| *key == (leaf, subleaf)) {
                return answer;
            }
            let result = __cpuid_count(leaf, subleaf);
            let answer = [result.eax, result.ebx, result.ecx, result.edx];
            answers.push(((leaf, subleaf), answer));
            answer
        };
        Self::from_answers(Cpuid(&mut cpuid), &ThisSystem)
    }

    /// The system is asked only about what the CPU has.
    fn from_answers(mut cpu: Cpuid, system: &impl System) -> Self {
        let osxsave = cpu.bit(1, 0, ECX, 27);
        let os_state = if osxsave { system.saved_state() } else { 0 };
        let mut features = Features::ALL;
        for facts in &FACTS {
            let usable = cpu.bit(facts.leaf, facts.subleaf, facts.register, facts.bit)
                && facts.os_state & !os_state == 0
                && is_switched_on(facts.feature, &mut cpu, system);
            if !usable {
                features = features.without(facts.feature);
            }
        }
        Self {
            features,
            tracks_branches: cpu.bit(7, 0, EDX, 20) && system.tracks_branches(),
        }
    }
}

/// For a feature that the CPU has, and whose switch is neither its CPUID bit nor in `XCR0`.
fn is_switched_on(feature: Feature, cpu: &mut Cpuid, system: &impl System) -> bool {
    match feature {
        Feature::ShadowStack => system.has_shadow_stack(),
        Feature::Fsgsbase => system.allows_fsgsbase(),
        Feature::Monitor => system.allows_monitor(),
        // AESKLE, which mirrors `CR4.KL`.
        Feature::KeyLocker => cpu.bit(0x19, 0, EBX, 0),
        // RTM_ALWAYS_ABORT: the microcode lets no transaction commit.
        Feature::Rtm => !cpu.bit(7, 0, EDX, 11),
        // Only a kernel can read `CR4.UINTR` and `EFER.MCOMMIT`, and the usual ones leave them off.
        Feature::Uintr | Feature::Mcommit => false,
        _ => true,
    }
}

const EBX: u8 = 1;
const ECX: u8 = 2;
const EDX: u8 = 3;

/// Gives `eax`, `ebx`, `ecx` and `edx` for a leaf and a subleaf.
struct Cpuid<'a>(&'a mut dyn FnMut(u32, u32) -> [u32; 4]);

impl Cpuid<'_> {
    /// False past the last leaf or subleaf, where a CPU may repeat some other one.
    #[inline(never)]
    fn bit(&mut self, leaf: u32, subleaf: u32, register: u8, bit: u8) -> bool {
        // The first leaf of each range names its last, and leaf 7 its last subleaf. The only other
        // subleaf that we read is 0xD.1, which comes with XSAVE.
        let range = leaf & 0xFFFF_0000;
        let last = self.0(range, 0)[0];
        last & 0xFFFF_0000 == range
            && leaf <= last
            && (leaf != 7 || subleaf <= self.0(7, 0)[0])
            && self.0(leaf, subleaf)[usize::from(register)] >> bit & 1 != 0
    }
}
