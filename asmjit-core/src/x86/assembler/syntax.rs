//! Intel's syntax, as GNU `as` and LLVM read it.

use std::fmt::{Display, Write};

use super::address::{Memory, Origin};
use crate::code::{Listing, Number, Position};
use crate::x86::instruction::{
    Address, Base, Imm, Modifiers, Operand, Overload, Reg, RegClass, Register,
};
use crate::x86::names::RegisterName;
use crate::x86::table::{Field, Kind, Listed, Recipe, Slot};

/// An instruction that is being put into words.
pub(super) struct Text<'a> {
    overload: Overload,
    operands: &'a [Operand<'a>],
    modifiers: &'a Modifiers,
    is_64_bit: bool,
    out: String,
}

impl<'a> Text<'a> {
    pub fn new(
        overload: Overload,
        operands: &'a [Operand<'a>],
        modifiers: &'a Modifiers,
        is_64_bit: bool,
    ) -> Self {
        Self {
            overload,
            operands,
            modifiers,
            is_64_bit,
            out: String::new(),
        }
    }

    /// The instruction with all that the user gave, which need not be valid.
    pub fn into_written(mut self) -> String {
        self.pseudo_prefixes(self.modifiers.flags);
        self.instruction(None, &mut |_| "label".to_owned());
        self.out
    }

    /// Adds the line of an instruction that was encoded by `recipe`.
    #[cold]
    pub fn list(
        mut self,
        listing: &mut Listing,
        start: Position,
        recipe: &Recipe,
        memory: Option<&Memory>,
        veneer: Option<u32>,
    ) {
        self.put("    ");
        let says_vex = recipe.has(Recipe::SAYS_VEX);
        self.pseudo_prefixes(self.modifiers.flags | if says_vex { Modifiers::VEX } else { 0 });
        let is_narrow = |memory: &Memory| {
            memory.origin == Origin::Zero && memory.index.is_none() && memory.size == 32
        };
        if self.is_64_bit && memory.is_some_and(is_narrow) {
            self.put("addr32 ");
        }
        // An assembler takes no branch beyond 2 GiB, and at base 0 the bytes go to the veneer.
        if let (Some(veneer), &[Operand::Imm(target)]) = (veneer, self.operands)
            && i32::try_from(target.bits).is_err()
        {
            self.mnemonic();
            self.put(format_args!(" {}", listing.name_of(veneer)));
            listing.push(start, self.out);
            return listing.annotate(&format!("to {:#x}", { target.bits }));
        }
        self.instruction(Some(recipe), &mut |label| listing.name_of(label).to_owned());
        listing.push(start, self.out);
    }

    fn put(&mut self, text: impl Display) {
        let _ = write!(self.out, "{text}");
    }

    fn has(&self, flags: u16) -> bool {
        self.modifiers.flags & flags != 0
    }

    /// The words that have an assembler choose the encoding.
    fn pseudo_prefixes(&mut self, flags: u16) {
        for (flag, word) in [
            (Modifiers::LONG, "{disp32} "),
            (Modifiers::VEX, "{vex} "),
            (Modifiers::EVEX, "{evex} "),
        ] {
            if flags & flag != 0 {
                self.put(word);
            }
        }
    }

    fn mnemonic(&mut self) {
        for (flag, prefix) in [
            (Modifiers::NOTRACK, "notrack "),
            (Modifiers::BND, "bnd "),
            (Modifiers::XACQUIRE, "xacquire "),
            (Modifiers::XRELEASE, "xrelease "),
            (Modifiers::LOCK, "lock "),
            (Modifiers::REP, "rep "),
            (Modifiers::REPNE, "repne "),
        ] {
            if self.has(flag) {
                self.put(prefix);
            }
        }
        self.put(self.overload.mnemonic());
    }

    fn instruction(&mut self, recipe: Option<&Recipe>, name: &mut dyn FnMut(u32) -> String) {
        self.mnemonic();
        let kinds = self.overload.kinds();
        let slots = recipe.map_or(&[][..], |recipe| &recipe.slots()[..kinds.len()]);
        if slots.iter().any(|slot| slot.listed == Listed::ForSuffix) {
            self.out.pop();
        }
        // With `mov`, an assembler would give a label's address only four bytes.
        if let ([_, Kind::Label], [_, Slot { size: 8, .. }]) = (kinds, slots)
            && self.overload.mnemonic() == "mov"
        {
            self.put("abs");
        }
        // Rounding follows the last vector register.
        let last_vector = |kind: &Kind| matches!(kind, Kind::Xmm | Kind::Ymm | Kind::Zmm);
        let last_vector = kinds.iter().rposition(last_vector);
        let mut is_first = true;
        for (place, (operand, &kind)) in self.operands.iter().zip(kinds).enumerate() {
            let slot = slots.get(place);
            let listed = slot.map_or(Listed::AsGiven, |slot| slot.listed);
            if listed == Listed::Not {
                continue;
            }
            self.put(if is_first { " " } else { ", " });
            match *operand {
                _ if listed == Listed::AsCl => self.put("cl"),
                Operand::Reg(Reg { id, .. }) if listed == Listed::AsDestination => {
                    let class = match kinds[0] {
                        Kind::R64 => RegClass::R64,
                        _ => RegClass::R32,
                    };
                    self.put(RegisterName(Reg { class, id }));
                }
                Operand::Reg(reg) => self.put(RegisterName(reg)),
                Operand::Var(var) => self.register(Register::Var(var)),
                Operand::Imm(imm) if slot.is_some_and(|slot| slot.field == Field::Imm4) => {
                    self.put(imm.bits & 15);
                }
                Operand::Imm(imm) => self.put(Number(imm)),
                Operand::Label(label) => {
                    if slot.is_some_and(|slot| slot.field != Field::Rel) {
                        self.put("offset ");
                    }
                    self.put(name(label.0.index));
                }
                Operand::Mem(address) => {
                    self.put(width(kind));
                    self.address(address, name);
                    if let (true, Some(recipe)) = (kind.is_broadcast(), recipe) {
                        let count = recipe.disp8_scale / kind.memory_bytes().unwrap_or(1);
                        self.put(format_args!("{{1to{count}}}"));
                    }
                }
            }
            if std::mem::take(&mut is_first) {
                self.mask();
            }
            if last_vector == Some(place) {
                self.rounding();
            }
        }
    }

    fn mask(&mut self) {
        if let Some(mask) = self.modifiers.mask {
            self.put("{");
            self.register(mask);
            self.put(if self.has(Modifiers::ZEROING) {
                "}{z}"
            } else {
                "}"
            });
        }
    }

    fn rounding(&mut self) {
        if self.has(Modifiers::ROUND) {
            let mode = ["rn", "rd", "ru", "rz"][usize::from(self.modifiers.rounding & 3)];
            self.put(format_args!(", {{{mode}-sae}}"));
        } else if self.has(Modifiers::SAE) {
            self.put(", {sae}");
        }
    }

    fn register(&mut self, register: Register) {
        match register {
            Register::Physical(reg) => self.put(RegisterName(reg)),
            Register::Var(_) => self.put("variable"),
        }
    }

    fn address(&mut self, address: &Address, name: &mut dyn FnMut(u32) -> String) {
        if let Some(id) = address.segment {
            let class = RegClass::Segment;
            self.put(format_args!("{}:", RegisterName(Reg { class, id })));
        }
        self.put("[");
        let start = self.out.len();
        match address.base {
            Base::None => {}
            Base::Register(base) => self.register(base),
            Base::Label(label) | Base::Constant(label) => {
                self.put(if self.is_64_bit { "rip + " } else { "" });
                self.put(name(label.0.index));
            }
            Base::Stack(_) => self.put("stack"),
        }
        if let Some(index) = address.index {
            self.put(if self.out.len() > start { " + " } else { "" });
            self.register(index);
            // Without a scale, a lone register would be read as a base, as the stack pointer must.
            let may_be_index = |reg: Reg| reg.id != 4;
            let is_lone = !matches!(address.base, Base::Register(_))
                && matches!(index, Register::Physical(reg) if may_be_index(reg));
            if address.scale != 1 || is_lone {
                self.put(format_args!("*{}", address.scale));
            }
        }
        match address.displacement {
            displacement if self.out.len() == start => self.put(Number(Imm::new(displacement))),
            0 => {}
            ..0 => {
                let magnitude = Imm::new(address.displacement.saturating_neg());
                self.put(format_args!(" - {}", Number(magnitude)));
            }
            displacement => self.put(format_args!(" + {}", Number(Imm::new(displacement)))),
        }
        self.put("]");
    }
}

fn width(kind: Kind) -> &'static str {
    match kind.memory_bytes() {
        None => "",
        Some(1) => "byte ptr ",
        Some(2) => "word ptr ",
        Some(4) => "dword ptr ",
        Some(6) => "fword ptr ",
        Some(8) => "qword ptr ",
        Some(10) => "tbyte ptr ",
        Some(16) => "xmmword ptr ",
        Some(32) => "ymmword ptr ",
        Some(_) => "zmmword ptr ",
    }
}
