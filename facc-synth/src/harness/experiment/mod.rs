//! Calls a function whose interface is known with a chosen signal, and reads back what it did.
//!
//! A [`TestCase`] writes its calls into a [`Script`], the probe runs them, and an [`Outcome`] is read out
//! of the memory that they leave.

mod call;
mod memory;
mod outcome;
mod script;
mod signal;
mod test_case;
#[cfg(test)]
mod tests;

pub(crate) use call::CallLayout;
pub(crate) use memory::{decode, encode, garbage, read, row_starts};
pub(crate) use outcome::Outcome;
pub(crate) use script::Script;
pub(crate) use signal::{impulse, noise};
pub(crate) use test_case::{Look, Placement, TestCase};

use super::probe::{Call, Entry, Peeked, Probe, Reply};
use crate::operator::Shape;
use crate::spec::{ExampleCall, Recipe};
use facc_core::reason::{Failure, Reason};
use outcome::Finished;

/// The most steps that a [`Step::Plain`] may take.
const PLAIN_BUDGET: u64 = 10_000_000;

/// One step of a sequence.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "nearly all steps are test cases")]
pub(crate) enum Step<'a> {
    TestCase(TestCase<'a>),
    /// A call with no arguments, whose result is of no interest.
    Plain(Entry),
}

type Outcomes = Vec<Result<Outcome, Failure>>;

/// Whether `next` can run in the same process as `first`. A setup that writes to globals needs its own.
fn can_follow(first: &TestCase, next: &TestCase) -> bool {
    let mut script = Script::default();
    script.prepare(&first.mode.recipe, &first.shape, 0);
    !next.mode.recipe.global || script.has_made(&next.mode.recipe, &next.shape)
}

/// Runs the test cases in as few processes as they allow. Those after a fatal failure in their process
/// share that failure.
pub(crate) fn run_cases(probe: &mut Probe, test_cases: &[TestCase]) -> Result<Outcomes, Reason> {
    let mut outcomes = Vec::new();
    for group in test_cases.chunk_by(can_follow) {
        let mut script = Script::default();
        let mut written = Vec::new();
        for test_case in group {
            written.push((test_case, test_case.write(&mut script)));
        }
        outcomes.extend(run_script(probe, &script, &written)?);
    }
    Ok(outcomes)
}

/// Runs the steps in one process, with a result for each [`Step::TestCase`].
pub(crate) fn run_sequence(probe: &mut Probe, steps: &[Step]) -> Result<Outcomes, Reason> {
    let mut script = Script::default();
    let mut written = Vec::new();
    for step in steps {
        match step {
            Step::Plain(entry) => script
                .calls
                .push(Call::new(*entry, Vec::new(), PLAIN_BUDGET)),
            Step::TestCase(test_case) => written.push((test_case, test_case.write(&mut script))),
        }
    }
    run_script(probe, &script, &written)
}

/// A constructor that answers null has refused the size.
fn was_refused(reply: &Reply, layout: &CallLayout) -> bool {
    for constructor in &layout.constructors {
        if let Some(made) = reply.observations.get(*constructor)
            && made.result == 0
        {
            return true;
        }
    }
    false
}

fn run_script(
    probe: &mut Probe,
    script: &Script,
    written: &[(&TestCase, CallLayout)],
) -> Result<Outcomes, Reason> {
    let mut reply = probe.run(&script.calls)?;

    let mut outcomes = Vec::new();
    for (test_case, layout) in written {
        if was_refused(&reply, layout) {
            outcomes.push(Err(Failure::Returns));
            continue;
        }
        let Some(observation) = reply.observations.get_mut(layout.call) else {
            outcomes.push(Err(reply.failure.unwrap_or(Failure::Crashes)));
            continue;
        };

        let finished = Finished {
            test_case,
            call: &script.calls[layout.call],
            layout,
            observation: std::mem::take(observation),
        };
        outcomes.push(Ok(finished.outcome()));
    }
    Ok(outcomes)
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
    let mut looking = Call::bare(Entry::Nothing);
    for look in looks {
        looking.peeks.push(look.peek(&mut script, recipe));
    }
    script.calls.push(looking);

    let mut reply = probe.run(&script.calls)?;
    match reply.observations.pop() {
        Some(observation) if reply.failure.is_none() => Ok(observation.peeks),
        _ => Ok(Vec::new()),
    }
}

/// Runs the user's example, and tells whether it gets to this call.
pub(crate) fn run_example(
    probe: &mut Probe,
    call: ExampleCall,
) -> Result<Result<bool, Failure>, Reason> {
    let reply = probe.run(&[script::example_call(call)])?;
    Ok(match reply.observations.first() {
        Some(observation) => Ok(observation.result != 0),
        None => Err(reply.failure.unwrap_or(Failure::Crashes)),
    })
}
