//! The values that an index can have in any call. A condition that this decides need not be in the guard.

use super::{Graph, Id, Node, Op, Type};

/// The least and the greatest value.
pub(super) type Range = (i128, i128);

const HUGE: i128 = 1 << 62;
const ANY: Range = (-HUGE, HUGE);
/// As `facc_is_modest` in the runtime.
pub(super) const MODEST: i128 = 1 << 34;

pub(super) fn of_integer(bits: u8, signed: bool) -> Range {
    if signed {
        (-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
    } else {
        (0, (1 << bits) - 1)
    }
}

fn product((a, b): Range, (c, d): Range) -> Range {
    let corners = [a * c, a * d, b * c, b * d];
    let least = corners.into_iter().fold(HUGE, i128::min);
    (
        least.max(-HUGE),
        corners.into_iter().fold(-HUGE, i128::max).min(HUGE),
    )
}

impl Graph {
    pub fn range(&self, id: Id) -> Range {
        self.ranges[id.0 as usize]
    }

    pub(super) fn range_of(&self, node: &Node) -> Range {
        let of = |index: usize| self.range(node.operands[index]);
        match &node.op {
            _ if node.ty != Type::Index => ANY,
            Op::Constant(value) => (i128::from(*value), i128::from(*value)),
            Op::Iteration(_) => (0, HUGE),
            Op::Counter(_) => (0, of(0).1.max(1) - 1),
            Op::Value { signed } => match self.ty(node.operands[0]) {
                Type::Int(bits) if bits < 64 => of_integer(bits, *signed),
                _ => (-MODEST, MODEST),
            },
            Op::Sum(factors, constant) => self.range_of_sum(factors, *constant, &node.operands),
            Op::Product => (0..node.operands.len()).map(of).fold((1, 1), product),
            Op::Quotient => (of(0).0.min(0), of(0).1.max(0)),
            Op::Remainder => (of(0).0.max(-of(1).1).min(0), of(1).1.max(1) - 1),
            Op::Modulo => (0, of(1).1.max(1) - 1),
            Op::Shift(_) if of(0).0 == -HUGE || of(0).1 == HUGE => (of(0).0.min(0), HUGE),
            Op::Shift(times) => (of(0).0 >> times, of(0).1 >> times),
            Op::Select => {
                let (least, most) = (of(1).0.min(of(2).0), of(1).1.max(of(2).1));
                match self.as_extreme(&node.operands) {
                    Some(true) => (of(1).0.max(of(2).0), most),
                    Some(false) => (least, of(1).1.min(of(2).1)),
                    None => (least, most),
                }
            }
            _ => ANY,
        }
    }

    /// An end that is huge in one term stays so, since it may stand for a larger one.
    fn range_of_sum(&self, factors: &[i64], constant: i64, terms: &[Id]) -> Range {
        let (mut least, mut most) = (i128::from(constant), i128::from(constant));
        for (factor, term) in factors.iter().zip(terms) {
            let (low, high) = product(
                self.range(*term),
                (i128::from(*factor), i128::from(*factor)),
            );
            least += if low == -HUGE { -HUGE << 16 } else { low };
            most += if high == HUGE { HUGE << 16 } else { high };
        }
        (least.clamp(-HUGE, HUGE), most.clamp(-HUGE, HUGE))
    }
}
