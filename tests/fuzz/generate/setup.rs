//! Chooses the character of a function, and makes its start and its end.

use asmjit::abi::Type;
use asmjit::x86::{Feature, FrameStyle};
use fastrand::Rng;

use super::instructions::{imm, native};
use super::{Facts, Generator, Mix, Shared};
use crate::convention::Interface;
use crate::forms::{FAMILIES, Form, Kind, Meaning};
use crate::program::{Address, Arg, Bank, Base, Function, MAX_HOOKS, Op, VarId, Variable};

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
    pub(super) fn new(
        rng: &'a mut Rng,
        shared: &'a mut Shared,
        is_entry: bool,
        huge: bool,
    ) -> Self {
        let styles = [
            FrameStyle::Framed,
            FrameStyle::Naked,
            FrameStyle::AllocableEbp,
        ];
        let mut generator = Self {
            function: Function {
                interface: Interface::in_c(&[Type::Ptr], &[]),
                style: styles[rng.usize(..3)],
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
            mix: Mix::new(rng, huge),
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
        generator.choose_families();
        generator.choose_size(huge);
        generator.recent = [generator.pool[0]; 4];
        generator
    }

    fn choose_shapes(&mut self) {
        let general = [1, 2, 4, 4, self.word, self.word].map(|bytes| (Bank::General, bytes));
        let mut groups = vec![
            (70, general.to_vec()),
            (30, vec![(Bank::General, 4); 4]),
            (
                40,
                vec![
                    (Bank::Vector, 4),
                    (Bank::Vector, 8),
                    (Bank::Vector, 16),
                    (Bank::Vector, 16),
                ],
            ),
            (15, vec![(Bank::Mmx, 8); 3]),
        ];
        if self.target().has(Feature::Avx2) {
            groups.push((
                60,
                vec![
                    (Bank::Vector, 16),
                    (Bank::Vector, 32),
                    (Bank::Vector, 32),
                    (Bank::Vector, 32),
                ],
            ));
        }
        // The other functions meet AVX-512 in their callers, and in the upper 16 registers.
        if self.target().has(Feature::Avx512F) && self.chance(85) {
            groups.push((100, vec![(Bank::Mask, 8)]));
            groups.push((80, vec![(Bank::Vector, 64); 2]));
            groups.push((20, vec![(Bank::Vector, 16); 12]));
            groups.push((50, vec![(Bank::Vector, 64); 12]));
            groups.push((30, vec![(Bank::Mask, 8); 6]));
        }
        self.shapes.push((Bank::General, self.word));
        for (percent, group) in groups {
            if self.chance(percent) {
                self.shapes.extend(group);
            }
        }
    }

    fn has_masks(&self) -> bool {
        self.shapes.contains(&(Bank::Mask, 8))
    }

    /// Whether the target has the form, and the function has variables for it.
    pub(super) fn can_use(&self, form: &Form) -> bool {
        let has_variables = |kind: &Kind| match *kind {
            Kind::Var(bank, bytes) => self
                .shapes
                .iter()
                .any(|shape| shape.0 == bank && shape.1 >= bytes),
            _ => true,
        };
        form.is_in(self.target())
            && !(self.shared.runs && form.meaning.is(Meaning::UNMODELLED))
            && (self.word == 8 || !form.spelling.only_64)
            && form.spelling.kinds.iter().all(has_variables)
    }

    fn choose_families(&mut self) {
        let share = self.one_of(&[10, 30, 100]);
        for family in FAMILIES.iter() {
            let is_basic = matches!(family[0].spelling.name, "add" | "xor" | "mov");
            let is_avx512 = self.has_masks() && family[0].meaning.is(Meaning::AVX512);
            if is_basic || self.chance(share) || is_avx512 && self.rng.bool() {
                let forms: Vec<_> = family.iter().filter(|form| self.can_use(form)).collect();
                self.families.extend((!forms.is_empty()).then_some(forms));
            }
        }
    }

    fn choose_size(&mut self, huge: bool) {
        let (variables, size) = match self.rng.u8(..100) {
            _ if huge => (3000, 20_000),
            0..25 => (self.rng.usize(2..6), self.rng.usize(5..60)),
            25..65 => (self.rng.usize(5..20), self.rng.usize(20..150)),
            65..97 => (self.rng.usize(15..50), self.rng.usize(50..250)),
            _ => (self.rng.usize(50..400), self.rng.usize(300..1200)),
        };
        self.size = size;
        // There are 32 vector registers to fill.
        let variables = if self.has_masks() && !huge {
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
    pub(super) fn declare_any(&mut self, bank: Bank, bytes: usize) -> VarId {
        let var = self.declare(bank, bytes);
        let narrowest = match bank {
            Bank::General => 0,
            Bank::Vector => 2,
            Bank::Mmx | Bank::Mask => 3,
        };
        if self.chance(self.mix.narrowing) {
            self.function.vars[var].declared = 1 << self.rng.u32(narrowest..=bytes.ilog2());
        }
        var
    }

    /// A variable for a parameter or result of `bytes`. An integer may be used at a greater width.
    pub(super) fn declare_arrival(&mut self, bank: Bank, bytes: usize) -> VarId {
        let var = self.declare(bank, bytes);
        if bank == Bank::General && self.chance(self.mix.narrowing) {
            self.function.vars[var].bytes = self.word;
        }
        var
    }

    pub(super) fn declare(&mut self, bank: Bank, bytes: usize) -> VarId {
        self.function.vars.push(Variable::new(bank, bytes));
        self.function.vars.len() - 1
    }

    pub(super) fn prologue(&mut self) {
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
            let has_hooks = matches!(
                (var.bank, var.bytes),
                (Bank::General, 4 | 8) | (Bank::Vector, 16..) | (Bank::Mask, _)
            );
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

    fn add_area(&mut self) {
        let sizes = [4, 16, 40, 64, 384];
        let filled = self.one_of(&sizes[..if self.may_use_strings() { 5 } else { 3 }]);
        let unused = self.one_of(&[0, 0, 0, 0, 64, 4096, 12_800]);
        let alignment = self.one_of(&[1, 4, 8, 16, 16, 32, 64, 256]);
        let (area, start) = (
            Base::Area(self.function.areas.len()),
            self.one_of(&[0, unused]),
        );
        if filled <= 40 {
            for offset in (start..start + filled).step_by(4) {
                let bits = self.immediate(4);
                self.put(
                    "mov",
                    &[
                        (Kind::Mem(4), Arg::Mem(Address::at(area, offset))),
                        imm(bits),
                    ],
                );
            }
        } else {
            let [to, from, count] = [(); 3].map(|()| self.declare(Bank::General, self.word));
            self.put(
                "lea",
                &[
                    native(to),
                    (Kind::Address, Arg::Mem(Address::at(area, start))),
                ],
            );
            self.push(Op::Assign(from, Arg::Var(self.pointers[0])));
            self.push(Op::Assign(count, Arg::Imm(filled as i64)));
            self.put("rep movsb_3", &[to, from, count].map(native));
        }
        self.function.areas.push((filled + unused, alignment));
        self.windows.push((start, filled));
    }

    pub(super) fn epilogue(&mut self, is_entry: bool) {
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
