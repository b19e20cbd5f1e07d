//! Computes the expressions whose value is known without running the kernel.

use super::{Binary, Comparison, Constant, Expression, Operand, Type, Unary};

/// The operand that an expression of type `ty` equals, if there is one. Floating-point arithmetic is never folded.
pub fn fold(expression: &Expression, ty: Type) -> Option<Operand> {
    match *expression {
        Expression::Copy(a) => Some(a),
        Expression::Unary(Unary::Not, a) => Some(Operand::bool(a.integer()? == 0)),
        Expression::Unary(Unary::Negate, a) => Some(wrapped(ty, a.integer()?.wrapping_neg())),
        Expression::Binary(operation, a, b) if !ty.is_floating() => binary(operation, a, b, ty),
        Expression::Compare(comparison, a, b) => compare(comparison, a, b),
        Expression::Select(_, a, b) if a == b => Some(a),
        Expression::Select(condition, Operand::TRUE, Operand::FALSE) => Some(condition),
        Expression::Select(condition, a, b) => Some(if condition.integer()? != 0 { a } else { b }),
        Expression::Convert(a) | Expression::Bits(a) if a.ty() == ty => Some(a),
        Expression::Convert(a) if ty.is_integer() => Some(wrapped(ty, a.integer()?)),
        // An `Int` is exact in a double, so it is rounded only once.
        Expression::Convert(a) if a.ty() == Type::Int => {
            Some(Operand::floating(ty, a.integer()? as f64))
        }
        Expression::Bits(Operand::Constant(Constant { bits, .. })) => {
            Some(Operand::from_cell(ty, bits))
        }
        Expression::AtLeast(a) if a.integer().is_some() => Some(a),
        _ => None,
    }
}

fn wrapped(ty: Type, value: i64) -> Operand {
    match ty {
        Type::Int => Operand::int(value as i32),
        _ => Operand::constant(ty, value),
    }
}

fn binary(operation: Binary, a: Operand, b: Operand, ty: Type) -> Option<Operand> {
    use Binary::*;

    let ones = if ty == Type::Bool { 1 } else { -1 };
    match (operation, a.integer(), b.integer()) {
        (_, Some(a), Some(b)) => Some(wrapped(ty, compute(operation, a, b, ty)?)),
        (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned, _, Some(0))
        | (Multiply | Divide, _, Some(1))
        | (Multiply | And, Some(0), _) => Some(a),
        (Add | Or | Xor, Some(0), _) | (Multiply, Some(1), _) | (Multiply | And, _, Some(0)) => {
            Some(b)
        }
        (Remainder, _, Some(1)) => Some(wrapped(ty, 0)),
        (And, _, Some(mask)) | (Or, Some(mask), _) if mask == ones => Some(a),
        (And, Some(mask), _) | (Or, _, Some(mask)) if mask == ones => Some(b),
        (And | Or | Min | Max, _, _) if a == b => Some(a),
        _ => None,
    }
}

fn compute(operation: Binary, a: i64, b: i64, ty: Type) -> Option<i64> {
    let (count, unsigned) = match ty {
        Type::Long => (b & 63, a as u64),
        _ => (b & 31, u64::from(a as u32)),
    };

    Some(match operation {
        Binary::Divide | Binary::Remainder if b == 0 => return None,
        Binary::Add => a.wrapping_add(b),
        Binary::Subtract => a.wrapping_sub(b),
        Binary::Multiply => a.wrapping_mul(b),
        Binary::Divide => a.wrapping_div(b),
        Binary::Remainder => a.wrapping_rem(b),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::ShiftLeft => a << count,
        Binary::ShiftRight => a >> count,
        Binary::ShiftRightUnsigned => (unsigned >> count) as i64,
        Binary::Min => a.min(b),
        Binary::Max => a.max(b),
    })
}

fn compare(comparison: Comparison, a: Operand, b: Operand) -> Option<Operand> {
    let (a, b) = if a == b && !a.ty().is_floating() {
        (0, 0)
    } else {
        (a.integer()?, b.integer()?)
    };

    Some(Operand::bool(match comparison {
        Comparison::Equal => a == b,
        Comparison::NotEqual => a != b,
        Comparison::Less => a < b,
        Comparison::LessOrEqual => a <= b,
        Comparison::Greater => a > b,
        Comparison::GreaterOrEqual => a >= b,
        // Extending the sign of two `Int`s keeps their order as unsigned numbers.
        Comparison::Below => (a as u64) < b as u64,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_follow_the_rules_of_java() {
        let cases = [
            (Binary::Add, i32::MAX, 1, Some(i32::MIN)),
            (Binary::Divide, i32::MIN, -1, Some(i32::MIN)),
            (Binary::Divide, 1, 0, None),
            (Binary::Remainder, -7, 2, Some(-1)),
            (Binary::ShiftLeft, 1, 33, Some(2)),
            (Binary::ShiftRightUnsigned, -1, 28, Some(15)),
            (Binary::ShiftRight, -16, -30, Some(-4)),
        ];
        for (operation, a, b, wanted) in cases {
            let expression = Expression::Binary(operation, Operand::int(a), Operand::int(b));
            assert_eq!(fold(&expression, Type::Int), wanted.map(Operand::int));
        }
    }

    #[test]
    fn a_float_may_differ_from_itself() {
        let nan = Operand::floating(Type::Double, f64::NAN);
        let expression = Expression::Compare(Comparison::Equal, nan, nan);
        assert_eq!(fold(&expression, Type::Bool), None);
    }
}
