//! Replaces parts of expressions, and simplifies what is built from them.

use super::{Graph, Id, Loops, Map, Op, Type};

/// One substitution, which may be applied to many expressions.
pub struct Rewriter {
    done: Map<Id, Id>,
    /// Only nodes that mention one of these loops can change. `None` if any can.
    within: Option<Loops>,
}

impl Rewriter {
    pub fn new(pairs: &[(Id, Id)]) -> Rewriter {
        Rewriter {
            done: pairs.iter().copied().collect(),
            within: None,
        }
    }

    pub fn within(loops: Loops, pairs: &[(Id, Id)]) -> Rewriter {
        Rewriter {
            within: Some(loops),
            ..Rewriter::new(pairs)
        }
    }

    /// Takes a condition to be true.
    pub fn assuming(graph: &mut Graph, conditions: &[Id]) -> Rewriter {
        let mut pairs = Vec::new();
        for condition in conditions {
            pairs.push((*condition, graph.truth(true)));
            pairs.push((graph.not(*condition), graph.truth(false)));
        }
        Rewriter::new(&pairs)
    }

    pub fn apply(&mut self, graph: &mut Graph, id: Id) -> Id {
        self.apply_with(graph, id, &mut |_, id| id)
    }

    /// `finish` may replace each node once its operands have been rewritten.
    pub fn apply_with(
        &mut self,
        graph: &mut Graph,
        id: Id,
        finish: &mut dyn FnMut(&mut Graph, Id) -> Id,
    ) -> Id {
        if self
            .within
            .is_some_and(|loops| graph.traits(id).mentions & loops == 0)
        {
            return id;
        }
        if let Some(done) = self.done.get(&id) {
            return *done;
        }

        let mut operands = graph.operands(id).to_vec();
        for operand in &mut operands {
            *operand = self.apply_with(graph, *operand, finish);
        }
        let rebuilt = if operands == graph.operands(id) {
            id
        } else {
            graph.rebuild(id, &operands)
        };
        let result = finish(graph, rebuilt);
        self.done.insert(id, result);
        result
    }
}

impl Graph {
    pub fn replace(&mut self, id: Id, old: Id, new: Id) -> Id {
        match self.traits(old).mentions {
            0 => Rewriter::new(&[(old, new)]).apply(self, id),
            loops => Rewriter::within(loops, &[(old, new)]).apply(self, id),
        }
    }

    /// The node's operation on other operands.
    fn rebuild(&mut self, id: Id, operands: &[Id]) -> Id {
        let ty = self.ty(id);
        let first = operands[0];
        match self.op(id).clone() {
            Op::Fold | Op::All | Op::Often if !matches!(self.op(first), Op::Counter(_)) => {
                self.unknown(ty)
            }
            Op::Fold => self.fold(first, operands[1], operands[2]),
            Op::Sum(factors, constant) => {
                let parts: Vec<(Id, i64)> = operands.iter().copied().zip(factors).collect();
                self.combine(&parts, constant)
            }
            Op::Product => operands[1..]
                .iter()
                .fold(first, |product, it| self.times(product, *it)),
            Op::Value { signed } => self.value(first, signed),
            Op::Wrap => self.wrap(first, ty),
            op @ (Op::Quotient | Op::Remainder | Op::Modulo) => self.divide(op, first, operands[1]),
            Op::Shift(times) => self.shift(first, times),
            Op::NotNegative => self.not_negative(first),
            Op::IsZero => self.is_zero(first),
            Op::IsModest if self.ty(first) == Type::Pointer => self.truth(true),
            Op::IsModest => self.is_modest(first),
            Op::Not => self.not(first),
            Op::And => self.and(operands),
            Op::Select => self.select(first, operands[1], operands[2]),
            Op::Binary(operation) => self.binary(operation, first, operands[1]),
            Op::Convert(conversion) => self.convert(conversion, first, ty),
            Op::Compare(relation) => self.compare(relation, first, operands[1]),
            op => self.node(op, operands, ty),
        }
    }
}
