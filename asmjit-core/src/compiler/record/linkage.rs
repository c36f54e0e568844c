//! What ties code to the world outside it: kept values, imports, and calls that may unwind.

use std::any::Any;
use std::sync::Arc;

use crate::abi::Type;
use crate::compiler::arch::{Assemble, Lower};
use crate::compiler::request::{Call, Kept, Value};
use crate::compiler::state::Compiler;
use crate::error::Site;
use crate::handle::Stamp;
use crate::imm::{Imm, ImmRange};
use crate::operand::Operand;
use crate::{Error, ErrorKind, Label};

impl<A: Lower> Compiler<A> {
    /// Has the code own something of this process, whose address it is about to hold.
    #[inline(never)]
    pub(crate) fn keep_alive(&mut self, owner: Arc<dyn Any + Send + Sync>, site: Site) {
        self.bind_to_process(site);
        self.output.callees.push(owner);
    }

    /// Notes that the code holds an address of this process.
    #[inline]
    pub(crate) fn bind_to_process(&mut self, site: Site) {
        self.asm.section_mut().bind_to_process(site);
    }

    /// The same value, with a pointer as its number.
    #[inline]
    pub(super) fn embed<'a>(&mut self, value: Value<'a, A>, site: Site) -> Value<'a, A> {
        let Value::Pointer(address) = value else {
            return value;
        };
        self.bind_to_process(site);
        let bits = address as i64;
        let range = match bits {
            0.. => ImmRange::Signed,
            _ => ImmRange::Unsigned,
        };
        Value::Operand(Operand::Imm(Imm { bits, range }))
    }

    /// Notes that a panic may come out of a call, so that loading must register the frames.
    #[inline]
    pub(crate) fn may_unwind(&mut self) {
        self.output.unwinds = true;
    }

    /// The owner of what lasts until the next `finish`.
    #[inline]
    pub(crate) fn code_stamp(&self) -> Stamp {
        self.asm.section().stamp()
    }

    /// The label of the stub that stands for the import `name`.
    #[inline(never)]
    pub(crate) fn import_by_name(&mut self, name: &str, site: Site) -> Label {
        self.asm.section().find_import(name).unwrap_or_else(|| {
            let label = self.new_label(site);
            let section = self.asm.section_mut();
            section.label_name(label, name);
            section.add_import(name, label, site);
            label
        })
    }

    /// Has `record` call the function that runs a closure, with the closure as its last argument.
    #[inline(never)]
    pub(super) fn call_closure(
        &mut self,
        closure: Kept,
        call: &Call<'_, A>,
        record: fn(&mut Self, &Call<'_, A>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.check_owner(closure.owner, "closure")?;
        self.check_host_width("closure")?;
        self.may_unwind();
        let context = (Type::Ptr, Value::Pointer(closure.context));
        let call = Call {
            callee: closure.callee(),
            arguments: &[call.arguments, &[context]].concat(),
            ..*call
        };
        record(self, &call)
    }

    /// Refuses an import or a closure that `owner` made, unless that is this code.
    pub(super) fn check_owner(&self, owner: Stamp, what: &str) -> Result<(), Error> {
        if owner == self.code_stamp() {
            return Ok(());
        }
        let message = format!(
            "the {what} belongs to another `Compiler`, or to this one before its last `finish`"
        );
        Err(Error::new(ErrorKind::ForeignHandle, message))
    }

    /// Refuses Rust code and data of this process, where the target is of another width.
    pub(super) fn check_host_width(&self, what: &str) -> Result<(), Error> {
        if self.is_64_bit == cfg!(target_pointer_width = "64") {
            return Ok(());
        }
        let message =
            format!("a {what} lives in this process, and the target's pointers have another width");
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}
