//! Arrays that the function changes beside its result, which an adapter would leave as they are.
//!
//! The user must allow that with a hint. One is offered only for an array that plainly holds intermediate
//! results, and not for a second result.

use super::{Hypothesis, Inference, recogniser};
use crate::analysis::{self, Assumptions};
use crate::harness::experiment;
use crate::operator::samples::{Samples, distance, levels, scaled};
use crate::spec::Interface;
use facc_core::hint::{Claim, Hint};
use facc_core::reason::Reason;

/// Scratch in a parameter needs a hint, and a hint needs scratch.
pub(super) fn check(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    hints: &[&Hint],
) -> Result<(), Reason> {
    let interface = &hypothesis.interface;
    let function = &inference.candidate.signature.name;

    let mut missing = Vec::new();
    for (index, array) in interface.passed() {
        let hint = Hint::new(function, Claim::Scratch, interface.port(index).subject());
        if hints.contains(&&hint) {
            // The hint may be about calls that this hypothesis does not cover.
            let may_be_scratch = inference.candidate.effects.inputs[array.port].written
                && (!interface.output.uses(index) || interface.is_real() && interface.is_grid())
                && hypothesis.has_others();
            if !has_scratch_named(interface, &hint.subject) && !may_be_scratch {
                return Err(contradiction(hint, interface, index));
            }
        } else if array.scratch && !inference.spare.contains(&array.port) {
            if !is_intermediate(inference, hypothesis, index)? {
                return Err(Reason::SecondResult(hint.subject));
            }
            missing.push(hint);
        }
    }

    if !missing.is_empty() {
        return Err(Reason::Scratch(missing));
    }
    Ok(())
}

/// Keeps only the modes that write to no array but their output, or to one that a hint names. Tells whether there
/// are any, and changes nothing if not.
pub(super) fn keep_clean_modes(
    inference: &mut Inference,
    hypothesis: &mut Hypothesis,
    hints: &[&Hint],
) -> Result<bool, Reason> {
    let function = &inference.candidate.signature.name;
    let mut clean = hypothesis.clone();
    for (index, array) in clean.interface.arrays.iter_mut().enumerate() {
        let subject = hypothesis.interface.port(index).subject();
        let is_hinted = hints.contains(&&Hint::new(function, Claim::Scratch, subject));
        array.scratch &= is_hinted || array.spills || inference.spare.contains(&array.port);
    }

    for mode in std::mem::take(&mut clean.modes) {
        let test_case = inference.test_case(&clean, &mode, clean.shape(), 71);
        if inference.measure(&[test_case])?.is_ok() {
            clean.modes.push(mode);
        } else {
            clean.others.push(mode.recipe);
        }
    }

    if clean.modes.is_empty() {
        return Ok(false);
    }
    *hypothesis = clean;
    Ok(true)
}

/// Members of two structs may have the same name, and one hint is then for both.
fn has_scratch_named(interface: &Interface, name: &str) -> bool {
    let mut arrays = interface.passed();
    arrays.any(|(index, array)| array.scratch && interface.port(index).subject() == name)
}

fn contradiction(hint: Hint, interface: &Interface, array: usize) -> Reason {
    let role = if interface.output.uses(array) {
        "it holds the result"
    } else {
        "the function never writes to it"
    };
    Reason::Contradicts(hint, format!("is contradicted by the experiments: {role}"))
}

/// Whether the result is computed through the array, and what stays there is no result of its own.
fn is_intermediate(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    array: usize,
) -> Result<bool, Reason> {
    let interface = &hypothesis.interface;
    if interface.arrays[array].spills {
        return Ok(true);
    }
    if !interface.allocates() && !flows_into_output(inference, interface, array) {
        return Ok(false);
    }

    // Passes that alternate between two arrays leave a copy of the result at every other size.
    let mut sizes = vec![hypothesis.points];
    let properties = recogniser::properties(&hypothesis.modes[0].operator, interface);
    if hypothesis.second.is_some() && !properties.has_measured_weights {
        sizes.push(2 * hypothesis.points);
    }
    for points in sizes {
        if leaves_no_result(inference, hypothesis, array, points)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the code can carry a value from the array to the output.
fn flows_into_output(inference: &Inference, interface: &Interface, array: usize) -> bool {
    let candidate = inference.candidate;
    let assumptions = Assumptions {
        marked: Some(interface.arrays[array].port),
        ..candidate.assumptions.clone()
    };
    let effects = analysis::analyse(&inference.sources.uses, candidate.callee.id, &assumptions);

    let mut lanes = interface.output.lanes();
    lanes.any(|lane| effects.inputs[interface.arrays[lane.array].port].takes_marked)
}

/// Whether what a call leaves in the array is neither a copy of its result, nor computed from the array's own
/// contents. NaN shows the second.
fn leaves_no_result(
    inference: &mut Inference,
    hypothesis: &Hypothesis,
    array: usize,
    points: usize,
) -> Result<bool, Reason> {
    let interface = &hypothesis.interface;
    let noise = inference.test_case(
        hypothesis,
        &hypothesis.modes[0],
        interface.plain(points),
        70,
    );
    let mut test_cases = [noise.clone(), noise];
    test_cases[1].poison = true;
    let [Ok(plain), Ok(poisoned)] = &experiment::run_cases(inference.probe, &test_cases)?[..]
    else {
        return Ok(false);
    };

    let scalar = interface.arrays[array].scalar;
    let left = experiment::decode(scalar, &plain.observation.buffers[array]);
    let left_of_nan = experiment::decode(scalar, &poisoned.observation.buffers[array]);
    let takes_own_contents = left_of_nan.iter().all(|number| number.is_nan());
    Ok(!takes_own_contents && !is_copy(&left, &plain.output))
}

/// Whether the two have the same numbers, but for their order, their signs and a scale.
fn is_copy(left: &[f64], result: &[f64]) -> bool {
    distance(&sorted_magnitudes(result), &sorted_magnitudes(left)).0 <= 1e-3
}

/// In units of their RMS.
fn sorted_magnitudes(numbers: &[f64]) -> Samples {
    let mut magnitudes: Samples = numbers.iter().map(|number| number.abs()).collect();
    magnitudes.sort_by(f64::total_cmp);
    scaled(&magnitudes, 1.0 / levels(numbers).0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_may_be_reordered_negated_and_scaled() {
        let result = [1.0, -2.0, 3.0, 5.0];
        assert!(is_copy(&[10.0, 4.0, -2.0, 6.0], &result));
        assert!(!is_copy(&[1.0, -2.0, 3.0, 5.1], &result));
        assert!(!is_copy(&[1.0, -2.0], &result));
    }
}
