//! Turns the program's integers into indices, and notes on what conditions that is right.
//!
//! Sums and products are exact modulo the size of their type, however they wrap on the way. So `i * n + k` in `int` is
//! the polynomial `i n + k`, provided only that the polynomial's value fits an `int`.

use super::typed::extended;
use super::{Arithmetic, Conversion, Graph, Id, Op, Relation, Type, range};

impl Graph {
    /// The value of an integer.
    pub fn value(&mut self, id: Id, signed: bool) -> Id {
        let Type::Int(bits) = self.ty(id) else {
            return id;
        };
        if let Some(value) = self.as_constant(id)
            && (bits < 64 || value >= 0)
        {
            return self.number(extended(value, bits, signed));
        }

        let index = self.congruent(id, bits, signed);
        if bits < 64 && self.ty(index) != Type::Pointer {
            self.need_within(index, range::of_integer(bits, signed));
        } else if self.ty(index) != Type::Pointer {
            let is_modest = self.is_modest(index);
            self.need(is_modest);
            if !signed {
                let is_positive = self.not_negative(index);
                self.need(is_positive);
            }
        }
        index
    }

    fn need_within(&mut self, index: Id, (least, most): range::Range) {
        let spare = self.combine(&[(index, -1)], most as i64);
        for condition in [self.reaches(index, least as i64), self.not_negative(spare)] {
            self.need(condition);
        }
    }

    /// An index that has the same low bits as an integer, so many of them. `signed` is how a narrow atom is best read.
    pub fn congruent(&mut self, id: Id, bits: u8, signed: bool) -> Id {
        let operands = self.operands(id).to_vec();
        let is_varying = !self.is_invariant(id);
        match self.op(id).clone() {
            Op::Constant(value) => self.number(extended(value, bits, true)),
            Op::Wrap => operands[0],
            Op::Convert(Conversion::Truncate) => self.congruent(operands[0], bits, signed),
            Op::Convert(Conversion::Extend { signed: by_sign }) => match self.ty(operands[0]) {
                Type::Int(own) if own >= bits => self.congruent(operands[0], bits, signed),
                _ => self.value(operands[0], by_sign),
            },
            Op::Binary(
                operation @ (Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply),
            ) => {
                let [a, b] = [0, 1].map(|at| self.congruent(operands[at], bits, signed));
                match operation {
                    Arithmetic::Add => self.plus(a, b),
                    Arithmetic::Subtract => self.minus(a, b),
                    _ => self.times(a, b),
                }
            }
            Op::Binary(Arithmetic::ShiftLeft) if self.shift_count(operands[1]).is_some() => {
                let shifted = self.congruent(operands[0], bits, signed);
                self.scale(shifted, 1 << self.shift_count(operands[1]).unwrap_or(0))
            }
            Op::Binary(operation) if is_varying => {
                match self.divided(operation, operands[0], operands[1]) {
                    Some(index) => index,
                    None => self.atom(id, signed),
                }
            }
            Op::Select if is_varying && !self.traits(id).has_samples => {
                let condition = self.index_condition(operands[0]);
                let [yes, no] = [1, 2].map(|at| self.congruent(operands[at], bits, signed));
                self.select(condition, yes, no)
            }
            _ => self.atom(id, signed),
        }
    }

    /// A wide integer is always read with its sign, so that it is one atom however the program uses it.
    fn atom(&mut self, id: Id, signed: bool) -> Id {
        let signed = signed || self.bytes(self.ty(id)) >= 4;
        let atom = self.node(Op::Value { signed }, &[id], Type::Index);
        if self.ty(id) == Type::Int(64) {
            let is_modest = self.is_modest(atom);
            self.need(is_modest);
        }
        atom
    }

    fn shift_count(&self, id: Id) -> Option<u8> {
        match self.as_constant(id)? {
            count @ 0..23 => Some(count as u8),
            _ => None,
        }
    }

    /// The index for a division, or for a shift or a mask that stands for one.
    fn divided(&mut self, operation: Arithmetic, a: Id, b: Id) -> Option<Id> {
        let is_power_of_two = self
            .as_constant(b)
            .is_some_and(|it| it > 0 && it.count_ones() == 1);
        match operation {
            Arithmetic::Remainder { signed: false } if is_power_of_two => {
                let mask = self.integer(self.as_constant(b)? - 1, self.ty(b));
                self.masked(a, mask)
            }
            Arithmetic::Divide { signed } | Arithmetic::Remainder { signed } => {
                let (dividend, divisor) = (self.value(a, signed), self.value(b, signed));
                let is_positive = self.reaches(divisor, 1);
                self.need(is_positive);
                let is_quotient = matches!(operation, Arithmetic::Divide { .. });
                Some(self.divide(
                    if is_quotient {
                        Op::Quotient
                    } else {
                        Op::Remainder
                    },
                    dividend,
                    divisor,
                ))
            }
            Arithmetic::ShiftRight { signed } => {
                let times = self.shift_count(b)?;
                let shifted = self.value(a, signed);
                Some(self.shift(shifted, times))
            }
            Arithmetic::And if self.is_invariant(b) => self.masked(a, b),
            Arithmetic::And if self.is_invariant(a) => self.masked(b, a),
            _ => None,
        }
    }

