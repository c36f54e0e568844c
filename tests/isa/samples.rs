//! Concrete instructions for every form of the table, with operands at the edges of their fields.

use std::sync::LazyLock;

use asmjit_core::testing::{Modifiers, Overload, Reg, RegClass, Register};
use asmjit_table::x86::{Field, Form, FormOperand, Kind, Scheme, Trait, table};
use fastrand::Rng;

use crate::case::{Arg, Case, Mem, Mode, reg};

/// One form with one kind for each operand.
#[derive(Clone, Copy)]
struct Shape {
    mode: Mode,
    form: &'static Form,
    overload: Overload,
    kinds: &'static [Kind],
    /// Its overload has both VEX and EVEX forms.
    has_both_schemes: bool,
}

/// How operands are chosen.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Distinct low registers and a plain address.
    Plain,
    /// Distinct registers from the top of each class, which rule out VEX where EVEX has more.
    High,
    /// A low register and then high ones, where a copy's other encoding has the shorter VEX.
    Rising,
    /// Edge values at random.
    Edges,
    /// The same without any that needs REX, and so with `ah` to `bh`.
    NoRex,
}

/// Every shape of a mode.
fn shapes(mode: Mode) -> impl Iterator<Item = Shape> {
    let mnemonics = table().mnemonics.iter();
    let overloads = mnemonics.flat_map(|m| m.overloads.iter().map(move |overload| (m, overload)));
    (overloads.zip(0..))
        .flat_map(move |((mnemonic, overload), id)| {
            let has = |scheme| {
                let mut forms = overload.forms.iter();
                forms.any(|&form| mnemonic.forms[form].encoding.scheme == scheme)
            };
            let has_both_schemes = has(Scheme::Vex) && has(Scheme::Evex);
            overload.forms.iter().map(move |&form| Shape {
                has_both_schemes,
                mode,
                form: &mnemonic.forms[form],
                overload: Overload(id),
                kinds: &overload.kinds,
            })
        })
        .filter(move |shape| mode.has(shape.form) && !shape.is_short_jump_to_address())
        .filter(move |shape| mode == Mode::X86 || !shape.has_label_as_32_bit_immediate())
        .filter(move |shape| mode == Mode::X64 || !shape.kinds.contains(&Kind::R64))
}

/// Every shape of a mode, several times: with each of its modifiers, and in each style.
pub fn cases(mode: Mode) -> &'static [Case] {
    static X86: LazyLock<Vec<Case>> = LazyLock::new(|| generate(Mode::X86));
    static X64: LazyLock<Vec<Case>> = LazyLock::new(|| generate(Mode::X64));
    match mode {
        Mode::X86 => &X86,
        Mode::X64 => &X64,
    }
}

