//! What is known for certain of an integer or a pointer, and what operations make of that.
//!
//! This is constant propagation with one symbol, the call's number of points. If `n` is that number, then `2 * n + 1`
//! stays known, and a later `if (2 * n + 1 > 1000)` shows at which size the code changes its path.

use crate::ir::{Compared, Conversion, IntegerOperation, Predicate};
use std::cmp::Ordering;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Known {
    /// No execution has produced it yet.
    #[default]
    Unset,
    Exactly(i64),
    NotNull,
    /// A pointer that is null or was never set. A program that follows it has no meaning, so it leads nowhere.
    Blank,
    /// `times * points + plus`, for the call's number of points.
    Linear {
        times: i64,
        plus: i64,
    },
    /// `log2(points) + plus`
    Log2 {
        plus: i64,
    },
    /// The float that was passed for `Holds::Gain`, unchanged, or else a number that depends on no sample and no gain.
    Gain,
    Anything,
}

/// The numbers of points that a call may have.
pub(crate) type Points = RangeInclusive<i64>;

/// The extremes of a value over all the numbers of points.
#[derive(Clone, Copy)]
struct Bounds {
    least: i64,
    most: i64,
}

/// `times * points + plus`, where `times` is zero for a constant.
#[derive(Clone, Copy)]
struct Affine {
    times: i64,
    plus: i64,
}

impl Affine {
    fn known(self) -> Known {
        match self {
            Affine { times: 0, plus } => Known::Exactly(plus),
            Affine { times, plus } => Known::Linear { times, plus },
        }
    }

    fn added(self, other: Affine) -> Option<Known> {
        let times = self.times.checked_add(other.times)?;
        let plus = self.plus.checked_add(other.plus)?;
        Some(Affine { times, plus }.known())
    }

    fn subtracted(self, other: Affine) -> Option<Known> {
        let times = self.times.checked_sub(other.times)?;
        let plus = self.plus.checked_sub(other.plus)?;
        Some(Affine { times, plus }.known())
    }

    fn scaled(self, factor: i64) -> Option<Known> {
        let times = self.times.checked_mul(factor)?;
        let plus = self.plus.checked_mul(factor)?;
        Some(Affine { times, plus }.known())
    }

    /// Whether it can be divided term by term. Nothing may be negative, so that signed and unsigned division agree.
    fn divides_by(self, divisor: i64, points: &Points) -> bool {
        divisor > 0
            && self.times % divisor == 0
            && self.plus >= 0
            && self.known().is_never_negative(points)
    }

    fn quotient(self, divisor: i64, points: &Points) -> Option<Known> {
        if !self.divides_by(divisor, points) {
            return None;
        }
        let times = self.times / divisor;
        let plus = self.plus / divisor;
        Some(Affine { times, plus }.known())
    }

    fn remainder(self, divisor: i64, points: &Points) -> Option<Known> {
        if !self.divides_by(divisor, points) {
            return None;
        }
        Some(Known::Exactly(self.plus % divisor))
    }
}

/// The value as an operand of so many bits holds it: extended by its sign, though true is 1.
fn wrapped(value: i64, bits: u64) -> i64 {
    if bits == 1 {
        value & 1
    } else {
        value << (64 - bits) >> (64 - bits)
    }
}

fn power_of_two(exponent: i64) -> Option<i64> {
    match exponent {
        0..62 => Some(1 << exponent),
        _ => None,
    }
}

impl Known {
    /// The result of a comparison that is decided.
    pub(super) fn truth(holds: bool) -> Known {
        Known::Exactly(holds.into())
    }

    /// What is known of a value that may be either.
    pub(super) fn join(self, other: Known) -> Known {
        match (self, other) {
            (Known::Unset, known) | (known, Known::Unset) => known,
            (a, b) if a == b => a,
            (Known::Blank, Known::Exactly(0)) | (Known::Exactly(0), Known::Blank) => Known::Blank,
            _ => Known::Anything,
        }
    }

    pub(super) fn is_constant(self) -> bool {
        matches!(self, Known::Exactly(_))
    }

    pub(super) fn is_size(self) -> bool {
        matches!(self, Known::Linear { .. } | Known::Log2 { .. })
    }

    /// Its value in a call with this number of points.
    pub(super) fn at(self, points: i64) -> Option<i64> {
        match self {
            Known::Exactly(value) => Some(value),
            Known::Linear { times, plus } => times.checked_mul(points)?.checked_add(plus),
            Known::Log2 { plus } => i64::from(points.checked_ilog2()?).checked_add(plus),
            _ => None,
        }
    }

    /// A size only grows or only shrinks with the number of points, so its extremes lie at the ends of the range.
    fn bounds(self, points: &Points) -> Option<Bounds> {
        let first = self.at(*points.start())?;
        let last = self.at(*points.end())?;
        Some(Bounds {
            least: first.min(last),
            most: first.max(last),
        })
    }

