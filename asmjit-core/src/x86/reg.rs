//! Physical registers, for the `Assembler`.
//!
//! Each class is one type. Its constants name the registers, and `new` chooses one at run time.
//!
//! ```
//! use asmjit::x86::{Assembler, Emitter, Target, reg::*};
//!
//! let mut a = Assembler::new(Target::X64);
//! a.add(RAX, Reg64::new(3));
//! assert_eq!(a.finish()?.bytes(), [0x48, 0x01, 0xD8]);
//! # Ok::<(), asmjit::Error>(())
//! ```

use super::instruction::{Reg, RegClass};

macro_rules! classes {
    ($($(#[$doc:meta])* $name:ident: $class:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(super) Reg);

        impl $name {
            /// The register with this hardware number. Using one that the target lacks is an
            /// error from `finish`.
            #[inline]
            pub const fn new(id: u8) -> Self {
                Self(Reg { class: RegClass::$class, id })
            }

            /// Its hardware number.
            #[inline]
            pub const fn id(self) -> u8 {
                self.0.id
            }
        }
    )*};
}

classes! {
    /// An 8-bit register. Numbers 4 to 7 choose `SPL` to `DIL`; `AH` to `BH` exist only as constants.
    Reg8: R8,
    /// A 16-bit register.
    Reg16: R16,
    /// A 32-bit register.
    Reg32: R32,
    /// A 64-bit register.
    Reg64: R64,
    /// An MMX register.
    RegMm: Mm,
    /// A 128-bit vector register.
    RegXmm: Xmm,
    /// A 256-bit vector register.
    RegYmm: Ymm,
    /// A 512-bit vector register.
    RegZmm: Zmm,
    /// An AVX-512 mask register.
    RegMask: Mask,
    /// A register of the x87 stack, counted from its top.
    RegSt: St,
    /// A segment register.
    RegSegment: Segment,
    /// A control register.
    RegControl: Control,
    /// A debug register.
    RegDebug: Debug,
    /// An AMX tile.
    RegTile: Tile,
    /// An MPX bound register.
    RegBound: Bound,
}

impl Reg8 {
    const fn high(id: u8) -> Self {
        Self(Reg {
            class: RegClass::R8High,
            id,
        })
    }
}

/// The type of [`RIP`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegRip(pub(super) Reg);

/// The address of the next instruction, as the base of a memory operand.
pub const RIP: RegRip = RegRip(Reg {
    class: RegClass::Rip,
    id: 0,
});

macro_rules! views {
    ($($class:ident)*: $views:tt) => {$(views!(@ $class $views);)*};
    (@ $class:ident {$($method:ident: $view:ident),*}) => {
        impl $class {$(
            #[doc = concat!("The [`", stringify!($view), "`] with the same number.")]
            #[inline]
            pub const fn $method(self) -> $view {
                $view::new(self.0.id)
            }
        )*}
    };
}

views!(Reg16 Reg32 Reg64: { r8: Reg8, r16: Reg16, r32: Reg32, r64: Reg64 });
views!(RegXmm RegYmm RegZmm: { xmm: RegXmm, ymm: RegYmm, zmm: RegZmm });

macro_rules! constants {
    ($class:ident::$new:ident; $($name:ident=$id:literal)*) => {$(
        #[doc = concat!("The register `", stringify!($name), "`.")]
        pub const $name: $class = $class::$new($id);
    )*};
}

constants! { Reg64::new;
    RAX=0 RCX=1 RDX=2 RBX=3 RSP=4 RBP=5 RSI=6 RDI=7
    R8=8 R9=9 R10=10 R11=11 R12=12 R13=13 R14=14 R15=15
}
constants! { Reg32::new;
    EAX=0 ECX=1 EDX=2 EBX=3 ESP=4 EBP=5 ESI=6 EDI=7
    R8D=8 R9D=9 R10D=10 R11D=11 R12D=12 R13D=13 R14D=14 R15D=15
}
constants! { Reg16::new;
    AX=0 CX=1 DX=2 BX=3 SP=4 BP=5 SI=6 DI=7
    R8W=8 R9W=9 R10W=10 R11W=11 R12W=12 R13W=13 R14W=14 R15W=15
}
constants! { Reg8::new;
    AL=0 CL=1 DL=2 BL=3 SPL=4 BPL=5 SIL=6 DIL=7
    R8B=8 R9B=9 R10B=10 R11B=11 R12B=12 R13B=13 R14B=14 R15B=15
}
constants! { Reg8::high;
    AH=4 CH=5 DH=6 BH=7
}
constants! { RegMm::new;
    MM0=0 MM1=1 MM2=2 MM3=3 MM4=4 MM5=5 MM6=6 MM7=7
}
constants! { RegXmm::new;
    XMM0=0 XMM1=1 XMM2=2 XMM3=3 XMM4=4 XMM5=5 XMM6=6 XMM7=7
    XMM8=8 XMM9=9 XMM10=10 XMM11=11 XMM12=12 XMM13=13 XMM14=14 XMM15=15
    XMM16=16 XMM17=17 XMM18=18 XMM19=19 XMM20=20 XMM21=21 XMM22=22 XMM23=23
    XMM24=24 XMM25=25 XMM26=26 XMM27=27 XMM28=28 XMM29=29 XMM30=30 XMM31=31
}
constants! { RegYmm::new;
    YMM0=0 YMM1=1 YMM2=2 YMM3=3 YMM4=4 YMM5=5 YMM6=6 YMM7=7
    YMM8=8 YMM9=9 YMM10=10 YMM11=11 YMM12=12 YMM13=13 YMM14=14 YMM15=15
    YMM16=16 YMM17=17 YMM18=18 YMM19=19 YMM20=20 YMM21=21 YMM22=22 YMM23=23
    YMM24=24 YMM25=25 YMM26=26 YMM27=27 YMM28=28 YMM29=29 YMM30=30 YMM31=31
}
constants! { RegZmm::new;
    ZMM0=0 ZMM1=1 ZMM2=2 ZMM3=3 ZMM4=4 ZMM5=5 ZMM6=6 ZMM7=7
    ZMM8=8 ZMM9=9 ZMM10=10 ZMM11=11 ZMM12=12 ZMM13=13 ZMM14=14 ZMM15=15
    ZMM16=16 ZMM17=17 ZMM18=18 ZMM19=19 ZMM20=20 ZMM21=21 ZMM22=22 ZMM23=23
    ZMM24=24 ZMM25=25 ZMM26=26 ZMM27=27 ZMM28=28 ZMM29=29 ZMM30=30 ZMM31=31
}
constants! { RegMask::new;
    K0=0 K1=1 K2=2 K3=3 K4=4 K5=5 K6=6 K7=7
}
constants! { RegSt::new;
    ST0=0 ST1=1 ST2=2 ST3=3 ST4=4 ST5=5 ST6=6 ST7=7
}
constants! { RegDebug::new;
    DR0=0 DR1=1 DR2=2 DR3=3 DR4=4 DR5=5 DR6=6 DR7=7
}
constants! { RegTile::new;
    TMM0=0 TMM1=1 TMM2=2 TMM3=3 TMM4=4 TMM5=5 TMM6=6 TMM7=7
}
constants! { RegBound::new;
    BND0=0 BND1=1 BND2=2 BND3=3
}
constants! { RegSegment::new;
    ES=0 CS=1 SS=2 DS=3 FS=4 GS=5
}
constants! { RegControl::new;
    CR0=0 CR2=2 CR3=3 CR4=4 CR8=8
}

macro_rules! in_conventions {
    ($($name:ident: $class:ident),*) => {$(
        impl From<$name> for crate::abi::Register {
            fn from(register: $name) -> Self {
                let (class, id) = (crate::abi::RegisterClass::$class, register.id());
                Self { class, id }
            }
        }
    )*};
}
in_conventions!(Reg32: Integer, Reg64: Integer, RegXmm: Vector, RegMask: Mask);