    /// `None` for a constant mask that is not a power of two less one.
    fn masked(&mut self, number: Id, mask: Id) -> Option<Id> {
        let Type::Int(bits) = self.ty(mask) else {
            return None;
        };
        let [zero, one] = [0, 1].map(|value| self.integer(value, Type::Int(bits)));
        let size = self.binary(Arithmetic::Add, mask, one);
        let common = self.binary(Arithmetic::And, mask, size);
        let is_mask = self.compare(Relation::Equal, common, zero);
        if self.is_false(is_mask) {
            return None;
        }

        self.need(is_mask);
        let last = self.value(mask, false);
        let modulus = self.offset(last, 1);
        let index = self.congruent(number, bits, true);
        Some(self.divide(Op::Modulo, index, modulus))
    }

    /// The condition in terms of indices, as far as it compares integers that are no samples.
    pub fn index_condition(&mut self, condition: Id) -> Id {
        self.translate(condition, Graph::compare_indices)
    }

    /// The same for a loop's test, where an unsigned number is assumed not to have wrapped below zero.
    pub fn exit_condition(&mut self, condition: Id) -> Id {
        self.translate(condition, |graph, relation, a, b| {
            let (a, b) = graph.both_values(a, b, relation != Relation::Less { signed: false })?;
            Some(graph.compare_values(relation, a, b))
        })
    }

    fn translate(
        &mut self,
        condition: Id,
        compare: fn(&mut Graph, Relation, Id, Id) -> Option<Id>,
    ) -> Id {
        let operands = self.operands(condition).to_vec();
        match *self.op(condition) {
            Op::Not => {
                let inner = self.translate(operands[0], compare);
                self.not(inner)
            }
            Op::And => {
                let parts: Vec<Id> = operands
                    .iter()
                    .map(|it| self.translate(*it, compare))
                    .collect();
                self.and(&parts)
            }
            Op::Compare(relation) => {
                compare(self, relation, operands[0], operands[1]).unwrap_or(condition)
            }
            _ => condition,
        }
    }

    /// `(unsigned)x < n` is how C asks for `0 <= x && x < n`.
    fn compare_indices(&mut self, relation: Relation, a: Id, b: Id) -> Option<Id> {
        let traits = [*self.traits(a), *self.traits(b)];
        let is_data = traits
            .iter()
            .any(|it| it.has_samples || it.has_fold || it.partials != 0 || it.is_unknown);
        if is_data || traits.iter().all(|it| it.loops == 0) {
            return None;
        }

        let (a, b) = self.both_values(a, b, true)?;
        let holds = self.compare_values(relation, a, b);
        if relation != (Relation::Less { signed: false }) {
            return Some(holds);
        }
        let is_bound = self.not_negative(b);
        self.need(is_bound);
        let is_positive = self.not_negative(a);
        Some(self.and(&[is_positive, holds]))
    }

    fn both_values(&mut self, a: Id, b: Id, signed: bool) -> Option<(Id, Id)> {
        if matches!(self.ty(a), Type::Float(_)) {
            return Some((self.whole_number(a)?, self.whole_number(b)?));
        }
        Some((self.value(a, signed), self.value(b, signed)))
    }

    fn compare_values(&mut self, relation: Relation, a: Id, b: Id) -> Id {
        match relation {
            Relation::AtMost => self.at_least(b, a),
            _ => self.compare(relation, a, b),
        }
    }

    /// The value of a float that was made from integers.
    fn whole_number(&mut self, id: Id) -> Option<Id> {
        const EXACT_IN_FLOAT: i128 = 1 << 24;
        let operands = self.operands(id).to_vec();
        match *self.op(id) {
            Op::Convert(Conversion::ToFloat { signed }) => {
                let index = self.value(operands[0], signed);
                self.need_within(index, (-EXACT_IN_FLOAT, EXACT_IN_FLOAT));
                Some(index)
            }
            Op::Select => {
                let (yes, no) = (
                    self.whole_number(operands[1])?,
                    self.whole_number(operands[2])?,
                );
                let condition = self.index_condition(operands[0]);
                Some(self.select(condition, yes, no))
            }
            _ => None,
        }
    }
}
