//! Tests the functions that keep state between calls, in globals or in their plans.
//!
//! An adapter writes to neither. So [`sharers`] requires that the state is private, and the experiments here
//! that nothing left in it matters to a later call: the last call of a sequence must do exactly what it does
//! in a fresh process.

mod calls;
mod leftovers;
mod sharers;

pub(crate) use leftovers::{Scratch, check_leftovers, other_flags};
pub(crate) use sharers::sharers;

use crate::harness::experiment::{self, Outcome, Step, TestCase};
use crate::harness::probe::{Entry, Probe};
use crate::ir::FunctionId;
use crate::spec::{Mode, Returns, Spec};
use calls::Function;
use facc_core::reason::{Failure, Reason};

/// The most pairs of modes of two functions that are given the same plan.
const MOST_PAIRS: usize = 8;

/// All that the caller of a function sees.
#[derive(PartialEq)]
struct Effect {
    fault: Option<Failure>,
    status: Option<i64>,
    buffers: Vec<Vec<u8>>,
    output_bits: Vec<u64>,
}

/// Some earlier calls, and what it means if they change a later one.
struct Past<'a> {
    steps: Vec<Step<'a>>,
    complaint: &'static str,
}

impl<'a> Past<'a> {
    fn new(steps: Vec<Step<'a>>, complaint: &'static str) -> Past<'a> {
        Past { steps, complaint }
    }
}

/// Checks that no earlier calls of a function, or of those that share its globals, change a later call.
pub(crate) fn check_history(
    probe: &mut Probe,
    (id, spec): (FunctionId, &Spec),
    transforms: &[(FunctionId, &Spec)],
    resetters: &[FunctionId],
) -> Result<(), Reason> {
    let function = Function { id, spec };
    let own = function.admitted_calls();
    let usual = &own[0];
    let unusual_modes = function.unusual_modes();
    let unusual = calls::unusual_calls(probe, usual, &unusual_modes)?;

    // The calls that an adapter would take, and those that would still go to an original.
    let mut admitted = own.clone();
    let mut refused = function.refused_calls();
    refused.extend_from_slice(&unusual);
    refused.extend(function.displaced_calls(probe)?);
    for &(id, spec) in transforms {
        admitted.extend(Function { id, spec }.admitted_calls());
        refused.extend(Function { id, spec }.refused_calls());
        refused.extend(Function { id, spec }.displaced_calls(probe)?);
    }

    if !unusual.is_empty() && minds_unusual_calls(probe, usual, &unusual)? {
        return Err(Reason::History(
            "a call with other flags changes its later results",
        ));
    }

    let resets: Vec<Step> = resetters
        .iter()
        .map(|id| Step::Plain(Entry::Function(*id)))
        .collect();
    let mut pasts = pasts(&own, &resets);
    if !transforms.is_empty() {
        let complaint = "a transform that shares its state changes its result";
        pasts.push(Past::new(steps(&admitted), complaint));
    }
    for test_case in admitted.iter().chain(&refused) {
        check_after_each(probe, &pasts, test_case)?;
    }

    if !spec.modes[0].recipe.is_fixed() && minds_many_sizes(probe, function, usual)? {
        return Err(Reason::History(
            "calls at many other sizes change its result",
        ));
    }
    if !spec.modes[0].recipe.is_fixed() && minds_size_before(probe, function, &own)? {
        return Err(Reason::History(
            "the size of the call before changes its result",
        ));
    }
    if !comes_to_rest(probe, &admitted, &resets)? {
        return Err(Reason::History(
            "its state keeps changing, as a counter does",
        ));
    }
    Ok(())
}

