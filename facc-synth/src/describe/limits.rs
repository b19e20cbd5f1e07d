//! The sizes at which the original failed the experiments, in words.
//!
//! FACC tries sizes that a library may never have claimed to support, so a failure is as a rule only a *limit*. It is
//! a *bug* if it is silent, and at a power of two that lies between two others at which the function is right.

use super::range::list;
use crate::spec::{Domain, Spec};
use facc_core::reason::Failure;
use std::collections::BTreeMap;

/// A function that prints, exits or returns a status at a size has refused it.
fn is_silent(failure: Failure) -> bool {
    matches!(
        failure,
        Failure::Wrong | Failure::Inexact | Failure::Crashes | Failure::Strays
    )
}

fn is_bug(domain: &Domain, points: usize, failure: Failure) -> bool {
    let mut right: Vec<usize> = domain.effort.keys().copied().collect();
    right.retain(|size| size.is_power_of_two());
    let lies_between =
        right.iter().any(|size| *size < points) && right.iter().any(|size| *size > points);
    points.is_power_of_two() && lies_between && is_silent(failure)
}

/// Such as "n = 128 gives another result than the transform, though smaller and larger powers of two are right".
pub(crate) fn bugs(spec: &Spec) -> Vec<String> {
    let mut bugs = Vec::new();
    for (&points, &(_, failure)) in &spec.domain.failures {
        if is_bug(&spec.domain, points, failure) {
            bugs.push(format!(
                "n = {} gives {}, though smaller and larger powers of two are right",
                spec.interface.length(points),
                failure.outcome()
            ));
        }
    }
    bugs
}

/// Such as "the original does not support n = 3, 5, where FACC's calls led to an exit or an exception".
pub(crate) fn limits(spec: &Spec) -> Vec<String> {
    let domain = &spec.domain;
    let largest_right = domain.effort.keys().last().copied().unwrap_or(usize::MAX);

    let mut limits = Vec::new();
    let mut by_failure: BTreeMap<Failure, Vec<usize>> = BTreeMap::new();
    for (&points, &(_, failure)) in &domain.failures {
        if is_bug(domain, points, failure) {
            continue;
        }
        let length = spec.interface.length(points);

        // One power of two that is too large stands for all the sizes beyond it.
        let may_work = matches!(failure, Failure::Hangs | Failure::Unguarded);
        if points > largest_right && points.is_power_of_two() && !may_work {
            limits.push(format!(
                "the original works up to n = {}; at {length} FACC's calls led to {}",
                spec.interface.length(largest_right),
                failure.outcome()
            ));
            let largest = spec.interface.length(largest_right);
            for lengths in by_failure.values_mut() {
                lengths.retain(|length| *length < largest);
            }
            by_failure.retain(|_, lengths| !lengths.is_empty());
            break;
        }
        by_failure.entry(failure).or_default().push(length);
    }

    let needs_powers = domain.effort.keys().all(|it| it.is_power_of_two());
    for (failure, lengths) in by_failure {
        let has_no_power = !lengths.iter().any(|it| it.is_power_of_two());
        let is_refusal = failure != Failure::Unguarded;
        if is_refusal && needs_powers && has_no_power && spec.interface.signal.length().fixed == 0 {
            limits.push(format!(
                "the original needs a power of two; at other sizes FACC's calls led to {}",
                failure.outcome()
            ));
            continue;
        }

        let lengths = list(&lengths);
        limits.push(match failure {
            Failure::Hangs => {
                format!("the original did not finish within the step budget at n = {lengths}")
            }
            Failure::Unguarded => format!("at n = {lengths} the original works, but {failure}"),
            _ => format!(
                "the original does not support n = {lengths}, where FACC's calls led to {}",
                failure.outcome()
            ),
        });
    }
    limits
}
