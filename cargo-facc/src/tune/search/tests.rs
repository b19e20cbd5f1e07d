//! Tests the search as a whole, on a space whose costs are a formula.

use super::*;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Six factors of eight values. Points whose first two add up to more than twelve are infeasible.
struct Bowl;

const LOWEST_COST: [usize; 6] = [5, 2, 6, 1, 4, 3];
/// Near the truth, but not it.
const LOWEST_PRIOR: [usize; 6] = [4, 3, 5, 2, 4, 5];

fn distance(point: &[usize], to: [usize; 6]) -> f64 {
    let mut sum = 0.0;
    for factor in 0..6 {
        sum += point[factor].abs_diff(to[factor]).pow(2) as f64 / (factor + 1) as f64;
    }
    20.0 + sum
}

fn cost(point: &Point) -> Option<f64> {
    Some(distance(point, LOWEST_COST))
}

impl Problem for Bowl {
    type Design = Point;

    fn factors(&self) -> Vec<usize> {
        vec![8; 6]
    }

    fn design(&self, point: &[usize]) -> Option<Point> {
        if point[0] + point[1] > 12 {
            return None;
        }
        Some(point.to_vec())
    }

    fn prior(&self, point: &Point) -> f64 {
        distance(point, LOWEST_PRIOR)
    }
}

/// Means over twenty seeds.
#[derive(Debug, Default)]
struct Typical {
    least_cost: f64,
    trials: f64,
}

fn typical(mut settings: Settings) -> Typical {
    let mut typical = Typical::default();
    for seed in 0..20 {
        settings.seed = seed;
        let trials = search(&Bowl, &settings, cost);
        typical.least_cost += trials[0].cost / 20.0;
        typical.trials += trials.len() as f64 / 20.0;
    }
    typical
}

fn run(seed: u64, threads: usize) -> Vec<Trial<Point>> {
    let settings = Settings {
        seed,
        threads,
        ..Settings::default()
    };
    search(&Bowl, &settings, cost)
}

#[test]
fn the_result_depends_on_the_seed_and_not_on_the_threads() {
    assert_eq!(run(1, 1), run(1, 3));
    assert_ne!(run(1, 1), run(2, 1));
}

#[test]
fn the_budget_is_kept_and_no_design_is_tried_twice() {
    for trials in [0, 1, 2, 7, 50] {
        let settings = Settings {
            trials,
            entropy: false,
            ..Settings::default()
        };
        let calls = AtomicUsize::new(0);
        let found = search(&Bowl, &settings, |point| {
            calls.fetch_add(1, Ordering::Relaxed);
            cost(point)
        });

        assert_eq!(calls.into_inner(), trials);
        assert_eq!(found.len(), trials);
        assert_eq!(best(&found, usize::MAX).len(), trials);
    }
}

fn least_cost_with_only(technique: Technique) -> f64 {
    let settings = Settings {
        techniques: vec![technique],
        parts: 1,
        seeds: false,
        entropy: false,
        ..Settings::default()
    };
    typical(settings).least_cost
}

#[test]
fn each_technique_beats_random_search() {
    let random = least_cost_with_only(Technique::Random);
    for technique in Settings::default().techniques {
        let cost = least_cost_with_only(technique);
        assert!(cost < random, "{technique:?}: {cost} against {random}");
    }
}

#[test]
fn the_entropy_stops_a_search_early_that_has_improved_on_the_prior() {
    let found = typical(Settings {
        trials: 3000,
        ..Settings::default()
    });
    assert!(
        found.least_cost < distance(&LOWEST_PRIOR, LOWEST_COST),
        "{found:?}"
    );
    assert!(found.trials < 300.0, "{found:?}");
}

fn parts_that_hold(parts: &[Part], point: &[usize]) -> usize {
    let mut count = 0;
    for part in parts {
        let mut factors = part.ranges.iter().zip(point);
        count += usize::from(factors.all(|(range, value)| range.contains(value)));
    }
    count
}

#[test]
fn parts_are_disjoint_and_their_conservative_seeds_are_feasible() {
    let parts = tree::split(&Bowl, 6, 0);
    assert_eq!(parts.len(), 6);

    let mut finds_lowest_prior = false;
    for part in &parts {
        let conservative = seeds::conservative(&Bowl, part);
        assert!(Bowl.design(&conservative).is_some());
        assert_eq!(parts_that_hold(&parts, &conservative), 1);
        assert_eq!(parts_that_hold(&parts, &seeds::aggressive(part)), 1);
        finds_lowest_prior |= conservative == LOWEST_PRIOR;
    }
    assert!(finds_lowest_prior);
}

#[test]
fn a_search_ends_when_nothing_runs() {
    assert_eq!(search(&Bowl, &Settings::default(), |_| None), []);
}
