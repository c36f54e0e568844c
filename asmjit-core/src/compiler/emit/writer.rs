//! What is known while a function is emitted, and the addresses that follow from it.

use crate::Label;
use crate::arch::Arch;
use crate::code::FrameChange;
use crate::compiler::arch::{Assemble, Spec};
use crate::compiler::body::Body;
use crate::compiler::check::Watch;
use crate::compiler::job::Job;
use crate::compiler::op::{Anchor, Extra, Memory, Opcode, Rest, part};
use crate::compiler::output::Output;
use crate::error::Site;
use crate::operand::{Address, Base, Mode, Register, Width};
use crate::regalloc::{EdgeId, Edit, Edits, InstId, PhysReg, Use, VarId};
use crate::view::View;

pub(crate) struct Writer<'a, A: Arch> {
    pub job: &'a Job<'a, A>,
    pub body: &'a Body<A>,
    pub asm: &'a mut A::Assembler,
    pub(super) output: &'a mut Output,
    pub(super) rest: Rest<'a>,
    /// The inline edits that have yet to be emitted.
    pub(super) edits: &'a [Edit],
    /// The view of a pointer.
    pub native: View,
    /// Instructions get comments or source lines.
    pub(super) verbose: bool,
    /// The line that the current instruction is for.
    pub site: Site,
    pub tracked: A::Tracked,
    /// The label of the epilog, once a return has needed it.
    pub(super) epilog: Option<Label>,
    pub(super) edges: Cursor<'a>,
    pub watch: Watch,
}

/// How far the edges, stubs and tables have been emitted.
#[derive(Default)]
pub(super) struct Cursor<'a> {
    /// The next edge, and the next that has a stub.
    pub next: EdgeId,
    pub next_stubbed: EdgeId,
    pub stub: usize,
    /// The stubs that wait for a place which execution does not fall into: label and number.
    pub waiting: Vec<(Label, usize)>,
    /// Most functions have none.
    pub tables: Option<Box<Tables<'a>>>,
}

