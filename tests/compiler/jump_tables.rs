//! A jump table checks its index, and its targets get landing pads where the target wants them.

use asmjit::x86::{Compiler, Target, Var};
use asmjit::{ErrorKind, Label, jit, jit_fn};
use iced_x86::Mnemonic;

use crate::decode::{count, instructions};
use crate::harness::{build, check, try_build};

/// Stores the number of the case that `dispatch` jumps to. The last is not in the table.
fn cases(c: &mut Compiler, p: Var<usize>, dispatch: impl Fn(&mut Compiler, Var<usize>, &[Label])) {
    jit!(c, {
        let index: usize;
        movsxd(index, dword[p]);
        let cases = labels(4);
        with(|c| dispatch(c, index, &cases));
        for (k, case) in cases.iter().enumerate() {
            bind(case);
            mov(dword[p], k);
            jmp('end);
        }
        'end:
    });
}

#[test]
fn an_index_out_of_range_takes_the_default() {
    for (index, case) in [(0, 0), (2, 2), (3, 3), (4, 3), (-1, 3), (i32::MIN, 3)] {
        check(&[index], &[case], |c, p| {
            cases(c, p, |c, i, l| c.jmp_table_or(i, &l[..3], l[3]))
        });
        check(&[index], &[3], |c, p| {
            cases(c, p, |c, i, l| c.jmp_table_or(i, &[], l[3]))
        });
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_index_out_of_range_traps() {
    let body = |c: &mut Compiler, p| cases(c, p, |c, i, l| c.jmp_table(i, &l[..3]));
    let (code, kernel) = try_build(Target::host(), body).unwrap();
    let function = code.load().unwrap().get(kernel).unwrap();
    for (mut index, signal) in [(2i32, 0), (3, libc::SIGILL), (-1, libc::SIGILL)] {
        let mut status = 0;
        // SAFETY: the child only calls the function, which writes `index`, and exits.
        unsafe {
            let child = libc::fork();
            if child == 0 {
                libc::prctl(libc::PR_SET_DUMPABLE, 0);
                function.call((&raw mut index).expose_provenance());
                libc::_exit(0);
            }
            libc::waitpid(child, &mut status, 0);
        }
        assert_eq!(libc::WTERMSIG(status), signal, "{index}");
    }
}

#[test]
fn an_unchecked_table_has_no_comparison() {
    let body = |c: &mut Compiler, p| cases(c, p, |c, i, l| c.unchecked().jmp_table(i, l));
    check(&[2], &[2], body);
    let all = instructions(&build(Target::X64, body), 64);
    assert_eq!(
        count(&all, |i| matches!(
            i.mnemonic(),
            Mnemonic::Cmp | Mnemonic::Ud2
        )),
        0
    );
    let error = try_build(Target::X64, |c, p| c.unchecked().jmp_table(p, &[])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Label);
}

#[test]
fn every_indirect_target_is_a_landing_pad() {
    for (target, pad) in [(Target::X64, 0xFA), (Target::X86, 0xFB)] {
        let mut c = Compiler::new(target.with_landing_pads(true));
        // The jump to the first case fixes its registers, so the table's edge needs a stub.
        let function = jit_fn!(c, fn(i: usize, x: usize) -> usize {
            let cases = labels(3);
            add(x, i);
            jz(cases[0]);
            inc(x);
            spill(x);
            jmp_table(i, &cases);
            for case in &cases {
                bind(case);
                inc(x);
            }
            return x;
        });
        let code = c.finish().unwrap();
        let (bytes, table) = (code.bytes(), code.bytes().len() - 12);
        let entries = bytes[table..]
            .as_chunks()
            .0
            .iter()
            .map(|&e| i32::from_le_bytes(e) as isize);
        let origin = if target.is_64_bit() { table } else { 0 };
        let targets = entries.map(|entry| origin.wrapping_add_signed(entry));
        for offset in targets.chain(code.offset_of(function)) {
            assert_eq!(bytes[offset..][..4], [0xF3, 0x0F, 0x1E, pad], "{offset}");
        }
    }
    let plain = build(Target::X64, |c, p| cases(c, p, |c, i, l| c.jmp_table(i, l)));
    assert_eq!(
        count(&instructions(&plain, 64), |i| i.mnemonic()
            == Mnemonic::Endbr64),
        0
    );
}
