//! The faults that the experiments saw in the user's C, in words.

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
        Failure::Exits | Failure::Prints | Failure::SetsErrno | Failure::Returns => None,
    }
}

pub(crate) fn bugs(
    Spec {
        interface, domain, ..
    }: &Spec,
) -> Vec<String> {
    let largest = domain.effort.keys().last().copied().unwrap_or(usize::MAX);
    let (mut above, mut others) = (BTreeMap::new(), BTreeMap::<&str, Vec<usize>>::new());
    for (points, what) in domain
        .failures
        .iter()
        .filter_map(|(points, (_, failure))| Some((*points, words(*failure)?)))
    {
        if points > largest && points.is_power_of_two() && largest.is_power_of_two() {
            above.insert(what, interface.length(largest));
        } else {
            others
                .entry(what)
                .or_default()
                .push(interface.length(points));
        }
    }
    for (what, limit) in &above {
        others
            .entry(what)
            .and_modify(|sizes| sizes.retain(|size| size < limit));
    }
    others.retain(|_, sizes| !sizes.is_empty());
    let at = |(what, sizes): (&str, Vec<usize>)| {
        format!(
            "{what} at n = {}",
            Vec::from_iter(sizes.iter().map(usize::to_string)).join(", ")
        )
    };
    above
        .into_iter()
        .map(|(what, limit)| format!("{what} above n = {limit}"))
        .chain(others.into_iter().map(at))
        .collect()
}
