//! Makes up calls that an adapter's guard accepts, so that it can be tested against the original.
//!
//! The sizes are found by a seeded search: they are drawn at random, and those that a condition of the guard objects to are
//! drawn again. A guard that accepts no such call is taken to accept none at all.

mod layout;
mod machine;

pub use layout::{Block, Fill, Value, Word};

use crate::expression::{Arithmetic, Graph, Id, Op, Type};
use crate::loops::Claim;
use crate::plan::{Form, Kernel, Plan, Variant};
use machine::Machine;

const MOST_TRIES: usize = 600;
const PATIENCE: usize = 16;
/// A loop whose sizes are constants may be longer than the others are allowed to be.
const MOST_WORK: [i64; 2] = [60_000, 1 << 31];

/// What the loops start from.
#[derive(Clone, Debug)]
pub struct Case {
    /// The value of each given input.
    pub inputs: Vec<Value>,
    pub blocks: Vec<Block>,
    /// The sizes and pointers in those blocks.
    pub words: Vec<Word>,
    /// How many terms there are, at most.
    pub work: i64,
}

/// What an input that is a pointer points to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// Whatever the caller gives.
    Any,
    /// A variable with so many bytes.
    Variable(i64),
    Function,
}

/// Up to so many cases for each variant. It gives none at all if some variant has none.
pub fn cases(plan: &Plan, targets: &[Target], each: usize) -> Vec<Case> {
    let mut graph = plan.graph.clone();
    let mut all = Vec::new();
    for variant in &plan.variants {
        let sane = sane_inputs(&mut graph, plan);
        let wishes = wishes(&mut graph, variant);
        let mut machine = Machine::new(&graph, plan, targets);

        let before = all.len();
        for number in 0..each {
            let wish = number.checked_sub(1).and_then(|it| wishes.get(it));
            let conditions = [&variant.guard[..], &sane].concat();
            let with_wish = [&conditions[..], wish.map_or(&[], |it| &it[..])].concat();
            machine.shuffle();
            let wanted = if all.len() == before {
                &conditions
            } else {
                &with_wish
            };
            match search(&mut machine, plan, variant, wanted) {
                Some(case) => all.push(case),
                None if all.len() == before => return Vec::new(),
                None => {}
            }
        }
    }
    all
}

fn search(
    machine: &mut Machine,
    plan: &Plan,
    variant: &Variant,
    conditions: &[Id],
) -> Option<Case> {
    let mut best = None;
    for tried in 0..MOST_TRIES {
        let mut passed = 0;
        if let Some(case) = attempt(machine, plan, variant, conditions, &mut passed) {
            return Some(case);
        }

        // Meeting one condition may break an earlier one, which the next few tries can mend. If they do not, go back.
        match &best {
            Some((most, _)) if passed < *most && tried % PATIENCE != 0 => {}
            Some((most, draws)) if passed < *most => machine.restore(draws),
            _ => best = Some((passed, machine.draws())),
        }
        machine.draw_again()?;
    }
    None
}

/// If it fails, `passed` counts the conditions that held, and the machine knows which numbers were looked at last.
fn attempt(
    machine: &mut Machine,
    plan: &Plan,
    variant: &Variant,
    conditions: &[Id],
    passed: &mut usize,
) -> Option<Case> {
    machine.start();
    if let Form::Ahead(ahead) = &plan.form {
        machine.run_ahead(ahead)?;
    }
    let work = machine.look_at(variant.work)?;
    if work > MOST_WORK[usize::from(!machine.has_looked())] {
        return None;
    }
    for condition in conditions {
        if machine.look_at(*condition)? == 0 {
            return None;
        }
        *passed += 1;
    }
    layout::case(machine, plan, work)
}

/// The conditions without which the original would abort, or have undefined behaviour.
fn sane_inputs(graph: &mut Graph, plan: &Plan) -> Vec<Id> {
    let mut all = Vec::new();
    for fact in &plan.facts {
        if let (Claim::Stops { .. }, Some(cause)) = (fact.claim, fact.when.last())
            && graph.is_invariant(*cause)
        {
            let mut way = fact.when.clone();
            way.retain(|it| graph.is_invariant(*it));
            let stops = graph.and(&way);
            all.push(graph.not(stops));
        }
    }

    for id in graph.below(&plan.expressions()) {
        let (Op::Binary(operation), Type::Int(bits)) = (graph.op(id).clone(), graph.ty(id)) else {
            continue;
        };
        let second = graph.operand(id, 1);
        if !graph.is_invariant(second) || graph.as_constant(second).is_some() {
            continue;
        }
        let value = graph.value(second, true);
        match operation {
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight { .. } => {
                let spare = graph.combine(&[(value, -1)], i64::from(bits) / 4);
                all.extend([graph.not_negative(value), graph.not_negative(spare)]);
            }
            Arithmetic::Divide { .. } | Arithmetic::Remainder { .. } => {
                all.push(graph.reaches(value, 1))
            }
            _ => {}
        }
    }
    all
}

/// Further conditions, each for one case, that lead it to the widest vectors, to several tiles and to each piece.
fn wishes(graph: &mut Graph, variant: &Variant) -> Vec<Vec<Id>> {
    let Kernel::Across { lanes, pieces, .. } = &variant.kernel else {
        return vec![vec![graph.reaches(variant.work, 100)]];
    };

    let mut all = Vec::new();
    for (piece, least) in pieces.iter().cycle().zip([17, 17, 66]) {
        let length = if pieces.len() > 1 || piece.stores != variant.job.stores {
            graph.minus(piece.end, piece.first)
        } else {
            graph.count_of(*lanes)
        };
        all.extend(
            graph
                .most(length, !0)
                .map(|most| vec![graph.reaches(most, least)]),
        );
    }
    all
}

#[cfg(test)]
mod tests;
