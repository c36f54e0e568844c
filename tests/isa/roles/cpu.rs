//! Runs one instruction on this CPU.

use std::arch::asm;
use std::arch::x86_64::{__cpuid_count, __get_cpuid_max};
use std::ptr;

use asmjit_table::x86::{Feature, Kind};

use super::sample::{BASE, Sample};

/// The low eight registers of each class, and the memory that samples address.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
pub struct State {
    pub memory: [u8; 64],
    vectors: [[u8; 64]; 8],
    masks: [[u8; 8]; 8],
    mmx: [[u8; 8]; 8],
    general: [[u8; 8]; 8],
    pub flags: u64,
}

impl State {
    pub fn random(rng: &mut fastrand::Rng) -> Self {
        let mut state = Self {
            memory: [0; 64],
            vectors: [[0; 64]; 8],
            masks: [[0; 8]; 8],
            mmx: [[0; 8]; 8],
            general: [[0; 8]; 8],
            flags: rng.u64(..) & 0x8D5,
        };
        rng.fill(&mut state.memory);
        rng.fill(state.vectors.as_flattened_mut());
        rng.fill(state.masks.as_flattened_mut());
        rng.fill(state.mmx.as_flattened_mut());
        rng.fill(state.general.as_flattened_mut());
        state
    }

    pub fn register(&mut self, kind: Kind, id: u8) -> &mut [u8] {
        let whole: &mut [u8] = match kind {
            Kind::Xmm | Kind::Ymm | Kind::Zmm => &mut self.vectors[usize::from(id)],
            Kind::Mask => &mut self.masks[usize::from(id)],
            Kind::Mm => &mut self.mmx[usize::from(id)],
            _ => &mut self.general[usize::from(id)],
        };
        &mut whole[..kind.bytes().into()]
    }
}

/// Whether samples get the whole of a [`State`], with its masks and 64-byte vectors.
pub fn has_avx512() -> bool {
    is_x86_feature_detected!("avx512bw")
}

/// Whether the CPU reports `feature`. The caller has checked that the OS supports its registers.
pub fn has(feature: &Feature) -> bool {
    let bit = feature.detection.cpuid;
    let found = __cpuid_count(bit.leaf, bit.subleaf);
    let register = [found.eax, found.ebx, found.ecx, found.edx][usize::from(bit.register)];
    bit.leaf <= __get_cpuid_max(bit.leaf & 0x8000_0000).0 && register >> bit.bit & 1 != 0
}

/// A sample in executable memory.
pub struct Loaded {
    page: *mut libc::c_void,
    uses_memory: bool,
}

impl Loaded {
    /// # Safety
    ///
    /// The CPU must have AVX, and the sample must touch only what a [`State`] holds.
    pub unsafe fn new(sample: &Sample) -> Self {
        let code = [sample.bytes(), vec![0xC3]].concat();
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: the page is new, and longer than any instruction.
        unsafe {
            let page = libc::mmap(ptr::null_mut(), 4096, libc::PROT_WRITE, flags, -1, 0);
            assert_ne!(page, libc::MAP_FAILED);
            ptr::copy_nonoverlapping(code.as_ptr(), page.cast(), code.len());
            assert_eq!(libc::mprotect(page, 4096, libc::PROT_EXEC), 0);
            Self {
                page,
                uses_memory: sample.memory,
            }
        }
    }

    pub fn run(&self, state: State) -> State {
        self.run_at(state, 0)
    }

    /// Whether it faults on an odd address, tried in a child process.
    pub fn faults_if_misaligned(&self, state: State) -> bool {
        extern "C" fn faulted(_: libc::c_int) {
            // SAFETY: `_exit` may be called in a signal handler.
            unsafe { libc::_exit(1) }
        }
        let mut status = 0;
        // SAFETY: the child takes no lock and allocates nothing before it exits.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                libc::signal(libc::SIGSEGV, faulted as *const () as libc::sighandler_t);
                self.run_at(state, 1);
                libc::_exit(0);
            }
            assert!(child > 0 && libc::waitpid(child, &mut status, 0) == child);
        }
        assert!(libc::WIFEXITED(status));
        libc::WEXITSTATUS(status) == 1
    }

    fn run_at(&self, mut state: State, offset: u64) -> State {
        let base = state.general[usize::from(BASE)];
        let address = &raw mut state;
        if self.uses_memory {
            // SAFETY: it points to a local.
            unsafe {
                (*address).general[usize::from(BASE)] = (address as u64 + offset).to_le_bytes()
            };
        }
        macro_rules! call {
            ($load:literal, $store:literal) => {
                // SAFETY: by the contract of `new`. `rbx` and `rbp` are put back.
                unsafe {
                    asm!(
                        "push rbx; push rbp",
                        ".irp i, 0,1,2,3,4,5,6,7",
                        $load,
                        r"movq mm\i, [r8 + 640 + 8 * \i]",
                        ".endr",
                        "mov rax, [r8 + 704]; mov rcx, [r8 + 712]; mov rdx, [r8 + 720]; mov rbx, [r8 + 728]",
                        "mov rbp, [r8 + 744]; mov rsi, [r8 + 752]; mov rdi, [r8 + 760]",
                        "push qword ptr [r8 + 768]; popfq",
                        "call r9",
                        "pushfq; pop qword ptr [r8 + 768]",
                        "mov [r8 + 704], rax; mov [r8 + 712], rcx; mov [r8 + 720], rdx; mov [r8 + 728], rbx",
                        "mov [r8 + 744], rbp; mov [r8 + 752], rsi; mov [r8 + 760], rdi",
                        ".irp i, 0,1,2,3,4,5,6,7",
                        $store,
                        r"movq [r8 + 640 + 8 * \i], mm\i",
                        ".endr",
                        "emms; vzeroupper; pop rbp; pop rbx",
                        in("r8") address,
                        in("r9") self.page,
                        clobber_abi("sysv64"),
                    )
                }
            };
        }
        if has_avx512() {
            call!(
                r"vmovdqa64 zmm\i, [r8 + 64 + 64 * \i]; kmovq k\i, [r8 + 576 + 8 * \i]",
                r"vmovdqa64 [r8 + 64 + 64 * \i], zmm\i; kmovq [r8 + 576 + 8 * \i], k\i"
            );
        } else {
            call!(
                r"vmovdqa ymm\i, [r8 + 64 + 64 * \i]",
                r"vmovdqa [r8 + 64 + 64 * \i], ymm\i"
            );
        }
        if self.uses_memory {
            state.general[usize::from(BASE)] = base;
        }
        state
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: the page is this value's own.
        unsafe { libc::munmap(self.page, 4096) };
    }
}
