//! Generates what the `Compiler` needs to know of each overload: `compiler/usage.rs` has the types.

use std::fmt::Write;

use asmjit_table::x86::{
    Access, Field, Flow, Form, Kind, Mnemonic, Overload, Scheme, Table, Trait,
};

use crate::usage::Usage;

/// The instructions that the `Compiler` emits of its own accord.
const OWN: &str = "
    jmp:Imm jmp:R32 jmp:M64 push:M32 push:M64
    jo:Label jno:Label js:Label jns:Label jnp:Label jc:Label jnc:Label jz:Label jnz:Label
    jnae:Label jnb:Label jna:Label jnbe:Label jpe:Label jpo:Label jnge:Label jnl:Label jng:Label
    jnle:Label sub:R8,Imm sub:R16,Imm sub:R64,R64
    mov:R32,R32 mov:R64,R64 mov:R32,Imm mov:R64,Imm mov:M32,Imm mov:M64,Imm
    mov:R32,M32 mov:R64,M64 mov:M8,R8 mov:M16,R16 mov:M32,R32 mov:M64,R64
    movzx:R32,R8 movzx:R32,R16 movzx:R32,M8 movzx:R32,M16 movsx:R32,R8 movsx:R32,R16
    movsxd:R64,R32 movsxd:R64,M32 xchg:R32,R32 xchg:R64,R64 lea:R32,Mem lea:R64,Mem
    add:R64,R64 or:R64,R64 shl:R64,Imm shr:R64,Imm
    add:R32,Imm add:R64,Imm sub:R32,Imm sub:R64,Imm and:R32,Imm and:R64,Imm
    cmp:R32,R32 cmp:R64,R64 test:R32,R32 test:M32,R32
    push:R32 push:R64 pop:R32 pop:R64 ret: ret:Imm
    call:Label call:Imm call:R32 call:R64 call:M32 call:M64 jmp:Label jmp:R64 jmp:M32
    je:Label jne:Label jl:Label jle:Label jg:Label jge:Label
    jb:Label jbe:Label ja:Label jae:Label jp:Label ud2: endbr32: endbr64:
    movaps:Xmm,Xmm movups:Xmm,M128 movups:M128,Xmm xorps:Xmm,Xmm
    movss:Xmm,M32 movss:M32,Xmm movsd:Xmm,M64 movsd:M64,Xmm cvtss2sd:Xmm,Xmm movq:R64,Xmm
    movd:R32,Xmm ucomiss:Xmm,Xmm ucomisd:Xmm,Xmm
    vucomiss:Xmm,Xmm vucomisd:Xmm,Xmm
    vmovaps:Xmm,Xmm vmovaps:Ymm,Ymm vmovaps:Zmm,Zmm
    vmovss:Xmm,M32 vmovss:M32,Xmm vmovsd:Xmm,M64 vmovsd:M64,Xmm
    vmovups:Xmm,M128 vmovups:M128,Xmm vmovups:Ymm,M256 vmovups:M256,Ymm
    vmovups:Zmm,M512 vmovups:M512,Zmm
    vxorps:Xmm,Xmm,Xmm vxorps:Ymm,Ymm,Ymm vpxord:Zmm,Zmm,Zmm vzeroupper:
    movq:Mm,Mm movq:Mm,M64 movq:M64,Mm pxor:Mm,Mm emms:
    kmovw:Mask,Mask kmovw:Mask,M16 kmovw:M16,Mask kxorw:Mask,Mask,Mask
    kmovq:Mask,Mask kmovq:Mask,M64 kmovq:M64,Mask kxorq:Mask,Mask,Mask
    fld:M32 fld:M64 fstp:M32 fstp:M64";

/// Mnemonics that copy their source whole, with or without a leading `v`.
const MOVES: &str = "mov movaps movapd movups movupd movdqa movdqu movdqa32 movdqa64 \
    movdqu8 movdqu16 movdqu32 movdqu64 kmovq";

/// Idioms that give zero and leave the flags alone, with or without a leading `v`.
const ZEROING: &str = "pxor pxord pxorq xorps xorpd";

