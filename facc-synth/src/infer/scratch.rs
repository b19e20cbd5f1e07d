//! Arrays that the function changes beside its result. They need a hint, which is offered only for one that is
//! plainly the function's working, and not a second result.

use super::{Hypothesis, Inference};
use crate::analysis;
use crate::analysis::Assumptions;
use crate::harness::experiment;
use crate::harness::experiment::TestCase;
use crate::operator::samples;
use facc_core::hint::{Claim, Hint};
use facc_core::reason::Reason;

/// Scratch in a parameter needs a hint, and a hint needs scratch.
pub(super) fn check(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    hints: &[&Hint],
) -> Result<(), Reason> {
    let (interface, mut missing) = (&hypothesis.interface, Vec::new());
    for (index, array) in interface.passed() {
        let hint = Hint::new(
            &inference.candidate.signature.name,
            Claim::Scratch,
            interface.port(index).subject(),
        );
        let is_needed = interface
            .passed()
            .any(|(other, array)| array.scratch && interface.port(other).subject() == hint.subject);
        let is_given = hints.contains(&&hint);
        if is_given && !is_needed {
            let role = if interface.output.uses(index) {
                "it holds the result"
            } else {
                "the function never writes to it"
            };
            return Err(Reason::Contradicts(
                hint,
                format!("is contradicted by the experiments: {role}"),
            ));
        }

        if array.scratch && !is_given && !inference.spare.contains(&array.port) {
            if !is_working(inference, hypothesis, index)? {
                return Err(Reason::SecondResult(hint.subject));
            }
            missing.push(hint);
        }
    }
    if missing.is_empty() {
        Ok(())
    } else {
        Err(Reason::Scratch(missing))
    }
}

/// Whether the result is computed through the array, and what stays there is no transform of its own.
fn is_working(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    array: usize,
) -> Result<bool, Reason> {
    let interface = &hypothesis.interface;
    if interface.arrays[array].spills {
        return Ok(true);
    }
    let given = Assumptions {
        marked: Some(interface.arrays[array].port),
        ..inference.candidate.assumptions.clone()
    };
    let effects = analysis::analyse(
        &inference.sources.uses,
        inference.candidate.callee.id,
        &given,
    );
    if !interface.allocates()
        && !interface
            .output
            .lanes()
            .any(|lane| effects.inputs[interface.arrays[lane.array].port].takes_marked)
    {
        return Ok(false);
    }

    // Passes that alternate between two arrays leave a copy of the result at every other size.
    let doubled = Some(2 * hypothesis.points)
        .filter(|_| hypothesis.second.is_some() && hypothesis.modes[0].dft().window().is_none());
    for points in [hypothesis.points].into_iter().chain(doubled) {
        let noise = inference.test_case(
            hypothesis,
            &hypothesis.modes[0],
            interface.plain(points),
            70,
        );
        let test_cases = [
            noise.clone(),
            TestCase {
                poison: true,
                ..noise
            },
        ];
        let [Ok(plain), Ok(poisoned)] = &experiment::run_cases(inference.probe, &test_cases)?[..]
        else {
            continue;
        };

        let left = |outcome: &experiment::Outcome| {
            experiment::decode(
                interface.arrays[array].scalar,
                &outcome.observation.buffers[array],
            )
        };
        let takes_own_contents = left(poisoned).iter().all(|number| number.is_nan());
        if !takes_own_contents && !is_copy(&left(plain), &plain.output) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the two have the same numbers, but for their order, their signs and a scale.
fn is_copy(left: &[f64], result: &[f64]) -> bool {
    let sorted = |numbers: &[f64]| {
        let mut sizes: Vec<f64> = numbers.iter().map(|number| number.abs()).collect();
        sizes.sort_by(f64::total_cmp);
        samples::scaled(&sizes, 1.0 / samples::levels(numbers).0)
    };
    samples::distance(&sorted(result), &sorted(left)).0 <= 1e-3
}
