//! Tables of sines and cosines that no function of the library makes, since the caller computes them.

use crate::ir::Scalar;

/// What a table holds for each angle. The order is that of `facc_wave` in the runtime.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Entries {
    Cosines,
    Sines,
    MinusSines,
    /// Pairs of a cosine and a negated sine.
    Roots,
    /// Pairs of a cosine and a sine.
    InverseRoots,
}

/// A table with an entry for each angle 2πk / period.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wave {
    pub entries: Entries,
    pub scalar: Scalar,
    /// The period is this many times the points. It is two for a real transform, which has two samples for each.
    pub steps_per_point: usize,
}

impl Wave {
    pub fn period(self, points: usize) -> usize {
        self.steps_per_point * points
    }

    /// Room for a period and a quarter, since one table may serve for both sines and cosines.
    pub fn bytes(self, points: usize) -> usize {
        let numbers = match self.entries {
            Entries::Roots | Entries::InverseRoots => 2,
            Entries::Cosines | Entries::Sines | Entries::MinusSines => 1,
        };
        (self.period(points) * 5 / 4 + 1) * numbers * self.scalar.bytes()
    }
}
