//! Jumps, the stubs that hold the moves of their edges, and jump tables.

use super::Writer;
use crate::regalloc::{Edits, Use};
use crate::x86::Target;
use crate::x86::compiler::body::Body;
use crate::x86::compiler::op::{Extra, Op};
use crate::x86::compiler::usage::{Shape, Usage, own};
use crate::x86::instruction::{Backend, Operand};
use crate::{Error, Label};

/// How far the stubs and tables have been emitted.
#[derive(Default)]
pub(super) struct Cursor {
    stub: usize,
    table: usize,
    /// The stubs that wait for a place which execution does not fall into: label and number.
    waiting: Vec<(Label, usize)>,
    /// Where the edges of all tables lead, in the order of the edges.
    table_targets: Vec<Label>,
    /// The labels of all tables, sorted, if the target wants landing pads.
    padded_labels: Vec<u32>,
}

impl Cursor {
    #[inline]
    pub fn new(body: &Body, target: &Target) -> Self {
        let mut padded_labels = Vec::new();
        if target.has_landing_pads() {
            let edges = body.tables.iter().flat_map(|table| &table.entries);
            padded_labels.extend(edges.map(|&edge| body.jumps[edge as usize].0));
            padded_labels.sort_unstable();
        }
        Self {
            padded_labels,
            ..Self::default()
        }
    }

    #[inline]
    pub fn has_padded_labels(&self) -> bool {
        !self.padded_labels.is_empty()
    }
}

/// The edge of the stub with this number, if there is one.
pub(super) fn of_stub(edits: &Edits, number: usize) -> usize {
    let stub = edits.stubs.get(number);
    stub.map_or(usize::MAX, |stub| stub.edge as usize)
}

impl Writer<'_> {
    /// Where the next edge jumps to: its own label, or that of its stub.
    #[inline]
    fn next_target(&mut self) -> Label {
        let edge = self.rest.edge;
        self.rest.edge += 1;
        if edge != self.rest.next_stubbed_edge {
            return self.label(self.body.jumps[edge].0);
        }
        let label = self.asm.new_label(self.site);
        self.edges.waiting.push((label, self.edges.stub));
        self.edges.stub += 1;
        self.rest.next_stubbed_edge = of_stub(self.job.edits, self.edges.stub);
        label
    }

    pub(super) fn jump(&mut self, op: &Op, uses: &[Use], extras: &[Extra]) -> Result<(), Error> {
        let stubs = self.edges.stub;
        let target = self.next_target();
        if uses.is_empty() && extras.is_empty() {
            self.put(op.overload, &[Operand::Label(target)])?;
            self.comment(|_| String::new());
        } else {
            let stub = self.edges.waiting.pop_if(|_| self.edges.stub > stubs);
            self.short_jump(op, uses, extras, target, stub)?;
        }
        match Usage::of(op.overload).shape {
            Shape::Jump => self.flush_stubs(),
            _ => Ok(()),
        }
    }

    /// A `loop`, a `jecxz` or a forced short jump, which reaches only a stub that is close by. The
    /// first two have no long form, and no user can tell how much spill code they must cross, so
    /// without a stub they get a relay.
    fn short_jump(
        &mut self,
        op: &Op,
        uses: &[Use],
        extras: &[Extra],
        target: Label,
        stub: Option<(Label, usize)>,
    ) -> Result<(), Error> {
        let relay = (stub.is_none() && !uses.is_empty()).then(|| self.asm.new_label(self.site));
        self.instruction(op, op.overload, uses, extras, relay.or(Some(target)))?;
        if stub.is_none() && relay.is_none() {
            return Ok(());
        }
        let (over, dirty) = (self.asm.new_label(self.site), self.upper_dirty);
        if Usage::of(op.overload).shape != Shape::Jump {
            self.jump_to(over)?;
        }
        if let Some(stub) = stub {
            self.stub(stub)?;
        } else if let Some(relay) = relay {
            self.asm.bind_label(relay, self.site);
            self.jump_to(target)?;
        }
        self.asm.bind_label(over, self.site);
        self.upper_dirty = dirty;
        Ok(())
    }

    pub(super) fn jump_to(&mut self, label: Label) -> Result<(), Error> {
        self.put(own::JMP_LABEL, &[Operand::Label(label)])
    }

    pub(super) fn table_jump(
        &mut self,
        op: &Op,
        uses: &[Use],
        extras: &[Extra],
    ) -> Result<(), Error> {
        for _ in 0..self.body.tables[self.edges.table].edge_count {
            let target = self.next_target();
            self.edges.table_targets.push(target);
        }
        self.edges.table += 1;
        self.instruction(op, op.overload, uses, extras, None)?;
        self.flush_stubs()
    }

    pub(super) fn has_waiting_stubs(&self) -> bool {
        !self.edges.waiting.is_empty()
    }

    /// Emits the waiting stubs. Execution must not fall into this place.
    pub(super) fn flush_stubs(&mut self) -> Result<(), Error> {
        if self.has_waiting_stubs() {
            let waiting = std::mem::take(&mut self.edges.waiting);
            waiting.into_iter().try_for_each(|stub| self.stub(stub))?;
        }
        Ok(())
    }

    fn stub(&mut self, (label, number): (Label, usize)) -> Result<(), Error> {
        let (edits, body) = (self.job.edits, self.body);
        let stub = &edits.stubs[number];
        let (target, site) = body.jumps[stub.edge as usize];
        self.site = site;
        self.asm.bind_label(label, site);
        self.note_line();
        self.pad_if_table_target(target)?;
        for edit in edits.of_stub(stub) {
            self.edit(edit).map_err(|error| error.at(site))?;
        }
        self.jump_to(self.label(target))
    }

    /// Marks this place as one that an indirect call or jump may reach, if the target checks that.
    pub(super) fn landing_pad(&mut self) -> Result<(), Error> {
        if !self.asm.target().has_landing_pads() {
            return Ok(());
        }
        self.watch.expect_frame();
        self.put(self.by_mode(own::ENDBR32, own::ENDBR64), &[])
    }

    pub(super) fn pad_if_table_target(&mut self, label: u32) -> Result<(), Error> {
        match self.edges.padded_labels.binary_search(&label) {
            Ok(_) => self.landing_pad(),
            Err(_) => Ok(()),
        }
    }

    /// Emits the data of the jump tables.
    pub(super) fn tables(&mut self) {
        let mut targets = &self.edges.table_targets[..];
        for table in &self.body.tables {
            let start = self.label(table.label);
            self.asm.section.pad_data(4, table.site);
            self.asm.bind_label(start, table.site);
            for &edge in &table.entries {
                let target = targets[(edge - table.entries[0]) as usize];
                match self.asm.is_64_bit() {
                    true => self.asm.section.emit_distance(target, start, table.site),
                    false => self.asm.section.emit_address(target, table.site),
                }
            }
            targets = &targets[table.edge_count..];
        }
    }
}
