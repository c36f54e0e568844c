//! What the emitted functions add to their `Code`, kept until the layout gives it offsets.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use super::declared::Declared;
use crate::Code;
use crate::code::{
    FrameChange, FrameStep, FunctionInfo, Functions, GlobalRegisters, Layout, Position, SourceLine,
};
use crate::error::Site;
use crate::regalloc::RegSet;

#[derive(Default)]
pub(crate) struct Output {
    /// The index of each function's declaration, and its extent.
    functions: Vec<(usize, Range<Position>)>,
    /// The entries of those whose convention is a C that is not the host's.
    pub foreign_entries: Vec<Position>,
    steps: Vec<(Position, FrameChange)>,
    lines: Vec<(Position, Site)>,
    pub keeps_lines: bool,
    pub callees: Vec<Arc<dyn Any + Send + Sync>>,
    /// A panic may come out of some call.
    pub unwinds: bool,
    /// The registers that hold globals.
    pub globals: RegSet,
    /// The labels in unreachable code. Nothing has prepared the registers for a jump to one.
    pub unreachable_labels: Vec<u32>,
}

impl Output {
    pub fn clear(&mut self) {
        self.functions.clear();
        self.foreign_entries.clear();
        self.steps.clear();
        self.lines.clear();
        self.callees.clear();
        (self.unwinds, self.globals) = (false, RegSet::EMPTY);
        self.unreachable_labels.clear();
    }

    pub fn has_functions(&self) -> bool {
        !self.functions.is_empty()
    }

    #[inline]
    pub fn add_function(&mut self, index: usize, extent: Range<Position>) {
        self.functions.push((index, extent));
    }

    #[inline]
    pub fn add_step(&mut self, position: Position, change: FrameChange) {
        self.steps.push((position, change));
    }

    pub fn add_line(&mut self, position: Position, site: Site) {
        if self.keeps_lines {
            // A line that emitted nothing has no entry.
            self.lines.pop_if(|last| last.0 == position);
            self.lines.push((position, site));
        }
    }

    #[inline]
    pub fn describe(&mut self, declared: &mut [Declared], code: &mut Code, layout: &Layout) {
        let mut describe = |(index, extent): &(usize, Range<Position>)| FunctionInfo {
            name: std::mem::take(&mut declared[*index].name),
            site: declared[*index].site,
            range: layout.offset(extent.start)..layout.offset(extent.end),
        };
        code.functions = match &self.functions[..] {
            [one] => Functions::One(describe(one)),
            many => Functions::Many(many.iter().map(describe).collect()),
        };
        for &entry in &self.foreign_entries {
            (code.uncommon_mut().foreign_entries).push(layout.offset(entry));
        }
        code.unwinds = self.unwinds;
        if !self.globals.is_empty() {
            code.uncommon_mut().globals = GlobalRegisters(self.globals.0);
        }
        for &label in &self.unreachable_labels {
            code.label_offsets[label as usize] = u32::MAX;
        }
        let step = |&(position, change)| FrameStep {
            offset: layout.offset(position),
            change,
        };
        if !self.steps.is_empty() {
            code.frame_steps = self.steps.iter().map(step).collect();
        }
        let line = |&(position, site)| SourceLine {
            offset: layout.offset(position),
            site,
        };
        if !(self.lines.is_empty() && self.callees.is_empty()) {
            let parts = code.uncommon_mut();
            parts.lines = self.lines.iter().map(line).collect();
            parts.callees = std::mem::take(&mut self.callees);
        }
    }
}
