//! Which values are made from which others. Memory is not followed.

use super::{Expression, Kernel, Label, Operand, Routine, Statement, Variable, walk};
use std::collections::{HashMap, HashSet};

/// The steps by which values flow, from an operand to a variable.
#[derive(Default)]
pub struct Flow {
    steps: Vec<(Operand, Operand)>,
}

impl Flow {
    /// Every step of a kernel.
    pub fn of(kernel: &Kernel) -> Flow {
        Flow::within(kernel.statements(), &kernel.routines, |_| true)
    }

    /// The steps by which an address or a number is handed on. A loaded element does not come from its array's address.
    pub fn without_loads(kernel: &Kernel) -> Flow {
        Flow::within(kernel.statements(), &kernel.routines, is_no_load)
    }

    fn within(
        statements: Vec<&Statement>,
        routines: &[Routine],
        counts: fn(&Expression) -> bool,
    ) -> Flow {
        let mut flow = Flow::default();
        let mut results: HashMap<Label, &[Variable]> = HashMap::new();
        for statement in statements {
            match statement {
                Statement::Let { target, value } if counts(value) => {
                    for operand in value.operands() {
                        flow.add(&[operand], &[*target]);
                    }
                }
                Statement::Block(block) => {
                    results.insert(block.label, &block.results);
                }
                Statement::Jump { label, values, .. } => {
                    flow.add(values, results.get(label).unwrap_or(&&[][..]));
                }
                Statement::Loop(repeated) => {
                    for one in &repeated.carried {
                        flow.add(&[one.first, one.next], &[one.variable; 2]);
                    }
                }
                Statement::Call {
                    routine,
                    arguments,
                    results,
                } => {
                    flow.add(arguments, &routines[*routine].parameters);
                    flow.add(&routines[*routine].results, results);
                }
                _ => {}
            }
        }
        flow
    }

    fn add(&mut self, from: &[Operand], to: &[Variable]) {
        for (from, to) in from.iter().zip(to) {
            self.steps.push((*from, Operand::from(*to)));
        }
    }

    /// These operands, and all that are made from them.
    pub fn made_from(&self, seeds: Vec<Operand>) -> HashSet<Operand> {
        reach(self.steps.iter().copied(), seeds)
    }

    /// These operands, and all that they are made from.
    pub fn sources_of(&self, seeds: Vec<Operand>) -> HashSet<Operand> {
        reach(self.steps.iter().map(|&(from, to)| (to, from)), seeds)
    }
}

fn is_no_load(expression: &Expression) -> bool {
    !matches!(expression, Expression::Load(..))
}

fn reach(
    steps: impl Iterator<Item = (Operand, Operand)>,
    mut unread: Vec<Operand>,
) -> HashSet<Operand> {
    let mut next: HashMap<Operand, Vec<Operand>> = HashMap::new();
    for (from, to) in steps {
        next.entry(from).or_default().push(to);
    }

    let mut reached = HashSet::new();
    while let Some(operand) = unread.pop() {
        if reached.insert(operand) {
            unread.extend(next.remove(&operand).unwrap_or_default());
        }
    }
    reached
}

/// Sets `frees_arrays` in each loop that may.
pub(super) fn mark_freeing_loops(body: &mut [Statement]) {
    walk::change_each(body, &mut |statement| {
        if let Statement::Loop(repeated) = statement {
            let handed_on: Vec<Operand> = repeated.carried.iter().map(|one| one.next).collect();
            repeated.frees_arrays = has_only_temporary_arrays(&repeated.body, handed_on);
        }
    });
}

/// Whether a round allocates arrays, and lets the address of none reach the next round, the outside or an older array.
fn has_only_temporary_arrays(body: &[Statement], mut handed_on: Vec<Operand>) -> bool {
    let statements = walk::statements(body);
    let mut arrays = Vec::new();
    let mut labels = HashSet::new();
    for statement in &statements {
        match statement {
            Statement::Let {
                target,
                value: Expression::Allocate(_),
            } => arrays.push(Operand::from(*target)),
            Statement::Block(block) => {
                labels.insert(block.label);
            }
            Statement::Jump { label, values, .. } if !labels.contains(label) => {
                handed_on.extend(values);
            }
            Statement::Store { value, .. } => handed_on.push(*value),
            _ => {}
        }
    }

    let addresses = Flow::within(statements, &[], is_no_load).made_from(arrays);
    !addresses.is_empty() && !handed_on.iter().any(|value| addresses.contains(value))
}
