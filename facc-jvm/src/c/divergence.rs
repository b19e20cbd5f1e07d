//! Finds the values that differ between the records of one vector, and the blocks that records leave at different times.
//!
//! A value is *uniform* if all the lanes that are running have the same, and otherwise *varying*. A lane that jumps
//! ahead of the others *waits* at the end of the block, which is then *divergent*.

use crate::kernel::{Expression, Kernel, Label, Memory, Operand, Side, Statement, Type, Variable};
use std::collections::HashSet;

pub struct Divergence {
    varying: HashSet<Operand>,
    divergent: HashSet<Label>,
    /// The blocks around the current statement, outermost first.
    open: Vec<(Label, Vec<Variable>)>,
}

impl Divergence {
    /// With `has_even_lengths`, the arrays of all the records are equally long.
    pub fn of(kernel: &Kernel, has_even_lengths: bool) -> Divergence {
        let mut found = Divergence {
            varying: HashSet::new(),
            divergent: HashSet::new(),
            open: Vec::new(),
        };
        for input in kernel.inputs() {
            let mut arrays = kernel.record.arrays.iter();
            let is_uniform = input.side == Side::Shared
                || matches!(input.ty, Type::Address(..))
                || has_even_lengths && arrays.any(|array| array.length == input.cell);
            if !is_uniform {
                found.varying.insert(Operand::Input(input));
            }
        }

        loop {
            let before = (found.varying.len(), found.divergent.len());
            found.spread(&kernel.main.body);
            if before == (found.varying.len(), found.divergent.len()) {
                return found;
            }
        }
    }

    pub fn is_varying(&self, operand: Operand) -> bool {
        self.varying.contains(&operand)
    }

    pub fn is_divergent(&self, label: Label) -> bool {
        self.divergent.contains(&label)
    }

    fn spread(&mut self, body: &[Statement]) {
        for statement in body {
            match statement {
                Statement::Let { target, value } if self.varies(value) => {
                    self.varying.insert((*target).into());
                }
                Statement::Block(block) => {
                    self.open.push((block.label, block.results.clone()));
                    self.spread(&block.body);
                    self.open.pop();
                }
                Statement::Loop(repeated) => {
                    self.spread(&repeated.body);
                    for one in &repeated.carried {
                        if self.is_varying(one.first) || self.is_varying(one.next) {
                            self.varying.insert(one.variable.into());
                        }
                    }
                }
                Statement::Jump {
                    when,
                    label,
                    values,
                } => self.jump(*when, *label, values),
                _ => {}
            }
        }
    }

    fn varies(&self, value: &Expression) -> bool {
        match value {
            Expression::Allocate(_) | Expression::AtLeast(_) => false,
            Expression::Load(array, _) if matches!(array.ty(), Type::Address(Memory::Own, _)) => {
                true
            }
            other => other.operands().into_iter().any(|one| self.is_varying(one)),
        }
    }

    /// All running lanes can take a jump at once only if it passes no block at whose end others may wait.
    fn jump(&mut self, when: Operand, label: Label, values: &[Operand]) {
        let depth = self.open.iter().position(|(open, _)| *open == label);
        let passed = &self.open[depth.expect("a jump lies in its block")..];
        let is_divergent =
            self.is_varying(when) || passed.iter().any(|(open, _)| self.is_divergent(*open));
        if is_divergent {
            self.divergent.insert(label);
        }

        for (result, value) in passed[0].1.iter().zip(values) {
            if is_divergent || self.varying.contains(value) {
                self.varying.insert((*result).into());
            }
        }
    }
}