/// Mnemonics whose result in each byte depends only on that byte of each source, beside `MOVES`.
const BITWISE: &str = "andps andpd andnps andnpd orps orpd xorps xorpd pand pandn por pxor \
    pandd pandq pandnd pandnq pord porq pxord pxorq pternlogd pternlogq pblendvb";

/// How mnemonics start that replace some lanes of their first source and only keep the others.
const INSERTS: &str =
    "pinsr insert movhp movlhps blendp blendvp pblendw pblendd pblendvb gatherd gatherq pgather";

/// The features under which the `Compiler` uses the upper 16 vector registers.
const BASIC_AVX512: [&str; 4] = ["Avx512F", "Avx512Vl", "Avx512Bw", "Avx512Dq"];

pub fn generate(table: &Table) -> String {
    let usages = crate::usage::generate(table, |mnemonic, number| {
        let subject = Subject::new(table, mnemonic, number);
        let shape = subject.shape();
        Usage {
            roles: (0..subject.overload.kinds.len())
                .map(|k| subject.role(k))
                .collect(),
            marks: subject.marks(),
            is_simple: subject.is_simple(&shape),
            shape,
        }
    });
    format!(
        "{usages}/// The instructions that the `Compiler` emits of its own accord.\n\
         pub(super) mod own {{ use super::Overload; {} }}",
        own_overloads(table),
    )
}

fn own_overloads(table: &Table) -> String {
    let mut out = String::new();
    for word in OWN.split_whitespace() {
        let (name, kinds) = word.split_once(':').unwrap();
        let mut all = table.mnemonics.iter().flat_map(|mnemonic| {
            let overloads = mnemonic.overloads.iter();
            overloads.map(move |overload| (mnemonic.name, &overload.kinds))
        });
        let id = all.position(|(mnemonic, given)| {
            let spelt = given.iter().map(|kind| format!("{kind:?}"));
            mnemonic == name && spelt.eq(kinds.split_terminator(','))
        });
        let id = id.unwrap_or_else(|| panic!("the table lacks {word}"));
        let constant = word.trim_end_matches(':').replace([':', ','], "_");
        let constant = constant.to_uppercase();
        writeln!(out, "pub const {constant}: Overload = Overload({id});").unwrap();
    }
    out
}

/// One overload.
pub struct Subject<'a> {
    table: &'a Table,
    mnemonic: &'a Mnemonic,
    overload: &'a Overload,
    /// Its place among the mnemonic's overloads.
    number: usize,
}

impl<'a> Subject<'a> {
    pub fn new(table: &'a Table, mnemonic: &'a Mnemonic, number: usize) -> Self {
        Self {
            table,
            mnemonic,
            overload: &mnemonic.overloads[number],
            number,
        }
    }

    pub fn is_copy(&self) -> bool {
        self.shape() == "Copy"
    }

    /// The place, among the mnemonic's overloads, of the one that takes a slot for this operand.
    pub fn folded(&self, operand: usize) -> Option<usize> {
        let is_register = self.overload.kinds[operand].is_register();
        let (distance, ..) = self.fold(operand).filter(|_| is_register)?;
        self.number.checked_add_signed(distance)
    }

    fn forms(&self) -> impl Iterator<Item = &Form> {
        self.overload.forms.iter().map(|&k| &self.mnemonic.forms[k])
    }

    /// The shortest form. All forms of an overload treat their operands alike.
    fn form(&self) -> &Form {
        &self.mnemonic.forms[self.overload.forms[0]]
    }

    fn has(&self, wanted: Trait) -> bool {
        self.forms().any(|form| form.traits.contains(&wanted))
    }

    fn is_among(&self, names: &str) -> bool {
        let name = self.mnemonic.name;
        names.split(' ').any(|n| n == name.trim_start_matches('v'))
    }

    fn starts_with_one_of(&self, starts: &str) -> bool {
        let name = self.mnemonic.name.trim_start_matches('v');
        starts.split(' ').any(|start| name.starts_with(start))
    }

    /// What it does to an operand. The table has the lanes that an insert keeps as read.
    fn access(&self, operand: usize) -> Access {
        let operands = &self.form().operands;
        let is_register = self.overload.kinds[operand].is_register();
        match (operands[0].access, operand) {
            _ if !(is_register && self.starts_with_one_of(INSERTS)) => operands[operand].access,
            (Access::ReadWrite, 0) => Access::MaybeWrite,
            (Access::Write, 1) if bank(self.overload.kinds[0]).is_some() => Access::ReadAbove(0),
            _ => operands[operand].access,
        }
    }

