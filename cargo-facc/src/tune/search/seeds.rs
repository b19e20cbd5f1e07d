//! Where the search of a part starts.

use super::{Part, Point, Problem};

/// Every factor at its boldest. It may be infeasible.
pub(super) fn aggressive(part: &Part) -> Point {
    part.ranges.iter().map(|range| range.end - 1).collect()
}

/// A feasible point whose prior no change of one factor lowers.
pub(super) fn conservative(problem: &impl Problem, part: &Part) -> Point {
    let prior = |point: &Point| {
        problem
            .design(point)
            .map_or(f64::INFINITY, |design| problem.prior(&design))
    };
    let (mut point, mut least) = (part.sample.clone(), prior(&part.sample));
    loop {
        let before = least;
        for (factor, range) in part.ranges.iter().enumerate() {
            for value in range.clone() {
                let mut changed = point.clone();
                changed[factor] = value;
                let cost = prior(&changed);
                if cost < least {
                    (point, least) = (changed, cost);
                }
            }
        }
        if least >= before {
            return point;
        }
    }
}
