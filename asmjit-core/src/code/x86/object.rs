//! Which object files hold x86 code, and how they refer to a callee.

use object::{Architecture, RelocationEncoding, RelocationFlags, RelocationKind};

use super::machine::Machine;
use crate::code::ObjectFormat;
use crate::{Error, ErrorKind};

impl Machine {
    /// Where several systems share the target, it is taken to be this host's.
    pub fn default_format(self) -> ObjectFormat {
        match self {
            Self::Win64 => ObjectFormat::Coff,
            Self::X86 if cfg!(windows) => ObjectFormat::Coff,
            Self::Sysv64 if cfg!(target_vendor = "apple") => ObjectFormat::MachO,
            Self::X86 | Self::Sysv64 => ObjectFormat::Elf,
        }
    }

    pub fn architecture(self, format: ObjectFormat) -> Result<Architecture, Error> {
        let message = match (self, format) {
            (Self::X86, ObjectFormat::MachO) => {
                "macOS runs no 32-bit code, so Mach-O is for 64 bits"
            }
            (Self::Sysv64, ObjectFormat::Coff) => {
                "Windows has no red zone and probes the stack in its own way, so COFF takes code \
                 for `Target::WIN64`"
            }
            (Self::X86, _) => return Ok(Architecture::I386),
            _ => return Ok(Architecture::X86_64),
        };
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    /// Whether Windows unwinds it by tables.
    pub fn has_windows_tables(self) -> bool {
        self == Self::Win64
    }

    /// The relocation of a branch to a symbol, and its addend.
    ///
    /// On 64 bits it goes through the PLT where it must. The 32-bit PLT would want `ebx` set up.
    pub fn branch_relocation(self) -> (RelocationFlags, i64) {
        let flags = RelocationFlags::Generic {
            kind: RelocationKind::Relative,
            encoding: RelocationEncoding::X86Branch,
            size: 32,
        };
        (flags, -4)
    }
}
