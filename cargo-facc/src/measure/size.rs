//! What one entry of the transform database is for.

use facc_kernels::Precision;
use std::fmt;

/// A complex transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub precision: Precision,
    pub points: usize,
}

impl Size {
    /// `FACC_MAX_POINTS`.
    pub const MOST_POINTS: usize = 1 << 22;

    /// Of its input, and of its output.
    pub fn bytes(self) -> usize {
        2 * self.points * self.precision.bytes()
    }

    /// In `Tuning::transforms`.
    pub fn key(self) -> (Precision, usize) {
        (self.precision, self.points)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.precision.name(), self.points)
    }
}