    /// Itself if an integer of so many bits holds it at every number of points, and otherwise `Anything`.
    fn fitted(self, bits: u64, points: &Points) -> Known {
        match self.bounds(points) {
            Some(Bounds { least, most })
                if wrapped(least, bits) == least && wrapped(most, bits) == most =>
            {
                self
            }
            _ => Known::Anything,
        }
    }

    fn affine(self) -> Option<Affine> {
        match self {
            Known::Exactly(plus) => Some(Affine { times: 0, plus }),
            Known::Linear { times, plus } => Some(Affine { times, plus }),
            _ => None,
        }
    }

    fn is_never_negative(self, points: &Points) -> bool {
        self.bounds(points).is_some_and(|bounds| bounds.least >= 0)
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
    if !matches!(bits, 1..=64) {
        return Known::Anything;
    }
    match exact_result(operation, a, b, points) {
        Some(result) => result.fitted(bits, points),
        None => Known::Anything,
    }
}

/// The mathematical result of an operation, if a `Known` can express it.
fn exact_result(operation: IntegerOperation, a: Known, b: Known, points: &Points) -> Option<Known> {
    use IntegerOperation::*;
    use Known::{Exactly, Log2};
    match (operation, a, b) {
        (And, Exactly(a), Exactly(b)) => Some(Exactly(a & b)),
        (Or, Exactly(a), Exactly(b)) => Some(Exactly(a | b)),
        (Xor, Exactly(a), Exactly(b)) => Some(Exactly(a ^ b)),
        (Add, Log2 { plus }, Exactly(more)) => Some(Log2 {
            plus: plus.checked_add(more)?,
        }),
        (Subtract, Log2 { plus }, Exactly(less)) => Some(Log2 {
            plus: plus.checked_sub(less)?,
        }),
        (ShiftLeft, Exactly(unit), Log2 { plus }) => {
            let times = unit.checked_mul(power_of_two(plus)?)?;
            Some(Affine { times, plus: 0 }.known())
        }
        _ => affine_result(operation, a.affine()?, b.affine()?, points),
    }
}

fn affine_result(
    operation: IntegerOperation,
    a: Affine,
    b: Affine,
    points: &Points,
) -> Option<Known> {
    use IntegerOperation::*;
    match operation {
        Add => a.added(b),
        Subtract => a.subtracted(b),
        Multiply if a.times == 0 => b.scaled(a.plus),
        // The rest stay affine only if the second operand is a constant.
        _ if b.times != 0 => None,
        Multiply => a.scaled(b.plus),
        ShiftLeft => a.scaled(power_of_two(b.plus)?),
        Divide { .. } => a.quotient(b.plus, points),
        ShiftRight { .. } => a.quotient(power_of_two(b.plus)?, points),
        Remainder { .. } => a.remainder(b.plus, points),
        And if b.plus == 1 => a.remainder(2, points),
        And | Or | Xor => None,
    }
}

/// A conversion from a type of `from` bits to one of `to` bits.
pub(super) fn convert(
    conversion: Conversion,
    from: u64,
    to: u64,
    known: Known,
    points: &Points,
) -> Known {
    match (conversion, known) {
        (_, Known::Unset) => Known::Unset,
        // Zero is zero in every type.
        (_, Known::Exactly(0)) => known,
        (Conversion::Round, Known::Gain) if to >= from => known,
        _ if to > 64 => Known::Anything,
        (Conversion::Extend { signed: true }, Known::Exactly(1)) if from == 1 => Known::Exactly(-1),
        (Conversion::Extend { signed }, _) if signed || known.is_never_negative(points) => {
            known.fitted(to, points)
        }
        (Conversion::Truncate, Known::Exactly(value)) => Known::Exactly(wrapped(value, to)),
        (Conversion::Truncate, _) if to > 1 => known.fitted(to, points),
        _ => Known::Anything,
    }
}

/// A comparison of two integers or pointers. It is decided only if it comes out the same at every number of points.
pub(super) fn compare(
    predicate: Predicate,
    compared: Compared,
    a: Known,
    b: Known,
    points: &Points,
) -> Known {
    match (a, b) {
        (Known::Unset, _) | (_, Known::Unset) => return Known::Unset,
        (Known::NotNull, Known::Exactly(0)) | (Known::Exactly(0), Known::NotNull)
            if predicate.is_symmetric() =>
        {
            return Known::truth(predicate.holds_if_unequal());
        }
        _ => {}
    }
    let (Some(a), Some(b)) = (a.bounds(points), b.bounds(points)) else {
        return Known::Anything;
    };

    // The bounds are signed, and an unsigned comparison puts negative numbers in another order.
    let is_signed = compared == Compared::Integers { signed: true };
    if !is_signed && !predicate.is_symmetric() && (a.least < 0 || b.least < 0) {
        return Known::Anything;
    }

    let mut result = Known::Unset;
    if a.least < b.most {
        result = result.join(Known::truth(predicate.less));
    }
    if a.least <= b.most && b.least <= a.most {
        result = result.join(Known::truth(predicate.equal));
    }
    if a.most > b.least {
        result = result.join(Known::truth(predicate.greater));
    }
    result
}

fn order_at(a: Known, b: Known, points: i64) -> Option<Ordering> {
    Some(a.at(points)?.cmp(&b.at(points)?))
}

/// The numbers of points at which a comparison of a size with a constant comes out otherwise than at one point less.
pub(super) fn cuts(predicate: Predicate, a: Known, b: Known, points: &Points) -> Vec<i64> {
    let last = *points.end();
    let mut start = *points.start();
    let mut found = Vec::new();

    // A size only grows or only shrinks, so each order holds over one stretch, whose end is found by bisection.
    while order_at(a, b, start) != order_at(a, b, last) {
        let order = order_at(a, b, start);
        let mut end = last;
        while end - start > 1 {
            let middle = (start + end) / 2;
            if order_at(a, b, middle) == order {
                start = middle;
            } else {
                end = middle;
            }
        }

        let before = order.map(|order| predicate.holds(order));
        let after = order_at(a, b, end).map(|order| predicate.holds(order));
        if before != after {
            found.push(end);
        }
        start = end;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::Known::{Anything, Exactly, Linear, Log2};
    use super::*;
    use crate::ir::llvm::opcodes;

    const SIZE: Known = Linear { times: 2, plus: 0 };
    const POINTS: Points = 8..=4096;

    fn predicate(name: &str) -> Predicate {
        opcodes::predicate(name, Compared::Integers { signed: true }).unwrap()
    }

    #[test]
    fn a_size_is_followed_while_it_is_exact() {
        let cases = [
            ("mul", SIZE, Exactly(4), Linear { times: 8, plus: 0 }),
            ("ashr", SIZE, Exactly(1), Linear { times: 1, plus: 0 }),
            ("sub", SIZE, SIZE, Exactly(0)),
            ("sdiv", SIZE, Exactly(4), Anything),
            ("and", SIZE, Exactly(1), Exactly(0)),
            ("and", SIZE, Exactly(-16), Anything),
            ("mul", SIZE, SIZE, Anything),
            ("mul", SIZE, Exactly(1 << 21), Anything),
            ("shl", Exactly(1), Log2 { plus: 1 }, SIZE),
            ("udiv", Exactly(-8), Exactly(2), Anything),
            ("add", Exactly(i32::MAX.into()), Exactly(1), Anything),
        ];
        for (opcode, a, b, wanted) in cases {
            let operation = opcodes::integer_operation(opcode).unwrap();
            assert_eq!(operate(operation, 32, a, b, &POINTS), wanted, "{opcode}");
        }
    }

    #[test]
    fn a_conversion_keeps_a_value_only_if_it_fits() {
        let sext = Conversion::Extend { signed: true };
        let zext = Conversion::Extend { signed: false };
        let cases = [
            (sext, 1, 32, Exactly(1), Exactly(-1)),
            (zext, 1, 32, Exactly(1), Exactly(1)),
            (zext, 32, 64, Exactly(-1), Anything),
            (zext, 32, 64, SIZE, SIZE),
            (Conversion::Truncate, 32, 8, Exactly(511), Exactly(-1)),
            (Conversion::Truncate, 32, 16, SIZE, SIZE),
            (Conversion::Truncate, 32, 8, SIZE, Anything),
        ];
        for (conversion, from, to, known, wanted) in cases {
            let found = convert(conversion, from, to, known, &POINTS);
            assert_eq!(found, wanted, "{conversion:?} of {known:?} to {to} bits");
        }
    }

    #[test]
    fn a_comparison_is_decided_only_if_all_sizes_agree() {
        let cases = [
            ("eq", 0, Exactly(0)),
            ("sge", 16, Exactly(1)),
            ("sgt", 16, Anything),
            ("eq", 100, Anything),
            ("ult", -1, Anything),
        ];
        for (name, limit, wanted) in cases {
            let compared = Compared::Integers {
                signed: name != "ult",
            };
            let found = compare(predicate(name), compared, SIZE, Exactly(limit), &POINTS);
            assert_eq!(found, wanted, "{name} {limit}");
        }
    }

    #[test]
    fn comparisons_cut_the_sizes_into_classes() {
        let cases: [(_, _, _, &[i64]); 5] = [
            ("sgt", SIZE, 1000, &[501]),
            ("eq", SIZE, 1000, &[500, 501]),
            ("sge", Log2 { plus: 0 }, 10, &[1024]),
            ("eq", SIZE, 999, &[]),
            ("slt", SIZE, 1 << 20, &[]),
        ];
        for (name, size, limit, wanted) in cases {
            let found = cuts(predicate(name), size, Exactly(limit), &(1..=4096));
            assert_eq!(found, wanted, "{name} {limit}");
        }
    }
}