    /// How many low bytes of a register it always reads, and whether it carries those above over
    /// to the same bytes of its first operand. Too many is safe, and only makes variables wider.
    fn sight(&self, operand: usize) -> (usize, bool) {
        let (kinds, name) = (&self.overload.kinds, self.mnemonic.name);
        let (whole, is_vector) = (bytes(kinds[operand]), |k| bank(k) == Some("VECTOR"));
        let as_memory = self
            .forms()
            .find_map(|form| memory_alternative(form, operand));
        let element = match (self.access(operand), as_memory) {
            (Access::Write | Access::WriteLow(_) | Access::MaybeWrite, _) => return (0, false),
            _ if !is_vector(kinds[operand]) => return (as_memory.map_or(whole, bytes), false),
            (Access::ReadAbove(_), _) => 0,
            (_, Some(memory)) if bytes(memory) < whole => return (bytes(memory), false),
            _ if self.is_among("movd movw") => return (4, false),
            _ if self.is_among("movq movlps movlpd movdq2q") => return (8, false),
            _ if self.is_among(MOVES) && !is_vector(kinds[0]) => whole,
            _ if self.is_among("blendvpd") => 8,
            _ if self.is_among(MOVES) || self.is_among(BITWISE) || self.is_among("blendvps") => 4,
            _ if self.starts_with_one_of("p") => whole,
            _ if name.ends_with("ss") || name.ends_with("sh") => 4,
            _ if name.ends_with("sd") => 8,
            _ => whole,
        };
        (
            element,
            element < whole && operand > 0 && is_vector(kinds[0]),
        )
    }

    /// The register that the freest form insists on. Forms may differ in which operand they fix.
    fn fixed(&self, operand: usize) -> Option<u8> {
        let fixed_in = |form: &Form, k: usize| {
            let register = self.overload.kinds[k].is_register();
            form.operands[k].fixed.filter(|_| register)
        };
        let operands = 0..self.overload.kinds.len();
        let count = |form: &&Form| operands.clone().filter_map(|k| fixed_in(form, k)).count();
        fixed_in(self.forms().min_by_key(count)?, operand)
    }

