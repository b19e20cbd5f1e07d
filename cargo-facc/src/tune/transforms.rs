//! Fills the tuning file's database of transforms: finds the best plans for a size, and races them to pick one.

use super::search::{self, Settings, Trial};
use super::space::Space;
use super::stopwatch::{FinalTimes, Stopwatch};
use crate::measure::kernel::{self, Kernel};
use crate::measure::{Size, timing};
use anyhow::{Result, bail, ensure};
use facc_kernels::{Choice, Isa, Plan, Transform, Tuning, feasible};
use std::collections::BTreeMap;

/// How many plans meet the default one in the finals.
const FINALISTS: usize = 8;
/// A plan that beats the default one by less than this factor may only have been lucky.
const MIN_GAIN: f64 = 1.02;
/// The runtime checks the samples before it calls a back end, which FACC's own kernels do without.
const BACK_END_FACTOR: f64 = 1.1;
/// It also has to find the back end's plan and scratch.
const BACK_END_NANOSECONDS: f64 = 20.0;
/// The length of a convolution that is tried is one of these, times a power of two.
const ODD_FACTORS: [usize; 11] = [1, 3, 5, 7, 9, 11, 13, 15, 21, 25, 27];

/// `rival` is the name of the linked back end, if it is to compete. `on_trial` is called after each trial.
pub fn measure(
    size: Size,
    tuning: &Tuning,
    settings: &Settings,
    rival: Option<&str>,
    on_trial: impl Fn() + Sync,
) -> Result<Transform> {
    let stopwatch = Stopwatch::new(size)?;
    let finalists = finalists(size, tuning, settings, &stopwatch, on_trial);

    let default = &stopwatch.default_plan;
    for plan in &finalists {
        if let Some(kernel) = Kernel::native(size, plan) {
            ensure!(
                stopwatch.agrees(&kernel),
                "at {size}, {plan:?} and {default:?} give different results\n\
                 help: this is a bug in FACC; please report it"
            );
        }
    }

    let rival_kernel = match rival {
        Some(_) => Kernel::of_back_end(size),
        None => None,
    };
    let Some(times) = stopwatch.finals(&finalists, rival_kernel.as_ref()) else {
        bail!("there is no memory to race {size}\nhelp: tune smaller sizes");
    };
    Ok(judge(default, &finalists, rival, &times))
}

/// The plans, other than the default one, that did best in short trials.
fn finalists(
    size: Size,
    tuning: &Tuning,
    settings: &Settings,
    stopwatch: &Stopwatch,
    on_trial: impl Fn() + Sync,
) -> Vec<Plan> {
    let isas = kernel::isas();
    let space = Space::new(size, &isas, tuning);
    let searched = search::search(&space, settings, |passes| {
        let cost = stopwatch.trial(&Plan::Passes(passes.clone()))?;
        on_trial();
        Some(cost)
    });

    let mut trials = Vec::new();
    for Trial { design, cost } in searched {
        let design = Plan::Passes(design);
        trials.push(Trial { design, cost });
    }
    for design in alternatives(size, &isas, &space) {
        if let Some(cost) = stopwatch.trial(&design) {
            on_trial();
            trials.push(Trial { design, cost });
        }
    }

    let default = space.canonical(&stopwatch.default_plan);
    trials.retain(|trial| space.canonical(&trial.design) != default);
    trials.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    search::best(&trials, FINALISTS)
}

/// The plans that lie outside the search, and for each instruction set the estimate from the measured codelets.
fn alternatives(size: Size, isas: &[Isa], space: &Space) -> Vec<Plan> {
    let mut plans = Vec::new();
    for plan in space.estimates() {
        plans.push(space.canonical(plan));
    }

    // A convolution has more rounding error, so it is tried only where nothing else is fast.
    if !plans.iter().any(is_fast) {
        let shortest = 2 * size.points - 1;
        for odd in ODD_FACTORS {
            let length = odd * shortest.div_ceil(odd).next_power_of_two();
            plans.push(Plan::Bluestein(length as u32));
        }
        plans.push(Plan::Rader);
    }
    for &isa in isas {
        plans.extend([Plan::Whole(isa), Plan::Dense(isa)]);
    }

    plans.retain(|plan| feasible(plan, size.points, size.precision).is_ok());
    plans.sort();
    plans.dedup();
    plans
}

