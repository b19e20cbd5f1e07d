//! One pass that folds constants, shares repeated values, and removes needless blocks and unreachable statements.

use super::{
    Block, Expression, Kernel, Loop, Memory, Operand, Statement, Type, Variable, fold, walk,
};
use std::collections::{HashMap, HashSet};
use std::mem;

/// Something that has been computed or checked on every way to the current statement.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Fact {
    Value(Expression, Type),
    Holds(Operand),
}

#[derive(Default)]
struct Simplifier {
    replacements: HashMap<Variable, Operand>,
    facts: HashMap<Fact, Operand>,
    /// The keys of `facts`, oldest first.
    history: Vec<Fact>,
    writes_shared_memory: bool,
}

pub fn run(kernel: &mut Kernel) {
    let mut writes_shared_memory = false;
    for statement in kernel.statements() {
        if let Statement::Store { array, .. } = statement {
            writes_shared_memory |= matches!(array.ty(), Type::Address(Memory::Shared, _));
        }
    }

    for routine in kernel.all_routines_mut() {
        let mut simplifier = Simplifier {
            writes_shared_memory,
            ..Simplifier::default()
        };
        let mut body = Vec::new();
        let returns = simplifier.sequence(mem::take(&mut routine.body), &mut body);
        routine.body = body;

        for result in &mut routine.results {
            *result = if returns {
                simplifier.current(*result)
            } else {
                Operand::constant(result.ty(), 0)
            };
        }
    }
}

impl Simplifier {
    fn current(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Variable(variable) => *self.replacements.get(&variable).unwrap_or(&operand),
            _ => operand,
        }
    }

    /// Appends the simpler form of `statements` to `out`. Like all that follow, it tells whether control reaches the end.
    fn sequence(&mut self, statements: Vec<Statement>, out: &mut Vec<Statement>) -> bool {
        for statement in statements {
            if !self.statement(statement, out) {
                return false;
            }
        }
        true
    }

    /// The same for a body, whose facts do not hold after it.
    fn nested(&mut self, statements: Vec<Statement>, out: &mut Vec<Statement>) -> bool {
        let known = self.history.len();
        let reaches_end = self.sequence(statements, out);
        for fact in self.history.split_off(known) {
            self.facts.remove(&fact);
        }
        reaches_end
    }

    fn learn(&mut self, fact: Fact, value: Operand) {
        self.facts.insert(fact.clone(), value);
        self.history.push(fact);
    }

    fn statement(&mut self, mut statement: Statement, out: &mut Vec<Statement>) -> bool {
        for operand in statement.operands_mut() {
            *operand = self.current(*operand);
        }

        match statement {
            Statement::Let { target, value } => self.assignment(target, value, out),
            Statement::Block(block) => return self.block(block, out),
            Statement::Loop(repeated) => {
                self.repetition(repeated, out);
                return false;
            }
            Statement::Check { condition, .. } => {
                let fact = Fact::Holds(condition);
                if condition != Operand::TRUE && !self.facts.contains_key(&fact) {
                    self.learn(fact, Operand::TRUE);
                    out.push(statement);
                }
                return condition != Operand::FALSE;
            }
            Statement::Jump { when, .. } => {
                if when != Operand::FALSE {
                    out.push(statement);
                }
                return when != Operand::TRUE;
            }
            other => out.push(other),
        }
        true
    }

    fn assignment(&mut self, target: Variable, value: Expression, out: &mut Vec<Statement>) {
        let fact = Fact::Value(value.clone(), target.ty);
        if let Some(known) = fold(&value, target.ty).or(self.facts.get(&fact).copied()) {
            self.replacements.insert(target, known);
            return;
        }

        let is_repeatable = match value {
            Expression::Allocate(_) => false,
            Expression::Load(array, _) => {
                matches!(array.ty(), Type::Address(Memory::Shared, _)) && !self.writes_shared_memory
            }
            _ => true,
        };
        if is_repeatable {
            self.learn(fact, target.into());
        }
        out.push(Statement::Let { target, value });
    }

    fn block(&mut self, block: Block, out: &mut Vec<Statement>) -> bool {
        let Block { label, results, .. } = block;
        let mut body = Vec::new();
        self.nested(block.body, &mut body);

        // What comes before the first jump need not be inside.
        let Some(first) = body.iter().position(|inner| inner.jumps_to(label)) else {
            out.append(&mut body);
            return false;
        };
        out.extend(body.drain(..first));

        let mut jumps = Vec::new();
        let mut inside = HashSet::new();
        for statement in walk::statements(&body) {
            inside.extend(statement.targets().into_iter().map(Operand::from));
            if let Statement::Jump { values, .. } = statement
                && statement.jumps_to(label)
            {
                jumps.push(values);
            }
        }

        // A result that all jumps agree on is not needed, unless it takes a value out of the block.
        for (index, result) in results.iter().enumerate() {
            let value = jumps[0][index];
            if jumps.iter().all(|values| values[index] == value) && !inside.contains(&value) {
                self.replacements.insert(*result, value);
            }
        }

        if !matches!(body[..], [Statement::Jump { .. }]) {
            out.push(Statement::Block(Block {
                label,
                body,
                results,
            }));
        }
        true
    }

    fn repetition(&mut self, mut repeated: Loop, out: &mut Vec<Statement>) {
        for carried in mem::take(&mut repeated.carried) {
            if carried.next == carried.variable.into() || carried.next == carried.first {
                self.replacements.insert(carried.variable, carried.first);
            } else {
                repeated.carried.push(carried);
            }
        }

        let mut body = Vec::new();
        if self.nested(repeated.body, &mut body) {
            for carried in &mut repeated.carried {
                carried.next = self.current(carried.next);
            }
            out.push(Statement::Loop(Loop { body, ..repeated }));
            return;
        }

        // There is no second round.
        for carried in repeated.carried {
            out.push(Statement::Let {
                target: carried.variable,
                value: Expression::Copy(carried.first),
            });
        }
        out.append(&mut body);
    }
}
