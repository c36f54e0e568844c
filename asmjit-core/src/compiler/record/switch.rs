//! Switches: a binary search, with a jump table wherever the cases are dense.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::abi::Type;
use crate::compiler::arch::{Conversion, Lower};
use crate::compiler::request::{Comparison, Condition, OutOfRange, Value};
use crate::compiler::state::Compiler;
use crate::error::Site;
use crate::imm::{Imm, ImmRange};
use crate::operand::{Operand, VarRef};
use crate::view::View;
use crate::{Error, ErrorKind, Label};

/// Fewer cases than this are compared one by one.
const LEAST_FOR_TABLE: usize = 4;

/// A table has at most so many entries for each case, and so many more.
const ENTRIES_PER_CASE: i128 = 3;
const SPARE_ENTRIES: i128 = 8;

/// Values, from `low` to `high` inclusive, that go to one label.
#[derive(Clone, Copy)]
struct Case {
    low: i128,
    high: i128,
    label: Label,
}

/// What all parts of one search share.
#[derive(Clone, Copy)]
struct Switch {
    value: VarRef,
    ty: Type,
    default: Label,
    site: Site,
}

impl<A: Lower> Compiler<A> {
    /// Where `cases` overlap, the first wins if they `may_overlap`.
    #[inline(never)]
    pub(crate) fn switch_on(
        &mut self,
        (value, ty): (VarRef, Type),
        cases: &mut dyn Iterator<Item = (RangeInclusive<i128>, Label)>,
        may_overlap: bool,
        default: Label,
        site: Site,
    ) {
        self.in_body(site, |c| {
            c.expect_view(value, View::of(ty))?;
            c.label_index(default)?;
            let values = values_of(ty, value.view.bytes(c.is_64_bit))?;
            let mut disjoint = Disjoint::default();
            for (range, label) in cases {
                c.label_index(label)?;
                let case = checked_case(range, label, &values, ty)?;
                if !disjoint.add(case) && !may_overlap {
                    return Err(bad_case(format!("the case {} comes twice", case.low)));
                }
            }
            let switch = Switch {
                value,
                ty,
                default,
                site,
            };
            c.search(switch, &clusters(&disjoint.into_cases()), values)
        });
    }

    /// Jumps to the label of the value, which is known to lie in `values`.
    fn search(
        &mut self,
        switch: Switch,
        clusters: &[&[Case]],
        values: RangeInclusive<i128>,
    ) -> Result<(), Error> {
        let (least, most) = values.into_inner();
        match clusters {
            [dense] if dense.len() > 1 => self.look_up_case(switch, dense, least..=most),
            _ if clusters.len() < LEAST_FOR_TABLE && clusters.iter().all(|c| c.len() == 1) => {
                self.compare_in_turn(switch, &clusters.concat(), least..=most)
            }
            _ => {
                let (below, above) = clusters.split_at(clusters.len() / 2);
                let (pivot, upper) = (above[0][0].low, self.new_label(switch.site));
                self.test(switch, Comparison::Ge, pivot, upper)?;
                self.search(switch, below, least..=pivot - 1)?;
                self.place_label(upper, switch.site)?;
                self.search(switch, above, pivot..=most)
            }
        }
    }

    fn compare_in_turn(
        &mut self,
        switch: Switch,
        cases: &[Case],
        values: RangeInclusive<i128>,
    ) -> Result<(), Error> {
        let (mut least, most) = values.into_inner();
        for &Case { low, high, label } in cases {
            if low == high && low < most {
                self.test(switch, Comparison::Eq, low, label)?;
                least += i128::from(least == low);
                continue;
            }
            if low > least {
                self.test(switch, Comparison::Lt, low, switch.default)?;
            }
            if high == most {
                return self.jump(A::JUMP, label, switch.site);
            }
            self.test(switch, Comparison::Le, high, label)?;
            least = high + 1;
        }
        self.jump(A::JUMP, switch.default, switch.site)
    }

    fn test(
        &mut self,
        switch: Switch,
        comparison: Comparison,
        number: i128,
        label: Label,
    ) -> Result<(), Error> {
        let condition = Condition {
            left: switch.value,
            ty: switch.ty,
            comparison,
            right: Value::Operand(Operand::Imm(immediate(number))),
        };
        A::branch(self, condition, true, label, switch.site)
    }

