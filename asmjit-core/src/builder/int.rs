//! Rust's integers as immediates.

use crate::imm::{Imm, ImmRange};

/// Any Rust integer, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "expected a Rust integer, found `{Self}`",
    label = "this must be known while the code is generated"
)]
pub trait Int: Copy {
    const IS_SIGNED: bool = true;

    fn imm(self) -> Imm;
}

const TOO_WIDE: Imm = Imm {
    bits: 0,
    range: ImmRange::TooWide,
};

macro_rules! ints {
    ($($int:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Int for $int {
            const IS_SIGNED: bool = <$int>::MIN != 0;

            #[inline]
            fn imm(self) -> Imm {
                match (i64::try_from(self), u64::try_from(self)) {
                    (Ok(bits), _) => Imm::new(bits),
                    (_, Ok(bits)) => Imm { bits: bits as i64, range: ImmRange::Unsigned },
                    _ => TOO_WIDE,
                }
            }
        }
    )*};
}
ints!(i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize);

#[diagnostic::do_not_recommend]
impl<I: Int> Int for &I {
    const IS_SIGNED: bool = I::IS_SIGNED;

    #[inline]
    fn imm(self) -> Imm {
        (*self).imm()
    }
}

#[diagnostic::do_not_recommend]
impl Int for Imm {
    #[inline]
    fn imm(self) -> Imm {
        self
    }
}

/// The exact product.
#[inline]
pub(crate) fn multiply(a: Imm, b: Imm) -> Imm {
    let product = a.exact().zip(b.exact()).and_then(|(a, b)| a.checked_mul(b));
    product.map_or(TOO_WIDE, Int::imm)
}
