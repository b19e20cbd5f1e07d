//! Visits the parts of statements.

use super::{Expression, Input, Kernel, Label, Operand, Routine, Statement, Variable};
use std::collections::BTreeSet;

impl Expression {
    /// What it reads.
    pub fn operands(&self) -> Vec<Operand> {
        let mut copy = self.clone();
        copy.operands_mut().into_iter().map(|read| *read).collect()
    }

    /// The same, to be changed.
    pub fn operands_mut(&mut self) -> Vec<&mut Operand> {
        match self {
            Expression::Copy(a)
            | Expression::Unary(_, a)
            | Expression::Convert(a)
            | Expression::Bits(a)
            | Expression::Allocate(a)
            | Expression::AtLeast(a) => vec![a],
            Expression::Binary(_, a, b)
            | Expression::Compare(_, a, b)
            | Expression::Load(a, b)
            | Expression::Offset(a, b)
            | Expression::Host(_, a, b) => vec![a, b],
            Expression::Select(a, b, c) => vec![a, b, c],
        }
    }
}

impl Statement {
    /// The statements directly inside it.
    pub fn inner(&self) -> &[Statement] {
        match self {
            Statement::Block(block) => &block.body,
            Statement::Loop(repeated) => &repeated.body,
            _ => &[],
        }
    }

    /// The same, to be changed.
    pub fn inner_mut(&mut self) -> Option<&mut Vec<Statement>> {
        match self {
            Statement::Block(block) => Some(&mut block.body),
            Statement::Loop(repeated) => Some(&mut repeated.body),
            _ => None,
        }
    }

    /// What it reads, apart from what the statements inside it do.
    pub fn operands(&self) -> Vec<Operand> {
        match self {
            Statement::Block(_) => Vec::new(),
            Statement::Loop(repeated) => {
                let carried = repeated.carried.iter();
                carried.flat_map(|one| [one.first, one.next]).collect()
            }
            other => {
                let mut copy = other.clone();
                copy.operands_mut().into_iter().map(|read| *read).collect()
            }
        }
    }

    /// The same, to be changed.
    pub fn operands_mut(&mut self) -> Vec<&mut Operand> {
        match self {
            Statement::Let { value, .. } => value.operands_mut(),
            Statement::Store {
                array,
                index,
                value,
            } => vec![array, index, value],
            Statement::Check { condition, .. } => vec![condition],
            Statement::Block(_) | Statement::SavedAllocation => Vec::new(),
            Statement::Loop(repeated) => {
                let carried = repeated.carried.iter_mut();
                carried
                    .flat_map(|one| [&mut one.first, &mut one.next])
                    .collect()
            }
            Statement::Jump { when, values, .. } => [when].into_iter().chain(values).collect(),
            Statement::Call { arguments, .. } => arguments.iter_mut().collect(),
        }
    }

    /// The variables that it assigns, apart from those of the statements inside it.
    pub fn targets(&self) -> Vec<Variable> {
        match self {
            Statement::Let { target, .. } => vec![*target],
            Statement::Block(block) => block.results.clone(),
            Statement::Loop(repeated) => repeated.carried.iter().map(|one| one.variable).collect(),
            Statement::Call { results, .. } => results.clone(),
            _ => Vec::new(),
        }
    }

    /// Whether it is, or holds, a jump to this label.
    pub fn jumps_to(&self, wanted: Label) -> bool {
        match self {
            Statement::Jump { label, .. } => *label == wanted,
            other => other.inner().iter().any(|inner| inner.jumps_to(wanted)),
        }
    }
}

/// Every statement at any depth, in the order of the text.
pub fn statements(body: &[Statement]) -> Vec<&Statement> {
    fn collect<'s>(body: &'s [Statement], all: &mut Vec<&'s Statement>) {
        for statement in body {
            all.push(statement);
            collect(statement.inner(), all);
        }
    }

    let mut all = Vec::new();
    collect(body, &mut all);
    all
}

/// Lets `change` see every statement at any depth, in the order of the text.
pub fn change_each(body: &mut [Statement], change: &mut dyn FnMut(&mut Statement)) {
    for statement in body {
        change(statement);
        if let Some(inner) = statement.inner_mut() {
            change_each(inner, change);
        }
    }
}

/// Removes the statements, at any depth, that `keep` does not want.
pub fn retain(body: &mut Vec<Statement>, keep: &dyn Fn(&Statement) -> bool) {
    body.retain(keep);
    for statement in body {
        if let Some(inner) = statement.inner_mut() {
            retain(inner, keep);
        }
    }
}

/// Replaces every operand that the kernel reads.
pub fn substitute(kernel: &mut Kernel, replacement: &dyn Fn(Operand) -> Operand) {
    for routine in kernel.all_routines_mut() {
        change_each(&mut routine.body, &mut |statement| {
            for operand in statement.operands_mut() {
                *operand = replacement(*operand);
            }
        });
        for result in &mut routine.results {
            *result = replacement(*result);
        }
    }
}

impl Routine {
    /// The inputs that it reads itself.
    pub fn inputs(&self) -> BTreeSet<Input> {
        let mut operands = self.results.clone();
        for statement in statements(&self.body) {
            operands.extend(statement.operands());
        }

        let mut inputs = BTreeSet::new();
        for operand in operands {
            if let Operand::Input(input) = operand {
                inputs.insert(input);
            }
        }
        inputs
    }
}

impl Kernel {
    /// Every statement of every routine.
    pub fn statements(&self) -> Vec<&Statement> {
        let routines = self.all_routines();
        routines.flat_map(|one| statements(&one.body)).collect()
    }

    /// The indices of the routines that the main one can reach.
    pub fn called_routines(&self) -> BTreeSet<usize> {
        let mut called = BTreeSet::new();
        let mut unread = vec![&self.main];
        while let Some(caller) = unread.pop() {
            for statement in statements(&caller.body) {
                if let Statement::Call { routine, .. } = statement
                    && called.insert(*routine)
                {
                    unread.push(&self.routines[*routine]);
                }
            }
        }
        called
    }

    /// The inputs that any routine reads.
    pub fn inputs(&self) -> BTreeSet<Input> {
        self.all_routines().flat_map(Routine::inputs).collect()
    }
}
