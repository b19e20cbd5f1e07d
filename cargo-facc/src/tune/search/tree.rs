//! Splits the space by a regression tree on the prior.

use super::part::{self, Part};
use super::{Point, Problem, Random};
use rand::SeedableRng;
use std::ops::Range;

const SAMPLES: usize = 600;
const MOST_DRAWS: usize = 20 * SAMPLES;
/// A leaf whose lowest prior is this many times the lowest of all is not searched.
const HOPELESS: f64 = 1.3;

struct Leaf {
    ranges: Vec<Range<usize>>,
    /// With the logarithm of the prior, lowest first.
    samples: Vec<(Point, f64)>,
}

/// The rule "factor < bound", and how much it takes from the sum of squared deviations.
struct Rule {
    factor: usize,
    bound: usize,
    gain: f64,
}

impl Leaf {
    fn best_rule(&self) -> Option<Rule> {
        let count = self.samples.len() as f64;
        let mean = self.samples.iter().map(|(_, cost)| cost).sum::<f64>() / count;
        let rule = |factor: usize, bound: usize| {
            let below = self
                .samples
                .iter()
                .filter(|(point, _)| point[factor] < bound);
            let (size, excess) = below.fold((0.0, 0.0), |(size, excess), (_, cost)| {
                (size + 1.0, excess + cost - mean)
            });
            let gain = excess * excess * count / (size * (count - size));
            (size > 0.0 && size < count && gain > 1e-9).then_some(Rule {
                factor,
                bound,
                gain,
            })
        };
        let bounds = |(factor, range): (usize, &Range<usize>)| {
            range.clone().skip(1).map(move |bound| (factor, bound))
        };
        let rules = self
            .ranges
            .iter()
            .enumerate()
            .flat_map(bounds)
            .filter_map(|(factor, bound)| rule(factor, bound));
        rules.max_by(|a, b| a.gain.total_cmp(&b.gain))
    }

    fn halves(self, Rule { factor, bound, .. }: Rule) -> [Leaf; 2] {
        let (below, above) = self
            .samples
            .into_iter()
            .partition(|(point, _)| point[factor] < bound);
        let (mut low, mut high) = (self.ranges.clone(), self.ranges);
        (low[factor].end, high[factor].start) = (bound, bound);
        [
            Leaf {
                ranges: low,
                samples: below,
            },
            Leaf {
                ranges: high,
                samples: above,
            },
        ]
    }
}

/// At most `most` disjoint parts, the most promising first. There is none if no feasible point is found.
pub(super) fn split(problem: &impl Problem, most: usize, seed: u64) -> Vec<Part> {
    let ranges: Vec<Range<usize>> = problem
        .factors()
        .into_iter()
        .map(|values| 0..values)
        .collect();
    if most == 0 || ranges.iter().any(Range::is_empty) {
        return Vec::new();
    }
    let mut random = Random::seed_from_u64(seed);
    let draws = (0..MOST_DRAWS).map(|_| part::anywhere(&ranges, &mut random));
    let priced = draws.filter_map(|point| {
        problem
            .design(&point)
            .map(|design| (point, problem.prior(&design).ln()))
    });
    let mut samples: Vec<(Point, f64)> = priced.take(SAMPLES).collect();
    samples.sort_by(|a, b| a.1.total_cmp(&b.1));
    let Some(limit) = samples.first().map(|(_, least)| least + HOPELESS.ln()) else {
        return Vec::new();
    };

    let mut leaves = vec![Leaf { ranges, samples }];
    while leaves.len() < most {
        let rules = leaves
            .iter()
            .enumerate()
            .filter_map(|(index, leaf)| Some((index, leaf.best_rule()?)));
        let Some((index, rule)) = rules.max_by(|a, b| a.1.gain.total_cmp(&b.1.gain)) else {
            break;
        };
        let halves = leaves.remove(index).halves(rule);
        leaves.extend(halves.into_iter().filter(|leaf| leaf.samples[0].1 <= limit));
    }
    leaves.sort_by(|a, b| a.samples[0].1.total_cmp(&b.samples[0].1));
    leaves
        .into_iter()
        .map(|mut leaf| Part {
            ranges: leaf.ranges,
            sample: leaf.samples.swap_remove(0).0,
        })
        .collect()
}
