//! Fills the transform database: finds the best plans for a size, and races them for the entry.

use crate::measure::kernel::{self, Kernel};
use crate::measure::size::Size;
use crate::measure::timing;
use crate::tune::search::{self, Settings};
use crate::tune::space::Space;
use crate::tune::stopwatch::Stopwatch;
use anyhow::{Context, Result, ensure};
use facc_kernels::{Choice, Isa, Plan, Transform, Tuning, feasible};
use std::collections::BTreeMap;

/// How many plans meet the default one in the final.
const FINALISTS: usize = 8;
/// A plan that gains less on the default one may only have been lucky.
const LEAST_GAIN: f64 = 1.02;
/// What the runtime adds to a back end, and FACC's own kernels do without: a pass that checks the samples,
/// as a factor, and the nanoseconds to find the plan and the scratch.
const HANDICAP: (f64, f64) = (1.1, 20.0);

/// `rival` is the name of the linked back end, if it is to compete. `on_trial` is called after each trial.
pub fn measure(
    size: Size,
    tuning: &Tuning,
    settings: &Settings,
    rival: Option<&str>,
    on_trial: impl Fn() + Sync,
) -> Result<Transform> {
    let (watch, isas) = (Stopwatch::new(size)?, kernel::isas());
    let space = Space::new(size, &isas, tuning);
    let trial = |plan: &Plan| watch.trial(plan).inspect(|_| on_trial());
    let searched = search::search(&space, settings, |passes| {
        trial(&Plan::Passes(passes.clone()))
    });
    let mut trials: Vec<_> = searched
        .into_iter()
        .map(|(passes, ratio)| (Plan::Passes(passes), ratio))
        .collect();
    trials.extend(
        alternatives(size, &isas, &space)
            .into_iter()
            .filter_map(|it| trial(&it).map(|ratio| (it, ratio))),
    );
    trials.retain(|(plan, _)| space.canonical(plan) != space.canonical(&watch.default));
    trials.sort_by(|a, b| a.1.total_cmp(&b.1));

    let (finalists, default) = (search::best(&trials, FINALISTS), &watch.default);
    for plan in &finalists {
        ensure!(
            Kernel::native(size, plan).is_none_or(|kernel| watch.agrees(&kernel)),
            "at {size}, {plan:?} and {default:?} give different results\nhelp: this is a bug in FACC; please report it"
        );
    }
    let (name, rival) = rival
        .and_then(|name| Some((name, Kernel::of_back_end(size)?)))
        .unzip();
    let times = watch.finals(&finalists, rival.as_ref());
    let times = times
        .with_context(|| format!("there is no memory to race {size}\nhelp: tune smaller sizes"))?;
    let timed = finalists
        .into_iter()
        .zip(times[1..].iter().copied())
        .collect();
    Ok(judge(
        (watch.default, times[0]),
        timed,
        name.zip(times.last().copied()),
    ))
}

/// The plans that lie outside the search, and for each instruction set the estimate from the measured codelets.
fn alternatives(size: Size, isas: &[Isa], space: &Space) -> Vec<Plan> {
    let mut plans: Vec<Plan> = space
        .estimates()
        .map(|plan| space.canonical(plan))
        .collect();
    // A convolution rounds more, so it does not compete with vector codelets.
    let is_vector = |plan: &Plan| matches!(plan, Plan::Passes(passes) if passes.isa != Isa::Plain);
    if !plans
        .iter()
        .any(|plan| is_vector(plan) || matches!(plan, Plan::Whole(_)))
    {
        let least = 2 * size.points - 1;
        let lengths = [1, 3, 5, 7, 9, 11, 13, 15, 21, 25, 27]
            .map(|odd| odd * least.div_ceil(odd).next_power_of_two());
        plans.extend(lengths.map(|length| Plan::Bluestein(length as u32)));
        plans.push(Plan::Rader);
    }
    plans.extend(
        isas.iter()
            .flat_map(|isa| [Plan::Whole(*isa), Plan::Dense(*isa)]),
    );
    plans.retain(|plan| feasible(plan, size.points, size.precision).is_ok());
    plans.sort();
    plans.dedup();
    plans
}

