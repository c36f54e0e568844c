//! Shows that the programs have every operation and statement.

use std::collections::BTreeMap;

use crate::generator::generate;
use crate::oracle::catalogue::cases;
use crate::oracle::program::{Kind, Statement, Tree};

/// What the catalogue lacks.
const OTHERS: &str = "read read_first read_cast gather write write_first write_cast atomic_load atomic_store \
    atomic_swap compare_exchange fetch_add fetch_sub fetch_and fetch_or fetch_xor fetch_min fetch_max fence \
    checked_add checked_sub checked_mul checked_div assign evaluate if repeat switch table call spill";

#[derive(Default)]
struct Census(BTreeMap<String, usize>);

impl Census {
    fn count(&mut self, name: String, trees: &[Tree], blocks: &[&[Statement]]) {
        *self.0.entry(name).or_default() += 1;
        for tree in trees {
            if let Kind::Apply(op, args) = &tree.kind {
                self.count(op.name(), args, &[]);
            }
        }
        blocks
            .iter()
            .copied()
            .flatten()
            .for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        let one = std::slice::from_ref;
        match statement {
            Statement::Assign(_, tree) => self.count("assign".into(), one(tree), &[]),
            Statement::Evaluate(tree) => self.count("evaluate".into(), one(tree), &[]),
            Statement::Store(op, args) => self.count(op.name(), args, &[]),
            Statement::Checked(op, _, args, block) => self.count(op.name(), args, &[block]),
            Statement::If(tree, _, then, otherwise) => {
                self.count("if".into(), one(tree), &[then, otherwise])
            }
            Statement::Repeat(body, tree) => self.count("repeat".into(), one(tree), &[body]),
            Statement::Switch(tree, _, default) => {
                self.count("switch".into(), one(tree), &[default])
            }
            Statement::Table(tree, _, default) => self.count("table".into(), one(tree), &[default]),
            Statement::Call(_, _, args) => self.count("call".into(), args, &[]),
            Statement::Spill(_) => self.count("spill".into(), &[], &[]),
        }
    }
}

#[test]
fn each_operation_occurs() {
    let mut census = Census::default();
    let seeds = crate::chosen_seeds().unwrap_or(0..crate::USUAL_COUNT as u64);
    for seed in seeds.clone() {
        for function in generate(seed).program {
            census.count(
                "function".into(),
                function.result.as_slice(),
                &[&function.body],
            );
        }
    }
    println!("{:?}", census.0);
    let names = cases()
        .into_iter()
        .map(|case| case.op.name())
        .chain(OTHERS.split(' ').map(String::from));
    let mut missing: Vec<_> = names.filter(|name| !census.0.contains_key(name)).collect();
    missing.sort();
    missing.dedup();
    let is_short_run = seeds.count() < crate::USUAL_COUNT;
    assert!(
        missing.is_empty() || is_short_run,
        "no program has {missing:?}"
    );
}
