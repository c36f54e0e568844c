//! A host that builds code but loads none. It allocates no memory, so only `LOADS_CODE` is read.

use std::sync::atomic::AtomicUsize;

pub const LOADS_CODE: bool = false;
pub const PAGE: usize = 4096;
pub const TRAP: u8 = 0;

pub fn serialize_portably() {}

pub fn serialize() {}

pub fn function_returning(_value: u8) -> [u8; 0] {
    []
}

pub struct Cell {
    pub entry: AtomicUsize,
}

impl Cell {
    pub fn new(_prepare: unsafe extern "C-unwind" fn(*const Self)) -> Self {
        let entry = AtomicUsize::new(Self::detour());
        Self { entry }
    }

    pub fn detour() -> usize {
        0
    }
}
