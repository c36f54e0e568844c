//! Conditions as values, against iced and the CPU.

use asmjit::x86::{Cond, Emitter, Mem, reg::*};

use crate::{assembled, function};

#[test]
fn a_condition_picks_its_mnemonic() {
    for cond in Cond::ALL {
        let text = assembled(|a| {
            let top = a.label();
            a.bind(top);
            a.jcc(cond, top);
            a.long().jcc(cond, top);
            a.setcc(cond, BL);
            a.setcc(cond, Mem::at(RAX));
            a.cmovcc(cond, AX, CX);
            a.cmovcc(cond, R8, Mem::at(RAX));
        });
        let cc = format!("{cond:?}").to_lowercase();
        let expected = format!(
            "j{cc} short 0; j{cc} 0; set{cc} bl; set{cc} byte ptr [rax]; cmov{cc} ax,cx; \
             cmov{cc} r8,qword ptr [rax]"
        );
        assert_eq!(text.unwrap(), expected);
    }
}

/// Whether `cond` holds after `cmp a, b`.
fn holds(cond: Cond, a: i32, b: i32) -> bool {
    let (difference, overflow) = a.overflowing_sub(b);
    let is_even = (difference as u8).count_ones().is_multiple_of(2);
    match cond {
        Cond::O => overflow,
        Cond::No => !overflow,
        Cond::B => (a as u32) < b as u32,
        Cond::Ae => a as u32 >= b as u32,
        Cond::E => a == b,
        Cond::Ne => a != b,
        Cond::Be => a as u32 <= b as u32,
        Cond::A => a as u32 > b as u32,
        Cond::S => difference < 0,
        Cond::Ns => difference >= 0,
        Cond::P => is_even,
        Cond::Np => !is_even,
        Cond::L => a < b,
        Cond::Ge => a >= b,
        Cond::Le => a <= b,
        Cond::G => a > b,
    }
}

#[test]
fn a_condition_and_its_opposite_run_as_rust_says() {
    for cond in &Cond::ALL {
        let f = function::<fn(i32, i32) -> usize>(|c| {
            let (a, b) = (c.param::<i32>(0), c.param::<i32>(1));
            let (set, moved, two) = (c.var::<usize>(), c.var::<usize>(), c.var::<usize>());
            let skip = c.label();
            c.assign(set, 0);
            c.assign(moved, 0);
            c.assign(two, 2);
            c.cmp(a, b);
            c.setcc(cond, set.r8());
            c.cmovcc(cond, moved, two);
            c.jcc(!cond, skip);
            c.or(set, 4);
            c.bind(skip);
            c.or(set, moved);
            c.return_value(set);
        });
        let values = [i32::MIN, -1, 0, 1, 3, i32::MAX];
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            let expected = 7 * usize::from(holds(*cond, a, b));
            // SAFETY: it touches no memory.
            assert_eq!(unsafe { f.call(a, b) }, expected, "{cond:?} {a} {b}");
        }
    }
}
