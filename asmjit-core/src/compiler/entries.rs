//! Has the `Compiler` of an architecture compiled once, in this crate.
//!
//! Generic code is compiled in each crate that uses it, unless it is `inline(never)` and a
//! dependency has compiled it for the same types. So all that the builder calls is marked so.

use std::hint::black_box;

use super::arch::{Emit, Lower};
use super::state::Compiler;

/// Mentions each such method. An architecture calls it from a function that is not generic, and
/// that nothing needs to call.
pub(crate) fn mention<A: Lower + Emit>() {
    macro_rules! mention {
        ($($method:ident)*) => {$(black_box(Compiler::<A>::$method as *const ());)*};
    }
    mention! {
        mark_cold switch_on share_table add_pad_edge new_position begin_insertion end_insertion
        global_var expect_globals stack_pointer_var tail_call_function
        new set_listing finish
        declare_function define_function begin_function bind_param leave_function end_function
        try_new_var prepare record_instruction record_unmodified branch_if jump_table call_function extend new_struct store_struct keep_alive
        assign_copy assign_integer assign_value add_constant
        load_signed store_var new_stack set_var_priority set_spill_hooks forget_value fetch evict
    }
}