fn generate(mode: Mode) -> Vec<Case> {
    let seed = std::env::var("ASMJIT_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = Rng::with_seed(seed);
    let mut cases = Vec::new();
    for shape in shapes(mode) {
        let modifiers = shape.modifiers();
        // Legacy forms are few, and have most of the special cases.
        let repeats = match shape.form.encoding.scheme {
            Scheme::Legacy => 4,
            _ => 1,
        };
        let mut add = |style, flags| cases.push(shape.case(style, flags, &mut rng));
        add(Style::Plain, modifiers[0]);
        // In 32-bit mode only a modifier makes it EVEX, and so shows the displacement's unit.
        add(Style::High, modifiers[modifiers.len() - 1]);
        if mode == Mode::X64 && shape.form.encoding.scheme == Scheme::Vex {
            add(Style::Rising, modifiers[0]);
        }
        for _ in 0..repeats {
            modifiers.iter().for_each(|&flags| add(Style::Edges, flags));
            if shape.kinds.contains(&Kind::R8) {
                add(Style::NoRex, modifiers[0]);
            }
        }
    }
    cases
}

impl Shape {
    /// No such jump is made, as it could not reach from every base.
    fn is_short_jump_to_address(&self) -> bool {
        let mut operands = self.form.operands.iter().zip(self.kinds);
        operands.any(|(operand, &kind)| operand.field == Field::Rel(1) && kind == Kind::Imm)
    }

    fn has_label_as_32_bit_immediate(&self) -> bool {
        let mut operands = self.form.operands.iter().zip(self.kinds);
        operands.any(|(operand, &kind)| {
            kind == Kind::Label && matches!(operand.field, Field::Imm { bytes: 4, .. })
        })
    }

    /// Sets of modifiers that it takes, starting with the least.
    fn modifiers(&self) -> Vec<u16> {
        let has = |wanted| self.form.traits.contains(&wanted);
        let stores = self.kinds.first().is_some_and(|kind| kind.is_memory());
        let has_memory = self.kinds.iter().any(|kind| kind.is_memory());
        let needs_one = has(Trait::NeedsRep) || has(Trait::ConsumesMask);
        let zeroing = Modifiers::MASK | Modifiers::ZEROING;
        let competes = |scheme| self.has_both_schemes && self.form.encoding.scheme == scheme;
        let is_long = (self.form.operands.iter()).any(|operand| operand.field == Field::Rel(4));
        let candidates = [
            (0, !needs_one),
            (Modifiers::LONG, is_long),
            (Modifiers::VEX, competes(Scheme::Vex)),
            (Modifiers::EVEX, competes(Scheme::Evex)),
            (Modifiers::LOCK, has(Trait::Lock) && has_memory),
            (Modifiers::REP, has(Trait::Rep)),
            (Modifiers::REPNE, has(Trait::Repne)),
            (Modifiers::SAE, has(Trait::Sae) && !has_memory),
            (Modifiers::ROUND, has(Trait::Rounding) && !has_memory),
            (
                Modifiers::MASK,
                has(Trait::Mask) || has(Trait::ConsumesMask),
            ),
            (zeroing, has(Trait::Zeroing) && !stores),
        ];
        let taken = candidates.into_iter().filter(|&(_, taken)| taken);
        taken.map(|(flags, _)| flags).collect()
    }

    /// An instruction of this shape.
    fn case(&self, style: Style, mut flags: u16, rng: &mut Rng) -> Case {
        let rounds = flags & (Modifiers::SAE | Modifiers::ROUND) != 0;
        if rounds && self.form.traits.contains(&Trait::Mask) && rng.bool() {
            flags |= Modifiers::MASK;
        }
        let mask = Register::Physical(reg(RegClass::Mask, rng.u8(1..8)));
        let modifiers = Modifiers {
            flags,
            rounding: rng.u8(..4) * u8::from(flags & Modifiers::ROUND != 0),
            mask: (flags & Modifiers::MASK != 0).then_some(mask),
        };
        let mut picker = Picker {
            shape: *self,
            style,
            rng,
            taken: 0,
        };
        let operands = self.form.operands.iter().zip(self.kinds);
        Case {
            mode: self.mode,
            form: self.form,
            overload: self.overload,
            args: (operands.map(|(operand, &kind)| picker.arg(operand, kind))).collect(),
            modifiers,
        }
    }
}

/// Chooses the operands of one instruction.
struct Picker<'a> {
    shape: Shape,
    style: Style,
    rng: &'a mut Rng,
    /// The register numbers given out so far, as a set.
    taken: u32,
}

