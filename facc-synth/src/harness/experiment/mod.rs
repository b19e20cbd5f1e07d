//! Calls a function whose layout is known with a chosen signal, and reads back what it did.

mod memory;
mod reference;
mod relatives;
mod script;
mod shot;
mod signal;

pub(crate) use memory::{decode, encode, garbage, read, row_starts};
pub(crate) use reference::{
    Extent, ROUNDING, apply, conjugate, error, expected, last_bits, real_bins,
};
pub(crate) use relatives::{Spectrum, turned, weighed};
pub(crate) use script::{Layout as CallLayout, Script};
pub(crate) use shot::{Look, Placement, Reading, Shot};
pub(crate) use signal::{Samples, distance, impulse, levels, noise, scaled};

use super::probe::{Call, Entry, Peeked, Probe};
use crate::spec::{Recipe, Shape};
use facc_core::reason::{Failure, Reason};

/// One step of a sequence.
#[derive(Clone)]
pub(crate) enum Step<'a> {
    Shot(Shot<'a>),
    /// A call with no arguments, whose result is of no interest.
    Plain(Entry),
}

type Readings = Vec<Result<Reading, Failure>>;

/// Runs the shots in one process, but with a new one for each setup that writes to globals. Those after a
/// fatal failure in their process share it.
pub(crate) fn fire(probe: &mut Probe, shots: &[Shot]) -> Result<Readings, Reason> {
    let shares = |a: &Shot, b: &Shot| {
        let mut script = Script::default();
        script.prepare(&a.mode.recipe, &a.shape, 0);
        !b.mode.recipe.global || script.has_made(&b.mode.recipe, &b.shape)
    };
    let mut readings = Vec::new();
    for group in shots.chunk_by(shares) {
        let mut script = Script::default();
        let made = group
            .iter()
            .map(|shot| (shot, shot.write(&mut script)))
            .collect();
        readings.extend(run(probe, &script, made)?);
    }
    Ok(readings)
}

/// Runs the steps in one process, with a result for each `Step::Shot`.
pub(crate) fn perform(probe: &mut Probe, steps: &[Step]) -> Result<Readings, Reason> {
    const PLAIN_BUDGET: u64 = 10_000_000;
    let (mut script, mut shots) = (Script::default(), Vec::new());
    for step in steps {
        match step {
            Step::Plain(entry) => script
                .calls
                .push(Call::new(*entry, Vec::new(), PLAIN_BUDGET)),
            Step::Shot(shot) => shots.push((shot, shot.write(&mut script))),
        }
    }
    run(probe, &script, shots)
}

fn run(
    probe: &mut Probe,
    script: &Script,
    shots: Vec<(&Shot, CallLayout)>,
) -> Result<Readings, Reason> {
    let mut outcome = probe.run(&script.calls)?;
    let failure = outcome.failure.unwrap_or(Failure::Crashes);
    let readings = shots.into_iter().map(|(shot, layout)| {
        // A constructor that answers null has refused the size.
        if layout.makers.iter().any(|maker| {
            outcome
                .observations
                .get(*maker)
                .is_some_and(|made| made.result == 0)
        }) {
            return Err(Failure::Returns);
        }
        let observation = outcome
            .observations
            .get_mut(layout.call)
            .map(std::mem::take)
            .ok_or(failure)?;
        Ok(shot.reading(&script.calls[layout.call], &layout, observation))
    });
    Ok(readings.collect())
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
    let mut outcome = probe.run(&script.calls)?;
    Ok(outcome
        .observations
        .pop()
        .filter(|_| outcome.failure.is_none())
        .unwrap_or_default()
        .peeks)
}
