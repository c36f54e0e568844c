//! Chooses the character of a function, and makes its start and its end.

use asmjit::abi::Type;
use fastrand::Rng;

use super::{Facts, Generator, Mix, Scale, Shared};
use crate::arch::FRAME_STYLES;
use crate::convention::Interface;
use crate::program::{Arg, Bank, Function, MAX_HOOKS, Op, VarId, Variable};

impl Mix {
    fn new(rng: &mut Rng, huge: bool) -> Self {
        let mut one_of = |choices: &[u8]| choices[rng.usize(..choices.len())];
        Self {
            statements: std::array::from_fn(|_| one_of(&[0, 0, 1, 1, 2, 6]).into()),
            features: one_of(&[10, 25, 50]),
            run: if huge {
                2
            } else {
                one_of(&[1, 2, 4, 8, 30]).into()
            },
            churn: if huge { 1 } else { one_of(&[0, 5, 20, 60]) },
            locality: one_of(&[0, 20, 60]),
            views: one_of(&[0, 20, 50]),
            narrowing: one_of(&[0, 0, 10, 60]),
            steering: one_of(&[0, 0, 3, 15]),
            max_depth: one_of(&[1, 2, 3, 3, 8]).into(),
        }
    }
}

impl<'a> Generator<'a> {
    pub fn new(rng: &'a mut Rng, shared: &'a mut Shared, is_entry: bool, scale: Scale) -> Self {
        let mut generator = Self {
            function: Function {
                interface: Interface::in_c(&[Type::Ptr], &[]),
                style: FRAME_STYLES[rng.usize(..FRAME_STYLES.len())],
                params: Vec::new(),
                vars: Vec::from_iter(shared.program.globals.iter().map(|global| global.variable)),
                areas: Vec::new(),
                labels: 0,
                shared_tables: Vec::new(),
                read_copies: Vec::new(),
                declares_late: rng.bool(),
                ops: Vec::new(),
            },
            word: shared.program.word(),
            mix: Mix::new(rng, scale == Scale::Huge),
            rng,
            shared,
            families: Vec::new(),
            shapes: Vec::new(),
            pool: Vec::new(),
            read_only: Facts::default(),
            recent: [0; 4],
            pointers: Vec::new(),
            windows: Vec::new(),
            guarded: Vec::new(),
            fuel: None,
            counters: Vec::new(),
            pads: Vec::new(),
            stack_pointer: None,
            may_call: false,
            facts: Facts::default(),
            falls_through: true,
            at_labels: Vec::new(),
            ahead: Vec::new(),
            behind: Vec::new(),
            size: 0,
            repeats: 1,
            cost: 0,
        };
        let calls = match generator.shared.features.needs_callees() {
            true => 80,
            false => 40,
        };
        generator.may_call =
            is_entry && !generator.shared.costs.is_empty() || generator.chance(calls);
        if !is_entry {
            generator.function.interface = generator.choose_interface();
        }
        generator.choose_shapes();
        let share = generator.one_of(match scale {
            Scale::Small => &[2, 5, 10],
            _ => &[10, 30, 100],
        });
        generator.choose_families(share);
        generator.choose_size(scale);
        generator.recent = [generator.pool[0]; 4];
        generator
    }

    fn choose_size(&mut self, scale: Scale) {
        let (variables, size) = match self.rng.u8(..100) {
            _ if scale == Scale::Huge => (3000, 20_000),
            _ if scale == Scale::Small => (self.rng.usize(2..12), self.rng.usize(5..40)),
            0..25 => (self.rng.usize(2..6), self.rng.usize(5..60)),
            25..65 => (self.rng.usize(5..20), self.rng.usize(20..150)),
            65..97 => (self.rng.usize(15..50), self.rng.usize(50..250)),
            _ => (self.rng.usize(50..400), self.rng.usize(300..1200)),
        };
        self.size = size;
        let variables = if self.has_many_registers() && scale != Scale::Huge {
            2 * variables
        } else {
            variables
        };
        for _ in 0..variables {
            let (bank, bytes) = self.shapes[self.rng.usize(..self.shapes.len())];
            let var = self.declare_any(bank, bytes);
            self.pool.push(var);
        }
    }

    /// A variable for the pool, whose type may be narrower than `bytes`.
    pub fn declare_any(&mut self, bank: Bank, bytes: usize) -> VarId {
        let var = self.declare(bank, bytes);
        let narrowest = bank.narrowest().min(bytes).ilog2();
        if self.chance(self.mix.narrowing) {
            self.function.vars[var].declared = 1 << self.rng.u32(narrowest..=bytes.ilog2());
        }
        var
    }

