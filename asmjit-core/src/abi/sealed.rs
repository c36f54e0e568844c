//! Supertraits that users cannot name, and so cannot implement.

pub trait Abi {}
pub trait Scalar {}
pub trait Return {}
pub trait FnType {}
pub trait ExternFn {}
