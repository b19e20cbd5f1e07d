//! Splits the space into parts, by fitting a regression tree to the prior of random points.

use super::part::{self, Part};
use super::{Problem, Random, Scored};
use rand::SeedableRng;
use std::ops::Range;

const SAMPLES: usize = 600;
const MAX_DRAWS: usize = 20 * SAMPLES;
/// A leaf whose lowest prior is more than this many times the lowest of all is not searched.
const HOPELESS: f64 = 1.3;

struct Leaf {
    ranges: Vec<Range<usize>>,
    /// Their cost is the logarithm of the prior. They are sorted, lowest first, and there is at least one.
    samples: Vec<Scored>,
}

/// Splits a leaf into the points whose `factor` is below `bound`, and the rest.
struct Rule {
    factor: usize,
    bound: usize,
    /// How much the split takes from the sum of squared deviations.
    gain: f64,
}

/// Returns at most `max_parts` disjoint parts, the most promising first. There is none if no feasible point is found.
pub(super) fn split(problem: &impl Problem, max_parts: usize, seed: u64) -> Vec<Part> {
    let factors = problem.factors();
    if max_parts == 0 || factors.contains(&0) {
        return Vec::new();
    }

    let ranges: Vec<Range<usize>> = factors.iter().map(|&values| 0..values).collect();
    let samples = draw_samples(problem, &ranges, seed);
    if samples.is_empty() {
        return Vec::new();
    }

    let limit = samples[0].cost + HOPELESS.ln();
    let mut leaves = vec![Leaf { ranges, samples }];
    while leaves.len() < max_parts
        && let Some((index, rule)) = best_split(&leaves)
    {
        for half in leaves.remove(index).split(&rule) {
            if half.least_cost() <= limit {
                leaves.push(half);
            }
        }
    }

    leaves.sort_by(|a, b| a.least_cost().total_cmp(&b.least_cost()));
    leaves.into_iter().map(Leaf::into_part).collect()
}

fn draw_samples(problem: &impl Problem, ranges: &[Range<usize>], seed: u64) -> Vec<Scored> {
    let mut random = Random::seed_from_u64(seed);
    let mut samples = Vec::new();
    for _ in 0..MAX_DRAWS {
        let point = part::random_point(ranges, &mut random);
        if let Some(design) = problem.design(&point) {
            let cost = problem.prior(&design).ln();
            samples.push(Scored { point, cost });
        }
        if samples.len() == SAMPLES {
            break;
        }
    }

    samples.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    samples
}

/// The rule that gains the most, with the index of its leaf.
fn best_split(leaves: &[Leaf]) -> Option<(usize, Rule)> {
    let mut rules = Vec::new();
    for (index, leaf) in leaves.iter().enumerate() {
        for rule in leaf.rules() {
            rules.push((index, rule));
        }
    }
    rules
        .into_iter()
        .max_by(|(_, a), (_, b)| a.gain.total_cmp(&b.gain))
}

impl Leaf {
    fn least_cost(&self) -> f64 {
        self.samples[0].cost
    }

    /// The rules that leave samples on both sides, and gain something.
    fn rules(&self) -> Vec<Rule> {
        let total: f64 = self.samples.iter().map(|sample| sample.cost).sum();
        let mean = total / self.samples.len() as f64;

        let mut rules = Vec::new();
        for (factor, range) in self.ranges.iter().enumerate() {
            for bound in range.start + 1..range.end {
                let gain = self.gain(factor, bound, mean);
                if gain > 1e-9 {
                    rules.push(Rule {
                        factor,
                        bound,
                        gain,
                    });
                }
            }
        }
        rules
    }

    fn gain(&self, factor: usize, bound: usize, mean: f64) -> f64 {
        let mut below = 0.0;
        let mut deviation = 0.0;
        for sample in &self.samples {
            if sample.point[factor] < bound {
                below += 1.0;
                deviation = deviation + sample.cost - mean;
            }
        }

        let count = self.samples.len() as f64;
        if below == 0.0 || below == count {
            return 0.0;
        }
        deviation * deviation * count / (below * (count - below))
    }

    fn split(self, rule: &Rule) -> [Leaf; 2] {
        let samples = self.samples.into_iter();
        let (below, above) = samples.partition(|sample| sample.point[rule.factor] < rule.bound);

        let mut low = Leaf {
            ranges: self.ranges.clone(),
            samples: below,
        };
        let mut high = Leaf {
            ranges: self.ranges,
            samples: above,
        };
        low.ranges[rule.factor].end = rule.bound;
        high.ranges[rule.factor].start = rule.bound;
        [low, high]
    }

    fn into_part(mut self) -> Part {
        Part {
            ranges: self.ranges,
            sample: self.samples.swap_remove(0).point,
        }
    }
}
