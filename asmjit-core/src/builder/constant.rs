//! Rust values as the bytes of a pooled constant.

use crate::{Error, ErrorKind};

/// A number, or an array or slice of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a constant",
    label = "expected a Rust number, or an array or slice of numbers"
)]
pub trait Constant {
    fn write(&self, out: &mut Bytes);
}

/// A constant as the target will see it.
pub struct Bytes {
    bytes: Vec<u8>,
    is_64_bit: bool,
    /// An `isize` or a `usize` did not fit the target's.
    overflowed: bool,
}

impl Bytes {
    /// The bytes of `value`, unless it does not fit the target.
    pub(crate) fn of(value: &dyn Constant, is_64_bit: bool) -> Result<Vec<u8>, Error> {
        let mut out = Self {
            bytes: Vec::with_capacity(64),
            is_64_bit,
            overflowed: false,
        };
        value.write(&mut out);
        if out.overflowed {
            let message = "a constant of type `isize` or `usize` does not fit the target's 32 bits";
            return Err(Error::new(ErrorKind::Operand, message));
        }
        Ok(out.bytes)
    }
}

macro_rules! constants {
    ($([$($generics:tt)*] $type:ty),*: |$value:ident, $out:ident| $write:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Constant for $type {
            #[inline]
            fn write(&self, $out: &mut Bytes) {
                let $value = self;
                $write
            }
        }
    )*};
}

constants! {
    [] i8, [] u8, [] i16, [] u16, [] i32, [] u32, [] i64, [] u64, [] i128, [] u128, [] f32, [] f64:
    |number, out| out.bytes.extend_from_slice(&number.to_le_bytes())
}

constants! {
    [T: Constant] [T], [T: Constant, const N: usize] [T; N], [T: Constant] Vec<T>:
    |items, out| items.iter().for_each(|item| item.write(out))
}

constants! {
    [T: Constant + ?Sized] &T, [T: Constant + ?Sized] &mut T:
    |reference, out| (**reference).write(out)
}

macro_rules! native {
    ($($type:ty: $narrow:ty, $wide:ty;)*) => {$(
        constants!([] $type: |number, out| if out.is_64_bit {
            (*number as $wide).write(out)
        } else {
            out.overflowed |= <$narrow>::try_from(*number).is_err();
            (*number as $narrow).write(out)
        });
    )*};
}

native! {
    isize: i32, i64;
    usize: u32, u64;
}
