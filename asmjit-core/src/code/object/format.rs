//! The formats of object files.

/// The format of an object file, for [`Code::to_object_as`](crate::Code::to_object_as).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ObjectFormat {
    /// For Linux and the BSDs.
    Elf,
    /// For Windows.
    Coff,
    /// For macOS.
    MachO,
}
