//! Decides which of the sizes that were not tested may be left to the first-call check.
//!
//! That check runs the original on buffers of its own, so it is kept from sizes like those that overran theirs.

use crate::spec::{Family, Signal};
use facc_core::config::MAX_POINTS;
use facc_core::reason::Failure;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// `right` has the sizes that passed, in order, and `gaps` the classes of sizes of which none did.
pub(super) fn find(
    signal: Signal,
    right: &[usize],
    failures: &BTreeMap<usize, (usize, Failure)>,
    gaps: Vec<RangeInclusive<usize>>,
) -> Option<Family> {
    // What happens in a gap says nothing of the other classes.
    let mut failed = Vec::new();
    for (points, (_, failure)) in failures {
        if !gaps.iter().any(|gap| gap.contains(points)) {
            failed.push((*points, *failure));
        }
    }

    let largest_power = right.iter().rfind(|points| points.is_power_of_two());
    let largest = *largest_power.or(right.last())?;
    let family = if signal == Signal::OddReal {
        of_odd_lengths(&failed)?
    } else {
        of_any_length(right, largest, &failed)
    };
    without(family, gaps)
}

/// Whether a size between the powers of two left its arrays.
fn overran(points: usize, failure: Failure) -> bool {
    !points.is_power_of_two() && matches!(failure, Failure::Crashes | Failure::Strays)
}

fn of_odd_lengths(failed: &[(usize, Failure)]) -> Option<Family> {
    if failed
        .iter()
        .any(|&(points, failure)| overran(points, failure))
    {
        return None;
    }
    Some(Family {
        powers_of_two: false,
        least: 8,
        most: MAX_POINTS / 2 - 1,
        gaps: Vec::new(),
    })
}

/// `largest` is the largest power of two that is right, or if there is none, the largest size.
fn of_any_length(right: &[usize], largest: usize, failed: &[(usize, Failure)]) -> Family {
    let mut powers_of_two = right.iter().all(|points| points.is_power_of_two());
    let mut most = MAX_POINTS;
    for &(points, failure) in failed {
        if points < largest && overran(points, failure) {
            powers_of_two = true;
        }
        // A larger power of two that fails shows a limit, such as the length of a table.
        if points > largest && points.is_power_of_two() && largest.is_power_of_two() {
            most = largest;
        }
    }

    Family {
        powers_of_two,
        least: if powers_of_two { largest + 1 } else { 16 },
        most,
        gaps: Vec::new(),
    }
}

/// What is left of a family without these sizes, if anything is.
fn without(mut family: Family, gaps: Vec<RangeInclusive<usize>>) -> Option<Family> {
    for gap in gaps.into_iter().rev() {
        let has_member = !family.powers_of_two || gap.start().next_power_of_two() <= *gap.end();
        if *gap.end() >= family.most {
            family.most = family.most.min(gap.start() - 1);
        } else if has_member && *gap.end() >= family.least {
            family.gaps.insert(0, gap);
        }
    }

    if family.least > family.most {
        return None;
    }
    Some(family)
}

#[cfg(test)]
mod tests {
    use super::*;
    use Failure::{Crashes, Wrong};

    /// Those of a few untested sizes that the family has.
    fn admitted(
        signal: Signal,
        right: &[usize],
        failed: &[(usize, Failure)],
        gap: Option<RangeInclusive<usize>>,
    ) -> Vec<usize> {
        let failures = failed
            .iter()
            .map(|&(points, failure)| (points, (0, failure)))
            .collect();
        let Some(family) = find(signal, right, &failures, gap.into_iter().collect()) else {
            return Vec::new();
        };
        [10, 50, 300, 512, 4096]
            .into_iter()
            .filter(|points| family.has(*points))
            .collect()
    }

    #[test]
    fn a_family_is_like_the_sizes_that_were_right() {
        let any = [12, 64, 128];
        let powers = [64, 128];
        type Case<'a> = (&'a [usize], &'a [(usize, Failure)], &'a [usize]);
        let table: [Case; 7] = [
            (&any, &[], &[50, 300, 512, 4096]),
            (&any, &[(15, Wrong)], &[50, 300, 512, 4096]),
            (&any, &[(15, Crashes)], &[512, 4096]),
            (&any, &[(256, Wrong)], &[50]),
            (&powers, &[(12, Wrong)], &[512, 4096]),
            (&powers, &[(256, Crashes)], &[]),
            (&[], &[], &[]),
        ];
        for (right, failed, wanted) in table {
            let found = admitted(Signal::Complex, right, failed, None);
            assert_eq!(found, wanted, "{right:?} {failed:?}");
        }
    }

    #[test]
    fn a_class_with_no_right_member_is_left_out_and_its_failures_ignored() {
        let right = [12, 64, 128];
        let inner = admitted(Signal::Complex, &right, &[(256, Crashes)], Some(200..=400));
        assert_eq!(inner, [50, 512, 4096]);
        let last = admitted(Signal::Complex, &right, &[], Some(500..=MAX_POINTS));
        assert_eq!(last, [50, 300]);
    }

    #[test]
    fn odd_lengths_have_no_family_once_one_overran() {
        assert_eq!(
            admitted(Signal::OddReal, &[22], &[(13, Wrong)], None).len(),
            5
        );
        assert!(admitted(Signal::OddReal, &[22], &[(37, Crashes)], None).is_empty());
    }
}
