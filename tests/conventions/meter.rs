//! A shim between a caller and a callee of any convention. It uses no register, so its state lies
//! in the first 2 GiB.
//!
//! It notes all registers around the call, then fills those that are neither preserved nor for
//! results with garbage.

use std::mem::offset_of;
use std::ptr;

use asmjit::Module;
use asmjit::x86::{Assembler, Emitter, Mem, Target, reg::*};

use crate::spy::Native;

const REGISTERS: u8 = if usize::BITS == 64 { 16 } else { 8 };

/// The numbers of integer registers, and those of vector registers plus 16.
pub type Numbers = Vec<u8>;

#[derive(Clone, Copy)]
struct State {
    /// Of the compiled functions' arguments and result.
    mailbox: [*mut u8; 2],
    callee: usize,
    return_address: usize,
    before: [u128; 32],
    after: [u128; 32],
}

pub struct Meter {
    state: *mut State,
    preserved: Numbers,
    /// Call this in place of the callee.
    pub address: usize,
    _module: Module,
}

impl Meter {
    /// A `preserved` register that is among the `results` may hold one.
    pub fn new(preserved: &[u8], results: &[u8]) -> Self {
        #[cfg(target_arch = "x86_64")]
        let low = libc::MAP_32BIT;
        #[cfg(target_arch = "x86")]
        let low = 0;
        let (access, kind) = (
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | low,
        );
        // SAFETY: it maps new memory.
        let state = unsafe { libc::mmap(ptr::null_mut(), size_of::<State>(), access, kind, -1, 0) };
        assert_ne!(state, libc::MAP_FAILED);
        let at = |offset| Mem::absolute(state.expose_provenance() + offset);
        let save = |a: &mut Assembler, set| {
            for id in 0..REGISTERS {
                a.mov(at(set + 16 * usize::from(id)), Native::new(id));
                a.movups(at(set + 16 * usize::from(16 + id)), RegXmm::new(id));
            }
        };

        let mut a = Assembler::new(Target::host());
        let entry = a.label();
        a.bind(entry);
        a.pop(at(offset_of!(State, return_address)).native());
        save(&mut a, offset_of!(State, before));
        a.call(at(offset_of!(State, callee)).native());
        save(&mut a, offset_of!(State, after));
        let is_free = |number: u8| !preserved.contains(&number) && !results.contains(&number);
        for id in 0..REGISTERS {
            if is_free(id) && id != 4 {
                a.mov(Native::new(id), 0x0BAD_0BAD);
            }
            if is_free(16 + id) {
                a.pcmpeqd(RegXmm::new(id), RegXmm::new(id));
            }
        }
        a.jmp(at(offset_of!(State, return_address)).native());
        let module = a.finish().unwrap().load().unwrap();
        Self {
            state: state.cast(),
            preserved: preserved.into(),
            address: module.address_of(entry).unwrap().expose_provenance(),
            _module: module,
        }
    }

    /// The address of the two pointers that `aim` sets.
    pub fn mailbox(&self) -> usize {
        self.state.expose_provenance() + offset_of!(State, mailbox)
    }

    pub fn aim(&self, callee: usize, mailbox: [*mut u8; 2]) {
        // SAFETY: the mapping is its own.
        unsafe { ((*self.state).callee, (*self.state).mailbox) = (callee, mailbox) };
    }

    /// What the last call did.
    pub fn read(&self) -> Reading {
        // SAFETY: the mapping is its own.
        let State { before, after, .. } = unsafe { *self.state };
        let has_changed = |&number: &u8| before[usize::from(number)] != after[usize::from(number)];
        Reading {
            stack_pointer: before[4] as usize,
            popped: (after[4] - before[4]) as usize,
            accumulator: after[0] as usize,
            spoilt: self.preserved.iter().copied().filter(has_changed).collect(),
        }
    }
}

#[derive(Debug)]
pub struct Reading {
    pub stack_pointer: usize,
    pub popped: usize,
    pub accumulator: usize,
    /// The preserved registers that changed.
    pub spoilt: Numbers,
}

impl Drop for Meter {
    fn drop(&mut self) {
        // SAFETY: the mapping is its own.
        unsafe { libc::munmap(self.state.cast(), size_of::<State>()) };
    }
}
