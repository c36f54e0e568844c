//! The numbers that the System V psABIs give the registers.

use gimli::Register;

use super::machine::Machine;

impl Machine {
    pub fn return_address(self) -> Register {
        Register(if self == Self::X86 { 8 } else { 16 })
    }

    pub fn stack_pointer(self) -> Register {
        self.general(4)
    }

    pub fn frame_pointer(self) -> Register {
        self.general(5)
    }

    /// The bytes of the return address on the stack.
    pub fn pushed_by_call(self) -> i32 {
        self.pointer_size().into()
    }

    pub fn general(self, hardware: u8) -> Register {
        Register(match hardware {
            ..8 if self != Self::X86 => [0, 2, 1, 3, 7, 6, 4, 5][usize::from(hardware)],
            _ => hardware.into(),
        })
    }

    pub fn vector(self, hardware: u8) -> Register {
        let first = match (self, hardware) {
            (Self::X86, _) => 21,
            (_, ..16) => 17,
            (_, 16..) => 67 - 16,
        };
        Register(first + u16::from(hardware))
    }
}
