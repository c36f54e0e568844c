//! Tells the process's own unwinder, which panics and `std::backtrace` use, of generated frames.
//!
//! Given the address of an FDE, libgcc reads entries up to a terminator, while LLVM's libunwind reads
//! that one alone. libgcc before GCC 13 keeps what it is given in a list, so it gets a `Code` at once.

use gimli::LittleEndian;
use gimli::write::{EhFrame, EndianVec};
use once_cell::race::OnceBool;

use crate::code::cfi::{self, Reader};
use crate::{Code, Error, ErrorKind};

unsafe extern "C" {
    fn __register_frame(entry: *const u8);
    fn __deregister_frame(entry: *const u8);
    fn _Unwind_Find_FDE(address: *const u8, bases: *mut [usize; 3]) -> *const u8;
}

/// An `.eh_frame` section: a CIE, an FDE for each function, and a terminator.
pub(super) struct Table {
    /// Words, because the unwinder takes the entries to be aligned.
    words: Vec<u32>,
    /// An address in the second function, if there is one.
    in_second: Option<usize>,
}

impl Table {
    pub fn of(code: &Code, address: usize) -> Result<Self, Error> {
        let mut section = EhFrame(EndianVec::new(LittleEndian));
        let table = cfi::table(code, Reader::Unwinder, cfi::loaded_at(address));
        table.write_eh_frame(&mut section).map_err(|error| {
            let message = format!("cannot describe the code to the unwinder: {error}");
            Error::new(ErrorKind::Internal, message)
        })?;
        let words = section.0.slice().as_chunks().0.iter().copied();
        let second = code.functions.get(1);
        Ok(Self {
            words: words.map(u32::from_ne_bytes).chain([0]).collect(),
            in_second: second.map(|function| address + function.range.end as usize - 1),
        })
    }

    /// # Safety
    ///
    /// The code is at the address that the table was made for, and outlives the result.
    pub unsafe fn register(self) -> Frames {
        static READS_ON: OnceBool = OnceBool::new();
        let is_known = |address| {
            // SAFETY: it only looks the address up, and writes the three bases.
            !unsafe { _Unwind_Find_FDE(std::ptr::without_provenance(address), &mut [0; 3]) }
                .is_null()
        };
        let mut given = 0;
        for entry in self.functions() {
            // SAFETY: the section is well formed, and stays where it is until `drop`.
            unsafe { __register_frame(entry) };
            given += 1;
            if (self.in_second).is_some_and(|address| READS_ON.get_or_init(|| is_known(address))) {
                break;
            }
        }
        Frames { table: self, given }
    }

    /// The FDEs. The first word of each entry is the length of the rest.
    fn functions(&self) -> impl Iterator<Item = *const u8> {
        let next =
            |&at: &usize| (self.words[at] != 0).then(|| at + 1 + self.words[at] as usize / 4);
        let entries = std::iter::successors(Some(0), next).filter(|&at| self.words[at] != 0);
        // From the pointer to the whole, as an FDE points back to the CIE.
        (entries.skip(1)).map(|at| self.words.as_ptr().wrapping_add(at).cast())
    }
}

/// A table that the unwinder knows.
pub(super) struct Frames {
    table: Table,
    /// How many of its FDEs were passed.
    given: usize,
}

impl Drop for Frames {
    fn drop(&mut self) {
        for entry in self.table.functions().take(self.given) {
            // SAFETY: `register` passed this address.
            unsafe { __deregister_frame(entry) };
        }
    }
}
