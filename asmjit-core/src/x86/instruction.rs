//! An instruction without its operands' Rust types: what the typed builder hands to an emitter.

pub use super::table::Overload;
use super::table::modifier;
use crate::Label;
use crate::error::Site;
use crate::handle::Handle;

/// One instruction.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    pub overload: Overload,
    /// They have the overload's kinds.
    pub operands: &'a [Operand<'a>],
    pub modifiers: &'a Modifiers,
    pub site: Site,
}

/// An overload as a type.
///
/// What is generic over it is compiled in the user's crate, once for each overload that the crate
/// uses, with that overload's part of the table as constants.
pub trait Known {
    const OVERLOAD: Overload;
}

/// The overload of this number.
pub enum Numbered<const N: u16> {}

impl<const N: u16> Known for Numbered<N> {
    const OVERLOAD: Overload = Overload(N);
}

/// `N` operands that still have their Rust types, which fix their variants and views.
pub trait Typed<const N: usize> {
    fn erase(&self) -> [Operand<'_>; N];
}

/// One operand.
#[derive(Clone, Copy, Debug)]
pub enum Operand<'a> {
    Reg(Reg),
    Var(VarRef),
    Imm(Imm),
    Mem(&'a Address),
    Label(Label),
}

impl Operand<'_> {
    #[inline(always)]
    pub(crate) fn is_native_memory(&self) -> bool {
        matches!(
            self,
            Self::Mem(Address {
                width: Width::Native,
                ..
            })
        )
    }
}

/// A physical register. The id comes from the user and may be out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg {
    pub class: RegClass,
    pub id: u8,
}

/// A set of registers of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegClass {
    /// Ids 4 to 7 are `spl`, `bpl`, `sil` and `dil`.
    R8,
    /// `ah`, `ch`, `dh` and `bh`, with their hardware ids 4 to 7.
    R8High,
    R16,
    R32,
    R64,
    Mm,
    Xmm,
    Ymm,
    Zmm,
    Mask,
    St,
    Segment,
    Control,
    Debug,
    Tile,
    Bound,
    /// Only as the base of an address.
    Rip,
}

/// A variable, seen as one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VarRef {
    pub handle: Handle,
    pub view: View,
}

/// The class and width that a variable is declared with, or seen as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum View {
    R8,
    R16,
    R32,
    R64,
    /// A pointer, `isize` or `usize`.
    Native,
    F32,
    F64,
    Xmm,
    Ymm,
    Zmm,
    Mm,
    Mask,
}

/// Any Rust integer, kept exactly as far as an instruction could encode it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed(4))]
pub struct Imm {
    /// The low 64 bits.
    pub bits: i64,
    pub range: ImmRange,
}

/// Which integer the bits of an [`Imm`] stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImmRange {
    /// The bits as an `i64`.
    Signed,
    /// The bits as a `u64`, above `i64::MAX`.
    Unsigned,
    /// One that neither holds.
    TooWide,
}

impl Imm {
    #[inline]
    pub const fn new(bits: i64) -> Self {
        Self {
            bits,
            range: ImmRange::Signed,
        }
    }
}

/// A memory operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Base,
    pub index: Option<Register>,
    /// 1, 2, 4 or 8.
    pub scale: u8,
    /// The address itself where there is neither base nor index.
    pub displacement: i64,
    /// The displacement includes an absolute address, so it may have more than 32 bits.
    pub is_absolute: bool,
    /// The id of the segment register that overrides the default.
    pub segment: Option<u8>,
    pub width: Width,
    /// What went wrong while the address was put together. The emitter reports it.
    pub fault: Option<AddressFault>,
}

/// What an address starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    None,
    Register(Register),
    Label(Label),
    /// An entry of the constant pool, which is read-only.
    Constant(Label),
    /// An area in the frame of a `Compiler`'s function.
    Stack(Handle),
}

/// A register of either emitter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    Physical(Reg),
    Var(VarRef),
}

/// The width that the user gave a memory operand. The overload has the one in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// None: it follows the other operands.
    Inferred,
    /// That of the target's pointers.
    Native,
    Fixed,
}

/// Why the terms of an address do not make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressFault {
    Scale,
    Displacement,
    TooManyTerms,
}

/// What stands in front of a mnemonic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Modifiers {
    /// A set of the constants below.
    pub flags: u16,
    /// EVEX's two bits of rounding control, if `ROUND` is set.
    pub rounding: u8,
    pub mask: Option<Register>,
}

impl Modifiers {
    pub const NONE: Self = Self {
        flags: 0,
        rounding: 0,
        mask: None,
    };

    pub const LOCK: u16 = modifier::LOCK;
    pub const REP: u16 = modifier::REP;
    pub const REPNE: u16 = modifier::REPNE;
    pub const SHORT: u16 = modifier::SHORT;
    /// `mask` is set.
    pub const MASK: u16 = modifier::MASK;
    pub const ZEROING: u16 = modifier::ZEROING;
    pub const SAE: u16 = modifier::SAE;
    pub const ROUND: u16 = modifier::ROUND;
    pub const XACQUIRE: u16 = modifier::XACQUIRE;
    pub const XRELEASE: u16 = modifier::XRELEASE;
    pub const NOTRACK: u16 = modifier::NOTRACK;
    pub const BND: u16 = modifier::BND;
    pub const LONG: u16 = modifier::LONG;
    pub const VEX: u16 = modifier::VEX;
    pub const EVEX: u16 = modifier::EVEX;
    /// The user gave two masks or two rounding modes.
    pub const CONFLICT: u16 = 1 << 15;
}

/// What an emitter implements. Users cannot name it, which seals `Emitter`.
///
/// No method fails: the emitter keeps its first error for `finish`.
pub trait Backend {
    fn emit(&mut self, instruction: &Instruction<'_>);
    /// `emit` without modifiers, specialised to the overload.
    fn emit_known<K: Known, const N: usize>(&mut self, operands: impl Typed<N>, site: Site)
    where
        Self: Sized;
    fn new_label(&mut self, site: Site) -> Label;
    fn bind_label(&mut self, label: Label, site: Site);
    /// Names a label in the listing. Call it straight after making the label.
    fn label_name(&mut self, label: Label, name: &str);
    /// Puts `bytes` in the constant pool, once, aligned for the widest load that they fill.
    fn pool_constant(&mut self, bytes: &[u8], site: Site) -> Label;
    /// Pads with NOPs to a multiple of `alignment`.
    fn align_code(&mut self, alignment: Imm, site: Site);
    fn fail(&mut self, error: crate::Error);
    fn is_64_bit(&self) -> bool;
}
