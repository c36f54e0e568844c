//! Supertraits that users cannot name, and so cannot implement.

pub trait Abi {}
pub trait Scalar {}
pub trait Return {}
pub trait Results {}
pub trait FnType {}
pub trait ExternFn {}

pub trait Arity {
    const IS_VARIADIC: bool;
}
