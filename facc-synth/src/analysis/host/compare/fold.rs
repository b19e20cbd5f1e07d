//! Arithmetic on constants. Where the host has `N / 2` for a macro `N`, clang folds it, but the copy has a parameter
//! there. To compare the two, the copy's arithmetic must be folded as well.

use crate::analysis::known::Known::{self, Exactly};
use crate::analysis::known::{self, Points};
use crate::ir::Operand::{self, Float, Int};
use crate::ir::{Compared, Conversion, FloatOperation, Kind};

/// No constant depends on the number of points, so any range will do.
const ANY_POINTS: Points = 1..=1;

/// The result of an operation on these constants, if it is one of the usual ones.
pub(super) fn fold(kind: &Kind, operands: &[Operand]) -> Option<Operand> {
    match *kind {
        Kind::Integer {
            operation,
            bits,
            lanes: 1,
        } => {
            let (a, b) = two_integers(operands)?;
            integer(known::operate(operation, bits, a, b, &ANY_POINTS))
        }
        Kind::Compare(predicate, compared @ Compared::Integers { .. }) => {
            let (a, b) = two_integers(operands)?;
            integer(known::compare(predicate, compared, a, b, &ANY_POINTS))
        }
        Kind::Convert {
            conversion,
            from,
            to,
        } => convert(conversion, from, to, operands),
        Kind::Float {
            operation, bits, ..
        } => rounded(float_result(operation, operands)?, bits),
        Kind::Select => match *operands {
            [Int(0), _, if_false] => Some(if_false),
            [Int(_), if_true, _] => Some(if_true),
            _ => None,
        },
        _ => None,
    }
}

fn two_integers(operands: &[Operand]) -> Option<(Known, Known)> {
    match *operands {
        [Int(a), Int(b)] => Some((Exactly(a), Exactly(b))),
        _ => None,
    }
}

fn integer(known: Known) -> Option<Operand> {
    match known {
        Exactly(value) => Some(Int(value)),
        _ => None,
    }
}

/// The nearest float of so many bits.
fn rounded(value: f64, bits: u64) -> Option<Operand> {
    match bits {
        32 => Some(Float(f64::from(value as f32).to_bits())),
        64 => Some(Float(value.to_bits())),
        _ => None,
    }
}

fn convert(conversion: Conversion, from: u64, to: u64, operands: &[Operand]) -> Option<Operand> {
    match (conversion, operands) {
        (Conversion::ToFloat { signed }, &[Int(value)]) if signed || value >= 0 => {
            rounded(f64::from(i32::try_from(value).ok()?), to)
        }
        (Conversion::Extend { .. } | Conversion::Truncate, &[Int(value)]) => {
            let value = Exactly(value);
            integer(known::convert(conversion, from, to, value, &ANY_POINTS))
        }
        (Conversion::Round, &[Float(value)]) => rounded(f64::from_bits(value), to),
        _ => None,
    }
}

fn float_result(operation: FloatOperation, operands: &[Operand]) -> Option<f64> {
    if let (FloatOperation::Negate, &[Float(a)]) = (operation, operands) {
        return Some(-f64::from_bits(a));
    }

    let &[Float(a), Float(b)] = operands else {
        return None;
    };
    let a = f64::from_bits(a);
    let b = f64::from_bits(b);
    match operation {
        FloatOperation::Add => Some(a + b),
        FloatOperation::Subtract => Some(a - b),
        FloatOperation::Multiply => Some(a * b),
        FloatOperation::Divide => Some(a / b),
        FloatOperation::Remainder | FloatOperation::Negate => None,
    }
}
