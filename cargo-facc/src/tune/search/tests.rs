//! The search as a whole, on a space whose costs are a formula.

use super::*;

/// Six factors of eight values. Those whose first two add up to more than twelve are infeasible.
struct Bowl;

const LOWEST: [usize; 6] = [5, 2, 6, 1, 4, 3];

fn distance(point: &[usize], to: [usize; 6]) -> f64 {
    let weighed = point
        .iter()
        .zip(to)
        .enumerate()
        .map(|(at, (a, b))| a.abs_diff(b).pow(2) as f64 / (at + 1) as f64);
    20.0 + weighed.sum::<f64>()
}

fn cost(point: &Point) -> Option<f64> {
    Some(distance(point, LOWEST))
}

impl Problem for Bowl {
    type Design = Point;

    fn factors(&self) -> Vec<usize> {
        vec![8; 6]
    }

    fn design(&self, point: &[usize]) -> Option<Point> {
        (point[0] + point[1] <= 12).then(|| point.to_vec())
    }

    /// Near the truth, but not it.
    fn prior(&self, point: &Point) -> f64 {
        distance(point, [4, 3, 5, 2, 4, 5])
    }
}

/// The mean of the lowest cost and of the number of trials.
fn typical(settings: Settings) -> (f64, f64) {
    let runs = (0..20).map(|seed| {
        search(
            &Bowl,
            &Settings {
                seed,
                ..settings.clone()
            },
            cost,
        )
    });
    runs.fold((0.0, 0.0), |(least, count), trials| {
        (
            least + trials[0].1 / 20.0,
            count + trials.len() as f64 / 20.0,
        )
    })
}

#[test]
fn the_result_depends_on_the_seed_and_not_on_the_threads() {
    let run = |seed, threads| {
        search(
            &Bowl,
            &Settings {
                seed,
                threads,
                ..Settings::default()
            },
            cost,
        )
    };
    assert_eq!(run(1, 1), run(1, 3));
    assert_ne!(run(1, 1), run(2, 1));
}

#[test]
fn the_budget_is_kept_and_no_design_is_tried_twice() {
    for trials in [0, 1, 2, 7, 50] {
        let calls = AtomicUsize::new(0);
        let counted =
            |point: &Point| cost(point).inspect(|_| _ = calls.fetch_add(1, Ordering::Relaxed));
        let found = search(
            &Bowl,
            &Settings {
                trials,
                entropy: false,
                ..Settings::default()
            },
            counted,
        );
        assert_eq!(
            [
                calls.into_inner(),
                found.len(),
                best(&found, usize::MAX).len()
            ],
            [trials; 3]
        );
    }
}

#[test]
fn each_technique_beats_random_search() {
    let only = |technique| {
        typical(Settings {
            techniques: vec![technique],
            parts: 1,
            seeds: false,
            entropy: false,
            ..Settings::default()
        })
        .0
    };
    let random = only(Technique::Random);
    for technique in Settings::default().techniques {
        assert!(
            only(technique) < random,
            "{technique:?}: {} against {random}",
            only(technique)
        );
    }
}

#[test]
fn the_entropy_stops_a_search_early_that_has_improved_on_the_prior() {
    let (least, trials) = typical(Settings {
        trials: 3000,
        ..Settings::default()
    });
    assert!(
        least < distance(&[4, 3, 5, 2, 4, 5], LOWEST) && trials < 300.0,
        "{least} in {trials} trials"
    );
}

#[test]
fn parts_are_disjoint_and_their_conservative_seeds_are_feasible() {
    let parts = tree::split(&Bowl, 6, 0);
    let holders = |point: &Point| {
        parts
            .iter()
            .filter(|part| {
                part.ranges
                    .iter()
                    .zip(point)
                    .all(|(range, value)| range.contains(value))
            })
            .count()
    };
    assert_eq!(parts.len(), 6);
    for part in &parts {
        let conservative = seeds::conservative(&Bowl, part);
        assert!(Bowl.design(&conservative).is_some());
        assert_eq!(
            [holders(&conservative), holders(&seeds::aggressive(part))],
            [1, 1]
        );
    }
    assert!(
        parts
            .iter()
            .any(|part| seeds::conservative(&Bowl, part) == [4, 3, 5, 2, 4, 5])
    );
}

#[test]
fn a_search_ends_when_nothing_runs() {
    assert_eq!(search(&Bowl, &Settings::default(), |_| None), []);
}
