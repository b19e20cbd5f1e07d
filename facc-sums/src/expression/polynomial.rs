//! Indices in one normal form: a constant plus multiples of products of atoms. Equal polynomials are then one node.

use super::{Graph, Id, Loop, Op, Type};

/// Each term with its factor, in the order of the terms, and the constant.
type Terms = (Vec<(Id, i64)>, i64);

/// With larger factors, a sum of modest terms could overflow.
pub(super) fn is_huge(factors: &[i64], constant: i64) -> bool {
    let is_large = |factor: &i64| factor.unsigned_abs() > 1 << 23;
    factors.len() > 24 || factors.iter().any(is_large) || constant.unsigned_abs() > 1 << 50
}

impl Graph {
    pub fn number(&mut self, value: i64) -> Id {
        self.leaf(Op::Constant(value), Type::Index)
    }

    pub fn terms(&self, id: Id) -> Terms {
        match self.op(id) {
            Op::Constant(value) => (Vec::new(), *value),
            Op::Sum(factors, constant) => {
                let terms = self
                    .operands(id)
                    .iter()
                    .copied()
                    .zip(factors.iter().copied());
                (terms.collect(), *constant)
            }
            _ => (vec![(id, 1)], 0),
        }
    }

    /// The atoms that are multiplied in one term.
    pub fn atoms(&self, term: Id) -> Vec<Id> {
        match self.op(term) {
            Op::Product => self.operands(term).to_vec(),
            _ => vec![term],
        }
    }

    /// The sum of the polynomials, each times its factor, and the constant.
    pub fn combine(&mut self, parts: &[(Id, i64)], mut constant: i64) -> Id {
        let mut all: Vec<(Id, i64)> = Vec::new();
        for (part, weight) in parts {
            let (terms, own) = self.terms(*part);
            let Some(total) = own
                .checked_mul(*weight)
                .and_then(|it| it.checked_add(constant))
            else {
                return self.unknown(Type::Index);
            };
            constant = total;

            for (term, factor) in terms {
                let factor = factor.saturating_mul(*weight);
                if factor.unsigned_abs() > 1 << 60 {
                    return self.unknown(Type::Index);
                }
                match all.binary_search_by_key(&term, |it| it.0) {
                    Ok(at) => all[at].1 = all[at].1.saturating_add(factor),
                    Err(at) => all.insert(at, (term, factor)),
                }
            }
        }
        all.retain(|it| it.1 != 0);

        match all[..] {
            [] => self.number(constant),
            [(only, 1)] if constant == 0 => only,
            _ => {
                let pointers = all.iter().filter(|it| self.ty(it.0) == Type::Pointer);
                let is_address = pointers.map(|it| i128::from(it.1)).sum::<i128>() == 1;
                let ty = if is_address {
                    Type::Pointer
                } else {
                    Type::Index
                };
                let (terms, factors): (Vec<Id>, Vec<i64>) = all.into_iter().unzip();
                self.node(Op::Sum(factors, constant), &terms, ty)
            }
        }
    }

    pub fn plus(&mut self, a: Id, b: Id) -> Id {
        self.combine(&[(a, 1), (b, 1)], 0)
    }

    pub fn minus(&mut self, a: Id, b: Id) -> Id {
        self.combine(&[(a, 1), (b, -1)], 0)
    }

    pub fn offset(&mut self, a: Id, constant: i64) -> Id {
        self.combine(&[(a, 1)], constant)
    }

    pub fn scale(&mut self, a: Id, factor: i64) -> Id {
        self.combine(&[(a, factor)], 0)
    }

    pub fn times(&mut self, a: Id, b: Id) -> Id {
        if let Some(factor) = self.as_constant(a) {
            return self.scale(b, factor);
        }
        if let Some(factor) = self.as_constant(b) {
            return self.scale(a, factor);
        }

        let (a, b) = (self.without_addresses(a), self.without_addresses(b));
        let ((left, left_constant), (right, right_constant)) = (self.terms(a), self.terms(b));
        let mut parts = vec![(b, left_constant)];
        for (x, x_factor) in left {
            parts.push((x, x_factor.saturating_mul(right_constant)));
            for (y, y_factor) in &right {
                let mut atoms = [self.atoms(x), self.atoms(*y)].concat();
                atoms.sort();
                let product = self.node(Op::Product, &atoms, Type::Index);
                parts.push((product, x_factor.saturating_mul(*y_factor)));
            }
        }
        self.combine(&parts, 0)
    }

    /// The difference of two addresses is small, though each is large. So it stays one atom in a product.
    fn without_addresses(&mut self, id: Id) -> Id {
        if self
            .terms(id)
            .0
            .iter()
            .any(|it| self.ty(it.0) == Type::Pointer)
        {
            return self.node(Op::Whole, &[id], Type::Index);
        }
        id
    }