/// The pasts that are made of the function's own calls and of resets.
fn pasts<'a>(own: &[TestCase<'a>], resets: &[Step<'a>]) -> Vec<Past<'a>> {
    // An earlier call on NaN leaves NaN wherever it leaves samples.
    let mut on_nan = Vec::new();
    for test_case in own {
        let input = vec![f64::NAN; test_case.input.len()];
        on_nan.push(Step::TestCase(test_case.clone().with(input)));
    }

    let first = on_nan[0].clone();
    let mut pasts = vec![
        Past::new(vec![first.clone()], "the call before changes its result"),
        Past::new(
            on_nan,
            "earlier calls at other sizes or with other flags change its result",
        ),
    ];
    for reset in resets {
        let complaint = "another function changes what it computes";
        pasts.push(Past::new(vec![reset.clone()], complaint));
        pasts.push(Past::new(vec![first.clone(), reset.clone()], complaint));
    }
    pasts
}

fn check_after_each(probe: &mut Probe, pasts: &[Past], test_case: &TestCase) -> Result<(), Reason> {
    let fresh = effect_after(probe, &[], test_case)?;
    for past in pasts {
        if effect_after(probe, &past.steps, test_case)? != fresh {
            return Err(Reason::History(past.complaint));
        }
    }
    Ok(())
}

/// Whether calls that no guard admits change a later result, as one does that sets an option.
fn minds_unusual_calls(
    probe: &mut Probe,
    usual: &TestCase,
    unusual: &[TestCase],
) -> Result<bool, Reason> {
    let mut past = vec![Step::TestCase(usual.clone())];
    past.extend(steps(unusual));
    Ok(calls::all_return(probe, &past)? && is_changed_by(probe, &past, usual)?)
}

/// Whether calls at many other sizes change the result of one at a new size, as they do when they fill a cache
/// that then refuses. The longest run of them that the function survives is used.
fn minds_many_sizes(
    probe: &mut Probe,
    function: Function,
    usual: &TestCase,
) -> Result<bool, Reason> {
    for mut sizes in function.many_sizes() {
        sizes.remove(&usual.shape.points);
        let past = function.steps_at(&sizes);
        if calls::all_return(probe, &past)? {
            return is_changed_by(probe, &past, usual);
        }
    }
    Ok(false)
}

/// Whether a call at any one small size or power of two changes the next call, be it the first in the process or not.
fn minds_size_before(
    probe: &mut Probe,
    function: Function,
    own: &[TestCase],
) -> Result<bool, Reason> {
    // These are an ordinary size and the smallest.
    let later = &own[..own.len().min(2)];
    let fresh = effects(probe, &steps(later))?;

    let mut sequence = steps(later);
    for earlier in function.brief_calls() {
        let pair = [earlier, Step::TestCase(later[0].clone())];
        let after = effects(probe, &pair)?;
        // A call that does not return, or that has damaged memory, is no past.
        let Ok(Effect { fault, .. }) = after[0] else {
            continue;
        };
        if matches!(fault, Some(Failure::Crashes | Failure::Strays)) {
            continue;
        }
        if after.get(1) != fresh.first() {
            return Ok(true);
        }
        for test_case in later {
            sequence.extend([pair[0].clone(), Step::TestCase(test_case.clone())]);
        }
    }

    let all = effects(probe, &sequence)?;
    let repeated = all.iter().skip(later.len() + 1).step_by(2);
    let mut compared = repeated.zip(fresh.iter().cycle());
    Ok(compared.any(|(now, first)| now.is_ok() && now != first))
}

/// Whether the state is the same in the second and third of three rounds of the same calls. A counter may
/// change a result only after any number of calls, but it never lets the state come to rest.
fn comes_to_rest(
    probe: &mut Probe,
    test_cases: &[TestCase],
    resets: &[Step],
) -> Result<bool, Reason> {
    let round = [&steps(test_cases), resets].concat();

    let mut digests = Vec::new();
    for outcome in experiment::run_sequence(probe, &[&round[..]; 3].concat())? {
        match outcome {
            Ok(outcome) => digests.push(outcome.observation.digest),
            Err(_) => return Ok(false),
        }
    }

    let (second, third) = digests[test_cases.len()..].split_at(test_cases.len());
    Ok(second == third)
}

/// An adapter leaves no samples in a plan, so no transform that can be given the same plan may read them.
///
/// `is_vouched` tells whether the user's hints call all that the function leaves there scratch.
pub(crate) fn check_sharing(
    probe: &mut Probe,
    (id, spec): (FunctionId, &Spec),
    others: &[(FunctionId, &Spec)],
    is_vouched: bool,
) -> Result<(), Reason> {
    let writer = Function { id, spec };
    for &(id, spec) in others {
        if reads_leftovers(probe, writer, Function { id, spec }, is_vouched)? {
            return Err(Reason::History(
                "what it leaves in its plan changes the result of a later call",
            ));
        }
    }
    Ok(())
}

/// Whether a call of `writer` changes the next call of `reader` on the same plan.
fn reads_leftovers(
    probe: &mut Probe,
    writer: Function,
    reader: Function,
    is_vouched: bool,
) -> Result<bool, Reason> {
    let mut sizes = writer.spec.domain.sizes.iter();
    let Some(&points) =
        sizes.find(|points| **points >= 32 && reader.spec.domain.sizes.contains(points))
    else {
        return Ok(false);
    };

    let unusual_modes = reader.unusual_modes();
    for (writing, reading) in with_same_setup(writer.spec, reader.spec) {
        let past = [Step::TestCase(writer.call(writing, points, calls::SEED))];
        let usual = reader.call(reading, points, calls::SEED + 1);

        // A flag that is left to the original may ask for what the last call left.
        let mut later = Vec::new();
        if std::ptr::eq(reading, &reader.spec.modes[0]) && !writer.spec.scratch_roots.is_empty() {
            for call in calls::unusual_calls(probe, &usual, &unusual_modes)? {
                // With a size of zero, a function may take its scratch for its tables and crash. That does not refute
                // a hint, since no working program makes such a call.
                if !is_vouched || !breaks_after(probe, &past, &call)? {
                    later.push(call);
                }
            }
        }
        for placement in reader.other_placements() {
            later.push(TestCase {
                placement,
                ..usual.clone()
            });
        }
        later.push(usual);

        for test_case in &later {
            if is_changed_by(probe, &past, test_case)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Pairs of modes, one of each spec, that can be given the same plan.
fn with_same_setup<'s>(first: &'s Spec, second: &'s Spec) -> Vec<(&'s Mode, &'s Mode)> {
    let mut pairs = Vec::new();
    for a in &first.modes {
        for b in &second.modes {
            if a.recipe.setup == b.recipe.setup && !a.recipe.setup.is_empty() {
                pairs.push((a, b));
            }
        }
    }
    pairs.truncate(MOST_PAIRS);
    pairs
}

fn steps<'a>(test_cases: &[TestCase<'a>]) -> Vec<Step<'a>> {
    test_cases.iter().cloned().map(Step::TestCase).collect()
}