/// Whether a plan is one codelet, or passes of vector codelets.
fn is_fast(plan: &Plan) -> bool {
    match plan {
        Plan::Whole(_) => true,
        Plan::Passes(passes) => passes.isa != Isa::Plain,
        _ => false,
    }
}

/// Picks the winner of the finals, and makes its entry in the database.
fn judge(default: &Plan, finalists: &[Plan], rival: Option<&str>, times: &FinalTimes) -> Transform {
    let mut winner = default;
    let mut tuned = times.default;
    for (plan, &time) in finalists.iter().zip(&times.plans) {
        if time * MIN_GAIN < times.default && time < tuned {
            winner = plan;
            tuned = time;
        }
    }

    let mut entry = Transform {
        choice: Choice::Native(winner.clone()),
        times: BTreeMap::from([
            ("estimated".into(), timing::rounded(times.default)),
            ("tuned".into(), timing::rounded(tuned)),
        ]),
    };
    if let (Some(name), Some(time)) = (rival, times.rival) {
        entry.times.insert(name.into(), timing::rounded(time));
        if BACK_END_FACTOR * time + BACK_END_NANOSECONDS < tuned {
            entry.choice = Choice::BackEnd(name.into());
        }
    }
    entry
}

#[cfg(test)]
mod tests {
    use super::*;
    use facc_kernels::Precision;

    #[test]
    fn the_default_plan_stays_unless_it_is_clearly_beaten() {
        let finalists = [Plan::Bluestein(320), Plan::Bluestein(256)];
        let cases = [
            (1100.0, 5000.0, Choice::Native(Plan::Rader), 1000.0),
            (990.0, 950.0, Choice::Native(Plan::Rader), 1000.0),
            (800.0, 750.0, Choice::Native(Plan::Bluestein(256)), 800.0),
            (800.0, 600.0, Choice::BackEnd("rustfft".into()), 800.0),
        ];

        for (finalist, rival, choice, tuned) in cases {
            let times = FinalTimes {
                default: 1000.0,
                plans: vec![2000.0, finalist],
                rival: Some(rival),
            };
            let entry = judge(&Plan::Rader, &finalists, Some("rustfft"), &times);
            assert_eq!(entry.choice, choice);
            assert_eq!(entry.times["estimated"], 1000.0);
            assert_eq!(entry.times["tuned"], tuned);
            assert_eq!(entry.times["rustfft"], rival as f32);
        }
    }

    fn alternatives_at(points: usize) -> Vec<Plan> {
        let size = Size::new(Precision::F32, points);
        let isas = [Isa::Plain, Isa::Avx2];
        alternatives(size, &isas, &Space::new(size, &isas, &Tuning::default()))
    }

    #[test]
    fn only_a_size_without_vector_codelets_is_tried_as_a_convolution() {
        for plan in [
            Plan::Dense(Isa::Avx2),
            Plan::Rader,
            Plan::Bluestein(256),
            Plan::Bluestein(288),
        ] {
            assert!(alternatives_at(127).contains(&plan), "{plan:?}");
        }
        assert!(!alternatives_at(34).contains(&Plan::Rader));
        assert!(alternatives_at(34).contains(&Plan::Bluestein(72)));
        assert!(matches!(
            alternatives_at(960)[..],
            [Plan::Passes(_), Plan::Passes(_)]
        ));
    }

    #[test]
    fn every_plan_that_is_tried_computes_the_same() {
        let isas = kernel::isas();
        let settings = Settings {
            trials: 24,
            entropy: false,
            ..Settings::default()
        };

        for precision in Precision::ALL {
            for points in [1, 2, 6, 16, 17, 30, 64, 127, 243, 400, 1009, 2520, 16384] {
                let size = Size { precision, points };
                let space = Space::new(size, &isas, &Tuning::default());
                let mut plans = alternatives(size, &isas, &space);
                for trial in search::search(&space, &settings, |_| Some(1.0)) {
                    plans.push(Plan::Passes(trial.design));
                }

                let stopwatch = Stopwatch::new(size).unwrap();
                for plan in plans {
                    let kernel = Kernel::native(size, &plan).unwrap();
                    assert!(stopwatch.agrees(&kernel), "{size}: {plan:?}");
                }
            }
        }
    }
}
