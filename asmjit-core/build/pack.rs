//! Turns records into the bytes that the target has for them in memory.

use std::collections::HashMap;
use std::sync::LazyLock;

/// A value that is stored as plain bytes.
pub trait Pack {
    fn pack(&self, out: &mut Vec<u8>);
}

macro_rules! record {
    ($(#[$doc:meta])* pub struct $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* }) => {
        #[derive(Clone, Copy)]
        pub struct $name { $(pub $field: $type,)* }

        impl $crate::pack::Pack for $name {
            fn pack(&self, out: &mut Vec<u8>) {
                $(self.$field.pack(out);)*
            }
        }
    };
}

static BIG_ENDIAN: LazyLock<bool> =
    LazyLock::new(|| std::env::var("CARGO_CFG_TARGET_ENDIAN").is_ok_and(|order| order == "big"));

macro_rules! pack_words {
    ($($type:ty),*) => {$(
        impl Pack for $type {
            fn pack(&self, out: &mut Vec<u8>) {
                let word = if *BIG_ENDIAN { self.swap_bytes() } else { *self };
                out.extend_from_slice(&word.to_le_bytes());
            }
        }
    )*};
}

macro_rules! pack_bytes {
    ($($type:ty),*) => {$(
        impl $crate::pack::Pack for $type {
            fn pack(&self, out: &mut Vec<u8>) {
                out.push(*self as u8);
            }
        }
    )*};
}

pack_words!(u16, u32);
pack_bytes!(u8, bool);

impl<T: Pack> Pack for [T] {
    fn pack(&self, out: &mut Vec<u8>) {
        for item in self {
            item.pack(out);
        }
    }
}

/// An array of packed records of one type.
#[derive(Default)]
pub struct Array {
    bytes: Vec<u8>,
    len: usize,
    runs: HashMap<Vec<u8>, u16>,
}

impl Array {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub fn push(&mut self, record: &(impl Pack + ?Sized)) {
        record.pack(&mut self.bytes);
        self.len += 1;
    }

    /// The index of a run of records, which is appended unless an equal one was.
    pub fn share(&mut self, records: &[impl Pack]) -> u16 {
        let mut run = Vec::with_capacity(64);
        for record in records {
            record.pack(&mut run);
        }
        *self.runs.entry(run).or_insert_with_key(|run| {
            self.bytes.extend_from_slice(run);
            self.len += records.len();
            narrow(self.len - records.len())
        })
    }
}

/// Numbers distinct lists in the order in which they first appear.
#[derive(Default)]
pub struct Interned(HashMap<Vec<usize>, usize>);

impl Interned {
    pub fn index_of(&mut self, list: Vec<usize>) -> usize {
        let next = self.0.len();
        *self.0.entry(list).or_insert(next)
    }

    pub fn into_values(self) -> Vec<Vec<usize>> {
        let mut lists: Vec<_> = self.0.into_iter().collect();
        lists.sort_by_key(|&(_, index)| index);
        lists.into_iter().map(|(list, _)| list).collect()
    }
}

/// An index as the records hold it.
pub fn narrow(index: usize) -> u16 {
    index.try_into().expect("the table outgrew 16-bit indices")
}
