//! Conditions, and choices between values.

use super::range::MODEST;
use super::{Graph, Id, Op, Type};

impl Graph {
    pub fn truth(&mut self, value: bool) -> Id {
        self.leaf(Op::Constant(i64::from(value)), Type::Bool)
    }

    pub fn is_true(&self, condition: Id) -> bool {
        self.as_constant(condition) == Some(1)
    }

    pub fn is_false(&self, condition: Id) -> bool {
        self.as_constant(condition) == Some(0)
    }

    pub fn not_negative(&mut self, index: Id) -> Id {
        match self.range(index) {
            (0.., _) => self.truth(true),
            (_, ..0) => self.truth(false),
            _ => self.node(Op::NotNegative, &[index], Type::Bool),
        }
    }

    pub fn at_least(&mut self, a: Id, b: Id) -> Id {
        let difference = self.minus(a, b);
        self.not_negative(difference)
    }

    pub fn reaches(&mut self, a: Id, least: i64) -> Id {
        let difference = self.offset(a, -least);
        self.not_negative(difference)
    }

    pub fn is_zero(&mut self, index: Id) -> Id {
        match self.range(index) {
            (0, 0) => self.truth(true),
            (1.., _) | (_, ..0) => self.truth(false),
            _ => self.node(Op::IsZero, &[index], Type::Bool),
        }
    }

    pub fn is_modest(&mut self, index: Id) -> Id {
        // The range of a wide integer is modest only because this is checked.
        let (least, most) = self.range(index);
        if least > -MODEST && most < MODEST {
            return self.truth(true);
        }
        self.node(Op::IsModest, &[index], Type::Bool)
    }

    pub fn not(&mut self, condition: Id) -> Id {
        match self.op(condition) {
            Op::Constant(value) => self.truth(*value == 0),
            Op::Not => self.operand(condition, 0),
            Op::NotNegative => {
                let opposite = self.combine(&[(self.operand(condition, 0), -1)], -1);
                self.not_negative(opposite)
            }
            _ => self.node(Op::Not, &[condition], Type::Bool),
        }
    }

    /// The conditions that must all hold for this one to, in the order in which they are tested.
    pub fn conjuncts(&self, condition: Id) -> Vec<Id> {
        match self.op(condition) {
            Op::And => self.operands(condition).to_vec(),
            Op::Constant(1) => Vec::new(),
            _ => vec![condition],
        }
    }

    pub fn and(&mut self, conditions: &[Id]) -> Id {
        let mut all = Vec::new();
        for condition in conditions {
            for conjunct in self.conjuncts(*condition) {
                if self.is_false(conjunct) || all.contains(&self.not(conjunct)) {
                    return self.truth(false);
                }
                if !all.contains(&conjunct) {
                    all.push(conjunct);
                }
            }
        }
        match all[..] {
            [] => self.truth(true),
            [only] => only,
            _ => self.node(Op::And, &all, Type::Bool),
        }
    }

    pub fn or(&mut self, a: Id, b: Id) -> Id {
        // The second is tested only if the first is false.
        let not_a = self.not(a);
        let mut rest = self.conjuncts(b);
        let known = self.conjuncts(not_a);
        rest.retain(|it| !known.contains(it));

        let b = self.and(&rest);
        let not_b = self.not(b);
        let neither = self.and(&[not_a, not_b]);
        self.not(neither)
    }

    pub fn implies(&mut self, premise: Id, conclusion: Id) -> Id {
        let otherwise = self.not(premise);
        self.or(otherwise, conclusion)
    }

    /// Whether the condition holds for all values of the counters, of which the first is the outermost.
    pub fn for_all(&mut self, counters: &[Id], mut condition: Id) -> Id {
        for counter in counters.iter().rev() {
            if !self.is_true(condition) {
                condition = self.node(Op::All, &[*counter, condition], Type::Bool);
            }
        }
        condition
    }

    pub fn select(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        if self.is_true(condition) || yes == no {
            return yes;
        }
        if self.is_false(condition) {
            return no;
        }
        if *self.op(condition) == Op::Not {
            return self.select(self.operand(condition, 0), no, yes);
        }

        if self.ty(yes) == Type::Bool {
            let otherwise = self.not(condition);
            match (self.as_constant(yes), self.as_constant(no)) {
                (_, Some(0)) => return self.and(&[condition, yes]),
                (Some(0), _) => return self.and(&[otherwise, no]),
                (Some(_), _) => return self.or(condition, no),
                (_, Some(_)) => return self.or(otherwise, yes),
                _ => {}
            }
        }

        if let Some((outer, inner, rare, usual)) = self.nested_choice(condition, yes, no) {
            let both = self.and(&[outer, inner]);
            return self.select(both, rare, usual);
        }
        let ty = if self.ty(no) == Type::Pointer {
            Type::Pointer
        } else {
            self.ty(yes)
        };
        self.node(Op::Select, &[condition, yes, no], ty)
    }

    /// Finds two choices that give one value only if both of two conditions hold, as nested `if`s do.
    fn nested_choice(&mut self, condition: Id, yes: Id, no: Id) -> Option<(Id, Id, Id, Id)> {
        for (inner, usual, is_negated) in [(yes, no, false), (no, yes, true)] {
            let (Op::Select, &[test, first, second]) = (self.op(inner), self.operands(inner))
            else {
                continue;
            };
            let outer = if is_negated {
                self.not(condition)
            } else {
                condition
            };
            if second == usual {
                return Some((outer, test, first, usual));
            }
            if first == usual {
                return Some((outer, self.not(test), second, usual));
            }
        }
        None
    }

    pub fn larger(&mut self, a: Id, b: Id) -> Id {
        let condition = self.at_least(a, b);
        self.select(condition, a, b)
    }

    pub fn smaller(&mut self, a: Id, b: Id) -> Id {
        let condition = self.at_least(a, b);
        self.select(condition, b, a)
    }

    /// Of the operands of a `Select`: true if it gives the larger of its two indices, and false if the smaller.
    pub fn as_extreme(&self, operands: &[Id]) -> Option<bool> {
        let &[condition, yes, no] = operands else {
            return None;
        };
        if *self.op(condition) != Op::NotNegative || !self.is_index(yes) {
            return None;
        }

        for (is_larger, sign) in [(true, 1), (false, -1)] {
            // What is tested must be the difference of the two, or one less.
            let (mut left, mut constant) = self.terms(self.operand(condition, 0));
            for (arm, weight) in [(yes, -sign), (no, sign)] {
                let (terms, own) = self.terms(arm);
                constant = constant.saturating_add(own.saturating_mul(weight));
                for (term, factor) in terms {
                    match left.iter_mut().find(|it| it.0 == term) {
                        Some(known) => known.1 = known.1.saturating_add(factor * weight),
                        None => left.push((term, factor * weight)),
                    }
                }
            }
            if matches!(constant, -1 | 0) && left.iter().all(|it| it.1 == 0) {
                return Some(is_larger);
            }
        }
        None
    }

    /// Notes that the index being made is right only on this condition.
    pub fn need(&mut self, condition: Id) {
        if !self.is_true(condition) && !self.needs.contains(&condition) {
            self.needs.push(condition);
        }
    }
}