    /// The constant, and the polynomial without it.
    pub fn split_constant(&mut self, id: Id) -> (i64, Id) {
        let (terms, constant) = self.terms(id);
        (constant, self.combine(&terms, 0))
    }

    /// The one pointer that an address is an offset from.
    pub fn base(&self, address: Id) -> Option<Id> {
        let mut pointers = self.terms(address).0;
        pointers.retain(|it| self.ty(it.0) == Type::Pointer);
        match pointers[..] {
            [(base, 1)] => Some(base),
            _ => None,
        }
    }

    /// The slope and the rest of `slope * atom + rest`. `None` if the atom is multiplied by itself.
    pub fn split_by(&mut self, id: Id, atom: Id) -> Option<(Id, Id)> {
        let (terms, constant) = self.terms(id);
        let (mut slope, mut rest) = (Vec::new(), Vec::new());
        for (term, factor) in terms {
            let mut others = self.atoms(term);
            let before = others.len();
            others.retain(|it| *it != atom);
            match (before - others.len(), &others[..]) {
                (0, _) => rest.push((term, factor)),
                (1, []) => slope.push((self.number(1), factor)),
                (1, [only]) => slope.push((*only, factor)),
                (1, _) => slope.push((self.node(Op::Product, &others, Type::Index), factor)),
                _ => return None,
            }
        }
        Some((self.combine(&slope, 0), self.combine(&rest, constant)))
    }

    /// As `split_by` for the counter of a loop. `None` unless the index grows evenly with it.
    pub fn line(&mut self, id: Id, counter: Id, number: Loop) -> Option<(Id, Id)> {
        let (slope, rest) = self.split_by(id, counter)?;
        if self.varies_with(slope, number) || self.varies_with(rest, number) {
            return None;
        }
        Some((slope, rest))
    }

    /// How much an index grows from one value of a counter to the next, if that is always the same.
    pub fn stride(&mut self, id: Id, counter: Id) -> Option<Id> {
        Some(self.line(id, counter, self.loop_of(counter))?.0)
    }

    pub fn constant_stride(&mut self, id: Id, counter: Id) -> Option<i64> {
        let stride = self.stride(id, counter)?;
        self.as_constant(stride)
    }

    /// The polynomial over the divisor, with its constant rounded down. `None` unless the divisor divides each factor.
    pub fn divide_factors(&mut self, id: Id, divisor: i64) -> Option<Id> {
        let (mut terms, constant) = self.terms(id);
        for (_, factor) in &mut terms {
            if *factor % divisor != 0 {
                return None;
            }
            *factor /= divisor;
        }
        Some(self.combine(&terms, constant.div_euclid(divisor)))
    }

    /// `op` is `Quotient`, `Remainder` or `Modulo`.
    pub fn divide(&mut self, op: Op, a: Id, b: Id) -> Id {
        let mut a = a;
        if op == Op::Modulo {
            a = self.without_multiples(a, b);
        }

        if let Some(divisor @ 1..) = self.as_constant(b) {
            if let Some(value) = self.as_constant(a) {
                return self.number(match op {
                    Op::Quotient => value / divisor,
                    Op::Remainder => value % divisor,
                    _ => value.rem_euclid(divisor),
                });
            }
            if self.terms(a).1 % divisor == 0
                && let Some(exact) = self.divide_factors(a, divisor)
            {
                return if op == Op::Quotient {
                    exact
                } else {
                    self.number(0)
                };
            }
        }
        self.node(op, &[a, b], Type::Index)
    }

    /// A simpler index that is the same modulo `modulus`.
    pub fn without_multiples(&mut self, id: Id, modulus: Id) -> Id {
        let (mut terms, constant) = self.terms(id);
        for (term, _) in &mut terms {
            if *self.op(*term) == Op::Modulo && self.operand(*term, 1) == modulus {
                *term = self.operand(*term, 0);
            }
        }
        let flat = self.combine(&terms, constant);

        let (terms, constant) = self.terms(flat);
        let multiples = match self.terms(modulus) {
            (own, size @ 1..) if own.is_empty() => constant.div_euclid(size),
            (own, _) if own.len() == 1 && own[0].1 == 1 => terms
                .iter()
                .find(|it| it.0 == own[0].0)
                .map_or(0, |it| it.1),
            _ => 0,
        };
        self.combine(&[(flat, 1), (modulus, -multiples)], 0)
    }

    pub fn shift(&mut self, a: Id, times: u8) -> Id {
        match self.divide_factors(a, 1 << times) {
            Some(exact) => exact,
            None => self.node(Op::Shift(times), &[a], Type::Index),
        }
    }
}
