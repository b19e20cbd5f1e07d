//! The size of a complex transform, which is what the tuner finds a plan for.

use facc_kernels::{Isa, Precision, Unit};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub precision: Precision,
    pub points: usize,
}

impl Size {
    /// The runtime's `FACC_MAX_POINTS`.
    pub const MAX_POINTS: usize = 1 << 22;

    pub fn new(precision: Precision, points: usize) -> Size {
        Size { precision, points }
    }

    /// The length of the input, which is also that of the output.
    pub fn bytes(self) -> usize {
        2 * self.points * self.precision.bytes()
    }

    /// The key of this size in `Tuning::transforms`.
    pub fn key(self) -> (Precision, usize) {
        (self.precision, self.points)
    }

    /// The set of codelets that computes this size on an instruction set.
    pub fn unit(self, isa: Isa) -> Unit {
        let precision = self.precision;
        Unit { isa, precision }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.precision.name(), self.points)
    }
}
