use super::program::var;
use super::random::Random;
use crate::regalloc::mover::ParallelMove;
use crate::regalloc::reg_set::MAX_REGS;
use crate::regalloc::{Action, IdVec, PhysReg, Var, VarId};

/// Which variable's byte each byte of a register is.
type Contents = [Option<usize>; Var::MAX_SIZE as usize];

fn filled(var: usize, size: u8) -> Contents {
    std::array::from_fn(|byte| (byte < usize::from(size)).then_some(var))
}

/// Runs the steps on registers of which a write keeps only as many bytes as its variable has.
fn run(steps: &[(usize, Action)], sizes: &[u8], regs: &mut [Contents]) {
    for &(var, action) in steps {
        let cut = |mut contents: Contents| {
            contents[usize::from(sizes[var])..].fill(None);
            contents
        };
        match action {
            Action::Move { to, from } => regs[to.index()] = cut(regs[from.index()]),
            Action::Swap(a, b) => {
                let [a, b] = [a.index(), b.index()];
                (regs[a], regs[b]) = (cut(regs[b]), cut(regs[a]));
            }
            Action::Load(to) => regs[to.index()] = filled(var, sizes[var]),
            other => panic!("{other:?} is no move"),
        }
    }
}

#[test]
fn the_steps_have_the_effect_of_all_moves_at_once() {
    let (mut mover, mut swaps) = (ParallelMove::default(), 0);
    for seed in 0..1000 {
        let mut random = Random::new(seed);
        // Variable `k` starts in register `k`, or in memory if there is no such register.
        let sizes: Vec<u8> = (0..2 * MAX_REGS).map(|_| 1 << random.below(7)).collect();
        let vars: IdVec<VarId, Var> = sizes.iter().map(|&size| var(0, size)).collect();
        let count = random.pick(&[2, 4, 9, MAX_REGS]);
        let first = random.below(MAX_REGS - count + 1);

        // A permutation has only cycles. Changes to it make chains, forks and loads.
        let mut wanted: Vec<Option<usize>> = vec![None; MAX_REGS];
        for k in first..first + count {
            wanted[k] = Some(k);
            wanted.swap(k, first + random.below(k - first + 1));
        }
        for _ in 0..random.below(count) {
            let choices = [
                None,
                Some(first + random.below(count)),
                Some(MAX_REGS + random.below(MAX_REGS)),
            ];
            wanted[first + random.below(count)] = random.pick(&choices);
        }
        let mut needed = 0;
        for (to, &var) in wanted.iter().enumerate() {
            let Some(var) = var else { continue };
            let from = if var < MAX_REGS {
                PhysReg::new(var)
            } else {
                PhysReg::NONE
            };
            mover.add(VarId::new(var), PhysReg::new(to), from);
            needed += usize::from(var != to);
        }
        let mut steps = Vec::new();
        mover.resolve(&vars, |var, action| steps.push((var.index(), action)));

        let mut regs: Vec<Contents> = (0..MAX_REGS).map(|k| filled(k, sizes[k])).collect();
        run(&steps, &sizes, &mut regs);
        for (reg, var) in wanted.iter().enumerate() {
            let var = var.unwrap_or(reg);
            assert_eq!(
                regs[reg],
                filled(var, sizes[var]),
                "seed {seed}: register {reg}"
            );
        }
        assert!(steps.len() <= needed, "seed {seed}");
        swaps += steps
            .iter()
            .filter(|step| matches!(step.1, Action::Swap(..)))
            .count();
    }
    assert!(swaps > 1000);
}
