//! How a lowering emits an instruction: `emit!(cx, Add(to, b))`.

use crate::builder::backend::Backend as _;
use crate::imm::Imm;
use crate::operand::VarRef;
use crate::portable::lower::Lowering;
use crate::portable::tree::{Reg, Term};
use crate::view::View;
use crate::x86::__names::X86;
use crate::x86::instruction::{Address, Instruction, Modifiers, Operand, Overload, Register};
use crate::x86::table::Kind;
use crate::x86::{Feature, Mnemonic};
use crate::{ErrorKind, Label};

pub(super) type Cx = Lowering<X86>;

/// Emits the overload that takes the operands, which are whatever converts into an `Arg`.
///
/// `emit!(cx, Add(a, b))` names a `Mnemonic`, and `emit!(cx, (mnemonic)(a, b))` takes one as a value.
/// `emit!(cx, [modifiers] Vpaddd(a, b, c))` has `Modifiers`, such as `LOCK` or `zeroing(k)`.
macro_rules! emit {
    ($cx:expr, $([$modifiers:expr])? $name:ident $operands:tt) => {
        emit!($cx, $([$modifiers])? ($crate::x86::Mnemonic::$name) $operands)
    };
    ($cx:expr, ($mnemonic:expr) $operands:tt) => {
        emit!($cx, [$crate::x86::instruction::Modifiers::NONE] ($mnemonic) $operands)
    };
    ($cx:expr, [$modifiers:expr] ($mnemonic:expr) ($($operand:expr),* $(,)?)) => {{
        let (mnemonic, modifiers) = ($mnemonic, $modifiers);
        let operands = [$($crate::portable::x86::emit::Arg::from($operand)),*];
        $cx.emit(mnemonic, &operands, &modifiers)
    }};
}
pub(super) use emit;

pub(super) const LOCK: Modifiers = Modifiers {
    flags: Modifiers::LOCK,
    ..Modifiers::NONE
};

/// The lanes that `mask` leaves out keep their values.
pub(super) fn merging(mask: Reg) -> Modifiers {
    Modifiers {
        flags: Modifiers::MASK,
        rounding: 0,
        mask: Some(Register::Var(mask.var())),
    }
}

/// The lanes that `mask` leaves out become zero.
pub(super) fn zeroing(mask: Reg) -> Modifiers {
    Modifiers {
        flags: Modifiers::MASK | Modifiers::ZEROING,
        ..merging(mask)
    }
}

/// An operand of an instruction.
#[derive(Clone, Copy)]
pub(super) enum Arg {
    Var(VarRef),
    Imm(i64),
    /// Memory of this many bytes.
    Mem(Address, u8),
    Label(Label),
}

macro_rules! conversions {
    ($(|$from:ident: $type:ty| $arg:expr;)*) => {$(
        impl From<$type> for Arg {
            #[inline]
            fn from($from: $type) -> Self {
                $arg
            }
        }
    )*};
}

conversions! {
    |reg: Reg| Self::Var(reg.var());
    |var: VarRef| Self::Var(var);
    |label: Label| Self::Label(label);
    |number: i64| Self::Imm(number);
    |number: i32| Self::Imm(number.into());
    |number: u32| Self::Imm(number.into());
    |number: u8| Self::Imm(number.into());
}

impl Arg {
    fn fits(&self, kind: Kind) -> bool {
        match *self {
            Self::Var(var) => kind == kind_of(var.view),
            Self::Imm(_) => kind == Kind::Imm,
            Self::Label(_) => kind == Kind::Label,
            Self::Mem(_, bytes) => {
                kind == Kind::Mem || !kind.is_broadcast() && kind.memory_bytes() == Some(bytes)
            }
        }
    }

    fn operand(&self) -> Operand<'_> {
        match self {
            Self::Var(var) => Operand::Var(*var),
            Self::Imm(bits) => Operand::Imm(Imm::new(*bits)),
            Self::Mem(address, _) => Operand::Mem(address),
            Self::Label(label) => Operand::Label(*label),
        }
    }
}

#[inline]
fn overloads(mnemonic: Mnemonic) -> impl Iterator<Item = Overload> {
    let [first, end] = [0, 1].map(|next| Overload::first_of(mnemonic as usize + next).0);
    (first..end).map(Overload)
}