/// Whether a call does something else after `past` than in a fresh process.
fn is_changed_by(probe: &mut Probe, past: &[Step], test_case: &TestCase) -> Result<bool, Reason> {
    Ok(effect_after(probe, past, test_case)? != effect_after(probe, &[], test_case)?)
}

/// Whether a call crashes, or takes far longer than any transform of its size.
fn breaks_after(probe: &mut Probe, past: &[Step], test_case: &TestCase) -> Result<bool, Reason> {
    let failure = match effect_after(probe, past, test_case)? {
        Ok(effect) => effect.fault,
        Err(failure) => Some(failure),
    };
    Ok(matches!(failure, Some(Failure::Crashes | Failure::Hangs)))
}

fn effect_after(
    probe: &mut Probe,
    past: &[Step],
    test_case: &TestCase,
) -> Result<Result<Effect, Failure>, Reason> {
    let mut sequence = past.to_vec();
    sequence.push(Step::TestCase(test_case.clone()));
    Ok(match experiment::run_sequence(probe, &sequence)?.pop() {
        Some(Ok(outcome)) => Ok(effect_of(test_case, outcome)),
        Some(Err(failure)) => Err(failure),
        None => Err(Failure::Crashes),
    })
}

/// What each call does of a sequence that has only test cases.
fn effects(probe: &mut Probe, sequence: &[Step]) -> Result<Vec<Result<Effect, Failure>>, Reason> {
    let outcomes = experiment::run_sequence(probe, sequence)?;
    let mut all = Vec::new();
    for (step, outcome) in sequence.iter().zip(outcomes) {
        if let Step::TestCase(test_case) = step {
            all.push(outcome.map(|outcome| effect_of(test_case, outcome)));
        }
    }
    Ok(all)
}

fn effect_of(test_case: &TestCase, outcome: Outcome) -> Effect {
    // A pointer may differ from one process to the next, and so may the structs that hold them.
    let result = outcome.observation.result;
    let is_status =
        matches!(test_case.mode.returns, Returns::Number(_)) && result.unsigned_abs() < 1 << 32;
    let mut buffers = outcome.observation.buffers;
    buffers.truncate(test_case.interface.passed().count());

    Effect {
        fault: outcome.fault,
        status: is_status.then_some(result),
        buffers,
        output_bits: bytemuck::cast_slice(&outcome.output).to_vec(),
    }
}
