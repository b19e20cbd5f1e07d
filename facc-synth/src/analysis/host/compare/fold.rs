//! Arithmetic on constants. clang does it for the host where the copy has a parameter.

use crate::analysis::known;
use crate::analysis::known::Known;
use crate::ir::{Compared, Conversion, FloatOperation, Kind, Operand};

fn rounded(value: f64, bits: u64) -> Option<Operand> {
    match bits {
        32 => Some(Operand::Float(f64::from(value as f32).to_bits())),
        64 => Some(Operand::Float(value.to_bits())),
        _ => None,
    }
}

fn integer(known: Known) -> Option<Operand> {
    if let Known::Exactly(value) = known {
        Some(Operand::Int(value))
    } else {
        None
    }
}

/// The result of an operation on these constants, if it is one of the usual ones.
pub(super) fn fold(kind: &Kind, operands: &[Operand]) -> Option<Operand> {
    use Operand::{Float, Int};
    let no_size = 1..=1;

    match (kind, operands) {
        (
            &Kind::Integer {
                operation,
                bits,
                lanes: 1,
            },
            &[Int(a), Int(b)],
        ) => integer(known::operate(
            operation,
            bits,
            Known::Exactly(a),
            Known::Exactly(b),
            &no_size,
        )),
        (&Kind::Compare(predicate, Compared::Integers { signed }), &[Int(a), Int(b)]) => {
            integer(known::compare(
                predicate,
                Compared::Integers { signed },
                Known::Exactly(a),
                Known::Exactly(b),
                &no_size,
            ))
        }
        (
            &Kind::Convert {
                conversion,
                from,
                to,
            },
            &[Int(value)],
        ) => match conversion {
            Conversion::ToFloat { signed } if signed || value >= 0 => {
                rounded(f64::from(i32::try_from(value).ok()?), to)
            }
            Conversion::Extend { .. } | Conversion::Truncate => integer(known::convert(
                conversion,
                from,
                to,
                Known::Exactly(value),
                &no_size,
            )),
            _ => None,
        },
        (
            &Kind::Convert {
                conversion: Conversion::Round,
                to,
                ..
            },
            &[Float(value)],
        ) => rounded(f64::from_bits(value), to),
        (
            &Kind::Float {
                operation: FloatOperation::Negate,
                bits,
                ..
            },
            &[Float(a)],
        ) => rounded(-f64::from_bits(a), bits),
        (
            &Kind::Float {
                operation, bits, ..
            },
            &[Float(a), Float(b)],
        ) => {
            let (a, b) = (f64::from_bits(a), f64::from_bits(b));
            match operation {
                FloatOperation::Add => rounded(a + b, bits),
                FloatOperation::Subtract => rounded(a - b, bits),
                FloatOperation::Multiply => rounded(a * b, bits),
                FloatOperation::Divide => rounded(a / b, bits),
                _ => None,
            }
        }
        (Kind::Select, &[Int(condition), a, b]) => Some(if condition != 0 { a } else { b }),
        _ => None,
    }
}
