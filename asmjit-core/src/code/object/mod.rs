//! Object files. The code and its data are one section, as their distances are settled. Only
//! tables of addresses are taken out.

mod file;
pub(super) mod format;
pub(super) mod linking;
mod symbols;
mod unwind;

use std::panic::Location;

pub use format::ObjectFormat;

use super::import::check_name;
use super::{Code, Label, Relocated};
use crate::{Error, ErrorKind};
use file::File;

/// # Object files
///
/// These need the cargo feature `object`.
impl Code {
    /// The bytes of an object file, in the format of the target's system: COFF for Windows' C
    /// convention, and otherwise ELF, or this host's format where the target suits this host.
    ///
    /// Each function with a name is a global symbol, and each import an undefined one. The file
    /// has the functions' unwind data.
    ///
    /// ```
    /// use asmjit::x86::{Compiler, Target};
    ///
    /// let mut c = Compiler::new(Target::X64);
    /// asmjit::jit_fn!(c, fn twice(n: i32) -> i32 {
    ///     add(n, n);
    ///     return n;
    /// });
    /// let file = c.finish()?.to_object()?;
    /// assert!(file.windows(6).any(|name| name == b"twice\0"));
    /// # Ok::<(), asmjit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The code holds an address of this process: a function pointer, a `JitFn`, a link, a closure,
    /// a kept value, a pointer other than null, or an absolute address. Or nothing has a name, or
    /// a name is there twice or has a zero byte.
    #[track_caller]
    pub fn to_object(&self) -> Result<Vec<u8>, Error> {
        self.to_object_as(self.machine.linking.default_format)
    }

    /// [`to_object`](Self::to_object), in the given format.
    ///
    /// # Errors
    ///
    /// Also if the format's system cannot run the code's target.
    #[track_caller]
    pub fn to_object_as(&self, format: ObjectFormat) -> Result<Vec<u8>, Error> {
        let site = Location::caller();
        self.write_object(format).map_err(|error| error.at(site))
    }

    /// Makes a label or a `Func` a global symbol of object files. A function then no longer exports
    /// the name that it was declared with.
    ///
    /// ```
    /// use asmjit::x86::{Assembler, Emitter, Target};
    ///
    /// let mut a = Assembler::new(Target::X64);
    /// let start = a.label();
    /// a.bind(start);
    /// a.ret();
    /// let mut code = a.finish()?;
    /// assert!(code.to_object().is_err());
    /// code.export(start, "do_nothing")?;
    /// assert!(code.to_object().is_ok());
    /// # Ok::<(), asmjit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The label is not bound in this code, or the name is empty or has a zero byte.
    #[track_caller]
    pub fn export(&mut self, place: impl Into<Label>, name: impl AsRef<str>) -> Result<(), Error> {
        let (site, name) = (Location::caller(), name.as_ref());
        check_name(name).map_err(|error| error.at(site))?;
        let offset = self.bound_offset(place.into(), site)? as u32;
        self.uncommon_mut().exports.push((name.into(), offset));
        Ok(())
    }

    fn write_object(&self, format: ObjectFormat) -> Result<Vec<u8>, Error> {
        if let Some(site) = self.uncommon().bound_at {
            return Err(bound_to_process().at(site));
        }
        let mut file = File::new(self, format)?;
        let imports = symbols::add(&mut file, self)?;
        // Its distances in Mach-O assume that it follows the code.
        unwind::add(&mut file, self)?;
        file.move_tables(&self.uncommon().address_tables)?;
        for relocation in &self.uncommon().relocations {
            match relocation.value {
                Relocated::Address(target) => file.add_address(relocation, target)?,
                Relocated::Import { index, .. } => {
                    file.add_branch(relocation, imports[index as usize])?;
                }
                Relocated::Branch { .. } => return Err(bound_to_process()),
                Relocated::Page { .. } | Relocated::Overwritten => {}
            }
        }
        file.write()
    }
}

fn bound_to_process() -> Error {
    let message = "the code holds an address of this process, which means nothing in an object \
                   file; `import` a callee by name, and pass data as a parameter or a `constant`";
    Error::new(ErrorKind::Unsupported, message)
}