impl Picker<'_> {
    fn arg(&mut self, operand: &FormOperand, kind: Kind) -> Arg {
        match kind {
            Kind::Label => Arg::Label,
            Kind::Imm => Arg::Imm(self.immediate(operand.field)),
            _ if kind.is_memory() => Arg::Mem(self.memory(operand, kind)),
            _ => Arg::Reg(match operand.fixed {
                Some(id) => reg(class(kind), id),
                None => self.register(class(kind)),
            }),
        }
    }

    fn one_of<T: Copy>(&mut self, values: &[T]) -> T {
        match self.style {
            Style::Plain | Style::High | Style::Rising => values[0],
            Style::Edges | Style::NoRex => values[self.rng.usize(..values.len())],
        }
    }

    fn has_rex(&self) -> bool {
        self.shape.mode == Mode::X64 && self.style != Style::NoRex
    }

    fn register(&mut self, class: RegClass) -> Reg {
        let encoding = &self.shape.form.encoding;
        let takes_high_byte = self.style == Style::NoRex && encoding.scheme == Scheme::Legacy;
        let count = match class {
            RegClass::Control => return reg(class, self.control_register()),
            // Nothing loads `cs`.
            RegClass::Segment => return reg(class, self.one_of(&[3, 0, 2, 4, 5])),
            RegClass::R8 if takes_high_byte && !encoding.w && self.rng.bool() => {
                return reg(RegClass::R8High, self.rng.u8(4..8));
            }
            RegClass::Bound => 4,
            RegClass::R8 if !self.has_rex() => 4,
            RegClass::Mm | RegClass::Mask | RegClass::St | RegClass::Tile | RegClass::Debug => 8,
            _ if !self.has_rex() => 8,
            RegClass::Xmm | RegClass::Ymm | RegClass::Zmm if encoding.scheme == Scheme::Evex => 32,
            _ => 16,
        };
        let traits = &self.shape.form.traits;
        let distinct = |t: &Trait| matches!(t, Trait::AllDistinct | Trait::DistinctDestination);
        let may_repeat =
            matches!(self.style, Style::Edges | Style::NoRex) && !traits.iter().any(distinct);
        // Only the operands that stand for groups need it, but all may be aligned.
        let step = if traits.contains(&Trait::RegisterGroup) {
            4
        } else {
            1
        };
        let all = || (0..count).step_by(step);
        let mut ids: Vec<u8> = match self.style {
            // The implicit registers are mostly among the first three.
            Style::Plain => [3, 6, 7, 5, 1, 2, 0, 4]
                .into_iter()
                .filter(|id| all().any(|i| i == *id))
                .collect(),
            Style::Rising if self.taken == 0 => vec![0],
            Style::High | Style::Rising => all().rev().collect(),
            Style::Edges | Style::NoRex => all().collect(),
        };
        if !may_repeat && ids.iter().any(|id| self.taken >> id & 1 == 0) {
            ids.retain(|id| self.taken >> id & 1 == 0);
        }
        let id = self.one_of(&ids);
        self.taken |= 1 << id;
        reg(class, id)
    }

    fn control_register(&mut self) -> u8 {
        match self.shape.mode {
            Mode::X86 => self.one_of(&[3, 0, 2, 4]),
            Mode::X64 => self.one_of(&[3, 0, 2, 4, 8]),
        }
    }

    fn immediate(&mut self, field: Field) -> i64 {
        let (bytes, extends_to) = match field {
            Field::One => return 1,
            Field::Imm4 => return self.one_of(&[2, 0, 15]),
            Field::Rel(_) => return self.one_of(&[0x40, 0, 0x7F]),
            Field::Imm { bytes, extends_to } => (bytes, extends_to),
            _ => unreachable!("{field:?} holds no immediate"),
        };
        let max = i64::MAX >> (64 - 8 * bytes);
        let mut edges = vec![max, -max - 1, -1, 0, 1];
        if bytes > 1 {
            edges.extend([127, 128, -128, -129]);
        }
        if bytes > 4 {
            edges.extend([0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF, 1 << 32, -0x8000_0001]);
        }
        if bytes.max(extends_to) < 8 {
            // Unsigned spellings of -1, and of the least value.
            let modulus = 1 << (8 * bytes.max(extends_to));
            edges.extend([modulus - 1, modulus - max - 1]);
        }
        self.one_of(&edges)
    }

    fn memory(&mut self, operand: &FormOperand, kind: Kind) -> Mem {
        let is_64 = self.shape.mode == Mode::X64;
        let native = if is_64 { RegClass::R64 } else { RegClass::R32 };
        let mut mem = Mem {
            kind,
            base: None,
            index: None,
            displacement: 0,
            segment: None,
            at_label: false,
        };
        if operand.field == Field::ImpliedMemory {
            mem.base = operand.fixed.map(|id| reg(native, id));
            return mem;
        }
        // The peers drop a segment from `lea`, where it means nothing.
        if self.shape.form.mnemonic != "lea" {
            mem.segment = self.one_of(&[None, None, None, None, None, None, Some(4), Some(5)]);
        }
        if operand.field == Field::Moffs {
            mem.displacement = match is_64 {
                true => self.one_of(&[0x1234_5678_9ABC, 0x1000, 0x8000_0000, -1, i64::MIN]),
                false => self.one_of(&[0x1000, 0, 0x8000_0000, 0xFFFF_FFFF]),
            };
            return mem;
        }
        mem.displacement = self.displacement();
        let is_mpx = self.shape.kinds.contains(&Kind::Bound);
        let follows_register = self.shape.form.encoding.address_size != 0;
        let pointer = match self.shape.form.encoding.address_size {
            32 => RegClass::R32,
            _ if is_mpx || follows_register => native,
            // With both prefixes, the longest would be over 15 bytes.
            _ if mem.segment.is_some() && self.shape.form.encoding.scheme == Scheme::Xop => native,
            _ => self.one_of(&[native, native, native, native, native, RegClass::R32]),
        };
        mem.base = Some(self.register(pointer));
        let scale = self.one_of(&[4, 1, 2, 8]);
        if let Field::Vsib(kind) = operand.field {
            mem.index = Some((self.register(class(kind)), scale));
            mem.base = self.one_of(&[mem.base, mem.base, mem.base, None]);
            return mem;
        }
        // The stack pointer is no index.
        let index = Some((self.register(pointer), scale)).filter(|(index, _)| index.id != 4);
        let needs_sib = operand.field == Field::Sib || is_mpx;
        match self.one_of(&[0, 0, 0, 1, 1, 1, 2, 3, 4, 5]) {
            1 => mem.index = index,
            2 if index.is_some() => (mem.base, mem.index) = (None, index),
            3 if !follows_register => mem.base = None,
            4 if is_64 && !needs_sib && !follows_register => mem.base = Some(reg(RegClass::Rip, 0)),
            5 if !needs_sib && !follows_register => {
                (mem.base, mem.at_label, mem.displacement) = (None, true, 8);
            }
            _ => {}
        }
        mem
    }

    /// The ends of the one-byte range, for any unit that EVEX might have, and of the four-byte one.
    fn displacement(&mut self) -> i64 {
        let any_unit = 1 << self.rng.u8(..7);
        let unit = match self.shape.form.encoding {
            encoding if encoding.scheme != Scheme::Evex => 1,
            encoding => self.one_of(&[i64::from(encoding.disp8_scale).max(1), any_unit]),
        };
        let (min, max) = (i32::MIN.into(), i32::MAX.into());
        // 64 is a multiple of every unit, so a wrong one decodes to another address.
        let near = [64, 0, 0, 1, -unit, 127 * unit, -128 * unit];
        self.one_of(&[&near[..], &[128 * unit, -129 * unit, min, max]].concat())
    }
}

fn class(kind: Kind) -> RegClass {
    match kind {
        Kind::R8 => RegClass::R8,
        Kind::R16 => RegClass::R16,
        Kind::R32 => RegClass::R32,
        Kind::R64 => RegClass::R64,
        Kind::Mm => RegClass::Mm,
        Kind::Xmm => RegClass::Xmm,
        Kind::Ymm => RegClass::Ymm,
        Kind::Zmm => RegClass::Zmm,
        Kind::Mask => RegClass::Mask,
        Kind::St => RegClass::St,
        Kind::Segment => RegClass::Segment,
        Kind::Control => RegClass::Control,
        Kind::Debug => RegClass::Debug,
        Kind::Tile => RegClass::Tile,
        Kind::Bound => RegClass::Bound,
        _ => unreachable!("{kind:?} is no register"),
    }
}