fn kind_of(view: View) -> Kind {
    match view {
        View::R8 => Kind::R8,
        View::R16 => Kind::R16,
        View::R32 => Kind::R32,
        View::R64 | View::Native => Kind::R64,
        View::F32 | View::F64 | View::V128 => Kind::Xmm,
        View::V256 => Kind::Ymm,
        View::V512 => Kind::Zmm,
        View::Aux64 => Kind::Mm,
        View::Mask => Kind::Mask,
    }
}

impl Cx {
    pub(super) fn has(&self, feature: Feature) -> bool {
        self.c.target().has(feature)
    }

    pub(super) fn emit(&mut self, mnemonic: Mnemonic, args: &[Arg], modifiers: &Modifiers) {
        use Arg::{Imm, Var};
        let is_recorded = match *args {
            _ if modifiers.flags != 0 => false,
            [Var(a), Var(b)] => self.try_plain::<_, false>(mnemonic, [a, b], 0),
            [Var(a), Var(b), Var(c)] => self.try_plain::<_, false>(mnemonic, [a, b, c], 0),
            [Var(a), Var(b), Imm(number)] => self.try_plain::<_, true>(mnemonic, [a, b, b], number),
            _ => false,
        };
        if !is_recorded {
            self.emit_any(mnemonic, args, modifiers);
        }
    }

    /// The short way, for `N` variables, of which the last is `number` instead if `IMMEDIATE`. It has
    /// an instance for each such form, which serves all overloads.
    #[inline(never)]
    fn try_plain<const N: usize, const IMMEDIATE: bool>(
        &mut self,
        mnemonic: Mnemonic,
        vars: [VarRef; N],
        number: i64,
    ) -> bool {
        let (mut kinds, mut operands) = (vars.map(|var| kind_of(var.view)), vars.map(Operand::Var));
        if IMMEDIATE {
            (kinds[N - 1], operands[N - 1]) = (Kind::Imm, Operand::Imm(Imm::new(number)));
        }
        let Some(overload) = overloads(mnemonic).find(|overload| overload.kinds() == kinds) else {
            return false;
        };
        let facts = self.c.look_up_facts(overload, &operands);
        facts.roles.len() == N && self.c.try_known(facts, &operands, self.site)
    }

    #[inline(never)]
    fn emit_any(&mut self, mnemonic: Mnemonic, args: &[Arg], modifiers: &Modifiers) {
        let takes = |overload: &Overload| {
            let kinds = overload.kinds();
            kinds.len() == args.len() && args.iter().zip(kinds).all(|(arg, &kind)| arg.fits(kind))
        };
        let Some(overload) = overloads(mnemonic).find(takes) else {
            let message = format!("no form of `{mnemonic}` takes a lowering's operands");
            return self.fail(ErrorKind::Internal, message);
        };
        let mut operands = [Operand::Imm(Imm::new(0)); 5];
        for (operand, arg) in operands.iter_mut().zip(args) {
            *operand = arg.operand();
        }
        self.c.emit(&Instruction {
            overload,
            operands: &operands[..args.len()],
            modifiers,
            site: self.site,
        });
    }

    /// `term` as memory of its width if it is a load, and else as a variable. It may be unaligned,
    /// which the packed instructions before AVX do not take.
    pub(super) fn reg_or_memory(&mut self, term: &Term) -> Arg {
        match self.memory(term) {
            Some(address) => Arg::Mem(address, self.view(term.ty()).bytes(true)),
            None => self.reg(term).into(),
        }
    }

    /// The same for a scalar integer, or the immediate of 32 bits that an instruction extends to it.
    pub(super) fn source(&mut self, term: &Term) -> Arg {
        immediate(term).map_or_else(|| self.reg_or_memory(term), Arg::from)
    }
}

/// A scalar integer as a signed immediate, if it is a constant that has one.
#[inline]
pub(super) fn immediate(term: &Term) -> Option<i32> {
    let Term::Const(bits, ty) = *term else {
        return None;
    };
    let unused = 64 - ty.lane.bits();
    ((bits << unused) as i64 >> unused).try_into().ok()
}
