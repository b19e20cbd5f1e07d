//! Chooses the sizes that are tested at build time.

use super::sweep::Sweep;
use super::{MOST_CELLS, Untried};
use crate::infer::{Hypothesis, Inference, recogniser};
use crate::spec::Signal;
use facc_core::config::MAX_POINTS;
use facc_core::reason::Reason;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

/// Below this the call of a back end costs as much as the original.
const SMALLEST: usize = 8;
/// If none of these is right, no other size between the powers of two is tried.
const BETWEEN_POWERS: [usize; 9] = [12, 15, 27, 48, 49, 60, 96, 97, 100];
/// The frames of audio codecs.
const COMMON: [usize; 9] = [20, 24, 30, 80, 120, 160, 240, 480, 960];
/// The lengths that real transforms of odd length are tried at, in place of all those.
const ODD_LENGTHS: [usize; 12] = [21, 25, 27, 45, 49, 75, 81, 97, 105, 125, 243, 375];

/// The sweep stops before a size that is likely to take more steps than this.
const MOST_STEPS: f64 = 8e6;
/// Where the sweep ends, if larger sizes can be checked at their first call, and if they cannot.
const LAST_CHECKABLE: usize = 16384;
const LAST: usize = 65536;
/// No member is tried of any further class of sizes.
const MOST_CLASSES: usize = 32;

/// The largest size that is tried without being named.
pub(super) fn last(inference: &Inference, hypothesis: &Hypothesis, untried: &Untried) -> usize {
    let interface = &hypothesis.interface;
    let per_point = interface.signal.length().per_point;

    let last = if interface.is_square() {
        MOST_CELLS.isqrt() / per_point
    } else if let Some(longest) = recogniser::longest_table(hypothesis) {
        longest
    } else if interface.is_fixed_point() || inference.must_compare_tables() {
        // Loud signals, or tracing, make each size take several times as long.
        LAST_CHECKABLE
    } else if untried.can_be_checked {
        LAST_CHECKABLE / per_point
    } else {
        LAST / per_point
    };

    match inference.longest_on_board {
        Some(longest) => last.min(longest),
        None => last,
    }
}

/// Tests the usual sizes up to `last`, and all that were named.
pub(super) fn test_all(sweep: &mut Sweep, last: usize) -> Result<(), Reason> {
    if let Some(length) = sweep.inference.region_size() {
        return test_only(sweep, length);
    }

    if sweep.hypothesis.interface.signal == Signal::OddReal {
        test_between_powers(sweep, &ODD_LENGTHS.map(|length| length / 2))?;
    } else {
        test_powers_of_two(sweep, last)?;
        if test_between_powers(sweep, &BETWEEN_POWERS)? {
            for points in COMMON {
                if points <= last && is_affordable(&sweep.steps, points) {
                    sweep.test_size(points)?;
                }
            }
        }
    }

    for &length in sweep.inference.named {
        if let Some(points) = sweep.hypothesis.interface.points(length) {
            sweep.test_size(points)?;
        }
    }
    Ok(())
}

/// Tests the one value that a region's host gives its size.
fn test_only(sweep: &mut Sweep, value: usize) -> Result<(), Reason> {
    let function = sweep.inference.candidate.callee.id;
    let last_length = sweep.hypothesis.modes[0].recipe.lengths(function).last();
    if let Some((_, _, encoding)) = last_length
        && let Some(points) = encoding.decode(value as i64)
        && sweep.test_size(points)?
    {
        return Ok(());
    }
    Err(Reason::NoSizes)
}

/// Stops after two failures in a row, not counting those below the size at which the operator was found.
fn test_powers_of_two(sweep: &mut Sweep, last: usize) -> Result<(), Reason> {
    let mut points = SMALLEST;
    let mut failures = 0;
    while points <= last && failures < 2 && is_affordable(&sweep.steps, points) {
        if sweep.test_size(points)? || points < sweep.hypothesis.points {
            failures = 0;
        } else {
            failures += 1;
        }
        points *= 2;
    }
    Ok(())
}

/// Tests these sizes and the hypothesis's second, and tells whether any is right that is no power of two.
fn test_between_powers(sweep: &mut Sweep, sizes: &[usize]) -> Result<bool, Reason> {
    let mut is_any_right = false;
    for points in sizes.iter().copied().chain(sweep.hypothesis.second) {
        is_any_right |= sweep.test_size(points)? && !points.is_power_of_two();
    }
    Ok(is_any_right)
}

/// Tests a member of each class of sizes of which none was tested, and gives the classes with no right member.
pub(super) fn test_classes(
    sweep: &mut Sweep,
    cuts: &BTreeSet<usize>,
) -> Result<Vec<RangeInclusive<usize>>, Reason> {
    let mut unverified = Vec::new();
    for (index, class) in classes(cuts).into_iter().enumerate() {
        let was_tested =
            has_key_in(&sweep.steps, &class) || has_key_in(&sweep.domain.failures, &class);
        let power = class.start().next_power_of_two();
        let member = if class.contains(&power) {
            power
        } else {
            *class.start()
        };

        if !was_tested
            && index < MOST_CLASSES
            && member <= 2 * LAST
            && is_affordable(&sweep.steps, member)
        {
            sweep.test_size(member)?;
        }
        if !has_key_in(&sweep.steps, &class) {
            unverified.push(class);
        }
    }
    Ok(unverified)
}

fn classes(cuts: &BTreeSet<usize>) -> Vec<RangeInclusive<usize>> {
    let mut classes = Vec::new();
    let mut start = SMALLEST;
    for &cut in cuts.range(SMALLEST + 1..) {
        classes.push(start..=cut - 1);
        start = cut;
    }
    classes.push(start..=MAX_POINTS);
    classes
}

fn has_key_in<T>(by_size: &BTreeMap<usize, T>, class: &RangeInclusive<usize>) -> bool {
    by_size.range(class.clone()).next().is_some()
}

/// Goes by how the steps grew between the last two powers of two below this size.
fn is_affordable(steps: &BTreeMap<usize, u64>, points: usize) -> bool {
    let mut powers = steps
        .range(..points)
        .rev()
        .filter(|(size, _)| size.is_power_of_two());
    let (Some((&near, &near_steps)), Some((&far, &far_steps))) = (powers.next(), powers.next())
    else {
        return true;
    };

    let exponent = (near_steps as f64 / far_steps as f64).ln() / (near as f64 / far as f64).ln();
    let growth = (points as f64 / near as f64).powf(exponent.max(1.0));
    near_steps as f64 * growth <= MOST_STEPS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cut_starts_a_class() {
        assert_eq!(classes(&BTreeSet::new()), [8..=MAX_POINTS]);
        let cuts = BTreeSet::from([2, 8, 100, 101]);
        assert_eq!(classes(&cuts), [8..=99, 100..=100, 101..=MAX_POINTS]);
    }

    #[test]
    fn the_sweep_of_a_quadratic_algorithm_ends_sooner() {
        let quadratic = BTreeMap::from([(512, 512 * 512), (960, 1), (1024, 1024 * 1024)]);
        assert!(is_affordable(&quadratic, 2048));
        assert!(!is_affordable(&quadratic, 4096));

        let fast = BTreeMap::from([(512, 512 * 9), (1024, 1024 * 10)]);
        assert!(is_affordable(&fast, 65536));
        assert!(is_affordable(&BTreeMap::new(), 65536));
    }
}
