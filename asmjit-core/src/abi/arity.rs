//! The counts of parameters and results that Rust's types can have here.

/// Runs `$each!(a: A, b: B, ..)` for every count of parameters from 0 to 16. `in pairs`, it runs
/// `$each!(a: A: B, ..)`, with a second name of a type for each.
macro_rules! for_each_arity {
    ($each:ident) => {
        $crate::abi::for_each_arity!($each []
            a0: A0, a1: A1, a2: A2, a3: A3, a4: A4, a5: A5, a6: A6, a7: A7,
            a8: A8, a9: A9, a10: A10, a11: A11, a12: A12, a13: A13, a14: A14, a15: A15,
        );
    };
    ($each:ident in pairs) => {
        $crate::abi::for_each_arity!($each []
            a0: A0: B0, a1: A1: B1, a2: A2: B2, a3: A3: B3, a4: A4: B4, a5: A5: B5, a6: A6: B6,
            a7: A7: B7, a8: A8: B8, a9: A9: B9, a10: A10: B10, a11: A11: B11, a12: A12: B12,
            a13: A13: B13, a14: A14: B14, a15: A15: B15,
        );
    };
    ($each:ident [$($done:tt)*]) => {
        $each!($($done)*);
    };
    ($each:ident [$($done:tt)*] $name:ident $(: $type:ident)+, $($rest:tt)*) => {
        $each!($($done)*);
        $crate::abi::for_each_arity!($each [$($done)* $name $(: $type)+,] $($rest)*);
    };
}
pub(crate) use for_each_arity;
