//! What is known for certain of an integer or a pointer, and what operations make of that.

use crate::ir::{Conversion, IntegerOperation, Predicate};
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Known {
    /// No execution has produced it yet.
    #[default]
    Unset,
    Exactly(i64),
    NotNull,
    /// `times * points + plus`, for the call's number of points.
    Linear {
        times: i64,
        plus: i64,
    },
    /// `log2(points) + plus`
    Log2 {
        plus: i64,
    },
    Anything,
}

/// The numbers of points that a call may have.
pub(crate) type Points = RangeInclusive<i64>;

/// As an operand of so many bits holds it.
fn wrapped(value: i64, bits: u64) -> i64 {
    if bits == 1 {
        value & 1
    } else {
        value << (64 - bits) >> (64 - bits)
    }
}

impl Known {
    pub(super) fn join(self, other: Known) -> Known {
        match (self, other) {
            (Known::Unset, known) | (known, Known::Unset) => known,
            (a, b) if a == b => a,
            _ => Known::Anything,
        }
    }

    pub(super) fn is_size(self) -> bool {
        matches!(self, Known::Linear { .. } | Known::Log2 { .. })
    }

    pub(super) fn at(self, points: i64) -> Option<i64> {
        match self {
            Known::Exactly(value) => Some(value),
            Known::Linear { times, plus } => times.checked_mul(points)?.checked_add(plus),
            Known::Log2 { plus } => i64::from(points.checked_ilog2()?).checked_add(plus),
            _ => None,
        }
    }

    /// The least and the greatest value.
    fn bounds(self, points: &Points) -> Option<(i64, i64)> {
        let (first, last) = (self.at(*points.start())?, self.at(*points.end())?);
        Some((first.min(last), first.max(last)))
    }

    /// Itself, unless an integer of so many bits would overflow with it.
    fn fitted(self, bits: u64, points: &Points) -> Option<Known> {
        let (least, most) = self.bounds(points)?;
        (wrapped(least, bits) == least && wrapped(most, bits) == most).then_some(self)
    }

    fn as_linear(self) -> Option<(i64, i64)> {
        match self {
            Known::Exactly(value) => Some((0, value)),
            Known::Linear { times, plus } => Some((times, plus)),
            _ => None,
        }
    }

    fn is_natural(self, points: &Points) -> bool {
        self.bounds(points).is_some_and(|(least, _)| least >= 0)
    }
}

fn linear(times: i64, plus: i64) -> Known {
    if times == 0 {
        Known::Exactly(plus)
    } else {
        Known::Linear { times, plus }
    }
}

/// An operation on two integers of so many bits. Any overflow gives `Anything`.
pub(super) fn operate(
    operation: IntegerOperation,
    bits: u64,
    a: Known,
    b: Known,
    points: &Points,
) -> Known {
    if a == Known::Unset || b == Known::Unset {
        return Known::Unset;
    }
    let exact = if (1..=64).contains(&bits) {
        without_overflow(operation, a, b, points)
    } else {
        None
    };
    exact
        .and_then(|known| known.fitted(bits, points))
        .unwrap_or(Known::Anything)
}

fn without_overflow(
    operation: IntegerOperation,
    a: Known,
    b: Known,
    points: &Points,
) -> Option<Known> {
    use IntegerOperation::*;
    let power = |exponent: i64| (0..62).contains(&exponent).then(|| 1_i64 << exponent);

    match (operation, a, b) {
        (And, Known::Exactly(a), Known::Exactly(b)) => return Some(Known::Exactly(a & b)),
        (Or, Known::Exactly(a), Known::Exactly(b)) => return Some(Known::Exactly(a | b)),
        (Xor, Known::Exactly(a), Known::Exactly(b)) => return Some(Known::Exactly(a ^ b)),
        (Add, Known::Log2 { plus }, Known::Exactly(more)) => {
            return Some(Known::Log2 {
                plus: plus.checked_add(more)?,
            });
        }
        (Subtract, Known::Log2 { plus }, Known::Exactly(less)) => {
            return Some(Known::Log2 {
                plus: plus.checked_sub(less)?,
            });
        }
        (ShiftLeft, Known::Exactly(unit), Known::Log2 { plus }) => {
            return Some(linear(unit.checked_mul(power(plus)?)?, 0));
        }
        _ => {}
    }

    let ((times, plus), (other_times, other_plus)) = (a.as_linear()?, b.as_linear()?);
    let scaled = |(times, plus): (i64, i64), by: i64| {
        Some(linear(times.checked_mul(by)?, plus.checked_mul(by)?))
    };
    let divides = |by: i64| by > 0 && times % by == 0 && plus >= 0 && a.is_natural(points);
    let quotient = |by: i64| divides(by).then(|| linear(times / by, plus / by));
    let remainder = |by: i64| divides(by).then(|| Known::Exactly(plus % by));
    match operation {
        Add => Some(linear(
            times.checked_add(other_times)?,
            plus.checked_add(other_plus)?,
        )),
        Subtract => Some(linear(
            times.checked_sub(other_times)?,
            plus.checked_sub(other_plus)?,
        )),
        Multiply if times == 0 => scaled((other_times, other_plus), plus),
        _ if other_times != 0 => None,
        Multiply => scaled((times, plus), other_plus),
        ShiftLeft => scaled((times, plus), power(other_plus)?),
        Divide { .. } => quotient(other_plus),
        ShiftRight { .. } => quotient(power(other_plus)?),
        Remainder { .. } => remainder(other_plus),
        And if other_plus == 1 => remainder(2),
        And | Or | Xor => None,
    }
}

