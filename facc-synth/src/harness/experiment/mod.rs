//! Calls a function whose layout is known with a chosen signal, and reads back what it did.

mod memory;
mod reference;
mod relatives;
mod script;
mod signal;
mod test_case;

pub(crate) use memory::{decode, encode, garbage, read, row_starts};
pub(crate) use reference::{
    Extent, ROUNDING, apply, conjugate, error, expected, last_bits, real_bins,
};
pub(crate) use relatives::{Spectrum, turned, weighed};
pub(crate) use script::{Layout as CallLayout, Script};
pub(crate) use signal::{Samples, distance, impulse, levels, noise, scaled};
pub(crate) use test_case::{Look, Outcome, Placement, TestCase};

use super::probe::{Call, Entry, Peeked, Probe};
use crate::spec::{Recipe, Shape};
use facc_core::reason::{Failure, Reason};

/// One step of a sequence.
#[derive(Clone)]
pub(crate) enum Step<'a> {
    TestCase(TestCase<'a>),
    /// A call with no arguments, whose result is of no interest.
    Plain(Entry),
}

type Outcomes = Vec<Result<Outcome, Failure>>;

/// Runs the shots in one process, but with a new one for each setup that writes to globals. Those after a
/// fatal failure in their process share it.
pub(crate) fn run_cases(probe: &mut Probe, test_cases: &[TestCase]) -> Result<Outcomes, Reason> {
    let shares = |a: &TestCase, b: &TestCase| {
        let mut script = Script::default();
        script.prepare(&a.mode.recipe, &a.shape, 0);
        !b.mode.recipe.global || script.has_made(&b.mode.recipe, &b.shape)
    };
    let mut outcomes = Vec::new();
    for group in test_cases.chunk_by(shares) {
        let mut script = Script::default();
        let made = group
            .iter()
            .map(|test_case| (test_case, test_case.write(&mut script)))
            .collect();
        outcomes.extend(run_script(probe, &script, made)?);
    }
    Ok(outcomes)
}

/// Runs the steps in one process, with a result for each `Step::TestCase`.
pub(crate) fn run_sequence(probe: &mut Probe, steps: &[Step]) -> Result<Outcomes, Reason> {
    const PLAIN_BUDGET: u64 = 10_000_000;
    let (mut script, mut test_cases) = (Script::default(), Vec::new());
    for step in steps {
        match step {
            Step::Plain(entry) => script
                .calls
                .push(Call::new(*entry, Vec::new(), PLAIN_BUDGET)),
            Step::TestCase(test_case) => test_cases.push((test_case, test_case.write(&mut script))),
        }
    }
    run_script(probe, &script, test_cases)
}

fn run_script(
    probe: &mut Probe,
    script: &Script,
    test_cases: Vec<(&TestCase, CallLayout)>,
) -> Result<Outcomes, Reason> {
    let mut reply = probe.run(&script.calls)?;
    let failure = reply.failure.unwrap_or(Failure::Crashes);
    let outcomes = test_cases.into_iter().map(|(test_case, layout)| {
        // A constructor that answers null has refused the size.
        if layout.constructors.iter().any(|constructor| {
            reply
                .observations
                .get(*constructor)
                .is_some_and(|made| made.result == 0)
        }) {
            return Err(Failure::Returns);
        }
        let observation = reply
            .observations
            .get_mut(layout.call)
            .map(std::mem::take)
            .ok_or(failure)?;
        Ok(test_case.outcome(&script.calls[layout.call], &layout, observation))
    });
    Ok(outcomes.collect())
}

/// Runs a recipe's setup alone, and looks at what it made. Gives nothing if the setup fails.
pub(crate) fn inspect(
    probe: &mut Probe,
    recipe: &Recipe,
    shape: &Shape,
    budget: u64,
    looks: &[Look],
) -> Result<Vec<Peeked>, Reason> {
    let mut script = Script::default();
    script.prepare(recipe, shape, budget);
    let peeks = looks
        .iter()
        .map(|look| look.peek(&mut script, recipe))
        .collect();
    script.calls.push(Call {
        peeks,
        ..Call::bare(Entry::Nothing)
    });
    let mut reply = probe.run(&script.calls)?;
    Ok(reply
        .observations
        .pop()
        .filter(|_| reply.failure.is_none())
        .unwrap_or_default()
        .peeks)
}