    fn look_up_case(
        &mut self,
        switch: Switch,
        cases: &[Case],
        values: RangeInclusive<i128>,
    ) -> Result<(), Error> {
        let (site, high) = (switch.site, cases[cases.len() - 1].high);
        // A few more entries spare the subtraction.
        let low = match cases[0].low {
            0..=SPARE_ENTRIES => 0,
            low => low,
        };
        let mut labels = vec![switch.default; (high - low + 1) as usize];
        for case in cases {
            labels[(case.low - low) as usize..=(case.high - low) as usize].fill(case.label);
        }
        // The difference wraps around in the value's width, so what was below `low` is large.
        let mut index = switch.value;
        if low != 0 {
            index = self.copy_of(index, site)?;
            A::subtract(self, index, immediate(low), site)?;
        }
        if self.concrete(index.view) != self.concrete(View::Native) {
            let extend = Conversion::ZeroExtend(self.concrete(index.view));
            index = self.converted(extend, View::Native, index, site)?;
        }
        let out_of_range = match low <= *values.start() && *values.end() <= high {
            true => OutOfRange::Unchecked,
            false => OutOfRange::JumpTo(switch.default),
        };
        self.jump_through(index, &labels, out_of_range, site)
    }
}

/// Cases that do not overlap.
#[derive(Default)]
struct Disjoint {
    cases: Vec<Case>,
    /// The runs of values that they cover, from the first to the last of each.
    covered: BTreeMap<i128, i128>,
}

impl Disjoint {
    /// Adds the parts of `case` that no earlier one has, and returns whether that is all of it.
    fn add(&mut self, case: Case) -> bool {
        let (mut run, mut high) = (case.low..=case.high, case.high);
        while let Some((&start, &end)) = self.covered.range(..=case.high).next_back()
            && end >= case.low
        {
            self.covered.remove(&start);
            if end < high {
                let low = end + 1;
                self.cases.push(Case { low, high, ..case });
            }
            (run, high) = (start.min(case.low)..=end.max(*run.end()), start - 1);
        }
        if case.low <= high {
            self.cases.push(Case { high, ..case });
        }
        self.covered.insert(*run.start(), *run.end());
        high == case.high
    }

    /// In ascending order, with neighbours joined that have the same label.
    fn into_cases(mut self) -> Vec<Case> {
        self.cases.sort_unstable_by_key(|case| case.low);
        self.cases.dedup_by(|later, case| {
            let joins = later.label == case.label && later.low == case.high + 1;
            case.high = if joins { later.high } else { case.high };
            joins
        });
        self.cases
    }
}

/// Splits ascending cases into runs that are dense enough for a table, and single ones.
fn clusters(mut cases: &[Case]) -> Vec<&[Case]> {
    let mut clusters = Vec::new();
    while let [first, ..] = cases {
        let is_dense = |count: &usize| {
            cases[count - 1].high - first.low < ENTRIES_PER_CASE * *count as i128 + SPARE_ENTRIES
        };
        let count = match is_dense(&cases.len()) {
            true => cases.len(),
            false => (1..=cases.len()).take_while(is_dense).count(),
        };
        let cluster;
        (cluster, cases) = cases.split_at(if count < LEAST_FOR_TABLE { 1 } else { count });
        clusters.push(cluster);
    }
    clusters
}

fn values_of(ty: Type, bytes: u8) -> Result<RangeInclusive<i128>, Error> {
    use Type::{I8, I16, I32, I64, Isize, U8, U16, U32, U64, Usize};
    let half = 1 << (8 * bytes.min(8) - 1);
    match ty {
        I8 | I16 | I32 | I64 | Isize => Ok(-half..=half - 1),
        U8 | U16 | U32 | U64 | Usize => Ok(0..=2 * half - 1),
        _ => Err(bad_case(format!(
            "only an integer can be matched, and this has the type `{}`",
            ty.name()
        ))),
    }
}

/// The ends of `i128` stand for those of `values`.
fn checked_case(
    range: RangeInclusive<i128>,
    label: Label,
    values: &RangeInclusive<i128>,
    ty: Type,
) -> Result<Case, Error> {
    let [low, high] = [*range.start(), *range.end()].map(|bound| match bound {
        i128::MIN if range.start() < range.end() => *values.start(),
        i128::MAX if range.start() < range.end() => *values.end(),
        bound => bound,
    });
    if let Some(bound) = [low, high].iter().find(|bound| !values.contains(bound)) {
        let ty = format!("{ty:?}").to_ascii_lowercase();
        return Err(bad_case(format!("the case {bound} does not fit in `{ty}`")));
    }
    if low > high {
        return Err(bad_case(format!("the range {low}..={high} is empty")));
    }
    Ok(Case { low, high, label })
}

fn immediate(number: i128) -> Imm {
    let range = match i64::try_from(number) {
        Ok(_) => ImmRange::Signed,
        Err(_) => ImmRange::Unsigned,
    };
    let bits = number as i64;
    Imm { bits, range }
}

fn bad_case(message: String) -> Error {
    Error::new(ErrorKind::Operand, message)
}
