//! Bounds an index over all the iterations of some loops, by an index that does not vary with them.
//!
//! The bound of a polynomial that grows evenly with each counter is exact, also where counts depend on outer counters. Any
//! other may be too wide, which only makes a guard more careful.

use super::{Graph, Id, Loops, Op, Type};

/// Each choice within an index doubles the work.
const MOST_DEPTH: usize = 14;

impl Graph {
    pub fn least(&mut self, id: Id, loops: Loops) -> Option<Id> {
        let negated = self.scale(id, -1);
        let most = self.most(negated, loops)?;
        Some(self.scale(most, -1))
    }

    pub fn most(&mut self, id: Id, loops: Loops) -> Option<Id> {
        if self.traits(id).is_unknown {
            return None;
        }
        self.most_at(id, loops, 0)
    }

    fn most_at(&mut self, id: Id, loops: Loops, depth: usize) -> Option<Id> {
        // What does not vary stays out of the choices below. That keeps a pointer the base of its address.
        let (mut terms, constant) = self.terms(id);
        let mut varying = terms.clone();
        varying.retain(|it| self.traits(it.0).loops & loops != 0);
        terms.retain(|it| !varying.contains(it));
        if varying.is_empty() {
            return Some(id);
        }
        if depth > MOST_DEPTH {
            return None;
        }

        let fixed = self.combine(&terms, constant);
        let varying = self.combine(&varying, 0);
        let atom = self.next_atom(varying, loops)?;
        let (slope, rest) = self.split_by(varying, atom)?;
        let (low, high) = self.ends(atom, loops)?;
        let bound = self.most_between((slope, rest), atom, [low, high], loops, depth + 1)?;
        Some(self.plus(fixed, bound))
    }

    pub fn magnitude(&mut self, index: Id) -> Id {
        if self.has_sign(index, 1) {
            return index;
        }
        let opposite = self.scale(index, -1);
        self.larger(index, opposite)
    }

    /// Whether an index is known to be zero or to have this sign.
    fn has_sign(&self, index: Id, sign: i64) -> bool {
        let (terms, constant) = self.terms(index);
        let is_not_negative =
            |atom: &Id| self.range(*atom).0 >= 0 || self.not_negative_atoms.contains(atom);
        let by_terms = constant * sign >= 0
            && terms.iter().all(|(term, factor)| {
                factor * sign > 0 && self.atoms(*term).iter().all(is_not_negative)
            });
        let (least, most) = self.range(index);
        by_terms || if sign > 0 { least >= 0 } else { most <= 0 }
    }

    /// The bound of `slope * atom + rest`, where the atom lies between two ends, or is one of them.
    fn most_between(
        &mut self,
        (slope, rest): (Id, Id),
        atom: Id,
        ends: [Id; 2],
        loops: Loops,
        depth: usize,
    ) -> Option<Id> {
        let is_choice = *self.op(atom) == Op::Select;
        let (rises, falls) = (self.has_sign(slope, 1), self.has_sign(slope, -1));
        let parts = ends.map(|end| self.times(slope, end));
        let bound_with = |graph: &mut Graph, part: Id| {
            let whole = graph.plus(part, rest);
            graph.most_at(whole, loops, depth)
        };

        if !is_choice && rises {
            return bound_with(self, parts[1]);
        }
        if !is_choice && falls {
            return bound_with(self, parts[0]);
        }
        if parts.iter().all(|it| self.traits(*it).loops & loops == 0) {
            let part = self.larger(parts[0], parts[1]);
            return bound_with(self, part);
        }

        let (a, b) = (bound_with(self, parts[0])?, bound_with(self, parts[1])?);
        match self.as_extreme(self.operands(atom)) {
            Some(false) if is_choice && rises => Some(self.smaller(a, b)),
            Some(true) if is_choice && falls => Some(self.smaller(a, b)),
            _ => Some(self.larger(a, b)),
        }
    }

    /// The atom to take out next. It is the latest node, so no other is built from it, or has it in its count.
    fn next_atom(&self, id: Id, loops: Loops) -> Option<Id> {
        let mut atoms = Vec::new();
        for (term, _) in self.terms(id).0 {
            atoms.extend(self.atoms(term));
        }
        atoms
            .into_iter()
            .filter(|it| self.traits(*it).loops & loops != 0)
            .max()
    }

    /// Two indices that an atom lies between. For a choice they are its two values, in no order.
    fn ends(&mut self, atom: Id, loops: Loops) -> Option<(Id, Id)> {
        let operands = self.operands(atom).to_vec();
        let zero = self.number(0);
        match self.op(atom).clone() {
            _ if self.ty(atom) == Type::Pointer => None,
            Op::Counter(_) => Some((zero, self.offset(operands[0], -1))),
            Op::Select => Some((operands[1], operands[2])),
            Op::Whole => Some((
                self.least(operands[0], loops)?,
                self.most(operands[0], loops)?,
            )),
            Op::Shift(times) => {
                let (low, high) = (
                    self.least(operands[0], loops)?,
                    self.most(operands[0], loops)?,
                );
                Some((self.shift(low, times), self.shift(high, times)))
            }
            Op::Quotient | Op::Remainder | Op::Modulo
                if self.traits(operands[1]).loops & loops != 0 =>
            {
                None
            }
            Op::Quotient => {
                let (low, high) = (
                    self.least(operands[0], loops)?,
                    self.most(operands[0], loops)?,
                );
                Some((
                    self.divide(Op::Quotient, low, operands[1]),
                    self.divide(Op::Quotient, high, operands[1]),
                ))
            }
            Op::Modulo => Some((zero, self.offset(operands[1], -1))),
            Op::Remainder => {
                let last = self.offset(operands[1], -1);
                let first = self.scale(last, -1);
                let low = self.least(operands[0], loops)?;
                let low = self.smaller(low, zero);
                Some((self.larger(low, first), last))
            }
            Op::Value { .. } => Some((
                self.scan(atom, loops, false)?,
                self.scan(atom, loops, true)?,
            )),
            _ => None,
        }
    }

    /// The least or the greatest value of an index, found by computing it for each iteration.
    pub fn scan(&mut self, index: Id, loops: Loops, wants_most: bool) -> Option<Id> {
        const FAR: i64 = 1 << 34;
        let mut counters = self.counters(&[index]);
        counters.retain(|it| self.traits(*it).loops & loops != 0);
        let (&[counter], false) = (&counters[..], self.traits(index).has_fold) else {
            return None;
        };

        let partial = self.leaf(Op::Partial(self.loop_of(counter)), self.ty(index));
        let step = if wants_most {
            self.larger(index, partial)
        } else {
            self.smaller(index, partial)
        };
        let start = if self.ty(index) == Type::Pointer {
            let zero = self.number(0);
            self.replace(index, counter, zero)
        } else {
            self.number(if wants_most { -FAR } else { FAR })
        };
        Some(self.fold(counter, start, step))
    }
}
