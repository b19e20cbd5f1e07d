//! Recognises the ways in which programs wrap an index around the end of a ring buffer.

use super::{Graph, Id, Op};

impl Graph {
    /// The index as a `Modulo`, if it is one on conditions that this notes.
    pub fn as_modulo(&mut self, id: Id) -> Option<Id> {
        match (self.op(id), self.operands(id)) {
            (Op::Modulo, _) => Some(id),
            (Op::Remainder, &[dividend, size]) => {
                let is_positive = self.not_negative(dividend);
                self.need(is_positive);
                Some(self.divide(Op::Modulo, dividend, size))
            }
            (Op::Select, &[condition, yes, no]) if self.is_index(id) && !self.is_invariant(id) => {
                let otherwise = self.not(condition);
                self.wrapped(condition, yes, no)
                    .or_else(|| self.wrapped(otherwise, no, yes))
            }
            _ => None,
        }
    }

    /// Reads `if (at_end) other else usual`, as in `i == n ? 0 : i` and `i < 0 ? i + n : i`.
    fn wrapped(&mut self, at_end: Id, other: Id, usual: Id) -> Option<Id> {
        let tested = *self.operands(at_end).first()?;
        let is_equality = match self.op(at_end) {
            Op::IsZero => true,
            Op::NotNegative => false,
            _ => return None,
        };
        if self.is_invariant(usual) {
            return None;
        }

        // The test is `usual - size` for the upper end, and `-1 - usual` for the lower.
        let signs: &[i64] = if is_equality { &[1, -1] } else { &[1] };
        for sign in signs {
            let size = self.combine(&[(usual, 1), (tested, -sign)], 0);
            let below_zero = self.combine(&[(usual, 1), (tested, *sign)], 1);
            let (zero, jump) = (self.number(0), self.minus(other, usual));
            let back = self.scale(jump, -1);

            let goes_to_end = self.is_invariant(other) && other != zero;
            let (size, least, most) = if self.is_false(below_zero) && goes_to_end {
                (self.offset(other, 1), self.number(-1), other)
            } else if self.is_false(below_zero) && self.is_invariant(jump) {
                (
                    jump,
                    if is_equality { self.number(-1) } else { back },
                    self.offset(jump, -1),
                )
            } else if self.is_invariant(size)
                && self.range(size).1 > 1
                && (other == zero || back == size)
            {
                let is_single = is_equality || other == zero;
                (
                    size,
                    zero,
                    if is_single {
                        size
                    } else {
                        self.combine(&[(size, 2)], -1)
                    },
                )
            } else {
                continue;
            };

            for condition in [
                self.reaches(size, 1),
                self.at_least(usual, least),
                self.at_least(most, usual),
            ] {
                self.need(condition);
            }
            return Some(self.divide(Op::Modulo, usual, size));
        }
        None
    }
}
