//! The program's own arithmetic. Only operations on constant integers are carried out: all else stays as it is written.

use super::{Arithmetic, Conversion, Graph, Id, Op, Relation, Type};

/// The number that has these low bits.
pub fn extended(value: i64, bits: u8, signed: bool) -> i64 {
    let spare = 64 - u32::from(bits);
    if signed {
        (value << spare) >> spare
    } else {
        ((value << spare) as u64 >> spare) as i64
    }
}

impl Arithmetic {
    /// The result for integers of so many bits. `None` if C leaves it undefined.
    pub fn apply(self, a: i64, b: i64, bits: u8) -> Option<i64> {
        let unsigned = |value: i64| extended(value, bits, false) as u64;
        let is_shift = (0..i64::from(bits)).contains(&b);
        let result = match self {
            Arithmetic::Add => a.wrapping_add(b),
            Arithmetic::Subtract => a.wrapping_sub(b),
            Arithmetic::Multiply => a.wrapping_mul(b),
            Arithmetic::Divide { signed: true } => a.checked_div(b)?,
            Arithmetic::Divide { signed: false } => unsigned(a).checked_div(unsigned(b))? as i64,
            Arithmetic::Remainder { signed: true } => a.checked_rem(b)?,
            Arithmetic::Remainder { signed: false } => unsigned(a).checked_rem(unsigned(b))? as i64,
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight { .. } if !is_shift => return None,
            Arithmetic::ShiftLeft => a << b,
            Arithmetic::ShiftRight { signed: true } => a >> b,
            Arithmetic::ShiftRight { signed: false } => (unsigned(a) >> b) as i64,
            Arithmetic::And => a & b,
            Arithmetic::Or => a | b,
            Arithmetic::Xor => a ^ b,
        };
        Some(extended(result, bits, true))
    }
}

impl Relation {
    /// The result for integers that are extended by their signs.
    pub fn holds(self, a: i64, b: i64) -> bool {
        match self {
            Relation::Less { signed: true } => a < b,
            Relation::Less { signed: false } => (a as u64) < b as u64,
            Relation::AtMost => a <= b,
            Relation::Equal => a == b,
        }
    }
}

impl Graph {
    /// The number that has the low bits of `value`.
    pub fn extended(value: i64, bits: u8, signed: bool) -> i64 {
        extended(value, bits, signed)
    }

    /// A constant of any type but a float's.
    pub fn integer(&mut self, value: i64, ty: Type) -> Id {
        match ty {
            Type::Int(bits) => self.leaf(Op::Constant(extended(value, bits, true)), ty),
            Type::Bool => self.truth(value & 1 != 0),
            _ => self.number(value),
        }
    }

    pub fn float(&mut self, value: f64, bits: u8) -> Id {
        self.leaf(Op::Constant(value.to_bits() as i64), Type::Float(bits))
    }

    pub fn binary(&mut self, operation: Arithmetic, a: Id, b: Id) -> Id {
        let ty = self.ty(a);
        if ty == Type::Bool {
            let not_b = self.not(b);
            return match operation {
                Arithmetic::And => self.and(&[a, b]),
                Arithmetic::Or => self.or(a, b),
                Arithmetic::Xor => self.select(a, not_b, b),
                _ => self.unknown(ty),
            };
        }

        if let (Type::Int(bits), Some(x), Some(y)) = (ty, self.as_constant(a), self.as_constant(b))
            && let Some(result) = operation.apply(x, y, bits)
        {
            return self.integer(result, ty);
        }
        if operation == Arithmetic::Subtract && self.is_address(a) && self.is_address(b) {
            let distance = self.minus(self.operand(a, 0), self.operand(b, 0));
            return self.wrap(distance, ty);
        }
        self.node(Op::Binary(operation), &[a, b], ty)
    }

    fn is_address(&self, integer: Id) -> bool {
        *self.op(integer) == Op::Wrap && self.ty(self.operand(integer, 0)) == Type::Pointer
    }

