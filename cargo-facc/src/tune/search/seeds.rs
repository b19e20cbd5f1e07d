//! The two points that the search of a part starts from.

use super::{Part, Point, Problem};

/// The point with every factor at its highest. It may be infeasible.
pub(super) fn aggressive(part: &Part) -> Point {
    part.ranges.iter().map(|range| range.end - 1).collect()
}

/// A feasible point whose prior no change of one factor lowers. It is found by coordinate descent.
pub(super) fn conservative(problem: &impl Problem, part: &Part) -> Point {
    let mut point = part.sample.clone();
    let mut least = prior(problem, &point);

    let mut has_moved = true;
    while has_moved {
        has_moved = false;
        for (factor, range) in part.ranges.iter().enumerate() {
            for value in range.clone() {
                let mut neighbour = point.clone();
                neighbour[factor] = value;

                let cost = prior(problem, &neighbour);
                if cost < least {
                    point = neighbour;
                    least = cost;
                    has_moved = true;
                }
            }
        }
    }
    point
}

fn prior(problem: &impl Problem, point: &[usize]) -> f64 {
    match problem.design(point) {
        Some(design) => problem.prior(&design),
        None => f64::INFINITY,
    }
}
