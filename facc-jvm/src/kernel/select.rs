//! Turns short branches into selections, so that all records take the same way through them.

use super::{
    Binary, Block, Expression, Kernel, Label, Operand, Place, Statement, Type, Unary, walk,
};
use std::collections::HashMap;
use std::mem;

/// A block with more statements keeps its branches.
const MOST_STATEMENTS: usize = 40;

pub fn run(kernel: &mut Kernel) {
    let body = mem::take(&mut kernel.main.body);
    kernel.main.body = convert(kernel, body);
}

fn convert(kernel: &mut Kernel, statements: Vec<Statement>) -> Vec<Statement> {
    let mut out = Vec::new();
    for mut statement in statements {
        if let Some(inner) = statement.inner_mut() {
            *inner = convert(kernel, mem::take(inner));
        }

        match statement {
            Statement::Block(block) if can_always_run(&block) => {
                let mut flattener = Flattener {
                    kernel,
                    out: &mut out,
                    jumps: HashMap::new(),
                };
                flattener.block(block, Operand::TRUE);
            }
            other => out.push(other),
        }
    }
    out
}

/// Whether the block is short, is left only at its end, and does nothing that needs its branches.
fn can_always_run(block: &Block) -> bool {
    let statements = walk::statements(&block.body);
    let mut labels = vec![block.label];
    for statement in &statements {
        match statement {
            Statement::Block(inner) => labels.push(inner.label),
            Statement::Jump { label, .. } if labels.contains(label) => {}
            Statement::Let { target, value } if is_harmless(value, target.ty) => {}
            _ => return false,
        }
    }
    statements.len() <= MOST_STATEMENTS
}

fn is_harmless(value: &Expression, ty: Type) -> bool {
    match value {
        Expression::Load(..)
        | Expression::Allocate(_)
        | Expression::AtLeast(_)
        | Expression::Host(..) => false,
        Expression::Binary(Binary::Divide, ..) if ty.is_floating() => true,
        Expression::Binary(Binary::Divide | Binary::Remainder, _, divisor) => {
            divisor.integer().is_some_and(|divisor| divisor != 0)
        }
        _ => true,
    }
}

struct Flattener<'k> {
    kernel: &'k mut Kernel,
    out: &'k mut Vec<Statement>,
    /// For each open block, the condition and the values of each jump to it. At most one condition holds.
    jumps: HashMap<Label, Vec<(Operand, Vec<Operand>)>>,
}

impl Flattener<'_> {
    fn emit(&mut self, value: Expression, ty: Type) -> Operand {
        let target = self.kernel.new_variable(ty, Place::default());
        self.out.push(Statement::Let { target, value });
        target.into()
    }

    /// Flattens a block that is entered if `reached` holds. Returns the condition under which it is left at its end.
    fn block(&mut self, block: Block, mut reached: Operand) -> Operand {
        for statement in block.body {
            match statement {
                Statement::Block(inner) => reached = self.block(inner, reached),
                Statement::Jump {
                    when,
                    label,
                    values,
                } => {
                    let stays = self.emit(Expression::Unary(Unary::Not, when), Type::Bool);
                    let taken = self.both(reached, when);
                    reached = self.both(reached, stays);
                    self.jumps.entry(label).or_default().push((taken, values));
                }
                other => self.out.push(other),
            }
        }

        let mut jumps = self.jumps.remove(&block.label).unwrap_or_default();
        let (mut left, last) = jumps.pop().expect("a tidy block has a jump");
        for (index, target) in block.results.into_iter().enumerate() {
            let mut value = last[index];
            for (taken, values) in jumps.iter().rev() {
                value = self.emit(Expression::Select(*taken, values[index], value), target.ty);
            }
            let value = Expression::Copy(value);
            self.out.push(Statement::Let { target, value });
        }

        for (taken, _) in jumps {
            left = self.emit(Expression::Binary(Binary::Or, left, taken), Type::Bool);
        }
        left
    }

    fn both(&mut self, a: Operand, b: Operand) -> Operand {
        self.emit(Expression::Binary(Binary::And, a, b), Type::Bool)
    }
}
