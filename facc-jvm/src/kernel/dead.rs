//! Removes the values and routines that nothing uses.

use super::flow::Flow;
use super::{Kernel, Label, Operand, Routine, Statement, Variable, walk};
use std::collections::HashMap;

pub fn remove(kernel: &mut Kernel) {
    empty_uncalled_routines(kernel);
    let live = Flow::of(kernel).sources_of(effects(kernel));
    let is_live = |variable: &Variable| live.contains(&Operand::from(*variable));

    let mut parameters: Vec<Vec<bool>> = Vec::new();
    for routine in &mut kernel.routines {
        parameters.push(routine.parameters.iter().map(is_live).collect());
        routine.parameters.retain(is_live);
    }

    let mut results: HashMap<Label, Vec<bool>> = HashMap::new();
    for routine in kernel.all_routines_mut() {
        walk::retain(&mut routine.body, &|statement| match statement {
            Statement::Let { target, .. } => is_live(target),
            _ => true,
        });

        // A block is met before its jumps.
        walk::change_each(&mut routine.body, &mut |statement| match statement {
            Statement::Block(block) => {
                results.insert(block.label, block.results.iter().map(is_live).collect());
                block.results.retain(is_live);
            }
            Statement::Jump { label, values, .. } => keep_marked(values, &results[label]),
            Statement::Loop(repeated) => repeated.carried.retain(|one| is_live(&one.variable)),
            Statement::Call {
                routine, arguments, ..
            } => keep_marked(arguments, &parameters[*routine]),
            _ => {}
        });
    }
}

fn keep_marked(operands: &mut Vec<Operand>, marks: &[bool]) {
    let mut marks = marks.iter();
    operands.retain(|_| marks.next() == Some(&true));
}

/// The operands that are needed whatever becomes of other values.
fn effects(kernel: &Kernel) -> Vec<Operand> {
    let mut needed = Vec::new();
    for routine in kernel.all_routines() {
        needed.extend(&routine.results);
    }

    for statement in kernel.statements() {
        match statement {
            Statement::Store { .. } | Statement::Check { .. } => {
                needed.extend(statement.operands());
            }
            Statement::Jump { when, .. } => needed.push(*when),
            _ => {}
        }
    }
    needed
}

/// The others keep their numbers.
fn empty_uncalled_routines(kernel: &mut Kernel) {
    let called = kernel.called_routines();
    for (index, routine) in kernel.routines.iter_mut().enumerate() {
        if !called.contains(&index) {
            *routine = Routine::default();
        }
    }
}
