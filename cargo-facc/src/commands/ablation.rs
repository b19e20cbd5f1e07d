//! Measures what each piece of the search buys.
//!
//! A plan is timed when some search first asks for it, and every later search is given the same time. The
//! finalists of a search are judged by a second and longer race, so that a lucky trial earns nothing.

use crate::commands::cli::Ablation;
use crate::measure::kernel;
use crate::measure::machine;
use crate::measure::size::Size;
use crate::render::summary;
use crate::system::progress::Progress;
use crate::tune::codelets;
use crate::tune::search::{self, Settings, Technique};
use crate::tune::space::Space;
use crate::tune::stopwatch::Stopwatch;
use anyhow::{Result, ensure};
use facc_kernels::{Passes, Plan, Tuning, Unit};
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// How many finalists a search has.
const JUDGED: usize = 3;

/// One search: its trials, and the time of what it found over that of the best that any search found.
#[derive(Clone, Copy)]
struct Outcome {
    trials: usize,
    time: f64,
}

fn variants() -> Vec<(&'static str, Settings)> {
    let all = Settings::default;
    let alone = || Settings {
        parts: 1,
        seeds: false,
        entropy: false,
        ..all()
    };
    vec![
        (
            "Random",
            Settings {
                techniques: vec![Technique::Random],
                ..alone()
            },
        ),
        (
            "Techniques in turn",
            Settings {
                bandit: false,
                ..alone()
            },
        ),
        ("Bandit alone", alone()),
        (
            "Bandit and tree",
            Settings {
                parts: all().parts,
                ..alone()
            },
        ),
        (
            "Bandit and seeds",
            Settings {
                seeds: true,
                ..alone()
            },
        ),
        (
            "Bandit and entropy stop",
            Settings {
                entropy: true,
                ..alone()
            },
        ),
        (
            "All but the bandit",
            Settings {
                bandit: false,
                ..all()
            },
        ),
        ("All but the tree", Settings { parts: 1, ..all() }),
        (
            "All but the seeds",
            Settings {
                seeds: false,
                ..all()
            },
        ),
        (
            "All but the entropy stop",
            Settings {
                entropy: false,
                ..all()
            },
        ),
        ("All", all()),
    ]
}

/// Gives the table of results.
pub fn run(options: &Ablation) -> Result<String> {
    let (sizes, variants) = (options.sizes.named(), variants());
    ensure!(!sizes.is_empty(), "no size is named\nhelp: pass --sizes");
    let budgets = [Settings::default().trials / 4, Settings::default().trials];
    let columns = variants.iter().flat_map(|(_, it)| {
        budgets.map(|trials| Settings {
            trials,
            ..it.clone()
        })
    });
    let columns: Vec<Settings> = columns.collect();
    let (progress, mut tuning, mut by_size) =
        (Progress::new(sizes.len()), Tuning::default(), Vec::new());
    for size in &sizes {
        progress.begin(size);
        for unit in kernel::isas().into_iter().map(|isa| Unit {
            isa,
            precision: size.precision,
        }) {
            if !codelets::are_known(unit, &tuning) {
                tuning.codelets.extend(codelets::measure(unit));
            }
        }
        by_size.push(outcomes(
            *size,
            &tuning,
            &columns,
            options.seeds,
            &progress,
        )?);
    }

    let cells = |column: usize| {
        let over_sizes = |value: fn(Outcome) -> f64| -> Vec<f64> {
            let of_seed = |seed| {
                mean(&Vec::from_iter(
                    by_size.iter().map(|all| value(all[column][seed])),
                ))
            };
            (0..options.seeds as usize).map(of_seed).collect()
        };
        let (trials, excess) = (
            over_sizes(|it| it.trials as f64),
            over_sizes(|it| 100.0 * (it.time - 1.0)),
        );
        [
            format!("{:.0}", mean(&trials)),
            format!("{:.1} ± {:.1}%", mean(&excess), standard_error(&excess)),
        ]
    };
    let row = |(index, (name, _)): (usize, &(&str, _))| {
        [name.to_string()]
            .into_iter()
            .chain(cells(2 * index))
            .chain(cells(2 * index + 1))
            .collect()
    };
    let [few, many] = budgets.map(|budget| format!("Trials, of {budget}"));
    let head = ["Search", &few, "Over the best", &many, "Over the best"];
    let table = summary::markdown(&head, variants.iter().enumerate().map(row).collect());
    Ok(format!(
        "{}: the mean of {} sizes and {} seeds\n\n{table}",
        machine::cpu(),
        sizes.len(),
        options.seeds
    ))
}

/// By settings, and then by seed.
fn outcomes(
    size: Size,
    tuning: &Tuning,
    all: &[Settings],
    seeds: u64,
    progress: &Progress,
) -> Result<Vec<Vec<Outcome>>> {
    let (watch, space) = (
        Stopwatch::new(size)?,
        Space::new(size, &kernel::isas(), tuning),
    );
    let trials = Replay::new(|plan| watch.trial(&plan));
    let finals = Replay::new(|plan| watch.finals(&[plan], None).map(|times| times[1] / times[0]));
    let outcome = |settings: &Settings, seed: u64| {
        let tried = search::search(
            &space,
            &Settings {
                seed,
                ..settings.clone()
            },
            |passes| trials.time(passes),
        );
        let times = search::best(&tried, JUDGED)
            .into_iter()
            .filter_map(|passes| finals.time(&passes));
        progress.tick();
        Outcome {
            trials: tried.len(),
            time: times.fold(f64::INFINITY, f64::min),
        }
    };
    let mut outcomes: Vec<Vec<_>> = all
        .iter()
        .map(|it| (0..seeds).map(|seed| outcome(it, seed)).collect())
        .collect();
    let best = outcomes
        .iter()
        .flatten()
        .map(|outcome| outcome.time)
        .fold(f64::INFINITY, f64::min);
    ensure!(
        best.is_finite(),
        "{size} has no plan of passes to search for\nhelp: name sizes with small factors"
    );
    outcomes
        .iter_mut()
        .flatten()
        .for_each(|outcome| outcome.time /= best);
    progress.end(format!(
        "{} plans timed; the best takes {best:.2} of the estimate's time",
        trials.count()
    ));
    Ok(outcomes)
}

/// Times each plan once.
struct Replay<F> {
    measure: F,
    known: Mutex<BTreeMap<Passes, Option<f64>>>,
}

impl<F: Fn(Plan) -> Option<f64>> Replay<F> {
    fn new(measure: F) -> Replay<F> {
        Replay {
            measure,
            known: Mutex::default(),
        }
    }

    fn time(&self, passes: &Passes) -> Option<f64> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        *known
            .entry(passes.clone())
            .or_insert_with(|| (self.measure)(Plan::Passes(passes.clone())))
    }

    fn count(self) -> usize {
        self.known
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .len()
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn standard_error(values: &[f64]) -> f64 {
    let (centre, count) = (mean(values), values.len() as f64);
    (values
        .iter()
        .map(|value| (value - centre).powi(2))
        .sum::<f64>()
        / (count - 1.0)
        / count)
        .sqrt()
}
