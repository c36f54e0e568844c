//! The number that the System V psABIs give the machine in ELF.

pub const ELF_MACHINE: u16 = if cfg!(target_arch = "x86_64") {
    libc::EM_X86_64
} else {
    libc::EM_386
};
