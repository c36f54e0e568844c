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

/// The index of a function's declaration, and its extent.
type Emitted = (usize, Range<Position>);

#[derive(Default)]
pub(crate) struct Output {
    functions: Vec<Emitted>,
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
        code.functions = match &self.functions[..] {
            [one] => Functions::One(describe(one, declared, layout)),
            many => describe_all(many, declared, layout),
        };
        code.unwinds = self.unwinds;
        if !self.steps.is_empty() {
            code.frame_steps = self.frame_steps(layout);
        }
        if !(self.foreign_entries.is_empty()
            && self.globals.is_empty()
            && self.unreachable_labels.is_empty()
            && self.lines.is_empty()
            && self.callees.is_empty())
        {
            self.describe_rare_parts(code, layout);
        }
    }

    #[inline(never)]
    fn frame_steps(&self, layout: &Layout) -> Box<[FrameStep]> {
        let step = |&(position, change)| FrameStep {
            offset: layout.offset(position),
            change,
        };
        self.steps.iter().map(step).collect()
    }

    #[inline(never)]
    fn describe_rare_parts(&mut self, code: &mut Code, layout: &Layout) {
        for &entry in &self.foreign_entries {
            (code.uncommon_mut().foreign_entries).push(layout.offset(entry));
        }
        if !self.globals.is_empty() {
            code.uncommon_mut().globals = GlobalRegisters(self.globals.0);
        }
        for &label in &self.unreachable_labels {
            code.label_offsets[label as usize] = u32::MAX;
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

#[inline]
fn describe((index, extent): &Emitted, declared: &mut [Declared], layout: &Layout) -> FunctionInfo {
    FunctionInfo {
        name: std::mem::take(&mut declared[*index].name),
        site: declared[*index].site,
        range: layout.offset(extent.start)..layout.offset(extent.end),
    }
}

#[inline(never)]
fn describe_all(functions: &[Emitted], declared: &mut [Declared], layout: &Layout) -> Functions {
    let described = functions.iter().map(|one| describe(one, declared, layout));
    Functions::Many(described.collect())
}
