//! Estimates what a statement costs. A kernel adds this up as it runs, and the agent stops using one that does not gain.
//!
//! The unit is one simple operation of compiled Java, of which a processor does about three in a cycle.

use super::divergence::Divergence;
use super::expression::{has_vector_form, is_plain_divisor};
use crate::kernel::{Binary, Expression, Memory, Operand, Statement, Type, Unary};

const ALLOCATION: u64 = 40;
const HOST_FUNCTION: u64 = 100;
/// The way from C into the JVM and back.
const CALL_OF_HOST: u64 = 1500;
const DIVISION: u64 = 16;
/// Taking a number out of a vector, and putting one back.
const ONE_LANE: u64 = 4;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// For each record on the JVM.
    pub jvm: u64,
    /// For a whole vector of records: a fixed part, a part for each register that 32 bits of each lane fill, and a part
    /// for each lane.
    pub fixed: u64,
    pub per_register: u64,
    pub per_lane: u64,
}

impl Cost {
    /// Blocks and loops count for nothing themselves.
    pub fn add(&mut self, statement: &Statement, lanes: &Divergence) {
        match statement {
            Statement::Let { target, value } => {
                self.add_value(value, target.ty, lanes.is_varying((*target).into()), lanes);
            }
            Statement::Store {
                array,
                index,
                value,
            } => {
                self.jvm += 1;
                self.add_access([*array, *index], value.ty(), lanes);
            }
            // The JVM's compiler moves most checks out of loops.
            Statement::Check {
                condition: when, ..
            }
            | Statement::Jump { when, .. } => {
                if lanes.is_varying(*when) {
                    self.per_register += 2;
                } else {
                    self.fixed += 1;
                }
            }
            Statement::SavedAllocation => self.jvm += ALLOCATION,
            _ => {}
        }
    }

    fn add_value(&mut self, value: &Expression, ty: Type, is_varying: bool, lanes: &Divergence) {
        let (weight, is_lane_by_lane) = match *value {
            Expression::Copy(_) | Expression::Bits(_) | Expression::Unary(Unary::Not, _) => {
                (0, false)
            }
            Expression::Compare(crate::kernel::Comparison::Below, ..) => (0, false),
            Expression::Allocate(_) => (ALLOCATION, false),
            Expression::Host(..) => {
                self.fixed += CALL_OF_HOST;
                (HOST_FUNCTION, true)
            }
            Expression::Load(array, index) if is_varying => {
                self.jvm += 1;
                return self.add_access([array, index], ty, lanes);
            }
            Expression::Binary(operation @ (Binary::Divide | Binary::Remainder), _, b) => {
                let is_multiplication = ty.is_integer() && is_plain_divisor(b);
                let weight = if is_multiplication { 4 } else { DIVISION };
                (weight, ty == Type::Long || !has_vector_form(operation, b))
            }
            Expression::Unary(Unary::Sqrt, _) => (DIVISION, false),
            Expression::Unary(Unary::BitCount | Unary::LeadingZeros | Unary::TrailingZeros, _) => {
                (1, true)
            }
            Expression::Convert(from) => (1, from.ty().is_floating() && ty == Type::Long),
            _ => (1, false),
        };

        self.jvm += weight;
        if !is_varying {
            self.fixed += weight;
        } else if is_lane_by_lane {
            self.per_lane += weight + ONE_LANE;
        } else {
            self.per_register += weight * registers(ty);
        }
    }

    fn add_access(&mut self, [array, index]: [Operand; 2], ty: Type, lanes: &Divergence) {
        // The rows of a record's own array of arrays mostly turn out to lie at the same address in every lane.
        let is_own = matches!(array.ty(), Type::Address(Memory::Own, _));
        if lanes.is_varying(index) || lanes.is_varying(array) && !is_own {
            self.per_lane += ONE_LANE;
        } else if lanes.is_varying(array) {
            self.per_register += 6 + registers(ty);
        } else {
            self.per_register += registers(ty);
        }
    }

    /// Whether it is too small to be worth counting.
    pub fn is_slight(self) -> bool {
        self.jvm + self.per_lane < 3
    }
}

fn registers(ty: Type) -> u64 {
    if ty.is_wide() { 2 } else { 1 }
}