    fn refusal(&self) -> Option<&'static str> {
        let form = self.form();
        let hides = |form: &Form| form.hidden.iter().any(|reg| bank(reg.kind).is_some());
        let general = |kind| bank(kind) == Some("GENERAL");
        let on_stack = form.hidden.iter().any(|r| general(r.kind) && r.id == 4);
        let to_label = self.overload.kinds.contains(&Kind::Label) && !self.has(Trait::FarPointer);
        let implied = form
            .operands
            .iter()
            .any(|o| o.field == Field::ImpliedMemory);
        Some(match form.flow {
            Flow::Call => "Call",
            Flow::Return => "Return",
            Flow::Jump | Flow::Branch if !to_label => "Jump",
            _ if self.has(Trait::X87) => "Unallocated",
            _ if on_stack => "Stack",
            _ if self.has(Trait::Clobbers) || self.has(Trait::RegisterGroup) => "Unlisted",
            _ if implied || self.forms().all(hides) => "Implicit",
            _ => return None,
        })
    }

    fn shape(&self) -> String {
        let kinds = &self.overload.kinds[..];
        let (name, form) = (self.mnemonic.name, self.form());
        let registers = |kinds: &[Kind]| kinds.iter().all(|kind| kind.is_register());
        let scalar_move = matches!(name, "movss" | "movsd") && kinds == [Kind::Xmm; 2];
        let moves = self.is_among(MOVES) || (name == "movq" && kinds == [Kind::Mm; 2]);
        let shape = match (name, self.refusal(), kinds) {
            ("vzeroupper", ..) => "Clobbers(CLOBBERS_UPPER_HALVES)",
            ("vzeroall", ..) => "Clobbers(CLOBBERS_VECTORS)",
            ("emms" | "femms", ..) => "Clobbers(CLOBBERS_MMX)",
            (_, Some(reason), _) => return format!("Refused(Refusal::{reason})"),
            _ if form.flow == Flow::Jump => "Jump",
            _ if form.flow == Flow::Branch => "Branch",
            _ if form.flow == Flow::Trap => "Trap",
            _ if self.has(Trait::DistinctDestination) || self.has(Trait::AllDistinct) => {
                "EarlyClobber"
            }
            ("vpternlogd" | "vpternlogq", ..) => "Ternary",
            _ if self.has(Trait::Idiom) && registers(kinds) => match self.is_among(ZEROING) {
                true => "Zeroing",
                false => "Idiom",
            },
            (_, _, [a, b]) if (moves || scalar_move) && a == b && bank(*a).is_some() => "Copy",
            ("mov", _, [a, Kind::Imm]) if a.is_register() => "Immediate",
            (_, _, [a, b]) if moves && bank(*a) == Some("VECTOR") && b.is_memory() => "Load",
            _ => "Plain",
        };
        shape.into()
    }

    fn is_simple(&self, shape: &str) -> bool {
        let simple = |k| {
            let usual = match self.access(k) {
                Access::None | Access::Read | Access::ReadAbove(0) => true,
                Access::ReadAbove(_) => false,
                _ => k == 0,
            };
            usual && self.fixed(k).is_none()
        };
        let shapes = ["Plain", "Copy", "Immediate", "Load", "Idiom", "Zeroing"];
        shapes.contains(&shape) && (0..self.overload.kinds.len()).all(simple)
    }

    fn marks(&self) -> u8 {
        let kinds = &self.overload.kinds;
        let vector = kinds.iter().any(|&kind| bank(kind) == Some("VECTOR"));
        let above = |k| matches!(self.access(k), Access::ReadAbove(_));
        let marks = [
            self.form().encoding.scheme != Scheme::Legacy && vector,
            kinds.contains(&Kind::Ymm) || kinds.contains(&Kind::Zmm),
            kinds.contains(&Kind::Mm),
            (0..kinds.len()).any(|operand| self.fixed(operand).is_some()),
            self.has(Trait::MaskSelects),
            self.has(Trait::ConsumesMask),
            (0..kinds.len()).any(above),
            self.form().flags_written != 0,
        ];
        marks
            .iter()
            .rev()
            .fold(0, |set, &mark| set << 1 | u8::from(mark))
    }

    /// Its EVEX forms that need no more than the shortest form and basic AVX-512.
    fn basic_evex_forms(&self) -> impl Iterator<Item = &Form> {
        self.forms().filter(|form| {
            let available = |feature: &usize| {
                self.form().features.contains(feature)
                    || BASIC_AVX512.contains(&self.table.features[*feature].name)
            };
            form.encoding.scheme == Scheme::Evex && form.features.iter().all(available)
        })
    }

    /// The form with memory as wide as this general-purpose register, where it has a row of its own.
    fn separate_memory_form(&self, operand: usize) -> Option<(&Form, Kind)> {
        let mut kinds = self.overload.kinds.clone();
        kinds[operand] = match kinds[operand] {
            Kind::R8 => Kind::M8,
            Kind::R16 => Kind::M16,
            Kind::R32 => Kind::M32,
            Kind::R64 => Kind::M64,
            _ => return None,
        };
        let overload = self.mnemonic.overloads.iter().find(|o| o.kinds == kinds)?;
        let mut forms = overload.forms.iter().map(|&k| &self.mnemonic.forms[k]);
        let form = forms.rfind(|form| form.operands[operand].field == Field::Rm)?;
        let alike = form.encoding.scheme == Scheme::Legacy
            && form.features == self.form().features
            && form.operands[operand].access == self.form().operands[operand].access
            && !form.traits.contains(&Trait::MemoryDiffers);
        (alike && self.fixed(operand).is_none()).then_some((form, kinds[operand]))
    }

    /// The overload that takes a slot in place of this register, as (distance, width, aligned).
    fn fold(&self, operand: usize) -> Option<(isize, usize, bool)> {
        let memory = |form: &Form| memory_alternative(form, operand);
        let scheme = self.form().encoding.scheme;
        let mut plain = self.forms().filter(|form| form.encoding.scheme == scheme);
        let own = plain.find_map(|form| Some((form, memory(form)?)));
        let (form, width) = own.or_else(|| self.separate_memory_form(operand))?;
        let mut evex = self.basic_evex_forms().peekable();
        let in_evex = evex.peek().is_none() || evex.any(|form| memory(form) == Some(width));

        let mut kinds = self.overload.kinds.clone();
        let register = std::mem::replace(&mut kinds[operand], width);
        // A write must reach the same bytes in memory, and `xchg` with memory locks the bus.
        let writes = form.operands[operand].access != Access::Read;
        let same_write = bytes(register) == bytes(width)
            && (bank(register) == Some("GENERAL") || self.is_among(MOVES));
        let one_memory = kinds.iter().filter(|kind| kind.is_memory()).count() == 1;
        if !in_evex || (writes && !same_write) || !one_memory || self.mnemonic.name == "xchg" {
            return None;
        }
        let fold = self
            .mnemonic
            .overloads
            .iter()
            .position(|o| o.kinds == kinds)?;
        let aligned = form.traits.contains(&Trait::Aligned);
        Some((fold as isize - self.number as isize, bytes(width), aligned))
    }

    fn role(&self, operand: usize) -> String {
        let kind = self.overload.kinds[operand];
        let form = self.form();
        let upper_half = self.basic_evex_forms().next().is_some();
        let constraint = match (bank(kind), self.fixed(operand)) {
            (Some(bank), Some(id)) => format!("fixed({bank},{id})"),
            (Some("GENERAL"), _) if kind == Kind::R8 => "part(GENERAL)".into(),
            (Some("VECTOR") | None, _) if !upper_half => "part(VECTOR)".into(),
            (bank, _) => format!("any({})", bank.unwrap_or("VECTOR")),
        };
        let Some(bank) = bank(kind) else {
            let writes = !matches!(form.operands[operand].access, Access::Read | Access::None);
            let access = if writes { "Write" } else { "Read" };
            let is_masked = self.starts_with_one_of("maskmov pmaskmov");
            let sees = u8::from(form.operands[operand].access != Access::None && !is_masked);
            return format!("r(V::Native,A::{access},0,0,({sees},false),{constraint},(0,0,false))");
        };
        let replaced = match (kind, form.encoding.scheme) {
            (Kind::R32, _) => 8,
            (_, Scheme::Legacy) => bytes(kind),
            _ if bank == "VECTOR" => 64,
            _ => bytes(kind),
        };
        let (access, reach) = match self.access(operand) {
            Access::None | Access::Read => ("Read", replaced),
            Access::Write => ("Write", replaced),
            Access::ReadWrite => ("ReadWrite", replaced),
            Access::MaybeWrite => ("MaybeWrite", replaced),
            Access::WriteLow(bytes) => ("Write", bytes.into()),
            Access::ReadAbove(bytes) => ("ReadAbove", bytes.into()),
        };
        let fold = self.fold(operand).filter(|_| self.fixed(operand).is_none());
        let fold = fold.unwrap_or((0, 0, false));
        let (bytes, sight) = (bytes(kind), self.sight(operand));
        let view = match kind {
            Kind::Xmm => "V128".into(),
            Kind::Ymm => "V256".into(),
            Kind::Zmm => "V512".into(),
            Kind::Mm => "Aux64".into(),
            _ => format!("{kind:?}"),
        };
        format!("r(V::{view},A::{access},{bytes},{reach},{sight:?},{constraint},{fold:?})")
    }
}

/// The memory that `form` takes in place of a register, with the same meaning.
fn memory_alternative(form: &Form, operand: usize) -> Option<Kind> {
    let kinds = form.operands[operand].kinds.iter().copied();
    let mut sized = kinds.filter(|k| k.is_memory() && !k.is_broadcast());
    sized.find(|&k| k != Kind::Mem && !form.traits.contains(&Trait::MemoryDiffers))
}

/// The name of the bank that variables of this kind live in.
fn bank(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::R8 | Kind::R16 | Kind::R32 | Kind::R64 => Some("GENERAL"),
        Kind::Xmm | Kind::Ymm | Kind::Zmm => Some("VECTOR"),
        Kind::Mask => Some("MASK"),
        Kind::Mm => Some("MMX"),
        _ => None,
    }
}

fn bytes(kind: Kind) -> usize {
    kind.bytes().into()
}