/// How far the jump tables have been emitted.
#[derive(Default)]
pub(super) struct Tables<'a> {
    pub next: usize,
    /// Where their edges lead, in the order of the edges.
    pub targets: Vec<Label>,
    /// The table jumps so far that come straight after a label, by ascending label.
    pub hubs: Vec<(u32, Hub<'a>)>,
    /// The labels of all tables, sorted, if the target wants landing pads.
    pub padded_labels: Vec<u32>,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn hubs(&self) -> &[(u32, Hub<'a>)] {
        self.tables.as_ref().map_or(&[], |tables| &tables.hubs)
    }

    #[inline]
    pub fn padded_labels(&self) -> &[u32] {
        (self.tables.as_ref()).map_or(&[], |tables| &tables.padded_labels)
    }
}

/// A table jump, with its uses and extras.
pub(super) type Hub<'a> = (InstId, &'a [Use], &'a [Extra]);

/// The edge of the stub with this number, or `NONE`.
pub(super) fn of_stub(edits: &Edits, number: usize) -> EdgeId {
    let stub = edits.stubs.get(number);
    stub.map_or(EdgeId::NONE, |stub| stub.edge)
}

#[cold]
fn with_landing_pads<'a, A: Spec>(body: &Body<A>) -> Box<Tables<'a>> {
    let (function, mut labels) = (&body.function, Vec::new());
    for block in function.block_ids() {
        if let [.., last] = body.ops[function.insts_of(block)]
            && let Opcode::TableJump(_) = last.code
        {
            let jumps = body.jumps[function.edges_of(block)].iter();
            labels.extend(jumps.map(|jump| jump.0));
        }
    }
    labels.sort_unstable();
    Box::new(Tables {
        padded_labels: labels,
        ..Tables::default()
    })
}

impl<'a, A: Spec> Writer<'a, A> {
    #[inline]
    pub(super) fn new(
        job: &'a Job<'a, A>,
        asm: &'a mut A::Assembler,
        output: &'a mut Output,
    ) -> Self {
        let (body, target) = (job.body, asm.target());
        // The calls come first, so that nothing has to be kept across them.
        output.keeps_lines = crate::code::lines_wanted();
        let tables = A::has_landing_pads(target).then(|| with_landing_pads(body));
        Self {
            job,
            body,
            rest: Rest {
                uses: &body.function.uses,
                extras: &body.extras,
                slots: job.slots,
            },
            edits: &job.edits.inline,
            native: if A::is_64_bit(target) {
                View::R64
            } else {
                View::R32
            },
            verbose: asm.section().is_listing() || output.keeps_lines,
            site: job.declared.site,
            tracked: A::Tracked::default(),
            epilog: None,
            edges: Cursor {
                next_stubbed: of_stub(job.edits, 0),
                tables,
                ..Cursor::default()
            },
            watch: Watch::default(),
            asm,
            output,
        }
    }

    #[inline]
    pub(super) fn label(&self, index: u32) -> Label {
        self.asm.section().labels().label(index)
    }

    #[inline]
    pub fn new_label(&mut self) -> Label {
        self.asm.section_mut().new_label(self.site)
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        self.asm.section_mut().bind_label(label, self.site);
    }

    /// Notes what the latest instruction did to the frame.
    #[inline]
    pub fn step(&mut self, change: FrameChange) {
        self.output.add_step(self.asm.section().position(), change);
    }

    pub(super) fn note_line(&mut self) {
        self.output
            .add_line(self.asm.section().position(), self.site);
    }

    /// Comments on the latest instruction, if there is a listing.
    #[inline]
    pub(super) fn comment(&mut self, text: impl FnOnce(&Body<A>) -> String) {
        if self.verbose && self.asm.section().is_listing() {
            let (text, site) = (text(self.body), self.site);
            let place = format!("{}:{}", site.file(), site.line());
            let section = self.asm.section_mut();
            match text.is_empty() {
                true => section.annotate(&place),
                false => section.annotate(&format!("{text} @ {place}")),
            }
        }
    }

    /// The address that `memory` and the base and index among `uses` make.
    #[inline]
    pub fn address(&self, memory: &Memory, uses: &[Use]) -> Address<A> {
        let from = |base| Address {
            base,
            ..self.based(A::STACK.pointer, memory.displacement)
        };
        let in_frame = |start: i64| {
            let offset = start + i64::from(memory.id);
            self.based(A::STACK.pointer, memory.displacement.saturating_add(offset))
        };
        let mut address = match memory.anchor {
            Anchor::None => from(Base::None),
            Anchor::Label => from(Base::Label(self.label(memory.id))),
            Anchor::Constant => from(Base::Constant(self.label(memory.id))),
            Anchor::Area => in_frame(self.job.frame.areas),
            Anchor::Outgoing => in_frame(0),
            Anchor::Incoming => self.above_entry(self.job.frame.parameters + memory.displacement),
        };
        address.scale = memory.scale;
        address.segment = memory.segment.checked_sub(1);
        for used in uses {
            let register = |view| Register::Physical(A::register(view, used.location.reg()));
            match used.operand {
                part::BASE => address.base = Base::Register(register(self.native)),
                part::INDEX => address.index = Some(register(self.native)),
                part::V128_INDEX => address.index = Some(register(View::V128)),
                part::V256_INDEX => address.index = Some(register(View::V256)),
                part::V512_INDEX => address.index = Some(register(View::V512)),
                part::ZERO_EXTENDED_INDEX => {
                    (address.index, address.mode) =
                        (Some(register(View::R32)), Mode::ZeroExtendedIndex);
                }
                part::SIGN_EXTENDED_INDEX => {
                    (address.index, address.mode) =
                        (Some(register(View::R32)), Mode::SignExtendedIndex);
                }
                part::PRE_INDEXED_BASE => {
                    (address.base, address.mode) =
                        (Base::Register(register(self.native)), Mode::PreIndexed);
                }
                part::POST_INDEXED_BASE => {
                    (address.base, address.mode) =
                        (Base::Register(register(self.native)), Mode::PostIndexed);
                }
                _ => {}
            }
        }
        address
    }

    #[inline]
    pub fn based(&self, base: PhysReg, displacement: i64) -> Address<A> {
        let base = Base::Register(Register::Physical(A::register(self.native, base)));
        Address {
            displacement,
            width: Width::Fixed,
            ..Address::at(base)
        }
    }

    /// What lies `offset` above the caller's stack pointer.
    #[inline]
    pub fn above_entry(&self, offset: i64) -> Address<A> {
        let (base, displacement) = self.job.frame.above_entry::<A>(offset);
        self.based(base, displacement)
    }

    #[inline]
    pub(super) fn slot(&self, var: VarId) -> Address<A> {
        let slot = self.job.slots[var];
        self.based(slot.base, slot.displacement.into())
    }
}
