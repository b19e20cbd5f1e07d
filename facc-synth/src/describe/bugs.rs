//! The faults that the experiments saw in the user's C, in words.

use super::range::list;
use crate::spec::Spec;
use facc_core::reason::Failure;
use std::collections::BTreeMap;

/// A function that prints, exits or returns a status at a size has refused it, which is no fault.
fn words(failure: Failure) -> Option<&'static str> {
    match failure {
        Failure::Wrong => Some("silently wrong"),
        Failure::Inexact => Some("silently inexact"),
        Failure::Hangs => Some("never returns, or takes far too long,"),
        Failure::Crashes => Some("crashes or overruns a buffer"),
        Failure::Strays => Some("writes outside its output"),
        Failure::EatsMemory => Some("asks for more than 128 MB"),
        Failure::Exits
        | Failure::Jumps
        | Failure::LeavesRoom
        | Failure::Prints
        | Failure::SetsErrno
        | Failure::Returns => None,
    }
}

/// Such as "silently wrong at n = 3, 5", or for powers of two beyond the last good one, "above n = 1024".
pub(crate) fn bugs(spec: &Spec) -> Vec<String> {
    let largest_right = spec
        .domain
        .effort
        .keys()
        .last()
        .copied()
        .unwrap_or(usize::MAX);
    let mut above = BTreeMap::new();
    let mut others: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (&points, (_, failure)) in &spec.domain.failures {
        let Some(what) = words(*failure) else {
            continue;
        };
        if points > largest_right && points.is_power_of_two() && largest_right.is_power_of_two() {
            above.insert(what, spec.interface.length(largest_right));
        } else {
            others
                .entry(what)
                .or_default()
                .push(spec.interface.length(points));
        }
    }

    let mut bugs = Vec::new();
    for (what, limit) in &above {
        bugs.push(format!("{what} above n = {limit}"));
    }
    for (what, mut sizes) in others {
        if let Some(limit) = above.get(what) {
            sizes.retain(|size| size < limit);
        }
        if !sizes.is_empty() {
            bugs.push(format!("{what} at n = {}", list(&sizes)));
        }
    }
    bugs
}
