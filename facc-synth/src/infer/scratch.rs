//! Arrays that the function changes beside its result. They need a hint, which is offered only for one that is
//! plainly the function's working, and not a second result.

use super::{Draft, Lab};
use crate::analysis;
use crate::analysis::Assumptions;
use crate::harness::experiment;
use crate::harness::experiment::Shot;
use facc_core::hint::{Claim, Hint};
use facc_core::reason::Reason;

/// Scratch in a parameter needs a hint, and a hint needs scratch.
pub(super) fn check(lab: &mut Lab, draft: &Draft, hints: &[&Hint]) -> Result<(), Reason> {
    let (frame, mut missing) = (&draft.frame, Vec::new());
    for (index, array) in frame.passed() {
        let hint = Hint::new(
            &lab.candidate.signature.name,
            Claim::Scratch,
            frame.port(index).subject(),
        );
        let is_needed = frame
            .passed()
            .any(|(other, array)| array.scratch && frame.port(other).subject() == hint.subject);
        let is_given = hints.contains(&&hint);
        if is_given && !is_needed {
            let role = if frame.output.uses(index) {
                "it holds the result"
            } else {
                "the function never writes to it"
            };
            return Err(Reason::Contradicts(
                hint,
                format!("is contradicted by the experiments: {role}"),
            ));
        }

        if array.scratch && !is_given && !lab.spare.contains(&array.port) {
            if !is_working(lab, draft, index)? {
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
fn is_working(lab: &mut Lab, draft: &Draft, array: usize) -> Result<bool, Reason> {
    let frame = &draft.frame;
    if frame.arrays[array].spills {
        return Ok(true);
    }
    let given = Assumptions {
        marked: Some(frame.arrays[array].port),
        ..lab.candidate.assumptions.clone()
    };
    let effects = analysis::analyse(&lab.sources.uses, lab.candidate.callee.id, &given);
    if !frame.allocates()
        && !frame
            .output
            .lanes()
            .any(|lane| effects.inputs[frame.arrays[lane.array].port].takes_marked)
    {
        return Ok(false);
    }

    // Passes that alternate between two arrays leave a copy of the result at every other size.
    let doubled = Some(2 * draft.points)
        .filter(|_| draft.second.is_some() && draft.modes[0].transform.window().is_none());
    for points in [draft.points].into_iter().chain(doubled) {
        let noise = lab.shot(draft, &draft.modes[0], frame.plain(points), 70);
        let shots = [
            noise.clone(),
            Shot {
                poison: true,
                ..noise
            },
        ];
        let [Ok(plain), Ok(poisoned)] = &experiment::fire(lab.probe, &shots)?[..] else {
            continue;
        };

        let left = |reading: &experiment::Reading| {
            experiment::decode(
                frame.arrays[array].scalar,
                &reading.observation.buffers[array],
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
        experiment::scaled(&sizes, 1.0 / experiment::levels(numbers).0)
    };
    experiment::distance(&sorted(result), &sorted(left)).0 <= 1e-3
}
