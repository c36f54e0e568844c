//! The numbers that the System V psABIs give the machine and its registers, in ELF and DWARF.

use gimli::Register;
use gimli::write::CallFrameInstruction as Rule;

const IS_64_BIT: bool = cfg!(target_arch = "x86_64");

pub const ELF_MACHINE: u16 = if IS_64_BIT {
    libc::EM_X86_64
} else {
    libc::EM_386
};

pub const RETURN_ADDRESS: Register = Register(if IS_64_BIT { 16 } else { 8 });
pub const STACK_POINTER: Register = general(4);
pub const FRAME_POINTER: Register = general(5);

/// The bytes of the return address.
pub const PUSHED_BY_CALL: i32 = size_of::<usize>() as i32;

/// How to find the caller's frame at a function's first instruction.
pub const AT_ENTRY: [Rule; 2] = [
    Rule::Cfa(STACK_POINTER, PUSHED_BY_CALL),
    Rule::Offset(RETURN_ADDRESS, -PUSHED_BY_CALL),
];

pub const fn general(hardware: u8) -> Register {
    Register(match hardware {
        ..8 if IS_64_BIT => [0, 2, 1, 3, 7, 6, 4, 5][hardware as usize],
        _ => hardware as u16,
    })
}

pub fn vector(hardware: u8) -> Register {
    Register(u16::from(hardware) + if IS_64_BIT { 17 } else { 21 })
}
