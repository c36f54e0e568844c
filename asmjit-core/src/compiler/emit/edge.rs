//! Jumps, the stubs that hold the moves of their edges, and jump tables.

use super::writer::{Writer, of_stub};
use crate::compiler::arch::{Assemble, Emit};
use crate::compiler::op::{Extra, Op, Opcode};
use crate::compiler::usage::Shape;
use crate::operand::Operand;
use crate::regalloc::{InstId, Use};
use crate::view::View;
use crate::{Error, Label};

impl<'a, A: Emit> Writer<'a, A> {
    /// Where the next edge jumps to: its own label, or that of its stub.
    #[inline]
    fn next_target(&mut self) -> Label {
        let edge = self.edges.next;
        self.edges.next = edge.next();
        if edge != self.edges.next_stubbed {
            return self.label(self.body.jumps[edge].0);
        }
        let label = self.new_label();
        self.edges.waiting.push((label, self.edges.stub));
        self.edges.stub += 1;
        self.edges.next_stubbed = of_stub(self.job.edits, self.edges.stub);
        label
    }

    pub(super) fn jump(
        &mut self,
        op: &Op<A>,
        overload: A::Overload,
        uses: &[Use],
        extras: &[Extra],
    ) -> Result<(), Error> {
        let stubs = self.edges.stub;
        let target = self.next_target();
        let hubs = self.edges.hubs();
        let hub = hubs.binary_search_by_key(&target.0.index, |hub| hub.0);
        let hub = hub.ok().map(|at| &hubs[at].1);
        if let Some(&(jump, uses, extras)) = hub.filter(|_| A::usage(overload).shape == Shape::Jump)
        {
            self.copy_of_hub(jump, uses, extras)?;
        } else if uses.is_empty() && extras.is_empty() {
            A::encode(self, overload, &[Operand::Label(target)], 0, None)?;
            self.comment(|_| String::new());
        } else if A::WIDENS_ALL_JUMPS {
            self.instruction(op, overload, uses, extras, Some(target))?;
        } else {
            let stub = self.edges.waiting.pop_if(|_| self.edges.stub > stubs);
            self.short_jump(op, overload, uses, extras, target, stub)?;
        }
        match A::usage(overload).shape {
            Shape::Jump => self.flush_stubs(),
            _ => Ok(()),
        }
    }

    /// A jump with variables or modifiers, which may reach only a stub that is close by. One with
    /// variables has no long form, and no user can tell how much spill code it must cross, so
    /// without a stub it gets a relay.
    fn short_jump(
        &mut self,
        op: &Op<A>,
        overload: A::Overload,
        uses: &[Use],
        extras: &[Extra],
        target: Label,
        stub: Option<(Label, usize)>,
    ) -> Result<(), Error> {
        let relay = (stub.is_none() && !uses.is_empty()).then(|| self.new_label());
        self.instruction(op, overload, uses, extras, relay.or(Some(target)))?;
        if stub.is_none() && relay.is_none() {
            return Ok(());
        }
        let (over, tracked) = (self.new_label(), self.tracked);
        if A::usage(overload).shape != Shape::Jump {
            A::jump(self, over)?;
        }
        if let Some(stub) = stub {
            self.stub(stub)?;
        } else if let Some(relay) = relay {
            self.bind(relay);
            A::jump(self, target)?;
        }
        self.bind(over);
        self.tracked = tracked;
        Ok(())
    }

    fn copy_of_hub(&mut self, jump: InstId, uses: &[Use], extras: &[Extra]) -> Result<(), Error> {
        let op = &self.body.ops[jump];
        let overload = op.overload().expect("a hub is a jump");
        self.instruction(op, overload, uses, extras, None)
    }

    /// The table jump at instruction `index`.
    pub(super) fn table_jump(
        &mut self,
        index: InstId,
        overload: A::Overload,
        uses: &'a [Use],
        extras: &'a [Extra],
    ) -> Result<(), Error> {
        let (op, all_edits) = (&self.body.ops[index], &self.job.edits.inline);
        let latest_edit = all_edits[..all_edits.len() - self.edits.len()].last();
        let all_extras = &self.body.extras;
        let earlier = &all_extras[..all_extras.len() - self.rest.extras.len() - extras.len()];
        let mut tables = self.edges.tables.take().unwrap_or_default();
        if let Opcode::Label = self.body.ops[index.previous()].code
            && let [.., Extra::Label { index: label, .. }] = *earlier
            && latest_edit.is_none_or(|edit| edit.before != index)
        {
            let at = tables.hubs.partition_point(|hub| hub.0 < label);
            tables.hubs.insert(at, (label, (index, uses, extras)));
        }
        for _ in 0..self.body.tables[tables.next].edge_count {
            tables.targets.push(self.next_target());
        }
        tables.next += 1;
        self.edges.tables = Some(tables);
        self.instruction(op, overload, uses, extras, None)?;
        self.flush_stubs()
    }

    pub(super) fn has_waiting_stubs(&self) -> bool {
        !self.edges.waiting.is_empty()
    }

    /// Emits the waiting stubs. Execution must not fall into this place.
    #[inline]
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
        let (target, site) = body.jumps[stub.edge];
        self.site = site;
        self.bind(label);
        self.note_line();
        self.pad_if_table_target(target)?;
        for edit in edits.of_stub(stub) {
            self.edit(edit).map_err(|error| error.at(site))?;
        }
        let target = self.label(target);
        A::jump(self, target)
    }

    pub(super) fn pad_if_table_target(&mut self, label: u32) -> Result<(), Error> {
        match self.edges.padded_labels().binary_search(&label) {
            Ok(_) => {
                self.watch.expect_frame();
                A::landing_pad(self)
            }
            Err(_) => Ok(()),
        }
    }

    /// Emits the data of the jump tables.
    pub(super) fn tables(&mut self) {
        let mut targets = (self.edges.tables.as_ref()).map_or(&[][..], |tables| &tables.targets);
        for table in &self.body.tables {
            let start = self.label(table.label);
            let section = self.asm.section_mut();
            section.pad_data(if table.is_shared { 8 } else { 4 }, table.site);
            section.bind_label(start, table.site);
            if table.is_shared {
                section.note_address_table(start, table.entries.len());
            }
            for &edge in &table.entries {
                let target = targets[edge as usize];
                match self.native == View::R64 && !table.is_shared {
                    true => section.emit_distance(target, start, table.site),
                    false => section.emit_address(target, table.site),
                }
            }
            targets = &targets[table.edge_count..];
        }
    }
}