pub(super) fn convert(
    conversion: Conversion,
    from: u64,
    to: u64,
    known: Known,
    points: &Points,
) -> Known {
    let converted = match (conversion, known) {
        (_, Known::Unset) => Some(Known::Unset),
        // Zero is zero in every type.
        (_, Known::Exactly(0)) => Some(known),
        _ if to > 64 => None,
        (Conversion::Extend { signed: true }, Known::Exactly(1)) if from == 1 => {
            Some(Known::Exactly(-1))
        }
        (Conversion::Extend { signed }, _) if signed || known.is_natural(points) => {
            known.fitted(to, points)
        }
        (Conversion::Truncate, Known::Exactly(value)) => Some(Known::Exactly(wrapped(value, to))),
        (Conversion::Truncate, _) if to > 1 => known.fitted(to, points),
        _ => None,
    };
    converted.unwrap_or(Known::Anything)
}

/// A comparison of two integers or pointers.
pub(super) fn compare(
    predicate: Predicate,
    signed: bool,
    a: Known,
    b: Known,
    points: &Points,
) -> Known {
    let truth = |holds: bool| Known::Exactly(holds.into());
    match (a, b) {
        (Known::Unset, _) | (_, Known::Unset) => return Known::Unset,
        (Known::NotNull, Known::Exactly(0)) | (Known::Exactly(0), Known::NotNull)
            if predicate.is_symmetric() =>
        {
            return truth(predicate.less);
        }
        _ => {}
    }
    let (Some(first), Some(second)) = (a.bounds(points), b.bounds(points)) else {
        return Known::Anything;
    };
    if !signed && !predicate.is_symmetric() && (first.0 < 0 || second.0 < 0) {
        return Known::Anything;
    }

    let outcomes = [
        (first.0 < second.1, predicate.less),
        (first.0 <= second.1 && second.0 <= first.1, predicate.equal),
        (first.1 > second.0, predicate.greater),
    ];
    let mut result = Known::Unset;
    for (is_possible, holds) in outcomes {
        if is_possible {
            result = result.join(truth(holds));
        }
    }
    result
}

/// The numbers of points at which a comparison of a size with a constant comes out otherwise than at one point less.
pub(super) fn cuts(predicate: Predicate, a: Known, b: Known, points: &Points) -> Vec<i64> {
    let order = |points: i64| Some(a.at(points)?.cmp(&b.at(points)?));
    let (mut found, mut start) = (Vec::new(), *points.start());

    // Sizes only grow or only shrink, so each order holds over one stretch, whose end is found by bisection.
    while order(start) != order(*points.end()) {
        let mut end = *points.end();
        while end - start > 1 {
            let middle = (start + end) / 2;
            if order(middle) == order(start) {
                start = middle
            } else {
                end = middle
            }
        }
        if order(start).map(|it| predicate.holds(it)) != order(end).map(|it| predicate.holds(it)) {
            found.push(end);
        }
        start = end;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Compared;
    use crate::ir::llvm::opcodes;

    const SIZE: Known = Known::Linear { times: 2, plus: 0 };

    fn predicate(name: &str) -> Predicate {
        opcodes::predicate(name, Compared::Integers { signed: true }).unwrap()
    }

    #[test]
    fn a_size_is_followed_while_it_is_exact() {
        let cases = [
            (
                "mul",
                SIZE,
                Known::Exactly(4),
                Known::Linear { times: 8, plus: 0 },
            ),
            (
                "ashr",
                SIZE,
                Known::Exactly(1),
                Known::Linear { times: 1, plus: 0 },
            ),
            ("sdiv", SIZE, Known::Exactly(4), Known::Anything),
            ("and", SIZE, Known::Exactly(1), Known::Exactly(0)),
            ("and", SIZE, Known::Exactly(-16), Known::Anything),
            ("mul", SIZE, SIZE, Known::Anything),
            ("mul", SIZE, Known::Exactly(1 << 21), Known::Anything),
            ("shl", Known::Exactly(1), Known::Log2 { plus: 1 }, SIZE),
            (
                "udiv",
                Known::Exactly(-8),
                Known::Exactly(2),
                Known::Anything,
            ),
            (
                "add",
                Known::Exactly(i32::MAX.into()),
                Known::Exactly(1),
                Known::Anything,
            ),
        ];
        for (opcode, a, b, wanted) in cases {
            assert_eq!(
                operate(
                    opcodes::integer_operation(opcode).unwrap(),
                    32,
                    a,
                    b,
                    &(8..=4096)
                ),
                wanted,
                "{opcode}"
            );
        }
    }

    #[test]
    fn a_comparison_is_decided_only_if_all_sizes_agree() {
        let outcome = |name, limit| {
            compare(
                predicate(name),
                name != "ult",
                SIZE,
                Known::Exactly(limit),
                &(8..=4096),
            )
        };
        assert_eq!(
            [outcome("eq", 0), outcome("sge", 16)],
            [Known::Exactly(0), Known::Exactly(1)]
        );
        assert_eq!(
            [outcome("sgt", 16), outcome("eq", 100), outcome("ult", -1)],
            [Known::Anything; 3]
        );
    }

    #[test]
    fn comparisons_cut_the_sizes_into_classes() {
        let at =
            |name, size, limit| cuts(predicate(name), size, Known::Exactly(limit), &(1..=4096));
        assert_eq!(at("sgt", SIZE, 1000), [501]);
        assert_eq!(at("eq", SIZE, 1000), [500, 501]);
        assert_eq!(at("sge", Known::Log2 { plus: 0 }, 10), [1024]);
        assert!(at("eq", SIZE, 999).is_empty() && at("slt", SIZE, 1 << 20).is_empty());
    }
}