    /// A variable for a parameter or result of `bytes`. An integer may be used at a greater width.
    pub fn declare_arrival(&mut self, bank: Bank, bytes: usize) -> VarId {
        let var = self.declare(bank, bytes);
        if bank == Bank::General && bytes >= bank.narrowest() && self.chance(self.mix.narrowing) {
            self.function.vars[var].bytes = self.word;
        }
        var
    }

    pub fn declare(&mut self, bank: Bank, bytes: usize) -> VarId {
        self.function.vars.push(Variable::new(bank, bytes));
        self.function.vars.len() - 1
    }

    pub fn prologue(&mut self) {
        self.receive_params();
        self.receive_globals();
        // What is live at a pad needs a slot.
        match self.shared.features.pads && self.chance(80) {
            true => self.prepare_pads(),
            false => self.steer_variables(),
        }
        if self.shared.features.stack_pointer {
            let (to, is_raw) = (self.declare(Bank::General, self.word), self.chance(20));
            self.push(Op::StackPointer { to, is_raw });
            self.stack_pointer = Some(to);
        }
        for _ in 0..self.one_of(&[0, 0, 1, 3]) {
            let copy = self.declare(Bank::General, self.word);
            self.push(Op::Assign(copy, Arg::Var(self.pointers[0])));
            self.pointers.push(copy);
        }
        for _ in 0..self.one_of(&[0, 0, 1, 3]) {
            self.add_area();
        }
        self.start_counters();
        let eager = if self.pool.len() > 1000 {
            95
        } else {
            self.one_of(&[0, 50, 100, 100])
        };
        let constants = self.one_of(&[0, 10, 40]);
        for var in self.pool.clone() {
            if self.facts.has(var) {
                continue;
            }
            if self.chance(eager) {
                self.initialize(var);
            } else if self.guarded.len() < 4 && self.chance(20) {
                self.add_guarded(var);
            }
            if self.chance(constants) {
                self.read_only.add(var);
            }
        }
    }

    /// A function that does not share the globals may leave them alone until it calls one that does.
    fn receive_globals(&mut self) {
        let is_shared = self.function.interface.is_jit();
        for (var, global) in self.shared.program.globals.clone().into_iter().enumerate() {
            if is_shared {
                self.facts.add(var);
            }
            if self.chance(20) {
                continue;
            }
            if global.is_pointer {
                self.ensure(var);
                self.pointers.push(var);
            } else {
                self.pool.extend([var; 2]);
            }
        }
    }

    /// Gives out priorities and hooks. Priority 0 goes to so few that there is always room.
    fn steer_variables(&mut self) {
        let count = self.function.vars.len();
        for _ in 0..self.one_of(&[0, 0, 2, count]) {
            self.function.vars[self.rng.usize(..count)].priority =
                Some(self.one_of(&[1, 5, 9, 11, 200, u16::MAX]));
        }
        for _ in 0..self.one_of(&[0, 0, 0, 1, 4]) {
            let first = self.shared.program.globals.len();
            let var = &mut self.function.vars[self.rng.usize(first..count)];
            let has_hooks = var.bank.has_hooks(var.bytes);
            if has_hooks && var.declared == var.bytes && self.shared.hooks < MAX_HOOKS {
                var.hook = Some(self.shared.hooks);
                self.shared.hooks += 1;
            }
        }
        let mut general_room: usize = match self.word {
            // A custom convention may preserve nothing.
            _ if self.may_call && self.shared.features.customs => 0,
            8 => 4,
            _ => 1,
        };
        general_room = general_room.saturating_sub(self.shared.program.globals.len());
        for _ in 0..self.one_of(&[0, 0, 0, 1, 4]) {
            let var = &mut self.function.vars[self.rng.usize(..count)];
            if var.bank == Bank::General && general_room > 0 {
                general_room -= 1;
                var.priority = Some(0);
            } else if var.bank != Bank::General && !self.may_call {
                var.priority = Some(0);
            }
        }
    }

    pub fn epilogue(&mut self, is_entry: bool) {
        while let Some(label) = self.ahead.pop() {
            self.bind(label);
        }
        // Otherwise most callees would never run.
        if self.shared.features.needs_callees() && self.chance(if is_entry { 90 } else { 30 }) {
            self.call_latest();
        }
        self.leave(usize::MAX);
        if matches!(self.function.ops.last(), Some(Op::Return(results)) if results.is_empty())
            && self.chance(50)
        {
            // It runs off its end.
            self.function.ops.pop();
        }
    }
}
