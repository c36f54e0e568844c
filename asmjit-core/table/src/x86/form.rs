//! One way to encode one instruction.

use super::kind::Kind;
use crate::effect::{Access, Flow};

/// One encoding of one mnemonic. A row of the table expands to one or more of these.
#[derive(Clone, Debug)]
pub struct Form {
    /// Lower case, as Intel spells it. An alias has forms of its own.
    pub mnemonic: &'static str,
    /// The operands that the caller writes, in order.
    pub operands: Vec<FormOperand>,
    /// Whether the operands are Intel's, or also spell out the implicit registers.
    pub spelling: Spelling,
    /// Registers that the instruction uses and `operands` does not list.
    pub hidden: Vec<HiddenRegister>,
    /// The bytes.
    pub encoding: Encoding,
    /// Valid in 32-bit mode.
    pub in_32: bool,
    /// Valid in 64-bit mode.
    pub in_64: bool,
    /// Indices of the CPU features that it needs, all of them.
    pub features: Vec<usize>,
    /// The flags that it reads, as a mask of RFLAGS.
    pub flags_read: u32,
    /// The flags that it may change or leave undefined, as a mask of RFLAGS.
    pub flags_written: u32,
    /// Where execution goes next.
    pub flow: Flow,
    /// The modifiers that it takes, and what else is special about it.
    pub traits: Vec<Trait>,
}

impl Form {
    /// Whether it has this trait.
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    /// Whether an operand is encoded in `field`.
    pub fn has_field(&self, field: Field) -> bool {
        self.operands.iter().any(|operand| operand.field == field)
    }

    /// Whether it is one of these opcodes, with no escape and no VEX-like prefix.
    pub fn is_one_byte(&self, opcodes: &[u8]) -> bool {
        let encoding = &self.encoding;
        encoding.scheme == Scheme::Legacy && encoding.map == 0 && opcodes.contains(&encoding.opcode)
    }

    /// Whether it is a `mov` from a general-purpose register or an immediate to `r/m`.
    pub fn is_plain_store(&self) -> bool {
        self.is_one_byte(&[0x88, 0x89, 0xC6, 0xC7]) && self.flow == Flow::Next
    }
}

/// How a form's operands relate to Intel's manual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// As in the manual: `div(src)`.
    Intel,
    /// With operands for the implicit registers, as variables need: `div(hi, lo, src)`.
    Explicit,
}

/// One operand of a form.
#[derive(Clone, Debug)]
pub struct FormOperand {
    /// The kinds that fit: `r/m32` is `[R32, M32]`.
    pub kinds: Vec<Kind>,
    /// What the instruction does to the register, or to the memory.
    pub access: Access,
    /// Where the operand is encoded.
    pub field: Field,
    /// The one register number that fits: 1 for `cl`.
    pub fixed: Option<u8>,
    /// Whether Intel's spelling leaves it out.
    pub implicit: bool,
}

/// A register that a form uses without an operand for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HiddenRegister {
    /// Its class and width.
    pub kind: Kind,
    /// Its number.
    pub id: u8,
    /// What the instruction does to it.
    pub access: Access,
}

/// Where an operand is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    /// Nowhere: the opcode implies it.
    Implied,
    /// `ModRM.reg`.
    Reg,
    /// `ModRM.rm`.
    Rm,
    /// `ModRM.reg` and `ModRM.rm` alike: the register of `imul eax, 10`.
    RegAndRm,
    /// `ModRM.rm`, as memory with a vector index of this kind.
    Vsib(Kind),
    /// `ModRM.rm`, as memory that always has a SIB byte.
    Sib,
    /// `VEX.vvvv`.
    Vvvv,
    /// The opcode's low three bits.
    Opcode,
    /// The high four bits of a trailing byte.
    Is4,
    /// The low four bits of the byte that `Is4` shares.
    Imm4,
    /// An immediate of `bytes` bytes, which the CPU sign-extends to `extends_to` bytes if that is more.
    /// For a label, it is the address.
    #[allow(missing_docs)]
    Imm { bytes: u8, extends_to: u8 },
    /// The immediate 1, which the opcode implies.
    One,
    /// A distance of this many bytes from the instruction's end, to a label or an address.
    Rel(u8),
    /// An absolute address without `ModRM`.
    Moffs,
    /// Memory at the register `fixed`, as string instructions have it.
    ImpliedMemory,
}

/// The bytes of a form, apart from its operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Encoding {
    /// Which prefix scheme.
    pub scheme: Scheme,
    /// The mandatory prefix: 0, `0x66`, `0xF2` or `0xF3`.
    pub prefix: u8,
    /// Needs `0x66` for a 16-bit operand size, beside any mandatory prefix.
    pub operand_size_16: bool,
    /// The address size in bits that it implies (`jecxz`), or 0.
    pub address_size: u8,
    /// Starts with `fwait`.
    pub wait: bool,
    /// The opcode map: 0 none, 1 `0F`, 2 `0F38`, 3 `0F3A`, 5 and 6 EVEX's, 8 to 10 XOP's.
    pub map: u8,
    /// The opcode byte.
    pub opcode: u8,
    /// The `ModRM` bits that the form fixes: `/3` is `0x18`, `0F 01 D0` is `0xD0`, x87's `C0+i` is `0xC0`.
    pub modrm: Option<u8>,
    /// A last byte that the form fixes: a 3DNow! opcode, or the predicate of `cmpltps`.
    pub suffix: Option<u8>,
    /// `REX.W`, `VEX.W` or `EVEX.W`; clear where it is ignored.
    pub w: bool,
    /// `VEX.L` or `EVEX.L'L`; 0 where it is ignored.
    pub length: u8,
    /// EVEX's displacement unit for memory that is not broadcast, in bytes.
    pub disp8_scale: u8,
}

/// A prefix scheme.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names are Intel's and AMD's")]
pub enum Scheme {
    #[default]
    Legacy,
    Vex,
    Xop,
    Evex,
}

/// A modifier that a form takes, or a fact that its operands do not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trait {
    /// Takes `lock` when it has a memory destination.
    Lock,
    /// Takes `rep`.
    Rep,
    /// Takes `repne`.
    Repne,
    /// Has an operand for the repeat count, so it needs `rep` or `repne`.
    NeedsRep,
    /// Takes a write mask.
    Mask,
    /// Takes a zeroing write mask when the destination is a register.
    Zeroing,
    /// Needs a write mask, and clears it: EVEX gathers and scatters.
    ConsumesMask,
    /// Its mask selects between sources, so merge-masking does not read the destination: `vpblendmd`.
    MaskSelects,
    /// Takes `sae` when no operand is memory.
    Sae,
    /// Takes a rounding mode when no operand is memory.
    Rounding,
    /// When its two sources are one register, the result does not depend on it: `xor`, `pcmpeqd`.
    Idiom,
    /// Its memory form does something else than its register form: `bt`, `movss`, `insertps`.
    MemoryDiffers,
    /// Its memory operand must be aligned to its width.
    Aligned,
    /// Its destination must differ from every other vector register or tile that it names.
    DistinctDestination,
    /// No two of its vector registers or tiles may be the same.
    AllDistinct,
    /// An operand stands for an aligned group of registers: `vp2intersectd`, `v4fmaddps`.
    RegisterGroup,
    /// Uses the x87 stack.
    X87,
    /// Changes registers beyond `operands` and `hidden`: `popa`, `xrstor`, `vzeroall`, `syscall`.
    Clobbers,
    /// Its two immediates are a selector and an offset, and the offset is encoded first.
    FarPointer,
}
