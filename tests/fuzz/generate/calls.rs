//! Signatures, parameters, calls and returns.

use asmjit::abi::{Convention, Type};

use super::flow::LESS_OR_EQUAL;
use super::instructions::imm;
use super::operands::Wish;
use super::{Generator, conventions};
use crate::forms::Kind;
use crate::program::{
    Address, Arg, Bank, Base, Op, RECURSION_CELL, Route, TYPED_PARAMS, VarId, shape_of,
};

/// About how many operations one call site may cause.
const MAX_CALL_COST: usize = 4000;

impl Generator<'_> {
    pub(super) fn scalar_type(&mut self) -> Type {
        use Type::{F32, F64, I8, I16, I32, I64, Isize, U8, U16, U32, U64, Usize};
        self.one_of(&[
            I8, U8, I16, U16, I32, U32, I64, U64, Isize, Usize, F32, F32, F64, F64,
        ])
    }

    pub(super) fn choose_signature(&mut self) {
        if self.chance(10) {
            self.function.params = TYPED_PARAMS.map(|ty| (ty, None)).to_vec();
            self.function.result = Some(Type::U32);
            return;
        }
        self.function.convention = self.one_of(conventions(self.target()));
        // One type throughout fills its registers.
        let (usual, share) = (self.scalar_type(), self.one_of(&[0, 0, 80]));
        for _ in 0..self.one_of(&[0, 1, 2, 3, 5, 7, 10, 15, 15]) {
            let ty = if self.chance(share) {
                usual
            } else {
                self.scalar_type()
            };
            let params = &mut self.function.params;
            params.insert(self.rng.usize(..=params.len()), (ty, None));
        }
        self.function.result = self.chance(80).then(|| self.scalar_type());
    }

    /// Whether a value of this type is to be a pair of variables: it must on 32 bits, and may on 64.
    fn is_pair(&mut self, ty: Type) -> bool {
        matches!(ty, Type::I64 | Type::U64) && (self.word == 4 || self.chance(20))
    }

    pub(super) fn receive_params(&mut self) {
        for k in 0..self.function.params.len() {
            let ty = self.function.params[k].0;
            let (bank, bytes) = shape_of(ty, self.word);
            let param = if ty == Type::Ptr {
                let pointer = self.declare(bank, bytes);
                self.pointers.push(pointer);
                Arg::Var(pointer)
            } else if self.chance(10) {
                continue;
            } else if self.is_pair(ty) {
                let halves = [(); 2].map(|()| self.declare(bank, 4));
                self.pool.extend(halves);
                Arg::Pair(halves[0], halves[1])
            } else {
                let var = self.declare_arrival(bank, bytes);
                self.pool.push(var);
                Arg::Var(var)
            };
            self.note_defined(param);
            self.function.params[k].1 = Some(param);
        }
    }

    /// A body that records its arguments, and destroys every register that it may.
    pub(super) fn scrambler(&mut self) {
        self.receive_params();
        for var in self.pool.clone() {
            self.observe(var);
        }
        self.push(Op::Scramble);
        let result = self.function.result.map(|ty| self.constant(ty));
        self.push(Op::Return(result));
    }

    fn constant(&mut self, ty: Type) -> Arg {
        let bits = self.immediate(shape_of(ty, self.word).1);
        self.within(ty, Arg::Imm(bits))
    }

    fn outgoing(&mut self, ty: Type) -> Arg {
        let (bank, bytes) = shape_of(ty, self.word);
        if ty == Type::Ptr {
            Arg::Var(self.pointers[self.rng.usize(..self.pointers.len())])
        } else if self.chance(20) {
            self.constant(ty)
        } else if self.is_pair(ty) {
            Arg::Pair(self.source(bank, 4), self.source(bank, 4))
        } else {
            Arg::Var(self.source(bank, bytes))
        }
    }

    pub(super) fn call(&mut self) {
        if !self.may_call {
            return;
        }
        let own = self.shared.costs.len();
        let callee = self.rng.usize(..=own);
        if callee < own && self.shared.costs[callee] * self.repeats <= MAX_CALL_COST {
            self.cost += self.shared.costs[callee] * self.repeats;
            return self.call_of(callee);
        }
        // The cells of hooks are not made for two activations.
        if self.size < 200
            && self.function.vars.iter().all(|var| var.hook.is_none())
            && self.chance(30)
        {
            let cell = Address::at(Base::Var(self.pointers[0]), RECURSION_CELL);
            let (cell, skip) = ((Kind::Mem(1), Arg::Mem(cell)), self.label());
            self.put("cmp", &[cell, imm(0)]);
            self.jump(Op::Branch(LESS_OR_EQUAL, skip), &[skip]);
            self.put("dec", &[cell]);
            self.call_of(own);
            self.bind(skip);
        }
    }

    fn call_of(&mut self, function: usize) {
        let callee = self
            .shared
            .program
            .functions
            .get(function)
            .unwrap_or(&self.function);
        let (params, result) = (callee.param_types(), callee.result);
        let pops = matches!(
            callee.convention,
            Convention::Stdcall | Convention::Fastcall
        );
        // A variadic `f32` would be promoted.
        let last_f32 = params.iter().rposition(|&ty| ty == Type::F32);
        let (least_fixed, count) = (last_f32.map_or(0, |at| at + 1), params.len());
        let args = params.into_iter().map(|ty| self.outgoing(ty)).collect();
        let result = result
            .filter(|_| self.chance(85))
            .map(|ty| match shape_of(ty, self.word) {
                (Bank::General, 8) if self.word == 4 => {
                    let low = self.receiver(Bank::General, 4, &[]);
                    Arg::Pair(low, self.receiver(Bank::General, 4, &[low]))
                }
                (bank, bytes) => Arg::Var(self.receiver(bank, bytes, &[])),
            });
        let route = match self.rng.u8(..8) {
            0 => Route::Indirect,
            1 if !pops => Route::Variadic(self.rng.usize(least_fixed..=count)),
            _ => Route::Direct,
        };
        self.push(Op::Call {
            function,
            route,
            args,
            result,
        });
    }

    /// A variable whose type has `bytes`, and that is none of `taken`.
    fn receiver(&mut self, bank: Bank, bytes: usize, taken: &[VarId]) -> VarId {
        let mut var = self.pick(&Wish::writing_all(bank, bytes), taken);
        if self.function.vars[var].declared != bytes {
            var = self.declare_arrival(bank, bytes);
            self.pool.push(var);
        }
        var
    }

    /// Stores up to `count` variables, and returns.
    pub(super) fn leave(&mut self, count: usize) {
        let mut vars = self.pool.clone();
        self.rng.shuffle(&mut vars);
        let count = count.min(vars.len() / self.one_of(&[1, 1, 1, 3]));
        vars[..count].iter().for_each(|&var| self.observe(var));
        let result = self.function.result.map(|ty| match self.chance(10) {
            true => Arg::Mem(self.plain_memory(shape_of(ty, self.word).1, false)),
            false => self.outgoing(ty),
        });
        self.push(Op::Return(result));
    }
}