/// The entry for the nanoseconds of a final.
fn judge(default: (Plan, f64), others: Vec<(Plan, f64)>, rival: Option<(&str, f64)>) -> Transform {
    let estimated = default.1;
    let gaining = others
        .into_iter()
        .filter(|(_, time)| time * LEAST_GAIN < estimated);
    let (plan, tuned) = gaining
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap_or(default);
    let choice = match rival {
        Some((name, time)) if HANDICAP.0 * time + HANDICAP.1 < tuned => {
            Choice::BackEnd(name.into())
        }
        _ => Choice::Native(plan),
    };
    let times = [("estimated", estimated), ("tuned", tuned)]
        .into_iter()
        .chain(rival);
    Transform {
        choice,
        times: BTreeMap::from_iter(times.map(|(name, time)| (name.into(), timing::rounded(time)))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use facc_kernels::Precision;

    #[test]
    fn the_default_plan_stays_unless_it_is_clearly_beaten() {
        let (default, other) = (Plan::Rader, Plan::Bluestein(256));
        let entry = |time: f64, rival: f64| {
            let others = vec![(Plan::Bluestein(320), 2000.0), (other.clone(), time)];
            let Transform { choice, times } =
                judge((default.clone(), 1000.0), others, Some(("rustfft", rival)));
            assert_eq!(
                (times["estimated"], times["rustfft"]),
                (1000.0, rival as f32)
            );
            (choice, times["tuned"])
        };
        assert_eq!(
            entry(1100.0, 5000.0),
            (Choice::Native(default.clone()), 1000.0)
        );
        assert_eq!(
            entry(990.0, 950.0),
            (Choice::Native(default.clone()), 1000.0)
        );
        assert_eq!(entry(800.0, 750.0), (Choice::Native(other.clone()), 800.0));
        assert_eq!(
            entry(800.0, 600.0),
            (Choice::BackEnd("rustfft".into()), 800.0)
        );
    }

    #[test]
    fn only_a_size_without_vector_codelets_is_tried_as_a_convolution() {
        let plans = |points: usize| {
            let (size, isas) = (
                Size {
                    precision: Precision::F32,
                    points,
                },
                [Isa::Plain, Isa::Avx2],
            );
            alternatives(size, &isas, &Space::new(size, &isas, &Tuning::default()))
        };
        for plan in [
            Plan::Dense(Isa::Avx2),
            Plan::Rader,
            Plan::Bluestein(256),
            Plan::Bluestein(288),
        ] {
            assert!(plans(127).contains(&plan), "{plan:?}");
        }
        assert!(!plans(34).contains(&Plan::Rader) && plans(34).contains(&Plan::Bluestein(72)));
        assert!(matches!(plans(960)[..], [Plan::Passes(_), Plan::Passes(_)]));
    }

    #[test]
    fn every_plan_that_is_tried_computes_the_same() {
        let (isas, settings) = (
            kernel::isas(),
            Settings {
                trials: 24,
                entropy: false,
                ..Settings::default()
            },
        );
        for precision in Precision::ALL {
            for points in [1, 2, 6, 16, 17, 30, 64, 127, 243, 400, 1009, 2520, 16384] {
                let size = Size { precision, points };
                let (watch, space) = (
                    Stopwatch::new(size).unwrap(),
                    Space::new(size, &isas, &Tuning::default()),
                );
                let searched = search::search(&space, &settings, |_| Some(1.0));
                let searched = searched.into_iter().map(|(passes, _)| Plan::Passes(passes));
                for plan in searched.chain(alternatives(size, &isas, &space)) {
                    assert!(
                        Kernel::native(size, &plan).is_some_and(|it| watch.agrees(&it)),
                        "{size}: {plan:?}"
                    );
                }
            }
        }
    }
}
