//! gdb's JIT interface: a list of symbol files in memory, and a function that gdb breaks on.

use std::ptr::{NonNull, null_mut};

use asmjit_gdb::{__jit_debug_descriptor, __jit_debug_register_code, Node};

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

/// A symbol file in the list.
pub(super) struct Entry {
    node: NonNull<Node>,
    _file: Vec<u8>,
}

// SAFETY: the node is only touched under the lock that `new` demands.
unsafe impl Send for Entry {}
// SAFETY: a shared reference gives access to nothing.
unsafe impl Sync for Entry {}

impl Entry {
    /// # Safety
    ///
    /// One lock must be held for every call of this and every drop of a result.
    pub unsafe fn new(file: Vec<u8>) -> Self {
        // SAFETY: the lock guards the list, whose nodes are all alive.
        unsafe {
            let next = __jit_debug_descriptor.first;
            let node = NonNull::from(Box::leak(Box::new(Node {
                next,
                previous: null_mut(),
                file: file.as_ptr(),
                size: file.len() as u64,
            })));
            if !next.is_null() {
                (*next).previous = node.as_ptr();
            }
            __jit_debug_descriptor.first = node.as_ptr();
            notify(REGISTER, node);
            Self { node, _file: file }
        }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        // SAFETY: the lock guards the list, and the node is the box that `new` put in it.
        unsafe {
            let Node { next, previous, .. } = self.node.read();
            if !next.is_null() {
                (*next).previous = previous;
            }
            if previous.is_null() {
                __jit_debug_descriptor.first = next;
            } else {
                (*previous).next = next;
            }
            notify(UNREGISTER, self.node);
            drop(Box::from_raw(self.node.as_ptr()));
        }
    }
}

/// # Safety
///
/// The lock must be held.
unsafe fn notify(action: u32, node: NonNull<Node>) {
    // SAFETY: the lock guards the descriptor, and the function does nothing.
    unsafe {
        __jit_debug_descriptor.action = action;
        __jit_debug_descriptor.relevant = node.as_ptr();
        __jit_debug_register_code();
    }
}