    /// The same bits as another type of the same size.
    pub fn retype(&mut self, id: Id, to: Type) -> Id {
        match (self.is_index(id), to) {
            (true, Type::Pointer) => id,
            _ if self.is_load(id) => self.node(self.op(id).clone(), &[self.operand(id, 0)], to),
            (true, Type::Int(_)) => self.wrap(id, to),
            (false, Type::Pointer) if self.is_address(id) => self.operand(id, 0),
            (false, Type::Pointer) if self.is_false(id) => self.number(0),
            (true, _) | (_, Type::Pointer) => self.unknown(to),
            _ => self.convert(Conversion::Reinterpret, id, to),
        }
    }

    pub fn convert(&mut self, conversion: Conversion, a: Id, to: Type) -> Id {
        let from = self.ty(a);
        if from == to {
            return a;
        }
        if from == Type::Bool {
            let one = match conversion {
                Conversion::Extend { signed: true } | Conversion::ToFloat { signed: true } => -1,
                _ => 1,
            };
            let [yes, no] = [one, 0].map(|value| match to {
                Type::Float(bits) => self.float(value as f64, bits),
                _ => self.integer(value, to),
            });
            return self.select(a, yes, no);
        }
        if to == Type::Bool {
            return self.lowest_bit(a);
        }

        match (conversion, self.as_constant(a), from, to) {
            (Conversion::Extend { signed }, Some(value), Type::Int(bits), _) => {
                self.integer(extended(value, bits, signed), to)
            }
            (Conversion::Truncate, Some(value), ..) => self.integer(value, to),
            (Conversion::Reinterpret, Some(0), _, Type::Float(bits)) => self.float(0.0, bits),
            _ => self.node(Op::Convert(conversion), &[a], to),
        }
    }

    fn lowest_bit(&mut self, a: Id) -> Id {
        let one = self.integer(1, self.ty(a));
        let bit = match self.is_choice_of_constants(a) {
            true if self.as_constant(self.operand(a, 1)) == Some(1)
                && self.is_false(self.operand(a, 2)) =>
            {
                a
            }
            _ => self.binary(Arithmetic::And, a, one),
        };
        self.compare(Relation::Equal, bit, one)
    }

    fn is_choice_of_constants(&self, id: Id) -> bool {
        *self.op(id) == Op::Select
            && self.operands(id)[1..]
                .iter()
                .all(|it| self.as_constant(*it).is_some())
    }

    pub fn compare(&mut self, relation: Relation, a: Id, b: Id) -> Id {
        if self.is_index(a) {
            let difference = self.minus(a, b);
            if relation == Relation::Equal {
                return self.is_zero(difference);
            }
            let is_not_less = self.not_negative(difference);
            return self.not(is_not_less);
        }
        if let (Some(x), Some(y)) = (self.as_constant(a), self.as_constant(b)) {
            return self.truth(relation.holds(x, y));
        }

        // C turns a truth value into a number, and tests that again.
        if self.as_constant(b).is_some() {
            let mut inner = a;
            while let Op::Convert(Conversion::Extend { .. }) = self.op(inner)
                && self.is_false(b)
                && relation == Relation::Equal
            {
                inner = self.operand(inner, 0);
            }
            if self.is_choice_of_constants(inner) {
                let [yes, no] =
                    [1, 2].map(|arm| self.compare(relation, self.operand(inner, arm), b));
                return self.select(self.operand(inner, 0), yes, no);
            }
        }
        self.node(Op::Compare(relation), &[a, b], Type::Bool)
    }

    /// The integer that has the low bits of an index.
    pub fn wrap(&mut self, index: Id, ty: Type) -> Id {
        if let Some(value) = self.as_constant(index) {
            return self.integer(value, ty);
        }
        if matches!(self.op(index), Op::Value { .. }) && self.ty(self.operand(index, 0)) == ty {
            return self.operand(index, 0);
        }
        self.node(Op::Wrap, &[index], ty)
    }
}
