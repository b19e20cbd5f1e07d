//! A box of the space.

use super::{Point, Random};
use rand::RngExt;
use std::ops::Range;

/// The points whose factors all lie in these ranges.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Part {
    /// None is empty.
    pub ranges: Vec<Range<usize>>,
    /// The feasible point with the lowest prior that was met while the tree was fitted.
    pub sample: Point,
}

pub(super) fn anywhere(ranges: &[Range<usize>], random: &mut Random) -> Point {
    ranges
        .iter()
        .map(|range| random.random_range(range.clone()))
        .collect()
}

impl Part {
    /// The nearest point to a position.
    pub(super) fn round(&self, position: impl IntoIterator<Item = f64>) -> Point {
        let nearest = |(value, range): (f64, &Range<usize>)| {
            (value.round() as usize).clamp(range.start, range.end - 1)
        };
        position
            .into_iter()
            .zip(&self.ranges)
            .map(nearest)
            .collect()
    }

    /// A factor that has more than one value here, if any has.
    pub(super) fn free_factor(&self, random: &mut Random) -> Option<usize> {
        let free: Vec<usize> = (0..self.ranges.len())
            .filter(|factor| self.ranges[*factor].len() > 1)
            .collect();
        (!free.is_empty()).then(|| free[random.random_range(0..free.len())])
    }
}
