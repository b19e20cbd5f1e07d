//! A box in the space, which is searched on its own.

use super::{Point, Random};
use rand::RngExt;
use std::ops::Range;

/// The points whose factors all lie in some ranges.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Part {
    /// One range for each factor. No range is empty.
    pub ranges: Vec<Range<usize>>,
    /// The feasible point with the lowest prior that was met while the tree was fitted.
    pub sample: Point,
}

pub(super) fn random_point(ranges: &[Range<usize>], random: &mut Random) -> Point {
    let mut point = Point::new();
    for range in ranges {
        point.push(random.random_range(range.clone()));
    }
    point
}

impl Part {
    pub fn random_point(&self, random: &mut Random) -> Point {
        random_point(&self.ranges, random)
    }

    /// The point of this part that is nearest to a position.
    pub fn nearest(&self, position: &[f64]) -> Point {
        let mut point = Point::new();
        for (value, range) in position.iter().zip(&self.ranges) {
            point.push((value.round() as usize).clamp(range.start, range.end - 1));
        }
        point
    }

    /// Draws one of the factors that have more than one value here, if any has.
    pub fn random_free_factor(&self, random: &mut Random) -> Option<usize> {
        let mut free: Vec<usize> = (0..self.ranges.len()).collect();
        free.retain(|&factor| self.ranges[factor].len() > 1);
        if free.is_empty() {
            return None;
        }
        Some(free[random.random_range(0..free.len())])
    }
}
