//! Compares searches that each lack some pieces, to show what every piece contributes.
//!
//! A plan is timed when some search first asks for it, and every later search is given the same time. The finalists of
//! a search are judged by a second and longer race, so that a lucky trial earns nothing.

use super::search::{self, Settings, Technique};
use super::space::Space;
use super::stopwatch::Stopwatch;
use crate::measure::{Size, kernel};
use crate::system::progress::Progress;
use anyhow::{Result, ensure};
use facc_kernels::{Passes, Plan, Tuning};
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// How many of each search's best plans are judged.
const FINALISTS: usize = 3;

/// The result of one search.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub trials: usize,
    /// The time of the plan that it found, over that of the best plan that any search found.
    pub time: f64,
}

/// The searches to compare, each with its name.
#[rustfmt::skip]
pub fn variants() -> Vec<(&'static str, Settings)> {
    let all = Settings::default();
    let bandit = Settings { parts: 1, seeds: false, entropy: false, ..all.clone() };
    vec![
        ("Random", Settings { techniques: vec![Technique::Random], ..bandit.clone() }),
        ("Techniques in turn", Settings { bandit: false, ..bandit.clone() }),
        ("Bandit alone", bandit.clone()),
        ("Bandit and tree", Settings { parts: all.parts, ..bandit.clone() }),
        ("Bandit and seeds", Settings { seeds: true, ..bandit.clone() }),
        ("Bandit and entropy stop", Settings { entropy: true, ..bandit }),
        ("All but the bandit", Settings { bandit: false, ..all.clone() }),
        ("All but the tree", Settings { parts: 1, ..all.clone() }),
        ("All but the seeds", Settings { seeds: false, ..all.clone() }),
        ("All but the entropy stop", Settings { entropy: false, ..all.clone() }),
        ("All", all),
    ]
}

/// Runs each search with each seed on one size. Returns `outcomes[search][seed]`.
pub fn compare(
    size: Size,
    tuning: &Tuning,
    searches: &[Settings],
    seeds: u64,
    progress: &Progress,
) -> Result<Vec<Vec<Outcome>>> {
    let stopwatch = Stopwatch::new(size)?;
    let space = Space::new(size, &kernel::isas(), tuning);
    let trials = Memoised::new(|plan| stopwatch.trial(&plan));
    let finals = Memoised::new(|plan| {
        let times = stopwatch.finals(&[plan], None)?;
        Some(times.plans[0] / times.default)
    });

    let mut outcomes = Vec::new();
    let mut best = f64::INFINITY;
    for settings in searches {
        let mut by_seed = Vec::new();
        for seed in 0..seeds {
            let settings = Settings {
                seed,
                ..settings.clone()
            };
            let tried = search::search(&space, &settings, |passes| trials.time(passes));

            let mut time = f64::INFINITY;
            for passes in search::best(&tried, FINALISTS) {
                time = time.min(finals.time(&passes).unwrap_or(f64::INFINITY));
            }
            by_seed.push(Outcome {
                trials: tried.len(),
                time,
            });
            best = best.min(time);
            progress.tick();
        }
        outcomes.push(by_seed);
    }

    ensure!(
        best.is_finite(),
        "{size} has no plan of passes to search for\nhelp: name sizes with small factors"
    );
    for outcome in outcomes.iter_mut().flatten() {
        outcome.time /= best;
    }

    let count = trials.count();
    progress.end(format!(
        "{count} plans timed; the best takes {best:.2} of the estimate's time"
    ));
    Ok(outcomes)
}

/// Measures each plan only once.
struct Memoised<F> {
    measure: F,
    known: Mutex<BTreeMap<Passes, Option<f64>>>,
}

impl<F: Fn(Plan) -> Option<f64>> Memoised<F> {
    fn new(measure: F) -> Memoised<F> {
        let known = Mutex::default();
        Memoised { measure, known }
    }

    fn time(&self, passes: &Passes) -> Option<f64> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(time) = known.get(passes) {
            return *time;
        }

        let time = (self.measure)(Plan::Passes(passes.clone()));
        known.insert(passes.clone(), time);
        time
    }

    fn count(&self) -> usize {
        let known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.len()
    }
}
