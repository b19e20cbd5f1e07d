//! Runs calls through the originals and through the adapters, and judges the difference.

use super::{Case, Route};
use crate::harness::experiment::{self, Outcome, TestCase};
use crate::harness::probe::{Entry, Probe};
use crate::operator::samples::distance;
use crate::spec::Domain;
use facc_core::reason::{Failure, Reason};
use std::collections::BTreeMap;

/// No difference beyond this is rounding.
const MOST_ERROR: f64 = 1e-3;
/// Rounding to the nearest is as close as an integer can be.
const NEAREST: f64 = 0.55;

/// By length, the largest difference between adapter and original.
pub(super) type Errors = BTreeMap<usize, f64>;

/// How far fixed-point results are from the true one, in steps of the last bit.
#[derive(Default)]
struct LastBits {
    adapter: f64,
    original: f64,
}

/// Runs the cases as one sequence through the originals, and as one through the adapters.
pub(super) fn compare(
    probe: &mut Probe,
    domain: &Domain,
    cases: &[Case],
    errors: &mut Errors,
) -> Result<(), Reason> {
    let mut test_cases: Vec<TestCase> = cases.iter().map(|case| case.0.clone()).collect();
    let originals = experiment::run_cases(probe, &test_cases)?;
    for test_case in &mut test_cases {
        if let Entry::Function(id) = test_case.entry {
            test_case.entry = Entry::Adapter(id);
        }
    }
    let adapters = experiment::run_cases(probe, &test_cases)?;

    let mut on_engine = LastBits::default();
    for (((test_case, route), original), adapter) in cases.iter().zip(originals).zip(adapters) {
        if let Err(what) = check_route(*route, &original, &adapter) {
            return Err(refusal(test_case, &what));
        }
        let (Ok(original), Ok(adapter)) = (original, adapter) else {
            continue;
        };
        if adapter.observation.runs == 0 {
            continue;
        }

        // A fixed-point impulse has so faint a result that its relative error says nothing.
        let (error, _) = distance(&original.output, &adapter.output);
        let is_fixed_point = test_case.interface.is_fixed_point();
        if !(test_case.poison && is_fixed_point) {
            let worst = errors.entry(length(test_case)).or_insert(error);
            *worst = error.max(*worst);
        }

        if is_fixed_point {
            check_last_bits(probe, test_case, &original, &adapter, &mut on_engine)?;
        } else if error > (2.0 * domain.tolerance.at(test_case.shape.points)).min(MOST_ERROR) {
            let what = format!("it differs from the original by {error:.1e}");
            return Err(refusal(test_case, &what));
        }
    }

    if on_engine.adapter > NEAREST.max(on_engine.original) {
        return Err(Reason::Coarser);
    }
    Ok(())
}

fn length(test_case: &TestCase) -> usize {
    test_case.interface.length(test_case.shape.points)
}

fn refusal(test_case: &TestCase, what: &str) -> Reason {
    Reason::Verification(format!("at {} points {what}", length(test_case)))
}

fn fault(outcome: &Result<Outcome, Failure>) -> Option<Failure> {
    match outcome {
        Ok(outcome) => outcome.fault,
        Err(failure) => Some(*failure),
    }
}

/// Checks that both fail alike or not at all, and that the adapter sent the call where it should.
pub(super) fn check_route(
    route: Route,
    original: &Result<Outcome, Failure>,
    adapter: &Result<Outcome, Failure>,
) -> Result<(), String> {
    let is_admitted = matches!(route, Route::BackEnd | Route::Engine);
    match (fault(original), fault(adapter)) {
        (Some(failure), _) if is_admitted => {
            return Err(format!(
                "the original, as it is compiled for the program, {failure}"
            ));
        }
        (expected, Some(failure)) if expected != Some(failure) => {
            return Err(format!("it {failure}"));
        }
        (Some(failure), None) => return Err(format!("only the original {failure}")),
        _ => {}
    }

    let (runs, engine_runs) = match adapter {
        Ok(outcome) => (outcome.observation.runs, outcome.observation.engine_runs),
        Err(_) => (0, 0),
    };
    match route {
        Route::BackEnd if runs == 0 => Err("it did not use the back end".into()),
        Route::Engine if engine_runs == 0 => Err("it did not use the engine".into()),
        Route::Original if runs > 0 => Err("it took a call that was not verified".into()),
        _ => Ok(()),
    }
}

/// Software must round to the nearest integer. An engine cannot, so its worst case over all calls is held
/// against the original's.
fn check_last_bits(
    probe: &mut Probe,
    test_case: &TestCase,
    original: &Outcome,
    adapter: &Outcome,
    on_engine: &mut LastBits,
) -> Result<(), Reason> {
    let operator = &test_case.mode.operator;
    let (input, extent) = (&test_case.input, test_case.extent());
    let (theirs, allowed) = operator.last_bits(probe, input, &original.output, extent)?;
    let (ours, _) = operator.last_bits(probe, input, &adapter.output, extent)?;

    let used_engine = adapter.observation.engine_runs > 0;
    if used_engine {
        on_engine.adapter = ours.max(on_engine.adapter);
        on_engine.original = theirs.max(on_engine.original);
    }

    if (ours > NEAREST && !used_engine) || theirs > allowed {
        let what = format!("it is {ours:.1} steps from the true DFT, and the original {theirs:.1}");
        return Err(refusal(test_case, &what));
    }
    Ok(())
}
